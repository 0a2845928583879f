"""Checking and restoring the back-off weights that make each distribution sum to one."""

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.ngram.assembly import suffix_links, with_suffixes
from asrlm.ngram.model import NgramModel
from asrlm.ngram.trie import Level, Trie, build_trie, levels_of
from asrlm.text.vocabulary import BOS, EOS

# Less than this is rounding, in a file's six decimals.
_NO_MASS = 1e-5


def probabilities(level: Level) -> Floats:
    """``<s>`` is never predicted, whatever score a file gives it."""
    return np.exp(level.log_prob, dtype=np.float64) * (level.word != BOS)


def stored_mass(level: Level, shorter: Level, suffix: Ints) -> tuple[Floats, Floats]:
    """For each context, the probability of its stored followers: after it, and one order down."""
    own, lower = probabilities(level), probabilities(shorter)[suffix]
    return np.bincount(level.prefix, own, len(shorter.word)), np.bincount(
        level.prefix, lower, len(shorter.word)
    )


def normalisation_error(model: NgramModel) -> float:
    """How far from one the probabilities after any history can sum."""
    trie = with_suffixes(model).trie
    levels, links = levels_of(trie), suffix_links(trie)
    sums = probabilities(levels[0]).sum(keepdims=True)
    worst = abs(sums[0] - 1)
    for order in range(1, len(levels)):
        shorter = levels[order - 1]
        own, lower = stored_mass(levels[order], shorter, links[order])
        sums = own + np.exp(shorter.backoff) * (sums[links[order - 1]] - lower)
        worst = max(worst, np.abs(sums - 1)[shorter.word != EOS].max(initial=0))
    return float(worst)


def normalised(trie: Trie) -> Trie:
    """New back-off weights for a trie that has all its suffixes.

    Where no weight can make a distribution sum to one, its probabilities are scaled.
    """
    levels, links = levels_of(trie), suffix_links(trie)
    scale = np.log(probabilities(levels[0]).sum()) * (levels[0].word != BOS)
    levels[0] = levels[0]._replace(log_prob=(levels[0].log_prob - scale).astype(np.float32))
    for order in range(1, len(levels)):
        level, shorter = levels[order], levels[order - 1]
        own, lower = stored_mass(level, shorter, links[order])
        left, unseen = np.maximum(1 - own, _NO_MASS), 1 - lower
        backs_off = unseen > _NO_MASS
        backoff = np.divide(left, unseen, out=np.ones_like(left), where=backs_off)
        scale = np.divide(1 - backoff * unseen, own, out=np.ones_like(own), where=own > 0)
        log_prob = np.minimum(level.log_prob + np.log(scale)[level.prefix], 0).astype(np.float32)
        levels[order - 1] = shorter._replace(backoff=np.log(backoff))
        levels[order] = level._replace(log_prob=log_prob)
    return build_trie(levels)
