"""The options of rescoring and tuning."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from asrlm.errors import require
from asrlm.parallel import Device

_BEST_PATH_BEAM, _LATTICE_BEAM = 3.0, 6.0


@dataclass(frozen=True, kw_only=True)
class RescoreOptions:
    lm: tuple[Path, ...] = ()
    """A new model: an n-gram file or an RNNLM folder. Repeat it for more."""
    weight: tuple[float, ...] = ()
    """The weight of each `--lm`. By default the new models and the first pass share equally."""
    old_lm: Path | None = None
    """The n-gram that the decoder used. Without it the whole graph cost counts as the old LM."""
    words: Path | None = None
    """The `words.txt` of lattices that hold word ids."""
    lm_scale: float = 10.0
    """Weight of the LM against the acoustic model: Kaldi's LMWT."""
    word_penalty: float = 0.0
    """Cost of each word, in units of the LM score: Kaldi's WIP."""
    silence: tuple[str, ...] = (
        *("!SIL", "<sil>", "<SIL>", "<noise>", "<NOISE>", "<SPOKEN_NOISE>"),
        *("[noise]", "[NOISE]", "[laughter]", "[vocalized-noise]"),
    )
    """A word that the new models must not see. Repeat it for more."""
    beam: float | None = None
    """How far the neural search lets a hypothesis fall behind. By default 3, or 6 for lattices."""
    max_histories: int | None = None
    """Most word sequences alive in a lattice at each step. By default 12, or 48 at beam 6."""
    merge_words: int = 3
    """Hypotheses that meet at a node merge if this many of their last words agree."""
    keep_subwords: bool = False
    """Leave a lattice's marked subwords as they are, rather than join them into words."""
    device: Device = "auto"
    """Where networks run. `auto` takes CUDA if there is one."""

    def __post_init__(self) -> None:
        # Python callers write lists, lone values, and strings for paths.
        for name, kind in (("lm", Path), ("weight", float), ("silence", str)):
            given = getattr(self, name)
            several = isinstance(given, Iterable) and not isinstance(given, str)
            object.__setattr__(self, name, tuple(map(kind, given if several else [given])))
        for name in ("old_lm", "words"):
            object.__setattr__(self, name, getattr(self, name) and Path(getattr(self, name)))
        require(
            len(self.weight) in (0, len(self.lm)),
            f"there are {len(self.lm)} --lm and {len(self.weight)} --weight. "
            "Give one weight for each model, or none.",
        )
        numbers = (*self.weight, self.lm_scale, self.word_penalty)
        require(all(map(math.isfinite, numbers)), "weights, scale and penalty must be finite.")
        require(self.lm_scale > 0, "--lm-scale must be above 0.")
        require(self.beam is None or self.beam >= 0, "--beam cannot be negative.")
        require(
            self.max_histories is None or self.max_histories >= 1,
            "--max-histories must be at least 1.",
        )
        require(self.merge_words >= 0, "--merge-words cannot be negative.")

    @property
    def model_weights(self) -> tuple[float, ...]:
        return self.weight or (1 / (len(self.lm) + 1),) * len(self.lm)

    @property
    def search_beam(self) -> float:
        return _BEST_PATH_BEAM if self.beam is None else float(self.beam)

    @property
    def search_histories(self) -> int:
        return int(min(self.max_histories or max(1, 4 / 3 * self.search_beam**2), 2**31))

    def for_lattices(self) -> "RescoreOptions":
        """A search that keeps the alternatives too, unless the beam was chosen."""
        return replace(self, beam=_LATTICE_BEAM) if self.beam is None else self
