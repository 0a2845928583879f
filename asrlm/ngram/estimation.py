"""From counts to a model, with count cut-offs."""

from itertools import zip_longest

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, new_ids
from asrlm.ngram.counts import Counts, adjusted_counts
from asrlm.ngram.options import NgramOptions
from asrlm.ngram.smoothing import counts_of_counts, rule_for, smooth, uses_adjusted_counts
from asrlm.ngram.trie import Level
from asrlm.parallel import ordered_map
from asrlm.text.vocabulary import BOS, EOS


def passing_cutoff(level: Counts, order: int, options: NgramOptions) -> Bools:
    """Special words always pass, and so do listed words that the text lacks."""
    keep = level.times > options.cutoff(order)
    if order == 1:
        keep |= not options.cutoff(1)
        keep[: EOS + 1] = True
    return keep


def smoothing_counts(levels: list[Counts], options: NgramOptions) -> list[Ints]:
    """The counts that the smoothing reads, for each order."""
    if not uses_adjusted_counts(options):
        return [level.times for level in levels]
    return list(ordered_map(lambda pair: adjusted_counts(*pair), zip_longest(levels, levels[1:])))


def smooth_unigrams(
    level: Counts, counts: Ints, keep: Bools, options: NgramOptions
) -> tuple[Floats, int]:
    """The unigram probabilities, and the number of words that can be predicted."""
    counts, keep = counts.copy(), keep.copy()
    counts[BOS], keep[BOS] = 0, False
    predicted = int(keep.sum())
    rule = rule_for(options, counts_of_counts(counts), 1, predicted)._replace(lists_unseen=True)
    probability, _ = smooth(level, counts, keep, rule, np.array([1 / predicted], np.float32), 1)
    probability[BOS] = 1
    return probability, predicted


def estimate(levels: list[Counts], kept: list[Bools], options: NgramOptions) -> list[Level]:
    """The ``kept`` n-grams. Those that are dropped leave their counts to backing off."""
    counts = smoothing_counts(levels, options)
    unigrams, predicted = smooth_unigrams(levels[0], counts[0], kept[0], options)
    probabilities, backoffs = [unigrams], []
    for order, (level, count, keep) in enumerate(
        zip(levels[1:], counts[1:], kept[1:], strict=True), 2
    ):
        rule, lower = (
            rule_for(options, counts_of_counts(count), order, predicted),
            probabilities[-1],
        )
        probability, backoff = smooth(level, count, keep, rule, lower, len(lower))
        probabilities.append(probability)
        backoffs.append(backoff)
    return as_levels(levels, probabilities, backoffs, kept)


def as_levels(
    levels: list[Counts], probabilities: list[Floats], backoffs: list[Floats], kept: list[Bools]
) -> list[Level]:
    """Keep some, and take logs in place. ``backoffs`` are those of all orders but the top."""

    backoffs = [*backoffs, np.ones(len(probabilities[-1]), np.float32)]
    scores = zip(levels, probabilities, backoffs, strict=True)
    chosen = keep_ngrams(
        [Level(level.prefix, level.last_word, *own) for level, *own in scores], kept
    )
    list(ordered_map(lambda x: np.log(x, out=x), (x for level in chosen for x in level[2:])))
    return chosen


def keep_ngrams(levels: list[Level], kept: list[Bools]) -> list[Level]:
    """The ``kept`` n-grams, which include each one's prefix, with n-grams and words renumbered."""

    def keep_order(order: int) -> Level:
        level = levels[order]
        if not kept[order].all():
            chosen = np.flatnonzero(kept[order])
            level = Level(*(column[chosen] for column in level))
        if order and not kept[order - 1].all():
            level = level._replace(prefix=new_ids(kept[order - 1])[level.prefix])
        if not kept[0].all():
            level = level._replace(word=new_ids(kept[0])[level.word])
        return level

    return list(ordered_map(keep_order, range(len(levels))))
