"""An RNNLM on disk: a description, a vocabulary and weights. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
from safetensors import SafetensorError

from asrlm.errors import InputError, require
from asrlm.files import write_together
from asrlm.parallel import Device
from asrlm.rnnlm.model import RnnModel
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.precision import choose_device
from asrlm.rnnlm.word_classes import WordClasses
from asrlm.text.vocabulary import SPECIAL_WORDS, Vocabulary

FORMAT_VERSION = 1
DESCRIPTION, VOCABULARY, WEIGHTS = "model.json", "vocabulary.txt", "weights.safetensors"


def check_destination(folder: Path, overwrite: bool) -> None:
    """Fail before training, rather than at its first checkpoint."""
    taken = any((folder / name).exists() for name in (DESCRIPTION, VOCABULARY, WEIGHTS))
    require(overwrite or not taken, f"{folder} already holds a model. --overwrite replaces it.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from None


def save_rnnlm(
    folder: Path, network: Network, dev_perplexity: float, training: dict[str, Any]
) -> None:
    """Replace the model's files once all are written. ``training`` is a record for people."""
    description = {
        "format": "asrlm-rnnlm",
        "version": FORMAT_VERSION,
        "embedding": network.lstm.input_size,
        "cells": network.lstm.hidden_size,
        "softmax": network.softmax,
        "dev_perplexity": dev_perplexity,
        "training": training,
    }
    words = network.words
    rows = zip(words.vocabulary.words, words.class_of.tolist(), words.counts.tolist(), strict=True)
    contents = {
        DESCRIPTION: (json.dumps(description, indent=2, default=str) + "\n").encode(),
        VOCABULARY: "".join(f"{word} {number} {count}\n" for word, number, count in rows).encode(),
        WEIGHTS: safetensors.torch.save(network.state_dict()),
    }
    write_together(folder, {name: [content] for name, content in contents.items()})


def load_rnnlm(folder: Path, device: Device = "auto", exact: bool = False) -> RnnModel:
    """Open a folder that training wrote. With ``exact`` the model computes in fp32."""
    network, dev_perplexity = load_network(folder)
    return RnnModel(network.to(choose_device(device)), -np.log(dev_perplexity), exact)


def load_network(folder: Path) -> tuple[Network, float]:
    """The network, with its weights memory-mapped, and its dev perplexity."""
    require(
        (folder / DESCRIPTION).is_file(),
        f"{folder} has no {DESCRIPTION}. Give a folder that `asrlm rnnlm train` wrote.",
    )
    reading = DESCRIPTION
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        require(
            description["version"] <= FORMAT_VERSION,
            f"{folder} was written by a newer asrlm. Upgrade to open it.",
        )
        shape = description["embedding"], description["cells"], description["softmax"]
        dev_perplexity = float(description["dev_perplexity"])
        reading = VOCABULARY
        network = Network(_parse_vocabulary((folder / VOCABULARY).read_bytes()), *shape)
        reading = WEIGHTS
        weights = safetensors.torch.load_file(folder / WEIGHTS)
        reading = f"{VOCABULARY} or {DESCRIPTION}"
        network.load_state_dict(weights, assign=True)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError):
        raise InputError(
            f"{folder}: {reading} is missing, truncated or from another model. "
            "Copy the whole folder again."
        ) from None
    return network, dev_perplexity


def _parse_vocabulary(content: bytes) -> WordClasses:
    fields = content.split()
    words = tuple(map(bytes.decode, fields[0::3]))
    class_of, counts = (np.array(list(map(int, fields[column::3]))) for column in (1, 2))
    if words[: len(SPECIAL_WORDS)] != SPECIAL_WORDS or len(fields) % 3:
        raise ValueError
    return WordClasses(Vocabulary(words), class_of, counts)
