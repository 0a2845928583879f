"""Running a transformer on a tree of tokens, so that a shared prefix is read once.

A batch is one flat sequence with no padding. A mask shows each token only its own ancestors, whose
keys and values come from earlier batches or from the same one.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache

from asrlm.arrays import Ints
from asrlm.rnnlm.devices import use_own_threads

# Every token of a batch is compared with all the others, so larger batches waste more.
_CPU_TOKENS, _GPU_TOKENS = 256, 1024
_ANCESTORS_A_TOKEN = 4


class Node:
    """A token after its ancestors. Once it has been read, ``memory`` holds its keys and values."""

    __slots__ = ("depth", "memory", "parent", "token")

    def __init__(self, token: int, parent: "Node | None" = None) -> None:
        self.token, self.parent = token, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.memory: Tensor | None = None

    def path(self) -> Iterator["Node"]:
        """This node and its ancestors, back to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class _Batch:
    """Tokens to read, and the read ones that they look back at. Parents come first in each."""

    def __init__(self) -> None:
        self.new: dict[Node, int] = {}
        self.past: dict[Node, int] = {}

    def add(self, node: Node) -> None:
        if node.parent and node.parent not in self.new:
            # An ancestor further back may be read again here, and is then both past and new.
            unlisted = list(takewhile(lambda own: own not in self.past, node.parent.path()))
            for ancestor in reversed(unlisted):
                self.past[ancestor] = len(self.past)
        self.new[node] = len(self.new)

    def visible(self) -> Tensor:
        """For each new token, which of the past and the new ones are on its path."""
        nodes = [*self.past, *self.new]
        seen, column = np.eye(len(nodes), dtype=bool), dict[Node, int]()
        for row, node in enumerate(nodes):
            if node.parent:
                seen[row] |= seen[column[node.parent]]
            column[node] = row
        return torch.from_numpy(seen[len(self.past) :])


class TokenTree:
    def __init__(self, network: Any) -> None:
        self._network = network
        self._budget = _CPU_TOKENS if network.device.type == "cpu" else _GPU_TOKENS
        # Heads and width, of each layer's keys and values.
        self._shapes: list[tuple[int, int]] = []

    def distributions(self, nodes: Sequence[Node]) -> Iterator[tuple[Ints, Tensor]]:
        """The next token's log-probabilities after each of these distinct nodes.

        They come a batch at a time, each with the places in ``nodes`` that its rows are for.
        """
        place = {node: index for index, node in enumerate(nodes)}
        for batch in self._batches(nodes):
            asked = [node for node in batch.new if node in place]
            log_probs = self._read(batch, [batch.new[node] for node in asked])
            yield np.array([place[node] for node in asked], np.int64), log_probs

    def _batches(self, nodes: Sequence[Node]) -> Iterator[_Batch]:
        batch, listed = _Batch(), set[Node]()
        for last in nodes:
            unread = []
            for node in last.path():
                if node in listed or (node is not last and node.memory is not None):
                    break
                unread.append(node)
            listed.update(unread)
            for node in reversed(unread):
                batch.add(node)
                has_room = len(batch.past) < _ANCESTORS_A_TOKEN * self._budget + node.depth
                if len(batch.new) == self._budget or not has_room:
                    yield batch
                    batch = _Batch()
        if batch.new:
            yield batch

    @torch.inference_mode()
    def _read(self, batch: _Batch, asked: list[int]) -> Tensor:
        use_own_threads()
        device, dtype = self._network.device, self._network.dtype
        hidden = ~batch.visible().to(device)
        mask = torch.zeros_like(hidden, dtype=dtype).masked_fill_(hidden, -torch.inf)
        cache = self._recall(list(batch.past))
        logits = self._network(
            input_ids=torch.tensor([[node.token for node in batch.new]], device=device),
            position_ids=torch.tensor([[node.depth for node in batch.new]], device=device),
            attention_mask=mask[None, None],
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor(asked or [0], device=device),
        ).logits[0, : len(asked)]
        self._remember(list(batch.new), cache)
        return logits.float().log_softmax(dim=1)

    def _recall(self, nodes: list[Node]) -> Any:
        cache = DynamicCache()
        if memories := [node.memory for node in nodes if node.memory is not None]:
            flat = torch.stack(memories).split([heads * width for heads, width in self._shapes], 1)
            pairs = zip(flat, self._shapes, strict=True)
            parts = [part.unflatten(1, shape).transpose(0, 1)[None] for part, shape in pairs]
            for layer in range(len(parts) // 2):
                cache.update(parts[2 * layer], parts[2 * layer + 1], layer)
        return cache

    def _remember(self, nodes: list[Node], cache: Any) -> None:
        whole = (part for layer in cache.layers for part in (layer.keys, layer.values))
        parts = [part[0, :, -len(nodes) :].transpose(0, 1) for part in whole]
        self._shapes = [tuple(part.shape[1:]) for part in parts]
        rows = torch.cat([part.flatten(1) for part in parts], dim=1)
        for node, row in zip(nodes, rows, strict=True):
            node.memory = row.clone()  # A view would keep the whole batch alive.
