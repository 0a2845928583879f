"""Building graphs from chosen arcs, other graphs or separate paths."""

import numpy as np

from asrlm.arrays import Ints, offsets
from asrlm.lattice.lattice import Arcs, node_count
from asrlm.lattice.sorting import sort_and_trim


def connect(arcs: Arcs, chosen: Ints) -> tuple[Arcs, Ints]:
    """The graph of those ``chosen`` arcs that lie on a whole path, and which arcs they were."""
    if len(chosen):
        end = node_count(arcs) - 1
        kept, number, _ = sort_and_trim(arcs.source[chosen], arcs.target[chosen], 0, end)
        chosen = chosen[kept]
        return Arcs(
            number[arcs.source[chosen]], number[arcs.target[chosen]], arcs.word[chosen]
        ), chosen
    return Arcs(*(column[:0] for column in arcs)), chosen


def join(graphs: list[Arcs], starts: Ints) -> Arcs:
    """One graph in which the nodes of each of ``graphs`` are numbered from its start."""
    source, target, word = map(np.concatenate, zip(*graphs, strict=True))
    shift = np.repeat(starts, [len(arcs.word) for arcs in graphs]).astype(np.int32)
    return Arcs(source + shift, target + shift, word)


def chains(lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """A graph of separate paths of these lengths: sources, targets and the arcs' order.

    The last tells where each sorted arc comes when the paths are listed one after another.
    """
    bounds = offsets(lengths)
    target = np.arange(1, bounds[-1] + 1) - np.repeat(np.arange(len(lengths)), lengths)
    source = target - 1
    source[bounds[:-1]], target[bounds[1:] - 1] = 0, bounds[-1] - len(lengths) + 1
    order = np.argsort(source, kind="stable")
    return source[order].astype(np.int32), target[order].astype(np.int32), order
