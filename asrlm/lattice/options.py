"""The options of reading lattices and of writing results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from asrlm.errors import require
from asrlm.files import PathLike, plain_name

Decoder = Literal["best", "mbr"]
Format = Literal["text", "ctm", "json", "nbest", "slf", "kaldi", "kaldi-text"]

_FORMAT_OF_ENDING: dict[str, Format] = {
    ".ctm": "ctm",
    ".json": "json",
    ".jsonl": "json",
    ".nbest": "nbest",
    ".slf": "slf",
}

# A lower score stands for a probability of 0, and a higher one is a fault. Sums then stay exact.
MAX_SCORE = 1e12
MAX_FACTOR = 1e6
SCALE_LIMITS = "the LM scale must be from 1e-6 to 1e6, and the word penalty within 1e6 of 0."


class Scales(NamedTuple):
    """Kaldi's LMWT and WIP."""

    lm_scale: float = 10.0
    word_penalty: float = 0.0

    @property
    def are_usable(self) -> bool:
        return (
            1 / MAX_FACTOR <= self.lm_scale <= MAX_FACTOR and abs(self.word_penalty) <= MAX_FACTOR
        )


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    words: Path | None = None
    """The `words.txt` of lattices that hold word ids."""
    frame_shift: float | None = None
    """Seconds in a Kaldi frame. By default 0.01, times the model folder's subsampling factor."""
    nbest_size: int | None = None
    """Lines for each utterance in a NeMo list, which has no ids."""
    keep_subwords: bool = False
    """Leave a lattice's marked subwords as they are, rather than join them into words."""

    def __post_init__(self) -> None:
        shift = self.frame_shift
        require(shift is None or 0 < shift < 1, "--frame-shift is in seconds, such as 0.03.")
        require(self.nbest_size is None or self.nbest_size > 0, "--nbest-size must be above 0.")


@dataclass(frozen=True, kw_only=True)
class ScaledInputOptions(InputOptions):
    lm_scale: float | None = None
    """Kaldi's LMWT. By default the file's own, or else 10, or 0.3 for a list with one score."""
    word_penalty: float | None = None
    """Cost of each word, in units of the LM score: Kaldi's WIP. By default the file's, or 0."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.lm_scale is None or self.lm_scale > 0, "--lm-scale must be above 0.")
        require(Scales(self.lm_scale or 1, self.word_penalty or 0).are_usable, SCALE_LIMITS)


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    to: Format | None = None
    """By default `ctm`, `json`, `nbest` or `slf` if the output's name ends so, or else `text`."""
    nbest: int = 10
    """Most hypotheses for each utterance in `nbest` and `json`."""
    segments: Path | None = None
    """Kaldi's `segments`, for times within each recording rather than each utterance."""

    def __post_init__(self) -> None:
        require(0 < self.nbest < 2**31, "--nbest must be above 0.")

    def format_for(self, path: PathLike | None, default: Format = "text") -> Format:
        chosen = self.to or _FORMAT_OF_ENDING.get(plain_name(path).suffix, default)
        require(
            not self.segments or chosen in ("ctm", "json"), "--segments needs --to ctm or json."
        )
        return chosen
