"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998), with count cut-offs."""

from itertools import zip_longest

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.kernels import kernel
from asrlm.ngram.counts import Counts, adjusted_counts, count_ngrams
from asrlm.ngram.model import NgramModel
from asrlm.ngram.options import NgramOptions
from asrlm.ngram.trie import Level, build_trie
from asrlm.progress import say
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS, EOS

_FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


def train_ngram(corpus: Corpus, options: NgramOptions | None = None) -> NgramModel:
    """Estimate a back-off model from ``corpus``."""
    options = options or NgramOptions()
    counts = count_ngrams(corpus, options.order)
    kept = [level.times > options.cutoff(order) for order, level in enumerate(counts, 1)]
    kept[0][: EOS + 1] = True
    levels = _select(counts, kept, *_interpolate(counts, kept))
    vocabulary = corpus.vocabulary.subset(np.flatnonzero(kept[0]))
    return NgramModel(vocabulary, build_trie([level for level in levels if len(level.word)]))


def _interpolate(counts: list[Counts], kept: list[Bools]) -> tuple[list[Floats], list[Floats]]:
    """For each order, its n-grams' probabilities and the back-off weights of their contexts."""
    probabilities, backoffs = [], []
    lower = np.array([1 / (kept[0].sum() - 1)], np.float32)  # Uniform over all but `<s>`.
    for order, (level, longer, keep) in enumerate(zip_longest(counts, counts[1:], kept), 1):
        adjusted = adjusted_counts(level, longer)
        lower, backoff = _smooth(level, adjusted, keep, _discounts(adjusted, order), lower)
        probabilities.append(lower)
        backoffs.append(backoff)
    probabilities[0][BOS] = 1
    return probabilities, backoffs


def _discounts(adjusted: Ints, order: int) -> Floats:
    """What to take from an adjusted count of 0, 1, 2, and 3 or more."""
    t = [np.count_nonzero(adjusted == count) for count in range(5)]
    if all(t[1:4]):
        y = t[1] / (t[1] + 2 * t[2])
        discounts = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
        # A discount of exactly 0 could leave a context nothing for the words it has not seen.
        if min(discounts) > 0:
            return np.array([0.0, *discounts])
    say(f"order {order}: the counts give no usable discounts, so they are 0.5, 1 and 1.5")
    return np.array(_FALLBACK_DISCOUNTS)


@kernel
def _smooth(
    level: Counts, adjusted: Ints, keep: Bools, discounts: Floats, lower: Floats
) -> tuple[Floats, Floats]:
    """Mix one order with ``lower``, the probabilities one order down."""
    probability = np.empty(len(adjusted), np.float32)
    backoff = np.ones(len(lower), np.float32)
    start = 0
    while start < len(adjusted):
        context, end = level.prefix[start], start
        total = freed = 0.0
        while end < len(adjusted) and level.prefix[end] == context:
            total += adjusted[end]
            freed += discounts[min(adjusted[end], 3)] if keep[end] else adjusted[end]
            end += 1
        backoff[context] = freed / total
        for ngram in range(start, end):
            own = adjusted[ngram] - discounts[min(adjusted[ngram], 3)]
            probability[ngram] = (own + freed * lower[level.suffix[ngram]]) / total
        start = end
    return probability, backoff


def _select(
    counts: list[Counts], kept: list[Bools], probabilities: list[Floats], backoffs: list[Floats]
) -> list[Level]:
    """The kept n-grams, renumbered, with their scores as logs."""
    levels = []
    word_ids = np.cumsum(kept[0], dtype=np.int32) - 1
    context_ids = np.zeros(1, np.int32)
    for level, keep, probability, backoff in zip_longest(counts, kept, probabilities, backoffs[1:]):
        chosen = np.flatnonzero(keep)
        levels.append(
            Level(
                context_ids[level.prefix[chosen]],
                word_ids[level.last_word[chosen]],
                np.log(probability[chosen]),
                np.zeros(len(chosen), np.float32) if backoff is None else np.log(backoff[chosen]),
            )
        )
        context_ids = np.cumsum(keep, dtype=np.int32) - 1
    return levels
