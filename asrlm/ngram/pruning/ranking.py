"""Choosing the n-grams with the highest gains, so that each keeps its prefix and suffix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, offsets
from asrlm.errors import require
from asrlm.kernels import kernel
from asrlm.ngram.options import Size


class Links(NamedTuple):
    """For each n-gram of one order, the index of its prefix and suffix one order down."""

    prefix: Ints
    suffix: Ints


def size_of(links: Sequence[Links], size: Size) -> int:
    """The number of n-grams or of contexts, whichever ``size`` limits."""
    if size.max_contexts:
        return sum(1 + int(np.count_nonzero(np.diff(level.prefix))) for level in links)
    return sum(len(level.prefix) for level in links)


def check_size(size: Size, words: int) -> None:
    require(
        size.max_ngrams is None or size.max_ngrams >= words,
        f"--max-ngrams is below the {words:,} unigrams, which are never pruned. "
        "Raise it, or train with a smaller --vocab-size.",
    )


def select(
    links: Sequence[Links], gains: list[Floats], size: Size, least: float = -np.inf
) -> list[Bools]:
    """Which n-grams to keep: all unigrams, and the best that fit ``size`` and gain over ``least``.

    ``gains`` has an array for each order from 2.
    """
    gain = np.concatenate([np.full(len(links[0].prefix), np.inf), *gains])
    bounds = offsets(np.array([len(level.prefix) for level in links]))
    by_order = np.split(gain, bounds[1:-1])
    for order in range(len(links) - 1, 1, -1):
        _raise_to_extensions(links[order], by_order[order], by_order[order - 1])

    keep = gain > least
    if size.max_contexts:
        best = [
            start + _best_of_each_context(level.prefix, own)
            for start, level, own in zip(bounds, links, by_order, strict=False)
        ]
        keep &= _ranked_above(gain, np.concatenate(best), size.max_contexts)
    elif size.max_ngrams:
        keep &= _ranked_above(gain, None, size.max_ngrams)
    return np.split(keep, bounds[1:-1])


def _ranked_above(gain: Floats, counted: Ints | None, limit: int) -> Bools:
    """All that rank above the first of the ``counted`` n-grams (by default all) not to fit.

    Equal gains rank by position, which puts a prefix or suffix before its extensions.
    """
    of_counted = gain if counted is None else gain[counted]
    if len(of_counted) <= limit:
        return np.ones(len(gain), bool)
    threshold = np.partition(of_counted, -limit - 1)[-limit - 1]
    cut = np.flatnonzero(of_counted == threshold)[limit - np.count_nonzero(of_counted > threshold)]
    cut = cut if counted is None else counted[cut]
    return np.concatenate([gain[:cut] >= threshold, gain[cut:] > threshold])


@kernel
def _raise_to_extensions(links: Links, gain: Floats, shorter: Floats) -> None:
    for ngram in range(len(gain)):
        for part in (links.prefix[ngram], links.suffix[ngram]):
            shorter[part] = max(shorter[part], gain[ngram])


@kernel
def _best_of_each_context(prefix: Ints, gain: Floats) -> Ints:
    best, count = np.empty(len(gain), np.int64), 0
    for ngram in range(len(gain)):
        if ngram == 0 or prefix[ngram] != prefix[ngram - 1]:
            best[count] = ngram
            count += 1
        elif gain[ngram] > gain[best[count - 1]]:
            best[count - 1] = ngram
    return best[:count]
