"""Fitting the weights of a linear mixture."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.evaluate.word_scores import own_words, score_words
from asrlm.models.protocol import Model
from asrlm.shares import mixture_shares
from asrlm.text.corpus import Corpus

_MOST_EM_STEPS = 1000


def fit_mixture(corpus: Corpus, models: Sequence[Model]) -> list[float]:
    """The weights that give ``corpus`` its lowest perplexity, by expectation maximisation.

    Words that no model knows are left out: the share of ``<unk>`` says little about a model.
    """

    def of_known_words(_: Ints, log_probs: Floats, known: Bools) -> Floats:
        return own_words(log_probs, known)[:, np.logical_or.reduce(known)]

    log_probs = np.hstack(list(score_words(corpus, models, of_known_words)))
    likelihoods = np.exp(log_probs - log_probs.max(axis=0))
    shares = mixture_shares((), len(models))
    for _ in range(_MOST_EM_STEPS):
        before, shares = shares, shares * (likelihoods / (shares @ likelihoods)).mean(axis=1)
        if np.abs(shares - before).max() < 1e-7:
            break
    return shares.tolist()
