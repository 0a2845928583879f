"""The best distinct word sequences of a lattice."""

import heapq
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.kernels import kernel, with_room
from asrlm.lattice.graphs import chains
from asrlm.lattice.lattice import END, EPSILON, Arcs, Lattice
from asrlm.lattice.paths import best_score_to_end
from asrlm.lattice.sorting import first_arcs


class Paths(NamedTuple):
    """Path ``p`` is ``arcs[first[p]:first[p + 1]]``."""

    first: Ints
    arcs: Ints

    def sums(self, scores: Floats) -> list[float]:
        """Each path's total of a score that every arc has."""
        chosen = scores[self.arcs].astype(np.float64)
        return np.add.reduceat(chosen, self.first[:-1]).tolist() if len(chosen) else []

    def each(self) -> list[Ints]:
        return [self.arcs[start:end] for start, end in pairwise(self.first.tolist())]


def best_paths(lattice: Lattice, count: int) -> Paths:
    """For each of the ``count`` best word sequences, best first, its best path."""
    return Paths(*search_paths(lattice.arcs, lattice.totals(), count))


def nbest_list(lattice: Lattice, count: int) -> Lattice:
    """The ``count`` best word sequences as a lattice of their own, with scores and alignments."""
    paths = best_paths(lattice, count).each()
    if not any(len(path) > 1 for path in paths):
        origin = np.concatenate([np.empty(0, np.int32), *paths])
        ends = np.zeros(len(origin), np.int32), np.ones(len(origin), np.int32)
        return lattice.with_arcs(Arcs(*ends, lattice.arcs.word[origin]), origin, is_list=True)
    # A chain needs two arcs, so a path that only ends gets an epsilon that weighs nothing.
    padded = [path if len(path) > 1 else np.repeat(path, 2) for path in paths]
    lengths = np.array(list(map(len, padded)))
    source, target, order = chains(lengths)
    origin = np.concatenate(padded)[order]
    word = lattice.arcs.word[origin]
    added = (word == END) & (source == 0)
    word[added] = EPSILON
    listed = lattice.with_arcs(Arcs(source, target, word), origin, is_list=True)
    listed.graph[added] = listed.acoustic[added] = 0
    listed.alignments.end[added] = listed.alignments.start[added]
    return listed


@kernel
def search_paths(arcs: Arcs, score: Floats, count: int) -> tuple[Ints, Ints]:
    """A* with the exact score to the end. A node is expanded once for each word sequence.

    A hypothesis is ranked by what it has lost against the best path, which is exactly 0 along a
    best way on. Ties go to the newest, so that they are followed to the end one at a time.
    """
    to_end = best_score_to_end(arcs, score)
    first_arc, end = first_arcs(arcs.source, len(to_end)), len(to_end) - 1
    sequences, expanded = {-1: 0}, {-1: 0}  # Keyed by a sequence and a word, and by it and a node.
    steps, step_count = np.empty(1024, np.int32), 0  # Rows of an arc and the step before.
    bounds, found, size = [0], np.empty(256, np.int32), 0
    queue = [(0.0, 0, -1, -1, 0) for _ in range(min(len(score), 1))]
    pushed = 0
    while queue and len(bounds) <= count:
        lost, _, arc, before, sequence = heapq.heappop(queue)
        node: Any = np.int64(arcs.target[arc]) if arc >= 0 else 0
        if arc >= 0 and arcs.word[arc] > END:
            key = sequence << 31 | arcs.word[arc]
            if key not in sequences:
                sequences[key] = len(sequences)
            sequence = sequences[key]
        if sequence << 31 | node in expanded:
            continue
        expanded[sequence << 31 | node] = 0
        steps = with_room(steps, 2 * step_count + 2)
        steps[2 * step_count], steps[2 * step_count + 1] = arc, before
        step, step_count = step_count, step_count + 1
        for onward in range(first_arc[node + 1] - 1, first_arc[node] - 1, -1):
            loss = to_end[node] - (score[onward] + to_end[arcs.target[onward]])
            pushed += 1
            heapq.heappush(queue, (lost + loss, -pushed, onward, step, sequence))
        if node == end:
            length, back = 0, step
            while back > 0:
                length, back = length + 1, steps[2 * back + 1]
            found, size = with_room(found, size + length), size + length
            for place in range(length):
                found[size - 1 - place], step = steps[2 * step], steps[2 * step + 1]
            bounds.append(size)
    return np.array(bounds), found[:size]
