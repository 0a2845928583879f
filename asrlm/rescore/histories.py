"""The word sequences that the neural search holds at one step, and the models' states for them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.models.protocol import LanguageModel
from asrlm.text.vocabulary import UNK

_HASH_FACTOR = 0x2545F4914F6CDD1D


class Histories:
    """A history gets its states only when it is asked about, so the pruned ones cost nothing."""

    def __init__(
        self, models: Sequence[LanguageModel[Any]], words: Sequence[str], merge_words: int
    ) -> None:
        self.evaluated = 0
        self._models = models
        self._ids = [model.vocabulary.ids(words) for model in models]
        self._word_count = len(words)
        self._merge_words = merge_words
        self._states = [model.start() for model in models]
        # Each history is a row of those states and one more word, except the first, empty one.
        self._rows_and_words: tuple[Ints, Ints] | None = None
        self._last_words = np.zeros((1, 0), np.int64)

    @property
    def contexts(self) -> Ints:
        """For each history, a hash of the words that decide whether it may merge."""
        factors = np.cumprod(np.full(self._last_words.shape[1], _HASH_FACTOR))
        return (self._last_words + 1) @ factors[::-1]

    def extend(self, histories: Ints, words: Ints) -> tuple[Floats, Ints]:
        """Replace the histories by these ones, each followed by its word.

        Returns a row of the words' log-probabilities for each model, and the new histories.
        """
        alive, rows = np.unique(histories, return_inverse=True)
        self._advance(alive)
        pairs, longer = np.unique(rows * self._word_count + words, return_inverse=True)
        self._rows_and_words = rows, words = np.divmod(pairs, self._word_count)
        last_words = np.column_stack([self._last_words[alive[rows]], words])
        self._last_words = last_words[:, max(0, last_words.shape[1] - self._merge_words) :]

        log_probs = [
            model.score(states, rows, ids[words]) - model.unknown_penalty * (ids[words] == UNK)
            for model, states, ids in zip(self._models, self._states, self._ids, strict=True)
        ]
        return np.array(log_probs, np.float32).take(longer, axis=1), longer.astype(np.int32)

    def _advance(self, alive: Ints) -> None:
        if self._rows_and_words is None:
            return
        rows, words = (column[alive] for column in self._rows_and_words)
        self._states = [
            model.advance(states, rows, ids[words])
            for model, states, ids in zip(self._models, self._states, self._ids, strict=True)
        ]
        self.evaluated += len(alive)
