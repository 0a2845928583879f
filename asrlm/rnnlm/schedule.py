"""When to validate, how fast to learn, and when to stop."""

import math
import time

_WARM_UP = 0.02
_VALIDATIONS = 10
_MAX_STALLS = 3


class Schedule:
    """Runs from 0 to 1 by words seen or by the clock, whichever is further on."""

    def __init__(self, words: int, deadline: float) -> None:
        self.words_seen = 0
        self.best_perplexity = math.inf
        self._words = words
        self._started = time.monotonic()
        self._deadline = deadline
        self._validated_at = 0.0
        self._stalls = 0
        self._halvings = 0

    @property
    def done(self) -> float:
        by_clock = (time.monotonic() - self._started) / max(self._deadline - self._started, 1e-9)
        return min(1.0, max(self.words_seen / self._words, by_clock))

    @property
    def words_per_second(self) -> float:
        return self.words_seen / (time.monotonic() - self._started)

    @property
    def rate_share(self) -> float:
        """The share of the highest learning rate to use now."""
        return min(1.0, 0.1 + self.done / _WARM_UP) * (1 - self.done) / 2**self._halvings

    @property
    def validation_due(self) -> bool:
        return self.done >= min(1.0, self._validated_at + 1 / _VALIDATIONS)

    @property
    def finished(self) -> bool:
        return self._validated_at == 1 or self._stalls == _MAX_STALLS

    def record(self, perplexity: float) -> bool:
        """Take a dev perplexity, and say whether it is the best so far."""
        self._validated_at = self.done
        if improved := perplexity < self.best_perplexity:
            self.best_perplexity, self._stalls = perplexity, 0
        else:
            self._stalls += 1
            self._halvings += 1
        return improved
