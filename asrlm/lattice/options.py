"""The options of reading lattices and of writing results."""

import math
import re
from dataclasses import dataclass
from os import PathLike as OsPath
from pathlib import Path
from typing import Literal, NamedTuple

from asrlm.errors import require

Decoder = Literal["best", "mbr"]
Format = Literal["text", "ctm", "json", "nbest", "slf", "kaldi", "kaldi-text"]

_FORMAT_OF_ENDING: dict[str, Format] = {
    ".ctm": "ctm",
    ".json": "json",
    ".jsonl": "json",
    ".nbest": "nbest",
    ".slf": "slf",
}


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
    to: Format | None = None
    """By default `ctm`, `json`, `nbest` or `slf` if the output's name ends so, or else `text`."""
    nbest: int = 10
    """Most hypotheses for each utterance in `nbest` and `json`."""
    segments: Path | None = None
    """Kaldi's `segments`, for times within each recording rather than each utterance."""

    def __post_init__(self) -> None:
        require(0 < self.nbest < 2**31, "--nbest must be above 0.")

    def format_for(self, path: str | OsPath[str] | None, default: Format = "text") -> Format:
        ending = Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", str(path))).suffix
        chosen = self.to or _FORMAT_OF_ENDING.get(ending, default)
        require(
            not self.segments or chosen in ("ctm", "json"), "--segments needs --to ctm or json."
        )
        return chosen
