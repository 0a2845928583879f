"""Lattices as OpenFst records."""

import struct
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bytes, Ints, Records
from asrlm.errors import require
from asrlm.kernels import inner, kernel

MAGIC = struct.pack("<i", 0x7EB2FDD6)
FINAL = -1
CORRUPT = "the lattice is corrupt. Copy or make the file again."

_ARC_TYPES = {True: b"compactlattice44", False: b"lattice4"}


def opening(arc_type: bytes) -> bytes:
    return MAGIC + struct.pack("<i6si", 6, b"vector", len(arc_type)) + arc_type


_OPENINGS = {compact: opening(name) for compact, name in _ARC_TYPES.items()}
HEADER = struct.Struct("<iiQqqq")  # Version, flags, properties, start, states, arcs.
_VERSION, _PROPERTIES = 2, 3
SYMBOL_TABLE_FLAGS = 3
_INFINITY_BITS = 0x7F800000
_CUT_SHORT, _CORRUPT = -1, -2

# A row for each arc, and for each final weight, whose target is ``FINAL``. Weights are costs.
# The transition ids are a span of the array that comes with the rows.
ROW = np.dtype(
    [(name, np.int32) for name in ("source", "target", "label", "ids_start", "ids_end")]
    + [("graph", np.float32), ("acoustic", np.float32)],
    align=True,
)


# Binary records are copied bit for bit, so their kernels see the rows as 32-bit columns.
_COLUMNS = ROW.itemsize // 4
_SOURCE, _TARGET, _LABEL, _IDS_START, _IDS_END, _GRAPH, _ACOUSTIC = range(_COLUMNS)


class Fst(NamedTuple):
    start: int
    rows: Records
    transition_ids: Ints


def parse_fst(data: bytes, position: int, where: str) -> tuple[Fst, int] | None:
    """The record at ``position`` and where it ends, or ``None`` if ``data`` ends first."""
    body = position + len(_OPENINGS[False]) + HEADER.size
    if body > len(data):
        return None
    compact = data.startswith(_OPENINGS[True], position)
    require(
        compact or data.startswith(_OPENINGS[False], position),
        f"{where}: this FST is not a Kaldi lattice. Give a decoder's lat.N.gz.",
    )
    body = position + len(_OPENINGS[compact]) + HEADER.size
    if body > len(data):
        return None
    _, flags, _, start, states, _ = HEADER.unpack_from(data, body - HEADER.size)
    damaged = f"{where}: {CORRUPT}"
    require(-1 <= start < max(states, 0) < 2**31 and not flags & SYMBOL_TABLE_FLAGS, damaged)

    rest = np.frombuffer(data, np.uint8, offset=body)
    size, count = _walk(rest, states, compact, np.empty((0, _COLUMNS), np.int32))
    require(size != _CORRUPT, damaged)
    if size == _CUT_SHORT:
        return None
    rows = np.empty((count, _COLUMNS), np.int32)
    _walk(rest, states, compact, rows)
    numbers = rest[: 4 * size].copy().view(np.int32)
    return Fst(start, rows.view(ROW).ravel(), numbers), body + 4 * size


@inner
def _number(data: Bytes, index: int) -> int:
    """Records are not aligned, so their 32-bit numbers are read a byte at a time."""
    at = 4 * index
    return int(np.int32(data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24))


@kernel
def _walk(data: Bytes, states: int, compact: bool, rows: Ints) -> tuple[int, int]:
    """Count the record's 32-bit numbers and rows, and fill ``rows`` unless it is empty."""
    size = len(data) // 4
    at = count = 0
    for state in range(states):
        arc, arcs = FINAL, 0  # A state's final weight comes before its arcs.
        while arc < arcs:
            weight = at if arc == FINAL else at + 2
            if weight + 2 + compact > size:
                return _CUT_SHORT, 0
            if compact:
                ids_start = weight + 3
                ids_end = after = ids_start + _number(data, weight + 2)
            else:  # The input label is the arc's one transition id.
                ids_start, after = at, weight + 2
                ids_end = at + (arc != FINAL and _number(data, at) != 0)
            if ids_end < ids_start:
                return _CORRUPT, 0
            if after + 1 + (arc == FINAL) > size:
                return _CUT_SHORT, 0
            following = _number(data, after)  # The number of arcs, or an arc's target.
            if following < 0 or (arc != FINAL and following >= states):
                return _CORRUPT, 0
            if arc != FINAL or _number(data, weight) != _INFINITY_BITS:
                if len(rows):
                    row = rows[count]
                    row[_SOURCE], row[_IDS_START], row[_IDS_END] = state, ids_start, ids_end
                    row[_TARGET], row[_LABEL] = (
                        (FINAL, 0) if arc == FINAL else (following, _number(data, at + 1))
                    )
                    row[_GRAPH], row[_ACOUSTIC] = _number(data, weight), _number(data, weight + 1)
                count += 1
            if arc == FINAL:
                arcs, after = following, after + 1
            at, arc = after + 1, arc + 1
    return at, count


def encode_fst(fst: Fst) -> bytes:
    """A compact record. Rows are sorted by source, each state has one, and its final is first."""
    states = int(fst.rows["source"].max(initial=-1)) + 1
    header = HEADER.pack(_VERSION, 0, _PROPERTIES, fst.start, states, 0)
    rows = fst.rows.view(np.int32).reshape(-1, _COLUMNS)
    return _OPENINGS[True] + header + _encode_states(rows, states, fst.transition_ids).tobytes()


@kernel
def _encode_states(rows: Ints, states: int, ids: Ints) -> Ints:
    size = 5 * states
    for row in rows:
        size += 6 + row[_IDS_END] - row[_IDS_START]
    out = np.zeros(size, np.int32)
    at = index = 0
    for state in range(states):
        if rows[index, _TARGET] == FINAL:
            at = _put_weight(out, at, rows[index], ids)
            index += 1
        else:
            out[at] = out[at + 1] = _INFINITY_BITS
            at += 3
        arc_count, at = at, at + 2
        while index < len(rows) and rows[index, _SOURCE] == state:
            out[at] = out[at + 1] = rows[index, _LABEL]
            at = _put_weight(out, at + 2, rows[index], ids) + 1
            out[at - 1] = rows[index, _TARGET]
            out[arc_count] += 1
            index += 1
    return out[:at]


@inner
def _put_weight(out: Ints, at: int, row: Ints, ids: Ints) -> int:
    out[at], out[at + 1], out[at + 2] = row[_GRAPH], row[_ACOUSTIC], row[_IDS_END] - row[_IDS_START]
    for offset in range(row[_IDS_END] - row[_IDS_START]):
        out[at + 3 + offset] = ids[row[_IDS_START] + offset]
    return at + 3 + row[_IDS_END] - row[_IDS_START]
