"""The network while it learns: its weights, and the loss of a batch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asrlm.arrays import Floats
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.options import Direction, RnnlmOptions
from asrlm.rnnlm.precision import aligned, linear, unpadded
from asrlm.rnnlm.softmax import ClassSoftmax
from asrlm.rnnlm.training.lstm import Lstm
from asrlm.rnnlm.training.tables import SparseTable, Table, look_up
from asrlm.rnnlm.word_classes import WordClasses
from asrlm.text.vocabulary import BOS, EOS

Weights = dict[str, Tensor]

_ALIGNMENT = 64
_LSTM_WEIGHTS = {"from_input": "weight_ih_l0", "recurrent": "weight_hh_l0", "bias": "bias_ih_l0"}
_REVERSE = "reverse_"


class Masks(NamedTuple):
    """Dropout, with one mask for all the steps of a row (Gal and Ghahramani 2016)."""

    inputs: Tensor
    recurrent: Tensor
    outputs: Tensor
    words: Tensor | None = None  # One for the whole batch, over the vocabulary.


class Learner:
    """The dense weights are views of one vector, ``flat``, so that an update is one operation.

    With tied weights a word's input is its own vector plus its class's, and the same two vectors
    score it. Class biases are relative to the unigram distribution, which is where they decay to.
    """

    def __init__(
        self, words: WordClasses, options: RnnlmOptions, first: Weights, device: torch.device
    ) -> None:
        self.words, self._softmax, self._width = words, options.softmax, options.embedding
        self._direction = options.direction
        self.output_width = first["head"].shape[0 if "classes" in first else 1]
        table = SparseTable if device.type == "cpu" else Table
        self.tables: dict[str, Table] = {
            name: table(first[name].to(device, copy=True), words)
            for name in ("embedding", "words")
            if name in first
        }
        self._shapes = {
            name: first[name].shape for name in sorted(first) if name not in self.tables
        }
        size = sum(_padded(shape.numel()) for shape in self._shapes.values())
        self.flat = torch.zeros(size, device=device)
        for name, view in self.split(self.flat).items():
            view.copy_(first[name])
        self._class_of = torch.from_numpy(words.class_of).to(device, copy=True)
        self._class_of[BOS] = self._class_of[EOS]
        self._prior = _log(words.class_unigram).to(device)
        self._log_share = _log(words.share_of_class).to(device)

    def split(self, flat: Tensor) -> Weights:
        """The dense weights, as views of a vector like ``self.flat``."""
        views, start = {}, 0
        for name, shape in self._shapes.items():
            views[name] = flat[start : start + shape.numel()].view(shape)
            start += _padded(shape.numel())
        return views

    def weights(self) -> Weights:
        return self.split(self.flat) | {name: table.weights for name, table in self.tables.items()}

    def loss(self, dense: Weights, batch: Tensor, state: Tensor, masks: Masks) -> Tensor:
        """The mean negative log-probability, in the type of ``dense``. Matrices may be aligned."""
        inputs, targets, carried = batch[0], batch[1].flatten(), batch[2].float()
        hidden = self._read(dense, "", inputs, state, carried, masks)
        if self._direction == "both":
            hidden = torch.cat([hidden, self._read_from_right(dense, batch[1], state, masks)], 2)
        logits, queries = self._predict(dense, hidden, masks.outputs.to(hidden.dtype))
        loss = functional.cross_entropy(logits + self._prior, self._class_of[targets])
        if self._softmax == "class":
            return loss - self.tables["words"].log_shares(queries, targets).mean()
        return loss - self._log_share[targets].mean()

    def _predict(self, dense: Weights, hidden: Tensor, mask: Tensor) -> Sequence[Tensor]:
        """The classes' logits and the queries. Dropout falls on what meets the word vectors."""
        if "classes" not in dense:
            head = linear((hidden * mask).flatten(0, 1), dense["head"], dense["head_bias"])
            return head.tensor_split([len(self._prior)], dim=1)
        head = linear(hidden.flatten(0, 1), dense["head"], dense["head_bias"])
        queries = (head.unflatten(0, hidden.shape[:2]) * mask).flatten(0, 1)
        return linear(queries, dense["classes"], dense["class_bias"]), queries

    def _read(
        self, dense: Weights, side: str, words: Tensor, state: Tensor, carried: Tensor, masks: Masks
    ) -> Tensor:
        """The state after each word, of the LSTM whose weights' names start with ``side``."""
        from_input, recurrent, bias = (dense[side + name] for name in _LSTM_WEIGHTS)
        vectors = self._vectors(dense, words.flatten()).view(*words.shape, -1)
        if masks.words is not None:
            vectors = vectors * masks.words[words, None]
        vectors = (vectors * masks.inputs).to(bias.dtype).flatten(0, 1)
        gates = linear(vectors, from_input, bias).unflatten(0, words.shape)
        return Lstm.apply(gates, aligned(recurrent), state, carried, masks.recurrent)

    def _read_from_right(
        self, dense: Weights, targets: Tensor, state: Tensor, masks: Masks
    ) -> Tensor:
        """For each target, the state after the later words of its sentence in this batch."""
        words = targets.flip(0)
        inside = (words != EOS).float()
        hidden = self._read(dense, _REVERSE, words, torch.zeros_like(state), inside, masks)
        before = functional.pad(hidden[:-1], (0, 0, 0, 0, 1, 0))
        return (before * inside[..., None].to(hidden.dtype)).flip(0)

    def _vectors(self, dense: Weights, words: Tensor) -> Tensor:
        table = self.tables.get("embedding") or self.tables.get("words")
        parts = [table.rows(words)] if table else []
        if "classes" in dense:
            parts.append(look_up(dense["classes"].float(), self._class_of[words]))
        first, *others = (unpadded(part, (len(words), self._width)) for part in parts)
        return sum(others, first)

    @torch.no_grad()
    def network(self) -> Network:
        """A copy in the stored form, which has no ties."""
        dense = self.split(self.flat)
        head, bias = dense["head"], dense["head_bias"].clone()
        if "classes" in dense:
            queries = slice(None if self._softmax == "class" else 0)
            head = torch.cat([dense["classes"] @ head, head[queries]])
            bias = torch.cat([dense["classes"] @ bias + dense["class_bias"], bias[queries]])
        bias[: len(self._prior)] += self._prior
        every_word = torch.arange(len(self._class_of), device=head.device)
        weights = {
            "embedding": self._vectors(dense, every_word),
            "output.head": head,
            "output.head_bias": bias,
        }
        for side in _sides(self._direction):
            weights |= {f"{side}lstm.{to}": dense[side + own] for own, to in _LSTM_WEIGHTS.items()}
            weights[f"{side}lstm.bias_hh_l0"] = torch.zeros_like(dense["bias"])
        if self._softmax == "class":
            weights["output.words"] = self.tables["words"].weights
        copies = {name: tensor.clone() for name, tensor in weights.items()}
        return Network(self.words, self._softmax, copies, self._direction)


def random_weights(words: WordClasses, options: RnnlmOptions) -> Weights:
    """Small weights that predict the unigram distribution."""
    generator = torch.Generator().manual_seed(options.seed)
    width, cells, classes = options.embedding, options.cells, words.class_count

    def uniform(rows: int, columns: int, bound: float = cells**-0.5) -> Tensor:
        return torch.empty(rows, columns).uniform_(-bound, bound, generator=generator)

    by_query = options.softmax == "class"
    outputs = width if options.tied else classes + width * by_query
    weights, sides = {}, _sides(options.direction)
    for side in sides:
        weights[f"{side}from_input"] = uniform(4 * cells, width)
        weights[f"{side}recurrent"] = uniform(4 * cells, cells)
        weights[f"{side}bias"] = torch.zeros(4 * cells)
    weights |= {"head": uniform(outputs, len(sides) * cells), "head_bias": torch.zeros(outputs)}
    if options.tied:
        weights |= {"classes": uniform(classes, width, 0.1), "class_bias": torch.zeros(classes)}
    if not options.tied or options.softmax == "class-unigram":
        weights["embedding"] = uniform(len(words.vocabulary), width, 0.1)
    if by_query:
        vectors = uniform(len(words.vocabulary), width, 0.05)
        weights["words"] = torch.column_stack([vectors, _log(words.share_of_class)])
    return weights


def weights_of(network: Network) -> Weights:
    """The weights with which an untied learner goes on from ``network``."""
    head_bias = network.output.head_bias.clone()
    head_bias[: network.words.class_count] -= _log(network.words.class_unigram)
    weights = {"head": network.output.head, "head_bias": head_bias, "embedding": network.embedding}
    for side in _sides(network.direction):
        lstm = network.get_submodule(f"{side}lstm")
        weights |= {side + own: lstm.get_parameter(to) for own, to in _LSTM_WEIGHTS.items()}
        weights[f"{side}bias"] = weights[f"{side}bias"] + lstm.get_parameter("bias_hh_l0")
    if isinstance(network.output, ClassSoftmax):
        weights["words"] = network.output.words
    return weights


def _sides(direction: Direction) -> tuple[str, ...]:
    return ("", _REVERSE) if direction == "both" else ("",)


def _log(shares: Floats) -> Tensor:
    return torch.from_numpy(np.log(shares, dtype=np.float32))


def _padded(size: int) -> int:
    return math.ceil(size / _ALIGNMENT) * _ALIGNMENT
