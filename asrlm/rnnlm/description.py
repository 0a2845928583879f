"""What a model's folder says about it, which can be read without PyTorch."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from asrlm.files import PathLike
from asrlm.rnnlm.options import Direction

DESCRIPTION = "model.json"


def direction_of(model: PathLike) -> Direction:
    """The direction of a model of any kind. Only an RNNLM can be other than forward."""
    return _described(model).get("direction", "forward")


def is_pretrained(folder: PathLike) -> bool:
    """Whether the folder holds a Hugging Face model, and none of ours."""
    return (Path(folder) / "config.json").is_file() and not (Path(folder) / DESCRIPTION).exists()


def training_record(folder: PathLike) -> dict[str, Any]:
    """What training noted about the model in ``folder``."""
    return _described(folder).get("training", {})


def perplexity_name(direction: Direction) -> str:
    """A word's probability given both sides is no factor of its sentence's."""
    return "pseudo-perplexity" if direction == "both" else "perplexity"


def _described(folder: PathLike) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):  # Whoever loads the model reports it.
        return dict(json.loads((Path(folder) / DESCRIPTION).read_bytes()))
    return {}
