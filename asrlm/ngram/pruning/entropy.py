"""Relative-entropy pruning (Stolcke 1998), which needs only the model."""

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import require
from asrlm.ngram.assembly import suffix_links, with_suffixes
from asrlm.ngram.estimation import keep_ngrams
from asrlm.ngram.model import NgramModel
from asrlm.ngram.normalisation import normalised, probabilities, stored_mass
from asrlm.ngram.options import Size
from asrlm.ngram.pruning.ranking import Links, check_size, select
from asrlm.ngram.trie import Level, build_trie, levels_of
from asrlm.text.vocabulary import BOS, EOS

_TINY = 1e-30


def prune_ngram(model: NgramModel, size: Size) -> NgramModel:
    """Keep the n-grams whose loss would change the model most."""
    require(size.limit is not None, "give the size to prune to: --max-ngrams or --max-contexts.")
    check_size(size, len(model.vocabulary))
    trie = with_suffixes(model).trie
    levels, suffixes = levels_of(trie), suffix_links(trie)
    history = probabilities(levels[0])
    history[BOS] = history[EOS]
    gains = []
    for shorter, level, suffix in zip(levels, levels[1:], suffixes[1:], strict=False):
        gains.append(history[level.prefix] * _divergence(level, shorter, suffix))
        history = history[level.prefix] * probabilities(level)
    links = [Links(level.prefix, suffix) for level, suffix in zip(levels, suffixes, strict=True)]
    pruned = build_trie(keep_ngrams(levels, select(links, gains, size)))
    return NgramModel(model.vocabulary, normalised(pruned) if model.gives_probabilities else pruned)


def _divergence(level: Level, shorter: Level, suffix: Ints) -> Floats:
    """How much each n-gram's context would change without it."""
    left, unseen = (
        np.maximum(1 - mass, _TINY)[level.prefix] for mass in stored_mass(level, shorter, suffix)
    )
    p, q = probabilities(level) + _TINY, probabilities(shorter)[suffix] + _TINY
    new_backoff = (left + p) / (unseen + q)
    return p * np.log(p / (q * new_backoff)) + left * np.log(left / unseen / new_backoff)
