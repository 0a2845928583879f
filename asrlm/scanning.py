"""Fields, numbers and words in raw bytes, for the kernels that read text formats.

The bytes always end with a newline, so no loop needs to test for their end.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bytes, Ints, offsets
from asrlm.files import Block, PathLike, not_utf8
from asrlm.kernels import inner, kernel

NEWLINE, RETURN, SPACE, TAB = b"\n\r \t"
MINUS, PLUS, POINT, ZERO = b"-+.0"
_LOWER_CASE_BIT = 0x20
_E = ord("e")
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_POWERS_OF_TEN = 10.0 ** np.arange(309)


def as_array(data: bytes) -> Bytes:
    return np.frombuffer(data, np.uint8)


@inner
def is_space(byte: int) -> bool:
    return byte <= SPACE and (byte == SPACE or TAB <= byte <= RETURN)


@inner
def next_field(data: Bytes, position: int) -> tuple[int, int]:
    """The span of the line's next field. Past the last one, an empty span at the newline."""
    while data[position] != NEWLINE and is_space(data[position]):
        position += 1
    end = position
    while not is_space(data[end]):
        end += 1
    return position, end


@inner
def find_byte(data: Bytes, start: int, end: int, byte: int) -> int:
    """The first position of ``byte`` in the span, or ``end``."""
    while start < end and data[start] != byte:
        start += 1
    return start


@inner
def parse_count(data: Bytes, start: int, end: int) -> int:
    """The span as a whole number that fits 31 bits, or -1."""
    value = 0
    for position in range(start, end):
        digit = data[position] - ZERO
        value = 10 * value + digit
        if not 0 <= digit <= 9 or value >= 1 << 31:
            return -1
    return value if start < end else -1


@inner
def parse_float(data: Bytes, start: int, end: int) -> float:
    """The span as a decimal number or an infinity, or else NaN."""
    sign = -1.0 if data[start] == MINUS else 1.0
    start += data[start] == MINUS or data[start] == PLUS
    value, digits, point, position = 0.0, 0, -1, start
    while position < end:
        digit = data[position] - ZERO
        if 0 <= digit <= 9:
            value = 10 * value + digit
            digits += 1
        elif data[position] == POINT and point < 0:
            point = digits
        else:
            break
        position += 1
    if digits == 0:
        return sign * np.inf if _spells_infinity(data, start, end) else np.nan
    exponent = point - digits if point >= 0 else 0
    if position < end:
        after = data[position + 1]
        power = parse_count(data, position + 1 + (after in (MINUS, PLUS)), end)
        if data[position] | _LOWER_CASE_BIT != _E or power < 0:
            return np.nan
        exponent += -power if after == MINUS else power
    scale = _POWERS_OF_TEN[min(abs(exponent), len(_POWERS_OF_TEN) - 1)]
    return sign * (value / scale if exponent < 0 else value * scale)


@inner
def _spells_infinity(data: Bytes, start: int, end: int) -> bool:
    if end - start != len("inf") and end - start != len(_INFINITY):
        return False
    for index in range(end - start):
        if data[start + index] | _LOWER_CASE_BIT != _INFINITY[index]:
            return False
    return True


class Spans(NamedTuple):
    """Pieces of ``data``."""

    data: Bytes
    start: Ints
    end: Ints


def spans_of(words: Iterable[str]) -> Spans:
    spelled = [word.encode() for word in words]
    bounds = offsets(np.array([len(word) for word in spelled], np.int64))
    return Spans(as_array(b"".join(spelled)), bounds[:-1], bounds[1:])


def decode_spans(spans: Spans, path: PathLike, block: Block) -> list[str]:
    """The words that ``spans`` marks in a block of the file at ``path``."""
    joined = _join_lines(spans).tobytes()
    try:
        return joined.decode().split("\n")[:-1]
    except UnicodeDecodeError as error:
        position = spans.start[joined.count(b"\n", 0, error.start)]
        raise not_utf8(path, block.line_at(position)) from None


@kernel
def _join_lines(spans: Spans) -> Bytes:
    size = len(spans.start)
    for index in range(len(spans.start)):
        size += spans.end[index] - spans.start[index]
    joined, size = np.empty(size, np.uint8), 0
    for index in range(len(spans.start)):
        for position in range(spans.start[index], spans.end[index]):
            joined[size] = spans.data[position]
            size += 1
        joined[size] = NEWLINE
        size += 1
    return joined


@inner
def find_slot(spans: Spans, slots: Ints, data: Bytes, start: int, end: int) -> int:
    """Where the hash table ``slots`` holds the span equal to ``data[start:end]``, or would."""
    code = 0
    for position in range(start, end):
        code = (code ^ data[position]) * 0x100000001B3 + 1
    slot = (code * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
    while slots[slot] >= 0:
        other = spans.start[slots[slot]]
        if spans.end[slots[slot]] - other == end - start:
            same = 0
            while same < end - start and spans.data[other + same] == data[start + same]:
                same += 1
            if same == end - start:
                break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


class Interned(NamedTuple):
    """Spans numbered by their content, in order of first appearance."""

    ids: Ints
    distinct: Spans
    slots: Ints

    def renumbered(self, new_ids: Ints, size: int) -> "Interned":
        """The same table under ``new_ids``, which are below ``size``."""
        start, end = np.zeros((2, size), np.int32)
        start[new_ids], end[new_ids] = self.distinct.start, self.distinct.end
        slots = np.where(self.slots < 0, self.slots, new_ids[self.slots])
        return Interned(new_ids[self.ids], Spans(self.distinct.data, start, end), slots)


def intern(spans: Spans) -> Interned:
    """Give equal spans equal ids."""
    ids = np.empty(len(spans.start), np.int32)
    slots = np.full(2 << len(ids).bit_length(), -1, np.int32)
    distinct = Spans(spans.data, np.empty_like(spans.start), np.empty_like(spans.end))
    count = _intern(spans, ids, distinct, slots)
    return Interned(ids, Spans(spans.data, distinct.start[:count], distinct.end[:count]), slots)


@kernel
def _intern(spans: Spans, ids: Ints, distinct: Spans, slots: Ints) -> int:
    count = 0
    for index in range(len(ids)):
        start, end = spans.start[index], spans.end[index]
        slot = find_slot(distinct, slots, spans.data, start, end)
        if slots[slot] < 0:
            slots[slot], distinct.start[count], distinct.end[count] = count, start, end
            count += 1
        ids[index] = slots[slot]
    return count
