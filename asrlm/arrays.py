"""Short names for the arrays that cross packages, and small steps on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
# These two are for the reader: a checker cannot follow numbers through NumPy's and Numba's casts.
Floats = NDArray[Any]
Ints = NDArray[Any]
Records = NDArray[np.void]


def offsets(sizes: Ints) -> Ints:
    """Where each of some consecutive runs starts, followed by where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """``start, start + 1, ...`` for each start and size, joined."""
    ends = np.cumsum(sizes)
    return np.repeat(starts - (ends - sizes), sizes) + np.arange(sizes.sum())


def new_ids(keep: Bools) -> Ints:
    """The index that each kept item has once the others are gone."""
    return np.cumsum(keep, dtype=np.int32) - 1


def draw(weights: Floats, random: np.random.Generator) -> Ints:
    """A column of each row, in proportion to its weight."""
    totals = weights.cumsum(axis=1, dtype=np.float64)
    return (totals <= totals[:, -1:] * random.random((len(totals), 1))).sum(axis=1)
