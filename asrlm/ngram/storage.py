"""N-gram files of either kind."""

from pathlib import Path

from asrlm.errors import InputError, require
from asrlm.files import COMPRESSED, PathLike, starts_with
from asrlm.kaldi.fst import MAGIC as FST_MAGIC
from asrlm.ngram.arpa.reader import read_arpa
from asrlm.ngram.arpa.writer import write_arpa
from asrlm.ngram.binary import MAGIC, read_binary, write_binary
from asrlm.ngram.grammar import read_grammar
from asrlm.ngram.model import NgramModel

KENLM_MAGIC = b"mmap lm http://kheafield.com/code"
BINARY_SUFFIX = ".bin"
_ARPA_SUFFIXES = {".arpa", ".lm", *COMPRESSED}


def read_ngram(path: PathLike, words: PathLike | None = None) -> NgramModel:
    """Open an ARPA file, our binary one or Kaldi's ``G.fst``, told apart by content.

    A folder stands for its ``G.fst``. ``words`` serves one that has no ``words.txt`` beside it.
    """
    if Path(path).is_dir():
        # Kaldi builds a const-arpa folder on a copy of the old one, whose G.fst may still be there.
        const_arpa = Path(path) / "G.carpa"
        path = const_arpa if const_arpa.exists() else Path(path) / "G.fst"
    if starts_with(path, FST_MAGIC):
        return read_grammar(path, words)
    require(
        Path(path).suffix != ".carpa",
        f"{path} is in Kaldi's const-arpa form. Give the ARPA file that it was made from.",
    )
    if starts_with(path, KENLM_MAGIC):
        raise InputError(f"{path} is a KenLM binary, which works only as --lm. Give its ARPA file.")
    return read_binary(path) if starts_with(path, MAGIC) else read_arpa(path)


def write_ngram(model: NgramModel, path: PathLike | None) -> None:
    """Write our binary file if the name ends in ``.bin``, and otherwise ARPA."""
    if path and Path(path).suffix == BINARY_SUFFIX:
        write_binary(model, path)
    else:
        write_arpa(model, path)


def convert_ngram(source: PathLike, path: PathLike | None) -> None:
    """Write the other kind of file, unless the name asks for a kind."""
    is_arpa, model = not starts_with(source, MAGIC), read_ngram(source)
    if is_arpa and path and str(path) != "-" and Path(path).suffix not in _ARPA_SUFFIXES:
        write_binary(model, path)
    else:
        write_ngram(model, path)
