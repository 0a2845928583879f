"""Lattices in Kaldi's text form, compact or plain."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Bytes, Ints, Records
from asrlm.errors import InputError
from asrlm.files import Block, PathLike
from asrlm.kaldi.fst import FINAL, ROW, Fst
from asrlm.kernels import inner, kernel
from asrlm.printing import MOST_NUMBER_BYTES, put_byte, put_count, put_float, put_span
from asrlm.scanning import (
    NEWLINE,
    TAB,
    Spans,
    as_array,
    decode_spans,
    find_byte,
    intern,
    next_field,
    parse_count,
    parse_float,
    spans_of,
)

_COMMA, _UNDERSCORE = b",_"
_MOST_FIELDS = 5
_NO_ERROR = -1


def parse_text_fst(path: PathLike, key: str, block: Block) -> tuple[Fst, list[str]]:
    """The lattice in ``block``, and the spellings that its labels index. Label 0 is empty."""
    lines = block.data.count(b"\n")
    rows = np.zeros(lines, ROW)
    labels = Spans(as_array(block.data), *np.zeros((2, lines + 1), np.int32))
    ids = np.empty(len(block.data) // 2, np.int32)
    id_count, error = _parse(labels.data, rows, labels.start[1:], labels.end[1:], ids)
    if error != _NO_ERROR:
        raise InputError(
            f"{path}, line {block.first_line + error}, utterance {key}: expected an arc "
            "(`from to word graph,acoustic,ids`) or a final state. "
            "The file is damaged, or is not a Kaldi lattice archive."
        )
    finals = np.sort(rows["source"][rows["target"] == FINAL])
    if len(repeated := finals[1:][finals[1:] == finals[:-1]]):
        raise InputError(
            f"{path}, utterance {key}: state {repeated[0]} has two final lines. Keep one."
        )
    interned = intern(labels)
    rows["label"] = interned.ids[1:]
    spellings = decode_spans(interned.distinct, path, block)
    _close_gaps(rows)
    return Fst(int(rows["source"][0]) if lines else -1, rows, ids[:id_count].copy()), spellings


def _close_gaps(rows: Records) -> None:
    """Text may skip state numbers, which must not cost memory."""
    if max(rows["source"].max(initial=0), rows["target"].max(initial=0)) > 2 * len(rows):
        states = np.concatenate([[FINAL], rows["source"], rows["target"]])
        numbers = np.unique(states, return_inverse=True)[1][1:] + FINAL
        rows["source"], rows["target"] = numbers.reshape(2, -1)


@kernel
def _parse(
    data: Bytes, rows: Records, label_start: Ints, label_end: Ints, ids: Ints
) -> tuple[int, int]:
    """Fill a row for each line. Return the number of transition ids, and any faulty line."""
    start, end = np.empty((2, _MOST_FIELDS + 1), np.int64)
    position = id_count = 0
    for line, row in enumerate(rows):
        fields = 0
        start[0], end[0] = next_field(data, position)
        while start[fields] < end[fields]:
            fields += 1
            if fields > _MOST_FIELDS:
                return 0, line
            start[fields], end[fields] = next_field(data, end[fields - 1])
        position = end[fields] + 1

        last = fields - 1
        weighted = fields in (2, 5) or (
            fields == 4 and find_byte(data, start[last], end[last], _COMMA) < end[last]
        )
        plain = fields - weighted == 4
        row["source"], row["target"] = parse_count(data, start[0], end[0]), FINAL
        row["ids_start"] = id_count
        if fields > 2:
            row["target"] = parse_count(data, start[1], end[1])
            label_start[line], label_end[line] = start[2 + plain], end[2 + plain]
        if plain:
            ids[id_count] = parse_count(data, start[2], end[2])
            id_count = -1 if ids[id_count] < 0 else id_count + (ids[id_count] > 0)
        if weighted and id_count >= 0:
            comma = find_byte(data, start[last], end[last], _COMMA)
            second = find_byte(data, min(comma + 1, end[last]), end[last], _COMMA)
            row["graph"] = parse_float(data, start[last], comma)
            row["acoustic"] = parse_float(data, comma + 1, second) if comma < second else np.nan
            id_count = _parse_ids(data, second + 1, end[last], ids, id_count)
        row["ids_end"] = id_count
        numbers_valid = min(row["source"], id_count) >= 0 and (fields <= 2 or row["target"] >= 0)
        if not numbers_valid or np.isnan(row["graph"]) or np.isnan(row["acoustic"]):
            return 0, line
    return id_count, _NO_ERROR


@inner
def _parse_ids(data: Bytes, start: int, end: int, ids: Ints, count: int) -> int:
    """Append the ids of ``1_2_3``. Return the new count, or -1."""
    while start < end:
        stop = find_byte(data, start, end, _UNDERSCORE)
        ids[count] = parse_count(data, start, stop)
        if ids[count] < 0:
            return -1
        count, start = count + 1, stop + 1
    return count


def format_text_fst(fst: Fst, spellings: Sequence[str]) -> bytes:
    """The lines of a compact lattice whose first row leaves the start."""
    return _format(fst.rows, spans_of(spellings), fst.transition_ids).tobytes()


@kernel
def _format(rows: Records, labels: Spans, ids: Ints) -> Bytes:
    size = 0
    for row in rows:
        size += labels.end[row["label"]] - labels.start[row["label"]]
        size += (4 + row["ids_end"] - row["ids_start"]) * (MOST_NUMBER_BYTES + 1)
    out = np.empty(size, np.uint8)
    end = 0
    for row in rows:
        end = put_byte(out, put_count(out, end, row["source"], 1), TAB)
        if row["target"] != FINAL:
            end = put_byte(out, put_count(out, end, row["target"], 1), TAB)
            end = put_byte(out, put_span(out, end, labels, row["label"]), TAB)
        end = put_byte(out, put_float(out, end, row["graph"]), _COMMA)
        end = put_byte(out, put_float(out, end, row["acoustic"]), _COMMA)
        for index in range(row["ids_start"], row["ids_end"]):
            if index > row["ids_start"]:
                end = put_byte(out, end, _UNDERSCORE)
            end = put_count(out, end, ids[index], 1)
        end = put_byte(out, end, NEWLINE)
    return out[:end]
