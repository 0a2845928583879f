"""Asking a model about whole words, whatever its units."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.models.protocol import LanguageModel
from asrlm.text.vocabulary import UNK


class WordStepper:
    """Holds a model's states for some histories, which grow a word at a time.

    Words after one history share the states of their common prefixes. A word's last unit is read
    only if that history is kept, so a model of words makes no state for the rest.
    """

    def __init__(self, model: LanguageModel[Any], words: Sequence[str]) -> None:
        self.states_made = 0
        self._model = model
        self._first, self._units = model.vocabulary.spell(words)
        self._states = model.start()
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
