"""The options of clustering."""

from dataclasses import dataclass

from asrlm.errors import require

MAX_CLASSES = 20_000


@dataclass(frozen=True, kw_only=True)
class ClusterOptions:
    classes: int = 2000
    """Number of classes. A smaller vocabulary gets one for each word."""
    passes: int = 20
    """Most passes over the vocabulary. It stops sooner once no word moves."""

    def __post_init__(self) -> None:
        require(1 <= self.classes <= MAX_CLASSES, f"--classes must be from 1 to {MAX_CLASSES}.")
        require(self.passes >= 0, "--passes cannot be negative.")
