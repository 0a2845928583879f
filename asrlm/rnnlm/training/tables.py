"""Tables with a row for each word, and their updates: Adagrad with one sum of squares a row.

A batch uses few of the rows. On a processor their gradient stays a list of products, which is
added up one row at a time as that row is updated. A GPU's graphs need the whole gradient.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asrlm.rnnlm.shelves import Shelves
from asrlm.rnnlm.training.row_kernels import RowGradient, share_slopes, update_rows
from asrlm.rnnlm.training.team import Team
from asrlm.rnnlm.word_classes import WordClasses


class Table:
    """The plain form, in which the gradient is as large as the table."""

    def __init__(self, weights: Tensor, words: WordClasses) -> None:
        self.weights = weights.requires_grad_()
        self.squares = weights.new_zeros(len(weights))
        self._members = words.members

    @cached_property
    def _shelves(self) -> Shelves:
        return Shelves(self._members, self.weights.device)

    def rows(self, words: Tensor) -> Tensor:
        return look_up(self.weights, words)

    def log_shares(self, queries: Tensor, words: Tensor) -> Tensor:
        """Each word's log-probability within its class, under the matching query."""
        return self._shelves.log_shares(self.weights, queries, words)

    def forget_gradient(self) -> None:
        self.weights.grad = None

    def pool_gradient(self, team: Team) -> None:
        assert self.weights.grad is not None
        team.add_up(self.weights.grad)

    @torch.no_grad()
    def update(self, rate: Tensor) -> None:
        """Move each row by at most ``rate`` a weight, as a root mean square."""
        gradient = self.weights.grad
        assert gradient is not None
        self.squares += gradient.norm(dim=1).square()
        steps = self.squares.rsqrt() * (rate * gradient.shape[1] ** 0.5)
        self.weights.addcmul_(gradient, steps[:, None], value=-1)


class SparseTable(Table):
    def __init__(self, weights: Tensor, words: WordClasses) -> None:
        super().__init__(weights, words)
        self._array = weights.detach().numpy()
        self._gradients: list[RowGradient] = []

    def rows(self, words: Tensor) -> Tensor:
        def keep(gradient: Tensor) -> None:
            owners, ones = np.arange(len(words)), np.ones(len(words), np.float32)
            self._gradients.append(RowGradient(words.numpy(), owners, ones, gradient.numpy()))

        rows = self.weights.detach().index_select(0, words).requires_grad_()
        rows.register_hook(keep)
        return rows

    def log_shares(self, queries: Tensor, words: Tensor) -> Tensor:
        queries = queries.float().contiguous()
        log_shares, of_queries, of_table = share_slopes(
            self._members, self._array, queries.detach().numpy(), words.numpy()
        )

        def backward(upstream: Tensor) -> Tensor:
            vectors = functional.pad(queries.detach(), (0, 1), value=1.0) * upstream[:, None]
            self._gradients.append(RowGradient(*of_table, vectors.numpy()))
            return torch.from_numpy(of_queries) * upstream[:, None]

        return _Computed.apply(queries, torch.from_numpy(log_shares), backward)

    def forget_gradient(self) -> None:
        self._gradients = []

    def pool_gradient(self, team: Team) -> None:
        self._gradients = [part for parts in team.gather(self._gradients) for part in parts]

    def update(self, rate: Tensor) -> None:
        update_rows(self._array, self.squares.numpy(), self._gradients, float(rate))


def look_up(table: Tensor, rows: Tensor) -> Tensor:
    """``table[rows]``. Unless told not to, a GPU sums a small table's gradient in any order."""

    def backward(upstream: Tensor) -> Tensor:
        mode = torch.get_deterministic_debug_mode()
        torch.set_deterministic_debug_mode("error")
        try:
            return torch.ops.aten.embedding_dense_backward(upstream, rows, len(table), -1, False)
        finally:
            torch.set_deterministic_debug_mode(mode)

    return _Computed.apply(table, table.detach().index_select(0, rows), backward)


class _Computed(torch.autograd.Function):
    """Puts a result that a kernel computed from ``source`` into the graph."""

    @staticmethod
    def forward(ctx: Any, source: Tensor, result: Tensor, backward: Any) -> Tensor:
        ctx.pull_back = backward
        return result.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.pull_back(*gradients), None, None
