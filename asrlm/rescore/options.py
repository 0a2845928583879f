"""The options of rescoring and tuning."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from asrlm.errors import require
from asrlm.files import HUB, PathLike
from asrlm.lattice.options import MAX_FACTOR, Decoder, ScaledInputOptions, Scales
from asrlm.parallel import Device
from asrlm.rnnlm.description import direction_of, is_pretrained
from asrlm.text.marks import NOISES

if TYPE_CHECKING:
    from asrlm.lattice.lattice import Lattice

_BEST_PATH_BEAM, _LATTICE_BEAM = 3.0, 6.0
ROUNDING = 1e-6


@dataclass(frozen=True, kw_only=True)
class RescoreOptions(ScaledInputOptions):
    lm: tuple[Path, ...] = ()
    """A new model: an n-gram file, an RNNLM folder or `hf:NAME`. Repeat it for more."""
    weight: tuple[float, ...] = ()
    """The weight of each `--lm`. By default the new models and any first-pass LM share equally."""
    mix: Literal["log-linear", "linear"] = "log-linear"
    """Whether the weights multiply log-probabilities, or each word's probabilities."""
    old_lm: Path | None = None
    """The decoder's n-gram or `G.fst`. Without it the whole graph cost counts as the old LM."""
    boost: Path | None = None
    """Names and phrases to favour, one a line."""
    boost_weight: float = 4.0
    """The bonus for each word of such a phrase, in units of the LM score."""
    context: Path | None = None
    """Kaldi's `segments`, or lines of `utterance recording`. Networks then remember a recording."""
    decode: Decoder = "best"
    """Choose the `best` path, or by `mbr` the words with the fewest expected errors."""
    silence: tuple[str, ...] = NOISES
    """A word that the new models must not see. Repeat it for more."""
    beam: float | None = None
    """How far a path may fall behind. By default 3 or 6, and inf in lists."""
    max_histories: int | None = None
    """Most word sequences alive in a lattice at each step. By default 12, or 48 at beam 6."""
    merge_words: int = 3
    """Hypotheses that meet at a node merge if this many of their last words agree."""
    paths: int | None = None
    """Best paths that a backward or bidirectional model sees. By default 50, and a whole list."""
    device: Device = "auto"
    """Where networks run. `auto` takes CUDA if there is one."""

    def __post_init__(self) -> None:
        # Python callers write lists, lone values, and strings for paths.
        for name, kind in (("lm", _model_path), ("weight", float), ("silence", str)):
            given = getattr(self, name)
            several = isinstance(given, Iterable) and not isinstance(given, str)
            object.__setattr__(self, name, tuple(map(kind, given if several else [given])))
        for name in ("old_lm", "words", "boost", "context"):
            object.__setattr__(self, name, getattr(self, name) and Path(getattr(self, name)))
        require(
            len(self.weight) in (0, len(self.lm)),
            f"there are {len(self.lm)} --lm and {len(self.weight)} --weight. "
            "Give one weight for each model, or none.",
        )
        super().__post_init__()
        weights = *self.weight, self.boost_weight
        require(
            all(abs(own) <= MAX_FACTOR for own in weights), "each weight must be within 1e6 of 0."
        )
        require(
            min(self._shares, default=0) >= 0 and sum(self._shares) <= 1 + ROUNDING,
            "with --mix linear, the weights are shares: at least 0, and at most 1 together.",
        )
        require(self.beam is None or self.beam >= 0, "--beam cannot be negative.")
        for flag, count in (("--max-histories", self.max_histories), ("--paths", self.paths)):
            require(count is None or 1 <= count < 2**63, f"{flag} must be at least 1.")
        require(self.merge_words >= 0, "--merge-words cannot be negative.")

    @property
    def model_weights(self) -> tuple[float, ...]:
        return self.weight or self.equal_weights(old_lm_has_share=True)

    @cached_property
    def mixed(self) -> tuple[int, ...]:
        """The places in ``lm`` of the models in a linear mixture, which are left-to-right ones."""
        named = enumerate(self.lm if self.mix == "linear" else ())
        return tuple(place for place, path in named if direction_of(path) == "forward")

    @property
    def _shares(self) -> list[float]:
        return [self.weight[place] for place in self.mixed] if self.weight else []

    def equal_weights(self, old_lm_has_share: bool) -> tuple[float, ...]:
        among = (self.mixed if place in self.mixed else self.lm for place in range(len(self.lm)))
        return tuple(1 / (len(models) + old_lm_has_share) for models in among)

    @property
    def search_beam(self) -> float:
        return _BEST_PATH_BEAM if self.beam is None else float(self.beam)

    @property
    def search_histories(self) -> int:
        return int(min(self.max_histories or max(1, 4 / 3 * self.search_beam**2), 2**31))

    @property
    def scales(self) -> Scales:
        return Scales(self.lm_scale or Scales().lm_scale, self.word_penalty or 0.0)

    def old_lm_has_share(self, lattice: "Lattice") -> bool:
        """Whether the input has a first-pass LM that can stay in the mix."""
        if self.mix == "linear":
            return bool(self.old_lm) or lattice.graph_kind == "word"
        return lattice.graph_kind != "none"

    def for_input(self, lattice: "Lattice", wide: bool = False) -> "RescoreOptions":
        """With the defaults that suit this input. A ``wide`` search keeps the alternatives too."""
        has_share = self.old_lm_has_share(lattice)
        require(
            has_share or not 0 < sum(self._shares) < 1 - ROUNDING,
            "with --mix linear, what the weights leave of 1 goes to the first pass, but this input "
            "has no LM score for each word. Give --old-lm, or weights that sum to 1.",
        )
        beam = _LATTICE_BEAM if wide or self.decode == "mbr" else None
        return replace(
            self,
            weight=self.weight or self.equal_weights(has_share),
            beam=self.beam if self.beam is not None else math.inf if lattice.is_list else beam,
            **lattice.scaled(self.lm_scale, self.word_penalty).scales._asdict(),
        )


def _model_path(name: PathLike) -> Path:
    """A folder needs no ``hf:``, and without it a settings file can be moved."""
    plain = Path(str(name).removeprefix(HUB))
    return plain if is_pretrained(plain) else Path(name)
