"""What several models make of each word of a text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, offsets
from asrlm.errors import require
from asrlm.models.protocol import Model, PieceModel
from asrlm.parallel import ordered_map
from asrlm.shares import mixture_shares
from asrlm.text.corpus import Corpus
from asrlm.text.marks import Joiner, Piece, joins, shared_mark
from asrlm.text.vocabulary import BOS, EOS, Vocabulary, respell

Result = TypeVar("Result")

_TOKENS_AT_ONCE = 1 << 17


def score_words(
    corpus: Corpus,
    models: Sequence[Model],
    reduce: Callable[[Ints, Floats, Bools], Result],
    context: bool = False,
) -> Iterator[Result]:
    """``reduce`` for each piece of the text.

    It gets the piece's tokens and, in a row for each model, each predicted one's log-probability
    and whether the model knows it.
    """
    require(
        all(model.gives_probabilities for model in models),
        "stupid back-off is unnormalised, so it has no perplexity. Compare it by word error rate.",
    )
    require(
        len(models) == 1 or all(model.direction == "forward" for model in models),
        "a backward or bidirectional model predicts words from another side, so it cannot be in a "
        "mixture of their probabilities. Measure it alone.",
    )
    spellings = [model.vocabulary.spell(corpus.vocabulary.words) for model in models]
    knows = np.array([model.vocabulary.knows(corpus.vocabulary.words) for model in models])
    # The ends of words move probability between them, which shows only in a mixture.
    words = corpus.vocabulary.words
    needs_ends = [len(models) > 1 and model.vocabulary.shows_ends_late(words) for model in models]

    def score_piece(tokens: Ints) -> Result:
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


def with_mixture(
    reduce: Callable[[Ints, Floats, Bools], Result],
    corpus: Corpus,
    models: Sequence[Model],
    weights: Sequence[float],
    keep_subwords: bool,
) -> Callable[[Ints, Floats, Bools], Result]:
    """``reduce``, given a last row for the models' mixture, and a column for each whole word."""
    shares = mixture_shares(weights, len(models))
    used = shares > 0
    mark = shared_mark(corpus.vocabulary.words, (model.vocabulary.mark for model in models))
    pieces = _pieces(corpus.vocabulary, Joiner(mark)) if mark and not keep_subwords else None

    def mixed(tokens: Ints, log_probs: Floats, known: Bools) -> Result:
        if len(models) > 1:
            weighted = own_words(log_probs[used], known[used]) + np.log(shares[used])[:, None]
            log_probs = np.vstack([log_probs, np.logaddexp.reduce(weighted)])
            known = np.vstack([known, np.logical_or.reduce(known[used])])
        if pieces is not None:
            starts = _word_starts(pieces[:, tokens[tokens != BOS]])
            log_probs = np.add.reduceat(log_probs, starts, axis=1)
            known = np.logical_and.reduceat(known, starts, axis=1)
        return reduce(tokens, log_probs, known)

    return mixed


def _pieces(vocabulary: Vocabulary, joiner: Joiner) -> Bools:
    """The fields of each token's ``Piece``, in rows."""
    return np.array([list(map(bool, joiner.piece(token))) for token in vocabulary.words]).T


def _word_starts(pieces: Bools) -> Ints:
    """Where each word's tokens start. A mark that stands alone goes with the word before it."""
    joined = joins(Piece(*pieces[:, :-1]), Piece(*pieces[:, 1:]))
    starts = np.flatnonzero(np.append(True, ~joined))
    return np.append(0, starts[np.logical_or.reduceat(Piece(*pieces).text, starts)][1:])


def _word_end_shift(predicted: Ints, ends: Floats) -> Floats:
    """Charge each word for ending, or "cat" would score as any word that starts so.

    ``ends`` is the score of a boundary before each word. The word after it gets that back.
    """
    ends = np.where(np.roll(predicted, 1) == EOS, 0, ends)
    return np.roll(ends, -1) - ends


def own_words(log_probs: Floats, known: Bools) -> Floats:
    """``<unk>`` stands for all unknown words at once, so it cannot pay for another model's word."""
    return np.where(known | ~np.logical_or.reduce(known), log_probs, -np.inf)
