"""Sizes of lattices."""

import math
from typing import NamedTuple

import numpy as np

from asrlm.lattice.lattice import END, Lattice, node_count
from asrlm.lattice.paths import log_sums_from_start


class Summary(NamedTuple):
    """Nodes and arcs count those on whole paths, but not the end node and the arcs into it."""

    utterance: str
    nodes: int
    arcs: int
    words: int
    log10_paths: float
    seconds: float | None
    lm_scores: bool


def summarise(lattice: Lattice) -> Summary:
    word = lattice.arcs.word
    log_paths = (
        log_sums_from_start(lattice.arcs, np.zeros(len(word)))[-1] if len(word) else -math.inf
    )
    return Summary(
        lattice.key,
        node_count(lattice.arcs) - 1,
        int(np.count_nonzero(word != END)),
        len(np.unique(word[word > END])),
        round(float(log_paths) / math.log(10), 2),
        None if lattice.times is None else round(float(lattice.times.max(initial=0)), 2),
        bool(lattice.graph.any()),
    )
