"""Perplexity of models, alone and mixed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.evaluate.word_scores import score_words, with_mixture
from asrlm.models.protocol import Model
from asrlm.text.corpus import Corpus


@dataclass(frozen=True)
class Perplexity:
    """Both perplexities count one ``</s>`` a sentence. The first scores OOVs as ``<unk>``.

    A bidirectional model has ``pseudo`` ones, which count no ``</s>``.
    """

    perplexity: float
    perplexity_without_oovs: float
    words: int
    sentences: int
    oovs: int
    pseudo: bool = False

    def as_dict(self) -> dict[str, float]:
        prefix, fields = "pseudo_" * self.pseudo, asdict(self)
        del fields["pseudo"]
        return {prefix * key.startswith("perplexity") + key: own for key, own in fields.items()}

    def __str__(self) -> str:
        return (
            f"{'pseudo-' * self.pseudo}perplexity {_short(self.perplexity)}, "
            f"without OOVs {_short(self.perplexity_without_oovs)} "
            f"({self.words} words, {self.sentences} sentences, {self.oovs} OOVs)"
        )


def _short(perplexity: float) -> str:
    return format(perplexity, ".2f" if perplexity < 1e9 else ".3g")


def measure_perplexity(
    corpus: Corpus,
    models: Sequence[Model],
    weights: Sequence[float] = (),
    *,
    context: bool = False,
    keep_subwords: bool = False,
) -> tuple[Perplexity, list[Perplexity]]:
    """The perplexity of the models' linear mixture, equal by default, and that of each one.

    With ``context`` a network carries its state from one sentence into the next. A text in marked
    subwords is measured by its words, unless ``keep_subwords``.
    """

    def add_up(_: Ints, log_probs: Floats, known: Bools) -> Floats:
        counts = np.full(len(known), known.shape[1]), np.count_nonzero(known, 1)
        return np.array([log_probs.sum(1), (log_probs * known).sum(1), *counts])

    reduce = with_mixture(add_up, corpus, models, weights, keep_subwords)
    totals = np.sum(list(score_words(corpus, models, reduce, context)), axis=0)
    pseudo = models[0].direction == "both"
    results = [_summarise(corpus.sentence_count, pseudo, *sums) for sums in totals.T.tolist()]
    return results[-1], results[: len(models)]


def _summarise(
    sentences: int,
    pseudo: bool,
    total: float,
    total_of_known: float,
    predicted: float,
    known: float,
) -> Perplexity:
    given = sentences * pseudo
    return Perplexity(
        perplexity=float(np.exp(-total / max(predicted - given, 1))),
        perplexity_without_oovs=float(np.exp(-total_of_known / max(known - given, 1))),
        words=round(predicted) - sentences,
        sentences=sentences,
        oovs=round(predicted - known),
        pseudo=pseudo,
    )
