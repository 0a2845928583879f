"""Slow, plain versions of what the package does fast."""

import math
from collections import Counter, defaultdict


def parse_arpa(text):
    """From each n-gram to its log10 probability and back-off weight."""
    table, order = {}, 0
    for fields in map(str.split, text.splitlines()):
        if fields and fields[0].endswith("-grams:"):
            order = int(fields[0][1:].partition("-")[0])
        elif order and len(fields) > order:
            table[tuple(fields[1 : order + 1])] = (float(fields[0]), float([*fields, 0][order + 1]))
    return table


def backed_off(table, ngram):
    if ngram in table:
        return table[ngram][0]
    return table.get(ngram[:-1], (0, 0))[1] + backed_off(table, ngram[1:])


def kneser_ney(lines, order, cutoffs):
    """The table of modified Kneser-Ney, straight from its definition."""
    padded = [("<s>", *words, "</s>") for words in lines]
    raw = Counter(
        line[i : i + n]
        for line in padded
        for n in range(1, order + 1)
        for i in range(len(line) - n + 1)
    )
    adjusted = Counter(ngram[1:] for ngram in raw if len(ngram) > 1)
    adjusted |= Counter({g: c for g, c in raw.items() if len(g) == order or g[0] == "<s>"})
    adjusted[("<s>",)] = adjusted[("<unk>",)] = 0
    specials = {("<s>",), ("</s>",), ("<unk>",)}
    kept = {g for g in raw if raw[g] > cutoffs[len(g) - 1]} | specials

    discounts = {
        n: _discounts([a for g, a in adjusted.items() if len(g) == n]) for n in range(1, order + 1)
    }
    total, freed = defaultdict(float), defaultdict(float)
    for ngram, count in adjusted.items():
        total[ngram[:-1]] += count
        freed[ngram[:-1]] += discounts[len(ngram)][min(count, 3)] if ngram in kept else count

    def probability(ngram):
        if not ngram:
            return 1 / (sum(len(g) == 1 for g in kept) - 1)
        own = adjusted[ngram] - discounts[len(ngram)][min(adjusted[ngram], 3)]
        return (own + freed[ngram[:-1]] * probability(ngram[1:])) / total[ngram[:-1]]

    return {
        g: (
            0 if g == ("<s>",) else math.log10(probability(g)),
            math.log10(freed[g] / total[g]) if total[g] else 0,
        )
        for g in kept
    }


def _discounts(counts):
    t = Counter(counts)
    if t[1] and t[2] and t[3]:
        y = t[1] / (t[1] + 2 * t[2])
        discounts = [k - (k + 1) * y * t[k + 1] / t[k] for k in (1, 2, 3)]
        if min(discounts) > 0:
            return [0, *discounts]
    return [0, 0.5, 1, 1.5]
