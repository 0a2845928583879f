"""A lattice with every model's score on its arcs, and the one formula that adds them up."""

import math
from dataclasses import dataclass, replace

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.kernels import kernel
from asrlm.lattice.lattice import Alignments, Arcs, Lattice
from asrlm.lattice.paths import arcs_within, best_path, connect
from asrlm.rescore.options import RescoreOptions

# The rows of ``ScoredLattice.scores``. The new models follow in the order of ``--lm``.
ACOUSTIC, GRAPH, WORDS, OLD_LM, FIRST_MODEL = range(5)


def coefficients(options: RescoreOptions) -> Floats:
    """The weight of each row, in units of the LM score:

    ``acoustic / lm_scale + graph - word_penalty * words + sum_i weight_i * (new_i - old)``
    """
    # Determinisation moves graph cost along the path, so the old LM is subtracted, never replaced.
    weights = options.model_weights
    return np.array([1 / options.lm_scale, 1, -options.word_penalty, -sum(weights), *weights])


@dataclass(frozen=True)
class Hypothesis:
    """The best path of an utterance, and its ``total`` in the scoring formula."""

    key: str
    words: tuple[str, ...]
    score: float


@dataclass(frozen=True)
class ScoredLattice:
    """Paths of ``lattice``, with its nodes split wherever a model tells histories apart."""

    lattice: Lattice
    arcs: Arcs
    origin: Ints  # For each arc, the one in ``lattice`` that it copies.
    scores: Floats  # A column for each arc.

    def totals(self, weights: Floats) -> Floats:
        return weighted_sum(weights, self.scores)

    def to_lattice(self, options: RescoreOptions) -> Lattice:
        """A lattice whose graph scores hold the new LM score, but not the word penalty."""
        lm_weights = coefficients(options)
        lm_weights[[ACOUSTIC, WORDS]] = 0
        ids, start, end = self.lattice.alignments
        return replace(
            self.lattice,
            arcs=self.arcs,
            graph=self.totals(lm_weights).astype(np.float32),
            acoustic=self.scores[ACOUSTIC],
            alignments=Alignments(ids, start[self.origin], end[self.origin]),
        )

    def best_hypothesis(self, options: RescoreOptions) -> Hypothesis:
        totals = self.totals(coefficients(options))
        path = best_path(self.arcs, totals)
        score = options.lm_scale * float(totals[path].sum()) if len(path) else -math.inf
        return Hypothesis(self.lattice.key, self.lattice.spell(self.arcs.word[path]), score)

    def pruned(self, weights: Floats, beam: float) -> "ScoredLattice":
        return self.restricted(arcs_within(self.arcs, self.totals(weights), beam))

    def restricted(self, chosen: Ints) -> "ScoredLattice":
        arcs, kept = connect(self.arcs, chosen)
        return ScoredLattice(self.lattice, arcs, self.origin[kept], self.scores.take(kept, axis=1))


@kernel
def weighted_sum(weights: Floats, scores: Floats) -> Floats:
    """``weights @ scores`` in double precision, rounded alike for every column."""
    totals = np.zeros(scores.shape[1])
    for row, weight in enumerate(weights):
        for column in range(len(totals)):
            totals[column] += weight * scores[row, column]
    return totals
