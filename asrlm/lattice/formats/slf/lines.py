"""The lines of an SLF lattice: ``name=value`` fields, with short or long names in any order."""

import re
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bytes, Ints, Records
from asrlm.errors import InputError
from asrlm.files import Block, PathLike, not_utf8
from asrlm.kernels import inner, kernel
from asrlm.scanning import (
    NEWLINE,
    Spans,
    as_array,
    decode_spans,
    find_byte,
    intern,
    is_space,
    parse_count,
    parse_float,
)

_BLANK, _HEADER, _NODE, _LINK = range(4)
_EQUALS, _QUOTE, _BACKSLASH, _HASH = b'="\\#'
_NO_ERROR = -1
# The comment by which we tell that l= means nothing word by word.
WHOLE_PATHS = "# l= adds up only along whole paths"
_FIELD = re.compile(rb"""([^\s=]+)=("(?:\\.|[^"\\])*"|\S*)""")
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")

# A number that a line lacks is NaN, or -1 for ids.
_LINE = np.dtype(
    [(name, np.int32) for name in ("kind", "line", "id", "source", "target", "word")]
    + [(name, np.float64) for name in ("time", "acoustic", "lm", "pronunciation")],
    align=True,
)


def _code(name: str) -> int:
    """Names are told apart by their first seven bytes, as one number."""
    return int.from_bytes(name.encode()[:7])


_I, _J, _R = map(_code, "IJr")
_TIME, _WORD = (_code("t"), _code("time")), (_code("W"), _code("WORD"))
_START, _END = (_code("S"), _code("START")), (_code("E"), _code("END"))
_ACOUSTIC, _LM = (_code("a"), _code("acoustic")), (_code("l"), _code("language"))


class Lines(NamedTuple):
    """A ``word`` indexes ``spellings``, in which 0 is none."""

    header: dict[str, str]
    nodes: Records
    links: Records
    spellings: list[str]


def parse_lines(path: PathLike, block: Block, raw_words: bool) -> Lines:
    """With ``raw_words``, quotes and backslashes in words are taken as they are."""
    count = block.data.count(b"\n")
    lines = np.empty(count, _LINE)
    words = Spans(as_array(block.data), *np.zeros((2, count + 1), np.int32))
    bounds = np.zeros(count + 1, np.int64)
    error = _parse(words.data, lines, words.start[1:], words.end[1:], bounds)
    if error != _NO_ERROR:
        raise InputError(
            f"{path}, line {block.first_line + error}: expected HTK's `name=value` fields, with "
            "numbers for ids, times and scores. The file is damaged."
        )
    interned = intern(words)
    lines["word"] = interned.ids[1:]
    lines["line"] += block.first_line
    spellings = decode_spans(interned.distinct, path, block)
    header = {}
    try:
        if not raw_words:
            spellings = [_unquote(word.encode()) for word in spellings]
        for line in np.flatnonzero(lines["kind"] == _HEADER).tolist():
            for name, value in _FIELD.findall(block.data, bounds[line], bounds[line + 1]):
                if name.lower() not in (b"lmname", b"vocab", b"hmms"):
                    header[name.decode()] = _unquote(value)
    except UnicodeDecodeError:
        raise not_utf8(path, block.first_line) from None
    return Lines(header, lines[lines["kind"] == _NODE], lines[lines["kind"] == _LINK], spellings)


def _unquote(value: bytes) -> str:
    if len(value) > 2 and value[0] == value[-1] and value[0] in b"\"'":
        value = value[1:-1]
    if b"\\" in value:
        value = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1], value)
    return value.decode()


@kernel
def _parse(data: Bytes, lines: Records, word_start: Ints, word_end: Ints, bounds: Ints) -> int:
    """Fill a record for each line, and return any faulty one."""
    position = 0
    for index, line in enumerate(lines):
        line["kind"], line["line"], sound = _BLANK, index, True
        line["id"] = line["source"] = line["target"] = -1
        line["time"] = line["acoustic"] = line["lm"] = line["pronunciation"] = np.nan
        while data[position] != NEWLINE:
            if is_space(data[position]):
                position += 1
                continue
            if data[position] == _HASH:
                position = find_byte(data, position, len(data), NEWLINE)
                break
            name, start, position = _field(data, position)
            line["kind"] = max(line["kind"], _HEADER)
            if name in (_I, _J):
                line["kind"] = _NODE if name == _I else _LINK
                line["id"] = parse_count(data, start, position)
                sound &= line["id"] >= 0
            elif name in _START:
                line["source"] = parse_count(data, start, position)
            elif name in _END:
                line["target"] = parse_count(data, start, position)
            elif name in _WORD:
                word_start[index], word_end[index] = start, position
            elif name in _TIME or name in _ACOUSTIC or name in _LM or name == _R:
                number = parse_float(data, start, position)
                sound &= number < np.inf
                if name in _TIME:
                    line["time"] = number
                elif name in _ACOUSTIC:
                    line["acoustic"] = number
                elif name in _LM:
                    line["lm"] = number
                else:
                    line["pronunciation"] = number
            else:
                sound &= name != 0 or line["kind"] == _HEADER
        if not sound or (line["kind"] == _LINK and min(line["source"], line["target"]) < 0):
            return index
        position += 1
        bounds[index + 1] = position
    return _NO_ERROR


@inner
def _field(data: Bytes, position: int) -> tuple[int, int, int]:
    """The code of the name, which is 0 if there is no ``=``, and the value's span."""
    name, first = 0, position
    while data[position] != _EQUALS:
        if is_space(data[position]):
            return 0, position, position
        if position < first + 7:
            name = name << 8 | data[position]
        position += 1
    start = end = position + 1
    if data[start] == _QUOTE:
        end += 1
        while data[end] != _QUOTE and data[end] != NEWLINE:
            end += 1 + (data[end] == _BACKSLASH and data[end + 1] != NEWLINE)
        end = end if data[end] == _QUOTE else start
    while not is_space(data[end]):
        end += 1
    return name, start, end
