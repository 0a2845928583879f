"""What several models make of each word of a text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, offsets
from asrlm.errors import require
from asrlm.models.protocol import LanguageModel, PieceModel
from asrlm.parallel import ordered_map
from asrlm.text.corpus import Corpus
from asrlm.text.marks import WORD_START
from asrlm.text.vocabulary import BOS, EOS, are_units, respell

_TOKENS_AT_ONCE = 1 << 17


def score_words(
    corpus: Corpus,
    models: Sequence[LanguageModel[Any]],
    reduce: Callable[[Ints, Floats, Bools], Floats],
    context: bool = False,
) -> Iterator[Floats]:
    """``reduce`` for each piece of the text.

    It gets the piece's tokens and, in a row for each model, each predicted one's log-probability
    and whether the model knows it.
    """
    require(
        all(model.gives_probabilities for model in models),
        "stupid back-off is unnormalised, so it has no perplexity. Compare it by word error rate.",
    )
    spellings = [model.vocabulary.spell(corpus.vocabulary.words) for model in models]
    knows = np.array([model.vocabulary.knows(corpus.vocabulary.words) for model in models])
    # The ends of words move probability between them, which shows only in a mixture.
    needs_ends = [
        len(models) > 1
        and units.mark == WORD_START
        and not are_units(corpus.vocabulary.words, units)
        for units in (model.vocabulary.units for model in models)
    ]

    def score_piece(tokens: Ints) -> Floats:
        predicted, log_probs = tokens[tokens != BOS], []
        for model, spelling, with_ends in zip(models, spellings, needs_ends, strict=True):
            scores = model.score_text(units := respell(tokens, spelling), context)
            starts: Ints | slice = slice(None)
            if len(scores) > len(predicted):
                starts = offsets(np.diff(spelling.first)[predicted])[:-1]
                scores = np.add.reduceat(scores, starts)
            if with_ends:
                ends = cast(PieceModel[Any], model).score_word_ends(units, context)[starts]
                scores = scores + _word_end_shift(predicted, ends)
            log_probs.append(scores)
        return reduce(tokens, np.array(log_probs), knows.take(predicted, axis=1))

    return ordered_map(score_piece, [corpus.tokens] if context else corpus.pieces(_TOKENS_AT_ONCE))


def _word_end_shift(predicted: Ints, ends: Floats) -> Floats:
    """Charge each word for ending, or "cat" would score as any word that starts so.

    ``ends`` is the score of a boundary before each word. The word after it gets that back.
    """
    ends = np.where(np.roll(predicted, 1) == EOS, 0, ends)
    return np.roll(ends, -1) - ends


def own_words(log_probs: Floats, known: Bools) -> Floats:
    """``<unk>`` stands for all unknown words at once, so it cannot pay for another model's word."""
    return np.where(known | ~np.logical_or.reduce(known), log_probs, -np.inf)
