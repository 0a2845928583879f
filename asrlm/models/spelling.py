"""Asking a model about whole words, whatever its units."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from asrlm.arrays import Floats, Ints, offsets
from asrlm.models.protocol import LanguageModel
from asrlm.text.vocabulary import BOS, UNK, Spelling


class WordStepper:
    """Holds a model's states for some histories, which grow a word at a time.

    Words after one history share the states of their common prefixes. A word's last unit is read
    only if that history is kept, so a model of words makes no state for the rest.
    """

    def __init__(self, model: LanguageModel[Any], spelling: Spelling, states: Any) -> None:
        self.states_made = 0
        self._model = model
        self._first, self._units = spelling
        self._states = states
        # Each word that was last asked about is a row of `_states` and one more unit.
        self._rows, self._last_units = np.empty((2, 0), np.int64)

    def ask(self, rows: Ints, words: Ints) -> Floats:
        """The log-probability of each word after the history in the matching row."""
        model, log_probs = self._model, np.zeros(len(words), np.float32)
        self._last_units = self._units[self._first[words + 1] - 1]
        self._rows = np.empty(len(words), np.int64)
        states, asked, places = self._states, np.arange(len(words)), self._first[words]
        before_last, kept = list[Any](), 0
        while True:
            units = self._units[places]
            log_probs[asked] += model.score(states, rows, units)
            log_probs[asked[units == UNK]] -= model.unknown_penalty
            goes_on = places + 1 < self._first[words[asked] + 1]
            if not before_last and not goes_on.any():
                self._rows = rows
                return log_probs
            ending, row_of = np.unique(rows[~goes_on], return_inverse=True)
            before_last.append(model.take(states, ending))
            self._rows[asked[~goes_on]], kept = kept + row_of, kept + len(ending)
            if not goes_on.any():
                self._states = model.join(before_last)
                return log_probs
            asked, places = asked[goes_on], places[goes_on] + 1
            size = len(model.vocabulary)
            prefixes, rows = np.unique(rows[goes_on] * size + units[goes_on], return_inverse=True)
            states = self._advance(states, prefixes // size, (prefixes % size).astype(np.int32))

    def keep(self, chosen: Ints) -> None:
        """Make these of the last words, after their histories, the new histories."""
        self._states = self._advance(self._states, self._rows[chosen], self._last_units[chosen])

    def _advance(self, states: Any, rows: Ints, units: Ints) -> Any:
        self.states_made += len(rows)
        return self._model.advance(states, rows, units)


def read_on(
    model: LanguageModel[Any], states: Any, sentences: Sequence[Sequence[str]], written: bool
) -> Any:
    """For each row, the state in which the sentence after its one of ``sentences`` starts."""
    spelled = [np.append(model.vocabulary.spell(own, written).ids, BOS) for own in sentences]
    return read_units(model, states, spelled)


def read_units(model: LanguageModel[Any], states: Any, units: Sequence[Ints]) -> Any:
    """Each row of ``states``, advanced by its own run of ``units``."""
    sizes = np.array(list(map(len, units)))
    order, flat = np.argsort(-sizes, kind="stable"), np.concatenate(units).astype(np.int32)
    states, places, finished = model.take(states, order), offsets(sizes)[order], []
    for step in range(sizes.max() + 1):
        alive, going_on = (np.count_nonzero(sizes > step - back) for back in (1, 0))
        finished.append(model.take(states, np.arange(going_on, alive)))
        if going_on:
            states = model.advance(states, np.arange(going_on), flat[places[:going_on] + step])
    return model.take(model.join(finished[::-1]), np.argsort(order))
