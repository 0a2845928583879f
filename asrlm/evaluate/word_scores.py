"""What several models make of each word of a text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, offsets
from asrlm.errors import require
from asrlm.models.protocol import LanguageModel
from asrlm.parallel import ordered_map
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS, respell

_TOKENS_AT_ONCE = 1 << 17


def score_words(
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


def own_words(log_probs: Floats, known: Bools) -> Floats:
    """``<unk>`` stands for all unknown words at once, so it cannot pay for another model's word."""
    return np.where(known | ~np.logical_or.reduce(known), log_probs, -np.inf)
