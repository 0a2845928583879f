"""The options of generating text."""

import math
from dataclasses import dataclass

from asrlm.errors import require

MOST_WORDS = 100_000


@dataclass(frozen=True, kw_only=True)
class GenerateOptions:
    prompt: str = ""
    """Words that each sentence starts with, or with `--context` the first."""
    count: int = 10
    """Number of sentences."""
    temperature: float = 1.0
    """Below 1 favours the likelier words, and 0 takes the likeliest."""
    top_k: int | None = None
    """Draw only among this many of the likeliest words."""
    top_p: float = 1.0
    """Draw only among the likeliest words that together have this probability."""
    min_words: int = 1
    """Fewest words in a sentence, the prompt included."""
    max_words: int = 100
    """Most words in a sentence after the prompt."""
    context: bool = False
    """Write one running text, in which networks remember the sentences before."""
    batch_size: int = 1024
    """Sentences that are written side by side. Like the seed, it decides the text."""
    seed: int = 0
    """Seed of the random numbers."""

    def __post_init__(self) -> None:
        require(0 <= self.temperature < math.inf, "--temperature cannot be negative.")
        require(self.top_k is None or self.top_k > 0, "--top-k must be above 0.")
        require(0 < self.top_p <= 1, "--top-p must be above 0, and at most 1.")
        require(min(self.count, self.seed) >= 0, "--count and --seed cannot be negative.")
        require(0 < self.batch_size <= 1 << 16, "--batch-size must be from 1 to 65536.")
        require(0 < self.max_words <= MOST_WORDS, f"--max-words must be from 1 to {MOST_WORDS}.")
        require(
            self.min_words <= len(self.prompt.split()) + self.max_words,
            "--min-words is more than --max-words allows.",
        )

    @property
    def reshapes(self) -> bool:
        return self.temperature != 1 or self.top_k is not None or self.top_p < 1
