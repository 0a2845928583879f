"""Perplexity of models, alone and mixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats
from asrlm.evaluate.word_scores import own_words, score_words
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.mixing import mixture_shares
from asrlm.text.corpus import Corpus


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
            f"perplexity {_short(self.perplexity)}, "
            f"without OOVs {_short(self.perplexity_without_oovs)} "
            f"({self.words} words, {self.sentences} sentences, {self.oovs} OOVs)"
        )


def _short(perplexity: float) -> str:
    return format(perplexity, ".2f" if perplexity < 1e9 else ".3g")


def measure_perplexity(
    corpus: Corpus, models: Sequence[LanguageModel[Any]], weights: Sequence[float] = ()
) -> tuple[Perplexity, list[Perplexity]]:
    """The perplexity of the models' linear mixture, equal by default, and that of each one."""
    shares = mixture_shares(weights, len(models))
    used = shares > 0

    def add_up(log_probs: Floats, known: Bools) -> Floats:
        if len(models) > 1:
            weighted = own_words(log_probs[used], known[used]) + np.log(shares[used])[:, None]
            log_probs = np.vstack([log_probs, np.logaddexp.reduce(weighted)])
            known = np.vstack([known, np.logical_or.reduce(known[used])])
        return np.array([log_probs.sum(1), (log_probs * known).sum(1), np.count_nonzero(known, 1)])

    totals = np.sum(list(score_words(corpus, models, add_up)), axis=0)
    results = [_summarise(corpus, *sums) for sums in totals.T.tolist()]
    return results[-1], results[: len(models)]


def _summarise(corpus: Corpus, total: float, total_of_known: float, known: float) -> Perplexity:
    predicted = corpus.word_count + corpus.sentence_count
    return Perplexity(
        perplexity=float(np.exp(-total / predicted)),
        perplexity_without_oovs=float(np.exp(-total_of_known / known)),
        words=corpus.word_count,
        sentences=corpus.sentence_count,
        oovs=predicted - round(known),
    )
