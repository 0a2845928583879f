"""When to validate, how fast to learn, and when to stop."""

import math
from dataclasses import dataclass

_WARM_UP = 0.02
_VALIDATIONS = 10
_MAX_STALLS = 3
_MOST_VALIDATING_SHARE = 0.25


@dataclass
class Schedule:
    """Runs from 0 to 1 by steps or by the clock, whichever is further on."""

    most_steps: int
    most_seconds: float = math.inf
    steps: int = 0
    seconds: float = 0.0
    best_perplexity: float = math.inf
    validated_at: float = 0.0
    stalls: int = 0
    halvings: int = 0
    next_validation: float = 0.0  # The earliest second for it, when the clock leads.

    @property
    def done(self) -> float:
        return min(1.0, max(self.steps / self.most_steps, self.seconds / self.most_seconds))

    @property
    def rate_share(self) -> float:
        """The share of the highest learning rate to use now."""
        return min(1.0, 0.1 + self.done / _WARM_UP) * (1 - self.done) / 2**self.halvings

    @property
    def validation_due(self) -> bool:
        clock_leads = self.steps / self.most_steps < self.done < 1
        if clock_leads and self.seconds < self.next_validation:
            return False
        return math.floor(self.done * _VALIDATIONS) > math.floor(self.validated_at * _VALIDATIONS)

    @property
    def finished(self) -> bool:
        return self.validated_at == 1 or self.stalls == _MAX_STALLS

    def record(self, perplexity: float) -> bool:
        """Take a dev perplexity, and say whether it is the best so far."""
        self.validated_at = self.done
        if improved := perplexity < self.best_perplexity:
            self.best_perplexity, self.stalls = perplexity, 0
        else:
            self.stalls += 1
            self.halvings += 1
        return improved

    def make_up_for(self, validating_seconds: float) -> None:
        """Put off the next validation, so that most of a limited time is spent on training."""
        self.next_validation = self.seconds + validating_seconds / _MOST_VALIDATING_SHARE
