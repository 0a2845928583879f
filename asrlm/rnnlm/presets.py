"""Named sets of training options, and laying a file and single options over them."""

from dataclasses import replace
from typing import Any, Literal, get_type_hints

from asrlm.errors import require
from asrlm.files import PathLike
from asrlm.rnnlm.options import RnnlmOptions, flag
from asrlm.settings import read_table

Preset = Literal["laptop", "large", "aalto-char", "aalto-subword", "aalto-word"]

_AALTO = RnnlmOptions(
    embedding=200,
    cells=1000,
    tied=False,
    class_count=2000,
    optimizer="adagrad",
    learning_rate=0.1,
    weight_decay=0,
    dropout=0.2,
    recurrent_dropout=0,
    dropout_ramp=0,
    passage=1,
    batch_size=64,
    epochs=15,
)

PRESETS: dict[Preset, RnnlmOptions] = {
    "laptop": RnnlmOptions(),
    "large": RnnlmOptions(
        embedding=512,
        cells=1024,
        learning_rate=0.007,
        dropout=0.55,
        recurrent_dropout=0.3,
        word_dropout=0.1,
        weight_decay=0.26,
        passage=30,
        sequence_length=32,
        epochs=90,
    ),
    "aalto-char": replace(_AALTO, units="char", softmax="full", sequence_length=100),
    "aalto-subword": replace(_AALTO, units="subword", sequence_length=50),
    "aalto-word": replace(_AALTO, embedding=300, cells=1500, batch_size=32, sequence_length=25),
}

_SET_BY_MODEL = (
    *("units", "subword_count", "vocab_size", "embedding", "cells"),
    *("direction", "softmax", "tied", "classes", "class_count"),
)
# The full rate would make a model forget what it knew.
_ADAPTING_RATE_SHARE = 0.2


def rnnlm_options(
    preset: Preset | None = None, config: PathLike | None = None, **overrides: Any
) -> RnnlmOptions:
    """A preset, then the TOML file ``config``, which may name the preset, then ``overrides``."""
    stored = read_table(config, get_type_hints(RnnlmOptions) | {"preset": Preset}) if config else {}
    named = stored.pop("preset", "laptop")
    base, chosen = PRESETS[preset or named], stored | overrides
    if chosen.get("init_from"):
        fixed = ", ".join(flag(name) for name in _SET_BY_MODEL if name in overrides)
        require(not fixed, f"--init-from keeps the model's words and sizes. Leave out {fixed}.")
        chosen.setdefault("learning_rate", base.learning_rate * _ADAPTING_RATE_SHARE)
    return replace(base, **chosen)
