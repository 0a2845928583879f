"""The options of learning subwords."""

from dataclasses import dataclass
from typing import Literal

from asrlm.errors import require


@dataclass(frozen=True, kw_only=True)
class SubwordOptions:
    size: int = 8000
    """Most units. A small text gets fewer."""
    method: Literal["unigram", "bpe"] = "unigram"
    """How sentencepiece chooses them."""

    def __post_init__(self) -> None:
        require(0 < self.size < 2**31, "--size must be above 0.")
