"""Pruning a Kneser-Ney model to a size while it is estimated."""

from itertools import zip_longest

import numpy as np

from asrlm.arrays import Floats
from asrlm.ngram.counts import Counts, adjusted_counts, restrict
from asrlm.ngram.estimation import as_levels
from asrlm.ngram.options import Size
from asrlm.ngram.pruning import kneser
from asrlm.ngram.pruning.ranking import Links, select, size_of
from asrlm.ngram.smoothing import counts_of_counts, modified_discounts
from asrlm.ngram.trie import Level

_ROUNDS = 4
# With this many times the size left, n-grams of order 3 and up that were seen once go unranked.
_PLENTY = 2


def unpruned_discounts(levels: list[Counts]) -> list[Floats]:
    pairs = zip_longest(levels, levels[1:])
    return [modified_discounts(counts_of_counts(adjusted_counts(*pair))) for pair in pairs]


def links_of(levels: list[Counts]) -> list[Links]:
    return [Links(level.prefix, level.suffix) for level in levels]


def resized(size: Size, limit: float) -> Size:
    name = "max_contexts" if size.max_contexts else "max_ngrams"
    return Size(**{name: round(limit)})


def prune_to_size(levels: list[Counts], discounts: list[Floats], size: Size) -> list[Counts]:
    """Prune in rounds, since dropping an n-gram changes what its neighbours gain."""
    assert size.limit
    if len(levels) > 2:
        repeated = restrict(levels, [(level.times > 1) | (n < 2) for n, level in enumerate(levels)])
        if size_of(links_of(repeated), size) > _PLENTY * size.limit:
            levels = repeated
    start = max(size_of(links_of(levels), size), size.limit)
    for limit in np.geomspace(start, size.limit, _ROUNDS + 1)[1:]:
        gains = kneser.gains(levels, discounts)
        levels = restrict(levels, select(links_of(levels), gains, resized(size, limit)))
    return levels


def estimate_pruned(levels: list[Counts], discounts: list[Floats]) -> list[Level]:
    orders = kneser.estimate_orders(levels, discounts)
    everything = [np.ones(len(level.times), bool) for level in levels]
    return as_levels(levels, [o.p for o in orders], [o.backoff for o in orders[1:]], everything)
