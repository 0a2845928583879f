"""Kneser-Ney estimates for a pruned set of n-grams, and what each of them gains.

This is revised Kneser pruning (Siivola et al. 2007) with two changes: a pruned n-gram's mass goes
only to words that are not kept, and gains are weighted by discounted counts. docs/ngrams.md has the
formulas, whose letters are used here.
"""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.kernels import gather, inner, kernel
from asrlm.ngram.counts import Counts
from asrlm.parallel import ordered_map
from asrlm.text.vocabulary import BOS

_PASSES = 3
# Along a chain of n-grams that each have one extension, counts shrink until rounding erases them.
_LEAST_COUNT = 1e-4


class Order(NamedTuple):
    """The estimate for one order."""

    a: Floats  # The count that is left once longer n-grams have explained their share.
    u: Floats  # The part of it that goes on to the shorter context.
    x: Floats  # The part that pruning its context's other followers sends there too.
    p: Floats
    q: Floats  # The suffix's probability.
    S: Floats  # By context, like the three below.
    G: Floats
    Z: Floats
    backoff: Floats


def estimate_orders(
    levels: list[Counts], discounts: list[Floats], passes: int = _PASSES
) -> list[Order]:
    """The orders depend on each other both ways, so they are estimated a few times over."""
    contexts = [1, *(len(level.times) for level in levels)]
    orders = [
        Order(*np.zeros((5, len(level.times))), *np.ones((4, size)))
        for level, size in zip(levels, contexts, strict=False)
    ]
    uniform = np.array([1 / (len(levels[0].times) - 1)])
    for _ in range(passes):
        for n in reversed(range(len(levels))):
            orders[n].a[:] = levels[n].times
            if n + 1 < len(levels):
                _explain(levels[n + 1], orders[n + 1].u, orders[n].a)
            _pass_on(orders[n], discounts[n])
        orders[0].a[BOS] = 0
        _distribute(levels[0], levels[0].times[:0], discounts[0], uniform, orders[0])
        for n in range(1, len(levels)):
            _distribute(levels[n], levels[n - 1].times, discounts[n], orders[n - 1].p, orders[n])
    orders[0].p[BOS] = 1
    return orders


def gains(levels: list[Counts], discounts: list[Floats], passes: int = _PASSES) -> list[Floats]:
    """For each order from 2, the log-likelihood that dropping each n-gram would lose."""
    orders = estimate_orders(levels, discounts, passes)

    def of_order(n: int) -> Floats:
        return _gains(levels[n], levels[n - 1], discounts[n], orders[n], orders[n - 1].S)

    return list(ordered_map(of_order, range(1, len(levels))))


@inner
def _discount(count: float, discounts: Floats) -> float:
    """Piecewise linear through the discounts for 0, 1, 2 and 3, and flat from there."""
    below = min(int(count), 2)
    return discounts[below] + (discounts[below + 1] - discounts[below]) * min(count - below, 1.0)


@kernel
def _explain(longer: Counts, u: Floats, a: Floats) -> None:
    for ngram, suffix in enumerate(longer.suffix):
        a[suffix] -= longer.times[ngram] - u[ngram]


@kernel
def _pass_on(order: Order, discounts: Floats) -> None:
    for ngram, a in enumerate(order.a):
        order.u[ngram] = max(_LEAST_COUNT, min(a, _discount(a, discounts) + order.x[ngram]))


@kernel
def _distribute(level: Counts, C: Ints, discounts: Floats, lower: Floats, order: Order) -> None:
    """Fill in the rest of ``order`` from its counts. ``C`` is empty for unigrams."""
    gather(lower, level.suffix, order.q)
    start = 0
    while start < len(level.times):
        context, end = level.prefix[start], start
        c, a, G, Z = 0, 0.0, 0.0, 1.0
        while end < len(level.times) and level.prefix[end] == context:
            c += level.times[end]
            a += order.a[end]
            G += _discount(order.a[end], discounts)
            Z -= order.q[end]
            end += 1
        L, Z = C[context] - c if len(C) else 0, max(Z, 1e-12)
        for ngram in range(start, end):
            own = order.a[ngram] - _discount(order.a[ngram], discounts)
            order.p[ngram] = (own + G * order.q[ngram]) / (a + L)
            order.x[ngram] = L * order.q[ngram] / Z
        order.S[context], order.G[context], order.Z[context] = a + L, G, Z
        order.backoff[context] = (G + L / Z) / (a + L)
        start = end


@kernel
def _gains(
    level: Counts, shorter: Counts, discounts: Floats, order: Order, shorter_S: Floats
) -> Floats:
    gain = np.empty(len(level.times))
    for ngram, context in enumerate(level.prefix):
        c, p, q, Z = level.times[ngram], order.p[ngram], order.q[ngram], order.Z[context]
        m, S = order.a[ngram] - order.u[ngram], shorter_S[shorter.suffix[context]]
        p_without = (q * S + m) / (S + m) * (order.backoff[context] * Z + p) / (Z + q)
        weight = c - discounts[min(c, 3)] + order.G[context] * q
        gain[ngram] = weight * (1 - discounts[1] / shorter.times[context]) * np.log(p / p_without)
    return gain
