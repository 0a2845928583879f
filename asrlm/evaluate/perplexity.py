"""Perplexity of models, alone and mixed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats
from asrlm.errors import require
from asrlm.models.protocol import LanguageModel
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS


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
    shares = np.array(weights or [1 / len(models)] * len(models))
    require(
        len(shares) == len(models)
        and shares.min() >= 0
        and math.isclose(shares.sum(), 1, abs_tol=1e-3),
        "a mixture needs one --weight for each --lm, none negative, with a sum of 1.",
    )
    predicted = corpus.tokens[corpus.tokens != BOS]
    log_probs = np.array([m.score_text(corpus.in_vocabulary(m.vocabulary).tokens) for m in models])
    known = np.array([[word in m.vocabulary for word in corpus.vocabulary.words] for m in models])
    known = known[:, predicted]

    used = shares > 0
    known_to_any = np.logical_or.reduce(known[used])
    # `<unk>` stands for all unknown words at once, so it cannot also pay for another model's word.
    own = np.where(known | ~known_to_any, log_probs, -np.inf)[used]
    mixed = np.logaddexp.reduce(own + np.log(shares[used] / shares.sum())[:, None], axis=0)
    each = [_summarise(corpus, *of_model) for of_model in zip(log_probs, known, strict=True)]
    return _summarise(corpus, mixed, known_to_any), each


def _summarise(corpus: Corpus, log_probs: Floats, known: Bools) -> Perplexity:
    return Perplexity(
        perplexity=float(np.exp(-log_probs.mean())),
        perplexity_without_oovs=float(np.exp(-log_probs[known].mean())),
        words=corpus.word_count,
        sentences=corpus.sentence_count,
        oovs=int(np.count_nonzero(~known)),
    )
