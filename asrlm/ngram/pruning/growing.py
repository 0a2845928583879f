"""Growing a model an order at a time, extending only the n-grams that may pay."""

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.ngram.counts import (
    Counts,
    Occurrences,
    adjusted_counts,
    extend_left,
    find_unigrams,
    restrict,
)
from asrlm.ngram.options import NgramOptions, Size
from asrlm.ngram.pruning import kneser
from asrlm.ngram.pruning.ranking import select, size_of
from asrlm.ngram.pruning.to_size import links_of, prune_to_size, resized
from asrlm.ngram.smoothing import counts_of_counts, modified_discounts

# While it grows, a model is cut back to this many times its final size whenever it has doubled.
_WORKING_SIZE = 3.0
# A frequent n-gram that gains nothing itself may be part of longer ones that do. But every so many
# orders it must show a gain, or a text that repeats itself would grow without end.
_PROMISE_OF_AN_OCCURRENCE, _ORDERS_ON_PROMISE = 0.1, 32
# With no size given, an n-gram must gain this much log-likelihood.
_LEAST_GAIN = 0.3


def grow(tokens: Ints, words: int, options: NgramOptions) -> tuple[list[Counts], list[Floats]]:
    """The n-grams to keep, and each order's discounts."""
    newest = find_unigrams(tokens, words)
    levels = [newest.level]
    discounts: list[Floats] = []
    working = resized(options, _WORKING_SIZE * options.limit) if options.limit else Size()
    cut_to = working.limit or words
    while len(levels) < options.longest:
        found = extend_left(tokens, words, newest)
        newest = _only(found, _worth_trying(found.level, levels, options))
        if not len(newest.places):
            break
        discounts.append(_discounts(adjusted_counts(levels[-1], found.level), discounts))
        levels.append(newest.level)
        on_promise = len(levels) % _ORDERS_ON_PROMISE > 0
        if size_of(links_of(levels), working) > 2 * cut_to or not on_promise:
            so_far = [*discounts, _discounts(newest.level.times, discounts)]
            kept = _most_promising(levels, so_far, working, on_promise)
            levels = restrict(levels, kept)
            if len(levels) < len(kept):
                break
            newest = Occurrences(levels[-1], _only(newest, kept[-1]).places)
            cut_to = working.limit or size_of(links_of(levels), working)
    discounts.append(_discounts(levels[-1].times, discounts))
    if options.limit:
        return prune_to_size(levels, discounts, options), discounts
    gains = kneser.gains(levels, discounts)
    return restrict(levels, select(links_of(levels), gains, options, _LEAST_GAIN)), discounts


def _discounts(counts: Ints, shorter: list[Floats]) -> Floats:
    """Discounts rise with the order. Where they seem to fall, rare n-grams have been left out."""
    own = modified_discounts(counts_of_counts(counts))
    return shorter[-1] if len(shorter) > 2 and shorter[-1][1] > own[1] else own


def _worth_trying(level: Counts, shorter: list[Counts], options: NgramOptions) -> Bools:
    """Past order 3, an n-gram adds little to a suffix seen once, so it only fills spare room."""
    allowed = (level.prefix >= 0) & (level.times > options.cutoff(len(shorter) + 1))
    if len(shorter) < 3 or size_of(links_of(shorter), options) < (options.limit or 0):
        return allowed
    return allowed & (shorter[-1].times[level.suffix] > 1)


def _only(found: Occurrences, keep: Bools) -> Occurrences:
    chosen = np.flatnonzero(keep)
    level = Counts(*(column[chosen] for column in found.level))
    return Occurrences(level, found.places[np.repeat(keep, found.level.times)])


def _most_promising(
    levels: list[Counts], discounts: list[Floats], size: Size, on_promise: bool
) -> list[Bools]:
    gains = kneser.gains(levels, discounts, passes=1)
    if on_promise:
        gains[-1] = np.maximum(gains[-1], 0) + _PROMISE_OF_AN_OCCURRENCE * (levels[-1].times - 1)
    else:
        gains[-1][gains[-1] < _LEAST_GAIN] = -np.inf
    return select(links_of(levels), gains, size, -np.inf if size.limit else _LEAST_GAIN / 2)
