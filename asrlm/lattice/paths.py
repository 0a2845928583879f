"""Best paths and pruning. Each function takes a score for every arc."""

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.kernels import kernel
from asrlm.lattice.graphs import connect
from asrlm.lattice.lattice import Arcs, Lattice


@kernel
def best_score_to_end(arcs: Arcs, score: Floats) -> Floats:
    """Per node, the score of the best way to finish."""
    best = np.full(arcs.target[-1] + 1 if len(score) else 1, -np.inf)
    best[-1] = 0
    for arc in range(len(score) - 1, -1, -1):
        source = arcs.source[arc]
        best[source] = max(best[source], score[arc] + best[arcs.target[arc]])
    return best


@kernel
def best_path(arcs: Arcs, score: Floats) -> Ints:
    """The arcs of the best path. Of equal paths, the one whose arcs come first."""
    to_end = best_score_to_end(arcs, score)
    path = np.empty(len(to_end), np.int32)
    node = length = 0
    for arc in range(len(score)):
        if arcs.source[arc] == node and score[arc] + to_end[arcs.target[arc]] == to_end[node]:
            path[length], node = arc, arcs.target[arc]
            length += 1
    return path[:length]


@kernel
def arcs_within(arcs: Arcs, score: Floats, beam: float) -> Ints:
    """The arcs whose best path is within ``beam`` of the best of all."""
    to_end = best_score_to_end(arcs, score)
    largest = 0.0
    for own in score:
        largest = max(largest, abs(own))
    floor = to_end[0] - beam - 1e-6 - 1e-12 * min(largest, 1e30)  # Allows for rounding.
    from_start = np.full(len(to_end), -np.inf)
    from_start[0] = 0
    kept, count = np.empty(len(score), np.int32), 0
    for arc in range(len(score)):
        reached, target = from_start[arcs.source[arc]] + score[arc], arcs.target[arc]
        if reached + to_end[target] > floor:
            from_start[target] = max(from_start[target], reached)
            kept[count] = arc
            count += 1
    return kept[:count]


@kernel
def log_sums_from_start(arcs: Arcs, score: Floats) -> Floats:
    """Per node, the log of the summed weight of the ways to reach it."""
    sums = np.full(arcs.target[-1] + 1 if len(score) else 1, -np.inf)
    sums[0] = 0
    for arc in range(len(score)):
        target = arcs.target[arc]
        sums[target] = np.logaddexp(sums[target], sums[arcs.source[arc]] + score[arc])
    return sums


def prune_lattice(lattice: Lattice, beam: float) -> Lattice:
    """Keep the arcs whose best path is within ``beam`` of the best of all, as a log-probability."""
    kept = arcs_within(lattice.arcs, lattice.log_weights(), float(beam))
    if len(kept) == len(lattice.graph):
        return lattice
    return lattice.with_arcs(*connect(lattice.arcs, kept))
