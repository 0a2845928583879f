"""Perplexity of models, alone and mixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.evaluate.word_scores import own_words, score_words
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.mixing import mixture_shares
from asrlm.text.corpus import Corpus
from asrlm.text.marks import Joiner, Piece, joins, shared_mark
from asrlm.text.vocabulary import BOS, Vocabulary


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
    corpus: Corpus,
    models: Sequence[LanguageModel[Any]],
    weights: Sequence[float] = (),
    *,
    context: bool = False,
    keep_subwords: bool = False,
) -> tuple[Perplexity, list[Perplexity]]:
    """The perplexity of the models' linear mixture, equal by default, and that of each one.

    With ``context`` a network carries its state from one sentence into the next. A text in marked
    subwords is measured by its words, unless ``keep_subwords``.
    """
    shares = mixture_shares(weights, len(models))
    used = shares > 0
    mark = shared_mark(corpus.vocabulary.words, (model.vocabulary.mark for model in models))
    pieces = _pieces(corpus.vocabulary, Joiner(mark)) if mark and not keep_subwords else None

    def add_up(tokens: Ints, log_probs: Floats, known: Bools) -> Floats:
        if len(models) > 1:
            weighted = own_words(log_probs[used], known[used]) + np.log(shares[used])[:, None]
            log_probs = np.vstack([log_probs, np.logaddexp.reduce(weighted)])
            known = np.vstack([known, np.logical_or.reduce(known[used])])
        if pieces is not None:
            starts = _word_starts(pieces[:, tokens[tokens != BOS]])
            log_probs = np.add.reduceat(log_probs, starts, axis=1)
            known = np.logical_and.reduceat(known, starts, axis=1)
        counts = np.full(len(known), known.shape[1]), np.count_nonzero(known, 1)
        return np.array([log_probs.sum(1), (log_probs * known).sum(1), *counts])

    totals = np.sum(list(score_words(corpus, models, add_up, context)), axis=0)
    results = [_summarise(corpus.sentence_count, *sums) for sums in totals.T.tolist()]
    return results[-1], results[: len(models)]


def _pieces(vocabulary: Vocabulary, joiner: Joiner) -> Bools:
    """The fields of each token's ``Piece``, in rows."""
    return np.array([list(map(bool, joiner.piece(token))) for token in vocabulary.words]).T


def _word_starts(pieces: Bools) -> Ints:
    """Where each word's tokens start. A mark that stands alone goes with the word before it."""
    joined = joins(Piece(*pieces[:, :-1]), Piece(*pieces[:, 1:]))
    starts = np.flatnonzero(np.append(True, ~joined))
    return np.append(0, starts[np.logical_or.reduceat(Piece(*pieces).text, starts)][1:])


def _summarise(
    sentences: int, total: float, total_of_known: float, predicted: float, known: float
) -> Perplexity:
    return Perplexity(
        perplexity=float(np.exp(-total / predicted)),
        perplexity_without_oovs=float(np.exp(-total_of_known / known)),
        words=round(predicted) - sentences,
        sentences=sentences,
        oovs=round(predicted - known),
    )
