"""Normalising files of any size, a piece at a time on all cores."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from asrlm.errors import require
from asrlm.files import PathLike, read_text, write_atomically
from asrlm.parallel import ordered_map, worker_processes
from asrlm.progress import say
from asrlm.text.normalize.normalizer import PARAGRAPH_END, Normalizer, check_language
from asrlm.text.normalize.number_words import has_number_words
from asrlm.text.normalize.options import NormalizeOptions

_PIECE = 1 << 18
_LOOK_BACK = 1 << 13

_normalizer = lru_cache(4)(Normalizer)


class _Piece(NamedTuple):
    text: str
    continues: bool  # Its first result belongs to the line of the piece before.


def normalize_files(
    paths: Sequence[PathLike], output: PathLike | None, options: NormalizeOptions | None = None
) -> None:
    """Write the texts' sentences as they are spoken. ``None`` is standard output."""
    options = options or NormalizeOptions()
    if not has_number_words(options.code):
        say(f"there are no number words for --language {options.code}, so digits stay as they are")
    for path in paths:
        require(
            str(path) == "-" or Path(path).exists(),
            f"cannot read {path}: No such file or directory. The result is named with -o.",
        )
    with write_atomically(output) as stream:
        for path in paths:
            stream.writelines(map(str.encode, _normalized(path, options)))


def _normalized(path: PathLike, options: NormalizeOptions) -> Iterator[str]:
    chunks = read_text(path, _PIECE)
    if not (head := next(chunks, "")):
        return
    check_language(options, sample := head[: 1 << 16], "the input" if str(path) == "-" else path)
    pieces = _pieces(chain([head], chunks), options, _normalizer(options, sample), path)
    has_words = started = False  # Of the line that is being written.
    for continues, (first, *rest) in ordered_map(
        partial(_work, options, sample), pieces, worker_processes
    ):
        if not continues and (has_words or (started and options.by_line)):
            yield "\n"
        has_words, started = has_words and continues, True
        yield " " * bool(has_words and first) + first
        has_words |= bool(first)
        if rest:
            inner = rest[:-1] if options.by_line else filter(None, rest[:-1])
            yield (
                "\n" * (has_words or options.by_line)
                + "".join(f"{line}\n" for line in inner)
                + rest[-1]
            )
            has_words = bool(rest[-1])
    yield "\n" * (has_words or options.by_line)


def _work(options: NormalizeOptions, sample: str, piece: _Piece) -> tuple[bool, list[str]]:
    normalizer = _normalizer(options, sample)
    if piece.continues and options.keep_ids:
        first, *rest = piece.text.split("\n", 1)
        return True, [normalizer.line(first), *chain.from_iterable(map(normalizer, rest))]
    return piece.continues, normalizer(piece.text)


def _pieces(
    chunks: Iterator[str], options: NormalizeOptions, normalizer: Normalizer, path: PathLike
) -> Iterator[_Piece]:
    """Cut between paragraphs, or failing that between sentences, or at worst between words."""
    held, continues = "", False
    for chunk in chunks:
        if len(held) >= _PIECE:
            if options.unwrap:
                end = max((found.start() for found in PARAGRAPH_END.finditer(held)), default=-1)
            else:
                end = held.rfind("\n")
            goes_on = False
            if end < 0:
                *whole, last = normalizer.split(held[-_LOOK_BACK:].replace("\n", " "))
                end = max(
                    held.rfind(space, 0, len(held) - len(last) * bool(whole)) for space in " \t\n"
                )
                require(end >= 0, f"{path} has a word past the limit of {_PIECE:,} characters.")
                goes_on = options.by_line or not whole
            yield _Piece(held[:end], continues)
            held, continues = held[end + 1 :], goes_on
        held += chunk
    if held:
        yield _Piece(held.removesuffix("\n"), continues)
