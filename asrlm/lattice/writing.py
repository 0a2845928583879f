"""Writing lattices, or what they decide, in any format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from asrlm.errors import require
from asrlm.files import PathLike, write_atomically
from asrlm.kaldi.segments import read_segments
from asrlm.kaldi.symbols import read_symbols
from asrlm.kaldi.transcripts import transcript_line
from asrlm.lattice.batching import map_lattices
from asrlm.lattice.decoding import decode
from asrlm.lattice.formats.decisions import HOW_TO_ALIGN, ctm_lines, json_line, nbest_lines
from asrlm.lattice.formats.kaldi import kaldi_entry
from asrlm.lattice.formats.names import file_of_key
from asrlm.lattice.formats.slf.writer import slf_text
from asrlm.lattice.joining import in_words
from asrlm.lattice.lattice import Lattice
from asrlm.lattice.options import Decoder, OutputOptions
from asrlm.lattice.paths import prune_lattice
from asrlm.progress import say

_JOINING_BEAM = 30.0  # The words that subwords can spell grow exponentially with the beam.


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
    write_results(
        lattices, path, OutputOptions(to="kaldi" if binary else "kaldi-text"), words=words
    )


def write_results(
    lattices: Iterable[Lattice],
    path: PathLike | None,
    options: OutputOptions,
    *,
    decoder: Decoder = "best",
    words: PathLike | None = None,
) -> None:
    """Write something for every lattice. If ``path`` is a folder, SLF gets a file for each."""
    options = replace(options, to=options.format_for(path))
    if options.to == "slf" and path and Path(path).is_dir():
        _write_slf_files(lattices, Path(path))
        return
    render = _renderer(options, decoder, words)
    entries: Iterable[bytes] = map_lattices(
        render, _noting_absent_times(lattices) if options.to == "json" else lattices
    )
    if options.to == "ctm" and options.segments:  # sclite wants each recording's words in order.
        entries = sorted((x for entry in entries for x in entry.splitlines(True)), key=_ctm_place)
    with write_atomically(path) as stream:
        stream.writelines(entries)


def _renderer(
    options: OutputOptions, decoder: Decoder, words: PathLike | None
) -> Callable[[Lattice], bytes]:
    if options.to in ("kaldi", "kaldi-text"):
        binary = options.to == "kaldi"
        require(words or not binary, "binary lattices hold word ids. Name a table with --words.")
        symbols = read_symbols(words) if words else None
        return lambda lattice: kaldi_entry(lattice, symbols, binary)
    segments = read_segments(options.segments) if options.segments else None
    texts: dict[str, Callable[[Lattice], str]] = {
        "text": lambda own: transcript_line(own.key, decode(own, decoder).words) + "\n",
        "ctm": lambda own: ctm_lines(decode(own, decoder, details=True), segments),
        "json": lambda own: json_line(own, decode(own, decoder, True), options.nbest, segments),
        "nbest": lambda own: nbest_lines(own, options.nbest),
        "slf": slf_text,
    }
    text_of, lists = texts[options.to or "text"], options.to in ("json", "nbest")
    return lambda lattice: text_of(_joined(lattice) if lists else lattice).encode()


def _joined(lattice: Lattice) -> Lattice:
    return in_words(prune_lattice(lattice, _JOINING_BEAM)) if lattice.joiner else lattice


def _write_slf_files(lattices: Iterable[Lattice], folder: Path) -> None:
    seen = set()
    for key, text in map_lattices(lambda lattice: (lattice.key, slf_text(lattice)), lattices):
        require(key not in seen, f"utterance {key} is there twice, and would replace itself.")
        seen.add(key)
        with write_atomically(folder / file_of_key(key, ".slf")) as stream:
            stream.write(text.encode())


def _noting_absent_times(lattices: Iterable[Lattice]) -> Iterator[Lattice]:
    noted = False
    for lattice in lattices:
        if lattice.times is None and not (noted or lattice.is_list):
            say(f"utterance {lattice.key} and any like it get no word times. {HOW_TO_ALIGN}")
            noted = True
        yield lattice


def _ctm_place(line: bytes) -> tuple[bytes, float]:
    recording, _, start, _ = line.split(maxsplit=3)
    return recording, float(start)
