"""The layout of an ARPA file: its header, and the lines that belong to each order."""

import re
from collections.abc import Iterator
from itertools import chain

from asrlm.errors import InputError, require
from asrlm.files import Block, PathLike, read_blocks
from asrlm.ngram.options import MAX_ORDER

_HEADER = re.compile(rb"^[ \t]*\\data\\((?:\s+ngram\s+\d+\s*=\s*\d+)+)", re.MULTILINE)
_LOOKALIKE = re.compile(rb"^(iARPA|qARPA|\\interpolated)\b", re.MULTILINE)
_MARKER = re.compile(rb"\\(?:(\d{1,9})-grams:|end\\)[ \t\r]*\n")


def read_sections(path: PathLike) -> tuple[list[int], Iterator[tuple[int, Block]]]:
    """The sizes that the header declares, and blocks of n-gram lines, each with its order."""
    blocks = read_blocks(path)
    first = next(blocks, Block(b"", 1))
    header = _HEADER.search(first.data)
    if lookalike := _LOOKALIKE.search(first.data, 0, header.end() if header else 1 << 10):
        raise InputError(
            f"{path} is marked '{lookalike[1].decode()}', so its numbers are not those of an ARPA "
            "file. Convert it with the toolkit that wrote it."
        )
    if header is None:
        raise InputError(
            f"{path} is not an ARPA file: it has no \\data\\ header in UTF-8. "
            "A binary model cannot be piped or compressed. Text needs `asrlm ngram train` first."
        )
    sizes = [int(size[:18]) for size in re.findall(rb"=\s*(\d+)", header[1])]
    require(len(sizes) <= MAX_ORDER, f"{path} passes the limit of order {MAX_ORDER}.")
    require(sum(sizes) < 2**31, f"{path} passes the limit of 2 billion n-grams.")
    body = Block(first.data[header.end() :], first.line_at(header.end()))
    return sizes, _split(path, chain([body], blocks), len(sizes))


def _split(path: PathLike, blocks: Iterator[Block], top_order: int) -> Iterator[tuple[int, Block]]:
    order = 0
    for block in blocks:
        start = 0
        for marker in _markers(block.data):
            if order:
                yield order, Block(block.data[start : marker.start()] + b"\n", block.line_at(start))
            if marker[1] is None:
                return
            require(
                order < int(marker[1]) <= top_order,
                f"{path}, line {block.line_at(marker.start())}: this section is out of order, "
                "or not in the header.",
            )
            order, start = int(marker[1]), marker.end()
        if order:
            yield order, Block(block.data[start:], block.line_at(start))
    raise InputError(f"{path} is truncated: it has no \\end\\ line. Copy or make it again.")


def _markers(data: bytes) -> Iterator[re.Match[bytes]]:
    position = -1
    while (position := data.find(b"\\", position + 1)) >= 0:
        marker = _MARKER.match(data, position)
        if marker and not data[data.rfind(b"\n", 0, position) + 1 : position].strip():
            yield marker
