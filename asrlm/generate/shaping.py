"""Drawing from a distribution under a temperature, top-k and top-p."""

import numpy as np

from asrlm.arrays import Floats, Ints, draw
from asrlm.errors import require
from asrlm.generate.options import GenerateOptions


def likeliest(log_probs: Floats, count: int) -> Ints:
    """Each row's ``count`` highest columns, from the top."""
    count = min(count, log_probs.shape[1])
    chosen = np.sort(np.argpartition(log_probs, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(log_probs, chosen, 1), axis=1, kind="stable")
    return np.take_along_axis(chosen, order, 1)


def share_out(shares: Floats, count: int, random: np.random.Generator) -> list[tuple[int, Ints]]:
    """Draw a mixture's member for each of ``count`` rows. List those drawn, with their rows."""
    member = draw(np.tile(shares, (count, 1)), random)
    return [(index, np.flatnonzero(member == index)) for index in np.unique(member).tolist()]


def draw_shaped(log_probs: Floats, options: GenerateOptions, random: np.random.Generator) -> Ints:
    """A column of each row. Top-p judges what the temperature and top-k have left."""
    peak = log_probs.max(axis=1, keepdims=True)
    require(np.isfinite(peak).all(), "the model has no word to go on with. Train it on more text.")
    if not options.temperature:
        return log_probs.argmax(axis=1)
    columns = likeliest(log_probs, options.top_k) if options.top_k else None
    kept = log_probs if columns is None else np.take_along_axis(log_probs, columns, 1)
    with np.errstate(over="ignore"):
        weights = np.exp((kept - peak) / np.float32(max(options.temperature, 1e-30)))
    if options.top_p < 1:
        falling = np.sort(weights, axis=1)[:, ::-1]
        totals = falling.cumsum(axis=1, dtype=np.float64)
        last = (totals < options.top_p * totals[:, -1:]).sum(axis=1, keepdims=True)
        weights *= weights >= np.take_along_axis(falling, last, 1)
    drawn = draw(weights, random)
    return drawn if columns is None else columns[np.arange(len(drawn)), drawn]
