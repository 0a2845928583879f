"""Perplexity of models, alone and mixed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, offsets
from asrlm.errors import require
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.mixing import mixture_shares
from asrlm.parallel import ordered_map
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS, respell

_MOST_EM_STEPS = 1000
_TOKENS_AT_ONCE = 1 << 17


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
    used = shares > 0

    def add_up(log_probs: Floats, known: Bools) -> Floats:
        if len(models) > 1:
            weighted = _own_words(log_probs[used], known[used]) + np.log(shares[used])[:, None]
            log_probs = np.vstack([log_probs, np.logaddexp.reduce(weighted)])
            known = np.vstack([known, np.logical_or.reduce(known[used])])
        return np.array([log_probs.sum(1), (log_probs * known).sum(1), np.count_nonzero(known, 1)])

    totals = np.sum(list(_score_words(corpus, models, add_up)), axis=0)
    results = [_summarise(corpus, *sums) for sums in totals.T.tolist()]
    return results[-1], results[: len(models)]


def fit_mixture(corpus: Corpus, models: Sequence[LanguageModel[Any]]) -> list[float]:
    """The weights that give ``corpus`` its lowest perplexity, by expectation maximisation.

    Words that no model knows are left out: the share of ``<unk>`` says little about a model.
    """

    def of_known_words(log_probs: Floats, known: Bools) -> Floats:
        return _own_words(log_probs, known)[:, np.logical_or.reduce(known)]

    log_probs = np.hstack(list(_score_words(corpus, models, of_known_words)))
    likelihoods = np.exp(log_probs - log_probs.max(axis=0))
    shares = mixture_shares((), len(models))
    for _ in range(_MOST_EM_STEPS):
        before, shares = shares, shares * (likelihoods / (shares @ likelihoods)).mean(axis=1)
        if np.abs(shares - before).max() < 1e-7:
            break
    return shares.tolist()


def _score_words(
    corpus: Corpus, models: Sequence[LanguageModel[Any]], reduce: Callable[[Floats, Bools], Floats]
) -> Iterator[Floats]:
    """``reduce`` for each piece of the text.

    It gets, in a row for each model, each word's log-probability and whether the model knows it.
    """
    require(
        all(model.gives_probabilities for model in models),
        "stupid back-off is unnormalised, so it has no perplexity. Compare it by word error rate.",
    )
    spellings = [model.vocabulary.spell(corpus.vocabulary.words) for model in models]
    knows = np.array([model.vocabulary.knows(corpus.vocabulary.words) for model in models])

    def score_piece(tokens: Ints) -> Floats:
        predicted, log_probs = tokens[tokens != BOS], []
        for model, spelling in zip(models, spellings, strict=True):
            scores = model.score_text(respell(tokens, spelling))
            if len(scores) > len(predicted):
                scores = np.add.reduceat(scores, offsets(np.diff(spelling.first)[predicted])[:-1])
            log_probs.append(scores)
        return reduce(np.array(log_probs), knows.take(predicted, axis=1))

    return ordered_map(score_piece, corpus.pieces(_TOKENS_AT_ONCE))


def _own_words(log_probs: Floats, known: Bools) -> Floats:
    """``<unk>`` stands for all unknown words at once, so it cannot pay for another model's word."""
    return np.where(known | ~np.logical_or.reduce(known), log_probs, -np.inf)


def _summarise(corpus: Corpus, total: float, total_of_known: float, known: float) -> Perplexity:
    predicted = corpus.word_count + corpus.sentence_count
    return Perplexity(
        perplexity=float(np.exp(-total / predicted)),
        perplexity_without_oovs=float(np.exp(-total_of_known / known)),
        words=corpus.word_count,
        sentences=corpus.sentence_count,
        oovs=predicted - round(known),
    )
