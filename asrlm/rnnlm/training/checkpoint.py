"""All that a run needs to go on exactly, in one file that is replaced whole."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from asrlm.errors import InputError, require
from asrlm.files import write_atomically
from asrlm.rnnlm.folder import format_vocabulary, parse_vocabulary
from asrlm.rnnlm.training.batches import Place
from asrlm.rnnlm.training.learner import Weights
from asrlm.rnnlm.training.metrics import Measurement
from asrlm.rnnlm.training.preparation import Start
from asrlm.rnnlm.training.schedule import Schedule
from asrlm.text.units import Units

CHECKPOINT = "checkpoint.safetensors"
_VERSION = 1


@dataclass
class Progress:
    """``loss`` is summed over the steps since the last measurement."""

    schedule: Schedule
    place: Place = field(default_factory=Place)
    history: list[Measurement] = field(default_factory=list)
    loss: float = 0.0
    loss_steps: int = 0


@dataclass(frozen=True)
class Checkpoint:
    """``recipe`` is what must not change for the run to be the same one."""

    recipe: dict[str, Any]
    start: Start
    memory: Weights  # The optimiser's sums and the LSTM's state.
    progress: Progress


def save_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    words = checkpoint.start.words
    files = {"vocabulary": format_vocabulary(words), "units": words.vocabulary.units.stored}
    groups = {
        "weights": checkpoint.start.weights,
        "memory": checkpoint.memory,
        "files": {n: torch.from_numpy(np.frombuffer(b, np.uint8).copy()) for n, b in files.items()},
    }
    tensors = {
        f"{group}/{name}": tensor.detach().to("cpu", copy=True)
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    record = {"version": _VERSION, "recipe": checkpoint.recipe} | asdict(checkpoint.progress)
    with write_atomically(folder / CHECKPOINT) as stream:
        stream.write(safetensors.torch.save(tensors, {"run": json.dumps(record)}))


def load_checkpoint(folder: Path) -> Checkpoint:
    path = folder / CHECKPOINT
    groups: dict[str, Weights] = {"weights": {}, "memory": {}, "files": {}}
    try:
        with safe_open(path, "pt") as file:
            record = json.loads(file.metadata()["run"])
            require(record.pop("version") <= _VERSION, f"{path} needs a newer asrlm. Upgrade.")
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/")
                groups[group][name] = file.get_tensor(key)
        files = {name: tensor.numpy().tobytes() for name, tensor in groups["files"].items()}
        words = parse_vocabulary(files["vocabulary"], Units(files["units"]))
        recipe = dict(record["recipe"])
        progress = Progress(
            Schedule(**record["schedule"]),
            Place(*record["place"]),
            [Measurement(*row) for row in record["history"]],
            record["loss"],
            record["loss_steps"],
        )
    except (OSError, ValueError, LookupError, TypeError, SafetensorError):
        raise InputError(f"{path} is damaged. Copy it again, or train with --overwrite.") from None
    return Checkpoint(recipe, Start(words, groups["weights"]), groups["memory"], progress)
