"""Deciding on the words of an utterance."""

import math
from dataclasses import dataclass

import numpy as np

from asrlm.arrays import Floats
from asrlm.lattice.joining import in_words
from asrlm.lattice.lattice import END, Lattice
from asrlm.lattice.mbr import consensus
from asrlm.lattice.options import Decoder
from asrlm.lattice.paths import best_path, prune_lattice

# A path this far behind has too little probability to change a word.
POSTERIOR_BEAM = 10.0


@dataclass(frozen=True)
class Hypothesis:
    """An utterance's words, and the ``total`` of its best path in the scoring formula.

    ``times`` has each word's start and end in seconds.
    """

    key: str
    words: tuple[str, ...]
    score: float
    confidences: tuple[float, ...] | None = None
    times: tuple[tuple[float, float], ...] | None = None


def decode(lattice: Lattice, decoder: Decoder = "best", details: bool = False) -> Hypothesis:
    """The best path, or the words with the fewest expected errors.

    ``details`` adds confidences, and times if the lattice has them.
    """
    if not len(lattice.graph):
        return Hypothesis(lattice.key, (), -math.inf, *[() if details else None] * 2)
    if details or decoder == "mbr":
        lattice = in_words(prune_lattice(lattice, POSTERIOR_BEAM))
    totals = lattice.totals()
    path = best_path(lattice.arcs, totals)
    words, score = lattice.arcs.word[path], float(totals[path].sum())
    if not details and decoder == "best":
        return Hypothesis(lattice.key, lattice.spell(words), score)
    agreed = consensus(lattice, words, improve=decoder == "mbr")
    if not details:
        return Hypothesis(lattice.key, lattice.spell(agreed.words), score)
    times = None
    if lattice.times is not None:
        spans = _in_order(agreed.times) if decoder == "mbr" else lattice.times[path[words > END]]
        times = tuple((start, end) for start, end in spans.tolist())
    confidences = tuple(agreed.confidences.tolist())
    return Hypothesis(lattice.key, lattice.spell(agreed.words), score, confidences, times)


def _in_order(spans: Floats) -> Floats:
    """Mean times may overlap. Neighbours then meet halfway."""
    overlaps = np.flatnonzero(spans[:-1, 1] > spans[1:, 0])
    spans[overlaps, 1] = spans[overlaps + 1, 0] = (spans[overlaps, 1] + spans[overlaps + 1, 0]) / 2
    return np.maximum.accumulate(spans.ravel()).reshape(-1, 2)
