"""Kaldi's ``text`` as a corpus: its utterance ids are no words."""

import re
from collections.abc import Iterator
from itertools import chain

from asrlm.files import Block, PathLike
from asrlm.progress import say

_PLAINLY_AN_ID = re.compile(rb"\w+[-_]\S*\d{3}\S*")
_PERHAPS_AN_ID = re.compile(rb"(?=\S{4})(?!\d{4}(?!\S))\S*\d\S*")  # No year is one.
_OPENING_ID = re.compile(rb"^[ \t]*" + _PERHAPS_AN_ID.pattern, re.MULTILINE)
_FEWEST_LINES, _BYTES_TO_JUDGE = 8, 1 << 16


def without_ids(blocks: Iterator[Block], path: PathLike) -> Iterator[Block]:
    """Drop first fields that have a digit, if each opening line has one that never recurs."""
    if (first := next(blocks, None)) is None:
        return blocks
    blocks = chain([first], blocks)
    lines = list(filter(None, map(bytes.split, first.data[:_BYTES_TO_JUDGE].split(b"\n")[:-1])))
    ids, words = {line[0] for line in lines}, {word for line in lines for word in line[1:]}
    pattern = _PERHAPS_AN_ID if len(lines) >= _FEWEST_LINES else _PLAINLY_AN_ID
    if not words or len(ids) < len(lines) or ids & words or not all(map(pattern.fullmatch, ids)):
        return blocks
    example = lines[0][0].decode(errors="replace")
    say(f"{path}: lines start with ids, such as {example}, which are left out")
    return (block._replace(data=_OPENING_ID.sub(b"", block.data)) for block in blocks)
