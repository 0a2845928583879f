"""Perplexity of models, alone and mixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats, offsets
from asrlm.errors import require
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.mixing import mixture_shares
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS, respell

_MOST_EM_STEPS = 1000


@dataclass(frozen=True)
class Perplexity:
    """Both perplexities count one ``</s>`` a sentence. The first scores OOVs as ``<unk>``."""

    perplexity: float
    perplexity_without_oovs: float
    words: int
    sentences: int
    oovs: int

    def __str__(self) -> str:
        return (
            f"perplexity {self.perplexity:.2f}, without OOVs {self.perplexity_without_oovs:.2f} "
            f"({self.words} words, {self.sentences} sentences, {self.oovs} OOVs)"
        )


def measure_perplexity(
    corpus: Corpus, models: Sequence[LanguageModel[Any]], weights: Sequence[float] = ()
) -> tuple[Perplexity, list[Perplexity]]:
    """The perplexity of the models' linear mixture, equal by default, and that of each one."""
    shares = mixture_shares(weights, len(models))
    log_probs, known = _score_words(corpus, models)
    each = [_summarise(corpus, *of_model) for of_model in zip(log_probs, known, strict=True)]
    if len(models) == 1:
        return each[0], each
    used = shares > 0
    weighted = _own_words(log_probs[used], known[used]) + np.log(shares[used])[:, None]
    mixed = np.logaddexp.reduce(weighted)
    return _summarise(corpus, mixed, np.logical_or.reduce(known[used])), each


def fit_mixture(corpus: Corpus, models: Sequence[LanguageModel[Any]]) -> list[float]:
    """The weights that give ``corpus`` its lowest perplexity, by expectation maximisation.

    Words that no model knows are left out: the share of ``<unk>`` says little about a model.
    """
    log_probs, known = _score_words(corpus, models)
    log_probs = _own_words(log_probs, known)[:, np.logical_or.reduce(known)]
    likelihoods = np.exp(log_probs - log_probs.max(axis=0))
    shares = mixture_shares((), len(models))
    for _ in range(_MOST_EM_STEPS):
        before, shares = shares, shares * (likelihoods / (shares @ likelihoods)).mean(axis=1)
        if np.abs(shares - before).max() < 1e-7:
            break
    return shares.tolist()


def _score_words(corpus: Corpus, models: Sequence[LanguageModel[Any]]) -> tuple[Floats, Bools]:
    """For each model, each predicted word's log-probability and whether the model knows it."""
    require(
        all(model.gives_probabilities for model in models),
        "stupid back-off is unnormalised, so it has no perplexity. Compare it by word error rate.",
    )
    predicted = corpus.tokens[corpus.tokens != BOS]
    log_probs, known = np.empty((len(models), len(predicted))), []
    for row, model in enumerate(models):
        spelling = model.vocabulary.spell(corpus.vocabulary.words)
        scores = model.score_text(respell(corpus.tokens, spelling))
        if len(scores) > len(predicted):
            scores = np.add.reduceat(scores, offsets(np.diff(spelling.first)[predicted])[:-1])
        log_probs[row] = scores
        known.append(model.vocabulary.knows(corpus.vocabulary.words)[predicted])
    return log_probs, np.array(known)


def _own_words(log_probs: Floats, known: Bools) -> Floats:
    """``<unk>`` stands for all unknown words at once, so it cannot pay for another model's word."""
    return np.where(known | ~np.logical_or.reduce(known), log_probs, -np.inf)


def _summarise(corpus: Corpus, log_probs: Floats, known: Bools) -> Perplexity:
    return Perplexity(
        perplexity=float(np.exp(-log_probs.mean())),
        perplexity_without_oovs=float(np.exp(-log_probs[known].mean())),
        words=corpus.word_count,
        sentences=corpus.sentence_count,
        oovs=int(np.count_nonzero(~known)),
    )
