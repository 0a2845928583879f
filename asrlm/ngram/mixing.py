"""Mixing back-off models into one, by linear interpolation."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from asrlm.errors import require
from asrlm.ngram.assembly import all_rows, assemble, join_rows, with_suffixes
from asrlm.ngram.model import ABSENT, NgramModel
from asrlm.ngram.normalisation import normalised
from asrlm.ngram.queries import score_rows
from asrlm.ngram.trie import Rows, nodes_of, rows_of
from asrlm.parallel import slices
from asrlm.shares import mixture_shares
from asrlm.text.vocabulary import BOS, UNK, Vocabulary


def mix_ngrams(models: Sequence[NgramModel], weights: Sequence[float] = ()) -> NgramModel:
    """A model with the n-grams of all, equally weighted by default.

    Each stored n-gram has exactly the mixture's probability. The others back off, which comes
    close. A model gives nothing to a word that only others know.
    """
    shares = mixture_shares(weights, len(models))
    require(
        len({model.vocabulary.units for model in models}) == 1,
        "the models have different units. They can be combined only as several --lm.",
    )
    require(
        all(model.gives_probabilities for model in models),
        "stupid back-off gives no probabilities to mix. Train with another --smoothing.",
    )
    models = [with_suffixes(model) for model, share in zip(models, shares, strict=True) if share]
    words = chain.from_iterable(model.vocabulary.words for model in models)
    vocabulary = Vocabulary.of(words, models[0].vocabulary.units)

    trie = assemble(_union(models, vocabulary))
    own_ids = [model.vocabulary.ids(vocabulary.words) for model in models]
    for order in range(1, len(trie.first_of_order)):
        nodes = nodes_of(trie, order)
        for part in slices(nodes.start, nodes.stop, 1 << 20):
            ngrams, mixed = rows_of(trie, order, part).words, np.zeros(part.stop - part.start)
            for model, ids, share in zip(models, own_ids, shares[shares > 0], strict=True):
                knows = (ids[ngrams[:, -1]] != UNK) | (ngrams[:, -1] == UNK)
                mixed += share * knows * np.exp(score_rows(model.trie, ids[ngrams]))
            trie.log_prob[part] = np.log(np.maximum(mixed, np.exp(ABSENT)))
    trie.log_prob[BOS] = 0
    return NgramModel(vocabulary, normalised(trie))


def _union(models: Sequence[NgramModel], vocabulary: Vocabulary) -> list[Rows]:
    """Every model's n-grams under the shared ids, with scores still to be set."""
    zeros = np.zeros(len(vocabulary), np.float32)
    by_order = {1: [Rows(np.arange(len(vocabulary), dtype=np.int32)[:, None], zeros, zeros)]}
    for model in models:
        ids = vocabulary.ids(model.vocabulary.words)
        for order, rows in enumerate(all_rows(model.trie)[1:], 2):
            by_order.setdefault(order, []).append(rows._replace(words=ids[rows.words]))
    return list(map(join_rows, by_order.values()))
