"""The options of reading lattices and of writing results."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from asrlm.errors import require

Decoder = Literal["best", "mbr"]
Format = Literal["text", "ctm", "json", "nbest", "slf", "kaldi", "kaldi-text"]


class Scales(NamedTuple):
    """Kaldi's LMWT and WIP."""

    lm_scale: float = 10.0
    word_penalty: float = 0.0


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
        numbers = self.lm_scale or 0, self.word_penalty or 0
        require(all(map(math.isfinite, numbers)), "the scale and the penalty must be finite.")
        require(self.lm_scale is None or self.lm_scale > 0, "--lm-scale must be above 0.")


@dataclass(frozen=True, kw_only=True)
class OutputOptions:
    to: Format = "text"
    """`text`, `ctm` and `json` hold decisions, `nbest` a list, and the others whole lattices."""
    nbest: int = 10
    """Most hypotheses for each utterance in `nbest` and `json`."""
    segments: Path | None = None
    """Kaldi's `segments`, for times within each recording rather than each utterance."""

    def __post_init__(self) -> None:
        require(0 < self.nbest < 2**31, "--nbest must be above 0.")
        require(
            not self.segments or self.to in ("ctm", "json"), "--segments needs --to ctm or json."
        )
