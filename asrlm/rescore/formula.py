"""The one formula that adds up a path's scores, in units of the LM score."""

import math
from dataclasses import dataclass

import numpy as np

from asrlm.arrays import Floats
from asrlm.kernels import kernel
from asrlm.rescore.options import ROUNDING, RescoreOptions

# The rows of a table of scores. The new models follow in the order of ``--lm``, then any boost.
ACOUSTIC, GRAPH, WORDS, OLD_LM, FIRST_MODEL = range(5)


@dataclass(frozen=True)
class Formula:
    """``acoustic / lm_scale + graph - word_penalty * words + sum_i weight_i * (new_i - old)``

    ``weights`` has a factor for each row. A linear mixture replaces the terms of the ``mixed``
    rows by ``log(w_0 p_old + sum_i weight_i p_i) - old``.
    """

    weights: Floats
    mixed: tuple[int, ...]

    @classmethod
    def of(cls, options: RescoreOptions) -> "Formula":
        # Determinisation moves graph cost along the path, so the old LM can only be subtracted.
        weights, (scale, penalty) = options.model_weights, options.scales
        boost = [options.boost_weight] if options.boost else []
        factors = np.array([1 / scale, 1, -penalty, -sum(weights), *weights, *boost])
        return cls(factors, tuple(FIRST_MODEL + place for place in options.mixed if weights[place]))

    def lm_part(self) -> "Formula":
        """The same without the acoustic score and the word penalty."""
        weights = self.weights.copy()
        weights[[ACOUSTIC, WORDS]] = 0
        return Formula(weights, self.mixed)

    def __call__(self, scores: Floats) -> Floats:
        """The total of each column."""
        if not self.mixed:
            return weighted_sum(self.weights, scores)
        rows, shares = list(self.mixed), np.zeros_like(self.weights)
        shares[rows], given = self.weights[rows], self.weights[rows].sum()
        additive = self.weights - shares
        additive[OLD_LM] += given - 1
        shares[OLD_LM] = 1 - given if given < 1 - ROUNDING else 0
        return weighted_sum(additive, scores) + _log_mixture(shares, scores)


@kernel
def weighted_sum(weights: Floats, scores: Floats) -> Floats:
    """``weights @ scores`` in double precision, rounded alike for every column."""
    totals = np.zeros(scores.shape[1])
    for row, weight in enumerate(weights):
        for column in range(len(totals)):
            totals[column] += weight * scores[row, column]
    return totals


@kernel
def _log_mixture(shares: Floats, scores: Floats) -> Floats:
    totals = np.empty(scores.shape[1])
    for column in range(len(totals)):
        peak, total = -np.inf, 0.0
        for row in range(OLD_LM, len(shares)):
            peak = max(peak, scores[row, column]) if shares[row] else peak
        for row in range(OLD_LM, len(shares)):
            total += shares[row] * math.exp(min(scores[row, column] - peak, 0))
        totals[column] = peak + math.log(total)
    return totals
