"""The options of n-gram training."""

from dataclasses import dataclass

from asrlm.errors import require


@dataclass(frozen=True, kw_only=True)
class NgramOptions:
    order: int = 4
    """Length of the longest n-grams."""
    prune: tuple[int, ...] = ()
    """For each order from 1, drop n-grams seen this often or less. The last number repeats."""

    def __post_init__(self) -> None:
        require(self.order >= 1, "--order must be at least 1.")
        require(len(self.prune) <= self.order, "--prune takes at most one number for each order.")
        require(
            [0, *self.prune] == sorted([0, *self.prune]),
            "--prune takes numbers from 0 that never fall, such as 0 0 1: "
            "an n-gram needs the shorter ones inside it.",
        )

    def cutoff(self, order: int) -> int:
        return self.prune[min(order, len(self.prune)) - 1] if self.prune else 0
