"""What it takes to spell new words in a model's smaller units."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from asrlm.arrays import Bools, Ints
from asrlm.models.protocol import LanguageModel
from asrlm.text.marks import WORD_END, WORD_START
from asrlm.text.vocabulary import BOS, EOS, UNK


class Alphabet(NamedTuple):
    """A word ends before a unit that ``opens`` the next, or with the one that ``closes`` it."""

    advance: Callable[[Any, Ints, Ints], Any]
    text: Callable[[Sequence[int]], str]
    stops: Bools  # The ends of a sentence.
    barred: Bools
    opens: Bools | None
    closes: int | None
    is_fresh: Callable[[Any], Sequence[bool] | bool] = lambda _: (
        False
    )  # Then any unit opens a word.


def unit_alphabet(model: LanguageModel[Any]) -> Alphabet:
    vocabulary, ids = model.vocabulary, np.arange(len(model.vocabulary))
    by_pieces = vocabulary.units.mark == WORD_START

    def text(units: Sequence[int]) -> str:
        joined = "".join(vocabulary.words[unit] for unit in units)
        return joined.removeprefix(WORD_START) if by_pieces else joined

    ends = (
        (vocabulary.opens_word, None) if by_pieces else (None, int(vocabulary.ids([WORD_END])[0]))
    )
    return Alphabet(model.advance, text, ids == EOS, np.isin(ids, (UNK, BOS)), *ends)
