"""An RNNLM on disk: a description, a vocabulary and weights. Nothing is pickled."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
from safetensors import SafetensorError, safe_open

from asrlm.errors import InputError, require
from asrlm.files import write_together
from asrlm.parallel import Device
from asrlm.rnnlm.description import DESCRIPTION, direction_of, perplexity_name
from asrlm.rnnlm.devices import choose_device
from asrlm.rnnlm.directions import AnyRnnModel, as_model
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.options import Direction
from asrlm.rnnlm.word_classes import NO_CLASS, WordClasses
from asrlm.text.marks import WORD_START
from asrlm.text.units import Units, units_named
from asrlm.text.vocabulary import BOS, SPECIAL_WORDS, Vocabulary

FORMAT_VERSION = 3
VOCABULARY, WEIGHTS, SUBWORDS = "vocabulary.txt", "weights.safetensors", "subwords.model"


def save_rnnlm(
    folder: Path, network: Network, dev_perplexity: float, training: dict[str, Any]
) -> None:
    """Replace the model's files once all are written. ``training`` records how it was made."""
    units = network.words.vocabulary.units
    description = {
        "format": "asrlm-rnnlm",
        "version": FORMAT_VERSION,
        "units": str(units),
        "embedding": network.lstm.input_size,
        "cells": network.lstm.hidden_size,
        "direction": network.direction,
        "softmax": network.softmax,
        _dev_key(network.direction): dev_perplexity,
        "training": training,
    }
    contents = {
        DESCRIPTION: (json.dumps(description, indent=2, default=str) + "\n").encode(),
        VOCABULARY: format_vocabulary(network.words),
    }
    if units.mark == WORD_START:
        contents[SUBWORDS] = units.stored
    weights = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    contents[WEIGHTS] = safetensors.torch.save(weights, {"words": _checksum(network.words)})
    write_together(folder, {name: [content] for name, content in contents.items()})


def _dev_key(direction: Direction) -> str:
    return f"dev_{perplexity_name(direction)}".replace("-", "_")


def _checksum(words: WordClasses) -> str:
    """Ties weights to their classes and units, as a kill may leave two models' files together."""
    classes = words.class_of.astype("<i8").tobytes()
    return str(zlib.crc32(classes + words.vocabulary.units.stored))


def load_rnnlm(folder: Path, device: Device = "auto", exact: bool = False) -> AnyRnnModel:
    """Open a folder that training wrote. With ``exact`` the model computes in fp32."""
    network, dev_perplexity = load_network(folder)
    return as_model(network.to(choose_device(device)), -np.log(dev_perplexity), exact)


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
        direction = direction_of(folder)
        softmax, kind = description["softmax"], description.get("units", "word")
        dev_perplexity = float(description[_dev_key(direction)])
        reading = SUBWORDS
        units = units_named(kind if kind in ("word", "char") else folder / SUBWORDS)
        reading = VOCABULARY
        words = parse_vocabulary((folder / VOCABULARY).read_bytes(), units)
        reading = WEIGHTS
        with safe_open(folder / WEIGHTS, "pt") as file:
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            belongs = (file.metadata() or {}).get("words") in (None, _checksum(words))
        reading = f"{VOCABULARY} or {DESCRIPTION}"
        if not belongs:
            raise ValueError
        network = Network(words, softmax, weights, direction)
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError):
        raise InputError(
            f"{folder}: {reading} is missing, truncated or from another model. "
            "Copy the whole folder again."
        ) from None
    return network, dev_perplexity


def format_vocabulary(words: WordClasses) -> bytes:
    rows = zip(words.vocabulary.words, words.class_of.tolist(), words.counts.tolist(), strict=True)
    return "".join(f"{word} {number} {count}\n" for word, number, count in rows).encode()


def parse_vocabulary(content: bytes, units: Units) -> WordClasses:
    fields = content.split()
    words = tuple(map(bytes.decode, fields[0::3]))
    classes, counts = (list(map(int, fields[column::3])) for column in (1, 2))
    if words[: len(SPECIAL_WORDS)] != SPECIAL_WORDS or len(fields) % 3:
        raise ValueError
    used = set(classes[:BOS] + classes[BOS + 1 :])
    has_gaps = used != set(range(len(used))) or classes[BOS] != NO_CLASS
    if has_gaps or not 0 <= min(counts) <= max(counts) < 2**53:
        raise ValueError
    return WordClasses(Vocabulary(words, units), np.array(classes), np.array(counts))
