"""Smoothing methods, each a small rule over one estimator.

An n-gram with count ``c`` keeps ``c - discounts[c]``. Its context's total is the sum of the counts
plus what the rule adds, and all that the n-grams do not keep goes to the shorter context.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.kernels import gather, inner, kernel
from asrlm.ngram.counts import Counts
from asrlm.ngram.model import STUPID_BACKOFF
from asrlm.ngram.options import NgramOptions
from asrlm.parallel import ordered_map
from asrlm.progress import say

_KATZ_TRUSTS_ABOVE = 7
_NGRAMS_AT_ONCE = 1 << 17
_FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
# With less probability left one order down, rounding would swamp a back-off weight.
_LEAST_UNSEEN_MASS = 1e-4


class Rule(NamedTuple):
    discounts: Floats  # By count. The last one serves all higher counts.
    added_per_ngram: float = 0.0
    added_per_context: float = 0.0
    interpolates: bool = True  # Otherwise only unseen words get the shorter context's share.
    fixed_backoff: float = 0.0
    lists_unseen: bool = False  # Unigrams do, so the mass of their unseen words is known exactly.


def uses_adjusted_counts(options: NgramOptions) -> bool:
    return options.smoothing.endswith("kneser-ney")


def rule_for(options: NgramOptions, t: Ints, order: int, predicted_words: int) -> Rule:
    """The rule for one order, of which ``t[k]`` n-grams have the count ``k``."""
    match options.smoothing:
        case "modified-kneser-ney":
            return Rule(modified_discounts(t, order))
        case "kneser-ney" | "absolute-discounting":
            return Rule(np.array([0, _ney_discount(t) if t[1] and t[2] else 0.5]))
        case "witten-bell":
            return Rule(np.zeros(1), added_per_ngram=1.0)
        case "katz":
            return Rule(_good_turing_discounts(t), interpolates=False)
        case "lidstone":
            added = float(options.pseudo_count)
            return Rule(np.array([-added]), 0.0, added * predicted_words, interpolates=False)
        case "stupid-backoff":
            return Rule(np.zeros(1), interpolates=False, fixed_backoff=STUPID_BACKOFF * (order > 1))


@kernel
def counts_of_counts(counts: Ints) -> Ints:
    t = np.zeros(_KATZ_TRUSTS_ABOVE + 3, np.int64)
    for count in counts:
        t[min(count, len(t) - 1)] += 1
    return t


def _ney_discount(t: Ints) -> float:
    return t[1] / (t[1] + 2 * t[2])


def modified_discounts(t: Ints, order: int | None = None) -> Floats:
    """Chen and Goodman's discounts for 0, 1, 2, and 3 or more. ``order`` is for the user."""
    if t[1:4].all():
        discounts = [k - (k + 1) * _ney_discount(t) * t[k + 1] / t[k] for k in (1, 2, 3)]
        # A discount of exactly 0 could leave a context nothing for the words it has not seen.
        if min(discounts) > 0:
            return np.array([0.0, *discounts])
    if order:
        say(f"order {order}: the counts give no usable discounts, so they are 0.5, 1 and 1.5")
    return np.array(_FALLBACK_DISCOUNTS)


def _good_turing_discounts(t: Ints) -> Floats:
    """Katz's discounts, up to the highest count at which all of them make sense."""
    for top in range(_KATZ_TRUSTS_ABOVE, 1, -1):
        if t[1 : top + 2].all() and (trusted := (top + 1) * t[top + 1] / t[1]) < 1:
            k = np.arange(1, top + 1)
            share_kept = ((k + 1) * t[k + 1] / (k * t[k]) - trusted) / (1 - trusted)
            if ((share_kept > 0) & (share_kept <= 1)).all():
                return np.array([0, *(k * (1 - share_kept)), 0])
    return np.array([0, 0.5, 0])


def smooth(
    level: Counts, counts: Ints, keep: Bools, rule: Rule, lower: Floats, contexts: int
) -> tuple[Floats, Floats]:
    """One order's probabilities and its contexts' back-off weights, given those one order down."""
    probability, backoff = np.empty(len(counts), np.float32), np.ones(contexts, np.float32)
    # Threads share the order, and never a context.
    firsts = np.searchsorted(level.prefix, level.prefix[::_NGRAMS_AT_ONCE]).tolist()

    def smooth_part(span: tuple[int, int]) -> None:
        _smooth(*span, level, counts, keep, rule, lower, probability, backoff)

    list(ordered_map(smooth_part, pairwise([*firsts, len(counts)])))
    return probability, backoff


@kernel
def _smooth(
    start: int,
    stop: int,
    level: Counts,
    counts: Ints,
    keep: Bools,
    rule: Rule,
    lower: Floats,
    probability: Floats,
    backoff: Floats,
) -> None:
    gather(lower, level.suffix[start:stop], probability[start:stop])
    while start < stop:
        context, end = level.prefix[start], start
        total, own, unseen, listed_unseen = rule.added_per_context, 0.0, 1.0, 0.0
        while end < stop and level.prefix[end] == context:
            if counts[end]:
                total += counts[end] + rule.added_per_ngram
                if keep[end]:
                    own += _discounted(counts[end], rule)
                    unseen -= probability[end]
            elif keep[end]:
                listed_unseen += probability[end]
            end += 1
        has_unseen = unseen > _LEAST_UNSEEN_MASS
        if rule.lists_unseen:
            unseen, has_unseen = listed_unseen, listed_unseen > 0
        if total - own < 1e-9 and has_unseen and not rule.fixed_backoff:
            total += 1  # Counts that are all trusted must still leave something for new words.
        interpolates = rule.interpolates or not has_unseen
        weight = (1 - own / total) / (1 if interpolates else unseen)
        if rule.fixed_backoff:
            weight, interpolates = rule.fixed_backoff if own else 1.0, False
        for ngram in range(start, end):
            backed_off = max(weight, 1e-9) * probability[ngram]
            if counts[ngram]:
                backed_off = _discounted(counts[ngram], rule) / total + interpolates * backed_off
            probability[ngram] = backed_off
        backoff[context] = max(weight, 1e-9) if own else 1.0
        start = end


@inner
def _discounted(count: int, rule: Rule) -> float:
    return count - rule.discounts[min(count, len(rule.discounts) - 1)]
