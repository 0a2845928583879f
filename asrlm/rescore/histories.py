"""The word sequences that the neural search holds at one step, and the models' states for them."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.models.spelling import WordStepper

_HASH_FACTOR = 0x2545F4914F6CDD1D


class Histories:
    """A history gets its states only when it is asked about, so the pruned ones cost nothing."""

    def __init__(
        self, steppers: Sequence[WordStepper], count: int, word_count: int, merge_words: int
    ) -> None:
        """``count`` is the number of empty histories, each of which the steppers have a row for."""
        self._steppers = steppers
        self._word_count = word_count
        self._merge_words = merge_words
        self._started = False
        self._last_words = np.zeros((count, 0), np.int64)

    @property
    def evaluated(self) -> int:
        """The number of states that the busiest model has made."""
        return max(stepper.states_made for stepper in self._steppers)

    @property
    def merge_keys(self) -> Ints:
        """For each history, a hash of the words that decide whether it may merge."""
        factors = np.cumprod(np.full(self._last_words.shape[1], _HASH_FACTOR))
        return (self._last_words + 1) @ factors[::-1]

    def extend(self, histories: Ints, words: Ints) -> tuple[Floats, Ints]:
        """Replace the histories by these ones, each followed by its word.

        Returns a row of the words' log-probabilities for each model, and the new histories.
        """
        alive, rows = np.arange(len(self._last_words)), histories.astype(np.int64)
        if self._started:
            alive, rows = np.unique(histories, return_inverse=True)
            for stepper in self._steppers:
                stepper.keep(alive)
        self._started = True
        pairs, longer = np.unique(rows * self._word_count + words, return_inverse=True)
        rows, words = np.divmod(pairs, self._word_count)
        last_words = np.column_stack([self._last_words[alive[rows]], words])
        self._last_words = last_words[:, max(0, last_words.shape[1] - self._merge_words) :]
        log_probs = np.array([stepper.ask(rows, words) for stepper in self._steppers])
        return log_probs.take(longer, axis=1), longer.astype(np.int32)
