"""Writing lattices."""

from collections.abc import Iterable

from asrlm.errors import require
from asrlm.files import PathLike, write_atomically
from asrlm.kaldi.symbols import read_symbols
from asrlm.lattice.formats.kaldi import kaldi_entry
from asrlm.lattice.lattice import Lattice


def write_lattices(
    lattices: Iterable[Lattice],
    path: PathLike | None,
    *,
    words: PathLike | None = None,
    binary: bool = True,
) -> None:
    """Write a Kaldi archive of compact lattices.

    Labels are ids from the symbol table ``words``. Without one, which only text allows, they are
    words.
    """
    require(bool(words) or not binary, "binary lattices hold word ids. Name a table with --words.")
    symbols = read_symbols(words) if words else None
    with write_atomically(path) as stream:
        for lattice in lattices:
            stream.write(kaldi_entry(lattice, symbols, binary))
