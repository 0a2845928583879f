"""Putting a graph into the order that ``Arcs`` promises."""

import numpy as np

from asrlm.arrays import Ints
from asrlm.kernels import find_firsts, kernel

CYCLE = "the lattice has a cycle, so it is no decoder's output."
_UNSEEN, _OPEN, _DEAD_END = -1, -2, -3


@kernel
def first_arcs(source: Ints, nodes: int) -> Ints:
    """Where each node's arcs start once they are sorted by source, then their total."""
    first = np.empty(nodes + 1, np.int64)
    find_firsts(source, 0, first)
    return first


@kernel
def sort_and_trim(source: Ints, target: Ints, start: int, end: int) -> tuple[Ints, Ints, bool]:
    """The arcs on a path from ``start`` to ``end`` in order, and each node's new number.

    ``end`` is the highest node. The last result is false if there is a cycle.
    """
    first = first_arcs(source, end + 1)
    next_arc = first.copy()
    by_source = np.empty(len(source), np.int32)
    for arc in range(len(source) - 1, -1, -1):
        by_source[next_arc[source[arc]]] = arc
        next_arc[source[arc]] += 1

    # A depth-first search finishes nodes in reverse topological order, so both count down.
    kept, kept_from = np.empty(len(source), np.int32), len(source)
    number = np.full(end + 1, _UNSEEN, np.int32)
    number[end] = lowest = end
    stack = np.empty(end + 1, np.int32)
    stack[0], number[start], depth = start, _OPEN, 1
    while depth:
        node = stack[depth - 1]
        if next_arc[node] > first[node]:
            next_arc[node] -= 1
            child = target[by_source[next_arc[node]]]
            if number[child] == _OPEN:
                return kept, number, False
            if number[child] == _UNSEEN:
                stack[depth], number[child] = child, _OPEN
                depth += 1
            continue
        depth -= 1
        kept_before = kept_from
        for arc in by_source[first[node] : first[node + 1]]:
            if number[target[arc]] >= 0:
                kept_from -= 1
                kept[kept_from] = arc
        lowest -= kept_from < kept_before
        number[node] = lowest if kept_from < kept_before else _DEAD_END
    for node in range(end + 1):
        number[node] -= lowest
    return kept[kept_from:], number, True
