"""The one formula that adds up a path's scores, in units of the LM score."""

import math
from dataclasses import dataclass

import numpy as np

from asrlm.arrays import Floats
from asrlm.kernels import kernel
from asrlm.rescore.options import RescoreOptions

# The rows of a table of scores. The new models follow in the order of ``--lm``.
ACOUSTIC, GRAPH, WORDS, OLD_LM, FIRST_MODEL = range(5)


@dataclass(frozen=True)
class Formula:
    """``acoustic / lm_scale + graph - word_penalty * words + sum_i weight_i * (new_i - old)``

    ``weights`` has a factor for each row. A linear mixture replaces the sum by
    ``log(w_0 p_old + sum_i weight_i p_i) - old``.
    """

    weights: Floats
    linear: bool

    @classmethod
    def of(cls, options: RescoreOptions) -> "Formula":
        # Determinisation moves graph cost along the path, so the old LM can only be subtracted.
        weights, (scale, penalty) = options.model_weights, options.scales
        factors = np.array([1 / scale, 1, -penalty, -sum(weights), *weights])
        return cls(factors, options.mix == "linear" and any(weights))

    def lm_part(self) -> "Formula":
        """The same without the acoustic score and the word penalty."""
        weights = self.weights.copy()
        weights[[ACOUSTIC, WORDS]] = 0
        return Formula(weights, self.linear)

    def __call__(self, scores: Floats) -> Floats:
        """The total of each column."""
        return (_mix if self.linear else weighted_sum)(self.weights, scores)


@kernel
def weighted_sum(weights: Floats, scores: Floats) -> Floats:
    """``weights @ scores`` in double precision, rounded alike for every column."""
    totals = np.zeros(scores.shape[1])
    for row, weight in enumerate(weights):
        for column in range(len(totals)):
            totals[column] += weight * scores[row, column]
    return totals


@kernel
def _mix(weights: Floats, scores: Floats) -> Floats:
    totals = weighted_sum(weights[:OLD_LM], scores)
    shares = weights.copy()
    shares[OLD_LM] = 1 + weights[OLD_LM] if weights[OLD_LM] > 1e-6 - 1 else 0
    for column in range(len(totals)):
        peak, total = -np.inf, 0.0
        for row in range(OLD_LM, len(shares)):
            peak = max(peak, scores[row, column]) if shares[row] else peak
        for row in range(OLD_LM, len(shares)):
            total += shares[row] * math.exp(min(scores[row, column] - peak, 0))
        totals[column] += peak + math.log(total) - scores[OLD_LM, column]
    return totals
