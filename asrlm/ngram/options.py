"""The options of n-gram training."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from asrlm.errors import require

Smoothing = Literal[
    "modified-kneser-ney",
    "kneser-ney",
    "absolute-discounting",
    "witten-bell",
    "katz",
    "lidstone",
    "stupid-backoff",
]
MAX_ORDER = 1000
_DEFAULT_ORDER = 4


@dataclass(frozen=True, kw_only=True)
class Size:
    max_ngrams: int | None = None
    """Prune to just under this many n-grams."""
    max_contexts: int | None = None
    """Prune to just under this many contexts: histories that have an n-gram after them."""

    def __post_init__(self) -> None:
        limits = [limit for limit in (self.max_ngrams, self.max_contexts) if limit is not None]
        require(len(limits) < 2, "give --max-ngrams or --max-contexts, not both.")
        require(min(limits, default=1) > 0, "--max-ngrams and --max-contexts must be above 0.")

    @property
    def limit(self) -> int | None:
        return self.max_ngrams or self.max_contexts


@dataclass(frozen=True, kw_only=True)
class NgramOptions(Size):
    order: int | None = None
    """Length of the longest n-grams. By default 4, or with `--grow` whatever pays."""
    prune: tuple[int, ...] = ()
    """For each order from 1, drop n-grams seen this often or less. Put it after the text's name."""
    grow: bool = False
    """Extend only the contexts that pay, to any order."""
    smoothing: Smoothing = "modified-kneser-ney"
    """How probability is set aside for what was not seen."""
    pseudo_count: float = 0.01
    """What `lidstone` smoothing adds to each count."""
    units: Path | Literal["word", "char"] = "word"
    """`word`, `char`, or a sentencepiece model."""
    vocab: Path | None = None
    """A closed vocabulary, a word a line. Other words are counted as `<unk>`."""
    vocab_size: int | None = None
    """Keep only this many of the most frequent words."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.longest <= MAX_ORDER, f"--order must be from 1 to {MAX_ORDER}.")
        require(len(self.prune) <= self.longest, "--prune takes at most one number for each order.")
        require(
            [0, *self.prune] == sorted([0, *self.prune]),
            "--prune takes numbers from 0 that never fall, such as 0 0 1: "
            "an n-gram needs the shorter ones inside it.",
        )
        require(self.vocab_size is None or self.vocab_size > 0, "--vocab-size must be above 0.")
        require(0 < self.pseudo_count < 1e6, "--pseudo-count must be above 0, and finite.")
        require(
            not self.cutoff(1) or not (self.grow or self.limit),
            "with --grow or a size, --prune must start with 0. --vocab-size drops rare words.",
        )

    @property
    def longest(self) -> int:
        return self.order if self.order is not None else MAX_ORDER if self.grow else _DEFAULT_ORDER

    def cutoff(self, order: int) -> int:
        return self.prune[min(order, len(self.prune)) - 1] if self.prune else 0
