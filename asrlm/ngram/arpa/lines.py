"""Parsing the n-gram lines of an ARPA file."""

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import InputError
from asrlm.files import Block, PathLike
from asrlm.kernels import kernel
from asrlm.ngram.model import LN_10
from asrlm.ngram.trie import Rows
from asrlm.scanning import Interned, Spans, as_array, find_slot, next_field, parse_float

_NO_ERROR = -1


def parse_lines(path: PathLike, order: int, block: Block) -> tuple[Spans, Floats, Floats]:
    """The words, ``order`` to a line, and each line's log-probability and back-off weight."""
    most = len(block.data) // (2 * order + 2) + 1
    words = Spans(as_array(block.data), *np.empty((2, most * order), np.int32))
    log_prob, backoff = np.empty((2, most), np.float32)
    count, error = _parse(order, words, log_prob, backoff)
    if error != _NO_ERROR:
        raise InputError(
            f"{path}, line {block.line_at(error)}: expected a log-probability, a {order}-gram and "
            "perhaps a back-off weight. The file is truncated or damaged."
        )
    found = Spans(words.data, words.start[: count * order], words.end[: count * order])
    return found, log_prob[:count].copy(), backoff[:count].copy()


def parse_rows(path: PathLike, unigrams: Interned, order: int, block: Block) -> Rows:
    words, log_prob, backoff = parse_lines(path, order, block)
    ids = _look_up(words, unigrams.distinct, unigrams.slots)
    if len(unknown := np.flatnonzero(ids < 0)):
        start, end = words.start[unknown[0]], words.end[unknown[0]]
        raise InputError(
            f"{path}, line {block.line_at(start)}: "
            f"'{block.data[start:end].decode(errors='replace')}' is not among the 1-grams."
        )
    return Rows(ids.reshape(-1, order), log_prob, backoff)


@kernel
def _parse(order: int, words: Spans, log_prob: Floats, backoff: Floats) -> tuple[int, int]:
    """Fill the arrays. Return the number of n-grams, and the position of any mistake."""
    data = words.data
    count = position = 0
    while position < len(data):
        start, end = next_field(data, position)
        if start < end:
            probability, weight = parse_float(data, start, end), 0.0
            for index in range(count * order, (count + 1) * order):
                start, end = next_field(data, end)
                if start == end:
                    return count, start
                words.start[index], words.end[index] = start, end
            start, end = next_field(data, end)
            if start < end:
                weight = parse_float(data, start, end)
                start, end = next_field(data, end)
            if start < end or not probability + weight < np.inf:
                return count, start
            # IRSTLM rounds some probabilities to above one. A finite floor keeps sums defined.
            log_prob[count] = min(max(probability, -999.0), 0.0) * LN_10
            backoff[count] = max(weight, -999.0) * LN_10
            count += 1
        position = end + 1
    return count, _NO_ERROR


@kernel
def _look_up(words: Spans, known: Spans, slots: Ints) -> Ints:
    ids = np.empty(len(words.start), np.int32)
    for index in range(len(ids)):
        ids[index] = slots[
            find_slot(known, slots, words.data, words.start[index], words.end[index])
        ]
    return ids
