"""The shares of a linear mixture's models."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Floats
from asrlm.errors import require


def mixture_shares(weights: Sequence[float], count: int) -> Floats:
    """``weights`` once they are checked, or equal shares if there are none."""
    shares = np.array(weights if len(weights) else [1] * count, float)
    require(
        len(shares) == count > 0
        and shares.min() >= 0
        and (not len(weights) or abs(shares.sum() - 1) < 2e-3),
        "a mixture needs one --weight for each model, none negative, with a sum of 1.",
    )
    return shares / shares.sum()
