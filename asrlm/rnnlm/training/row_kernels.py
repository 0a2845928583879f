"""The kernels behind a sparse table of words."""

import math
from typing import NamedTuple

import numpy as np
from numba import prange

from asrlm.arrays import Floats, Ints, offsets
from asrlm.kernels import find_firsts, inner, kernel, threaded_kernel
from asrlm.parallel import thread_count
from asrlm.rnnlm.within_class import logit, softmax_of_rows
from asrlm.rnnlm.word_classes import Members

# Threads take turns at runs of this many items, as the work is far from evenly spread.
_RUN = 32


class RowGradient(NamedTuple):
    """Row ``rows[i]`` of a table has the gradient ``scales[i] * vectors[owners[i]]``, summed."""

    rows: Ints
    owners: Ints
    scales: Floats
    vectors: Floats


def share_slopes(
    members: Members, table: Floats, queries: Floats, words: Ints
) -> tuple[Floats, Floats, tuple[Ints, Ints, Floats]]:
    """Each word's log-share of its class, and its gradients by the query and by the table.

    The last lacks its vectors, which are the queries followed by a 1.
    """
    classes = members.class_of[words]
    first = offsets(np.diff(members.first)[classes])
    log_shares, of_queries = np.empty(len(words), np.float32), np.zeros_like(queries)
    rows, owners = np.empty((2, first[-1]), np.int64)
    of_table = rows, owners, np.empty(first[-1], np.float32)
    inputs = members.first[classes], members.words, table, queries, words, first
    _share_slopes(*inputs, np.argsort(classes), thread_count(), log_shares, of_queries, *of_table)
    return log_shares, of_queries, of_table


@threaded_kernel
def _share_slopes(
    first_member: Ints,
    members: Ints,
    table: Floats,
    queries: Floats,
    words: Ints,
    first: Ints,
    order: Ints,
    threads: int,
    log_shares: Floats,
    of_queries: Floats,
    rows: Ints,
    owners: Ints,
    scales: Floats,
) -> None:
    for thread in prange(threads):
        for turn in range(len(order)):
            if turn // _RUN % threads != thread:
                continue
            index = order[turn]
            start, query, word = first[index], queries[index], words[index]
            own = members[first_member[index] :][: first[index + 1] - start]
            log_total = softmax_of_rows(table, own, query, scales[start:])
            log_shares[index] = logit(table[word], query) - log_total
            for place in range(len(own)):
                slope = np.float32(own[place] == word) - scales[start + place]
                rows[start + place], owners[start + place] = own[place], index
                scales[start + place] = slope
                _add_scaled(of_queries[index], slope, table[own[place]])


def update_rows(table: Floats, squares: Floats, parts: list[RowGradient], rate: float) -> None:
    """One Adagrad step on the rows that have a gradient."""
    shifts = offsets(np.array([len(part.vectors) for part in parts]))
    shifted = (p._replace(owners=p.owners + shift) for p, shift in zip(parts, shifts, strict=False))
    rows, owners, scales, vectors = map(np.concatenate, zip(*shifted, strict=True))
    grouped = _group_by_row(rows, owners, scales, len(table))
    _update_rows(table, squares, *grouped, vectors, rate * table.shape[1] ** 0.5, thread_count())


@kernel
def _group_by_row(rows: Ints, owners: Ints, scales: Floats, size: int) -> tuple[Ints, Ints, Floats]:
    """Where each row's entries start, and the owners and scales in that order."""
    first = np.empty(size + 1, np.int32)
    find_firsts(rows, 0, first)
    free = first.copy()
    sorted_owners, sorted_scales = np.empty(len(rows), np.int32), np.empty_like(scales)
    for index, row in enumerate(rows):
        sorted_owners[free[row]], sorted_scales[free[row]] = owners[index], scales[index]
        free[row] += 1
    return first, sorted_owners, sorted_scales


@threaded_kernel
def _update_rows(
    table: Floats,
    squares: Floats,
    first: Ints,
    owners: Ints,
    scales: Floats,
    vectors: Floats,
    rate: float,
    threads: int,
) -> None:
    for thread in prange(threads):
        gradient = np.empty(table.shape[1], np.float32)
        for run in range(thread * _RUN, len(table), threads * _RUN):
            for row in range(run, min(run + _RUN, len(table))):
                if first[row] == first[row + 1]:
                    continue
                for column in range(len(gradient)):
                    gradient[column] = 0
                for entry in range(first[row], first[row + 1]):
                    _add_scaled(gradient, scales[entry], vectors[owners[entry]])
                squares[row] += _square(gradient)
                _add_scaled(table[row], np.float32(-rate / math.sqrt(squares[row])), gradient)


@inner
def _add_scaled(total: Floats, scale: np.float32, vector: Floats) -> None:
    for column in range(len(total)):
        total[column] += scale * vector[column]


@inner
def _square(vector: Floats) -> np.float32:
    total = np.float32(0)
    for column in range(len(vector)):
        total += vector[column] * vector[column]
    return total
