"""Weight updates: one rule for the dense layers, and a sparse one for the tables of words."""

import torch
from torch import Tensor

from asrlm.rnnlm.network import Network
from asrlm.rnnlm.options import RnnlmOptions

_MAX_GRADIENT_NORM = 1.0
_WEIGHT_DECAY = 0.03
_TABLE_RATE_PER_ADAMW_RATE = 25
# TheanoLM's epsilon. From zero, Adagrad's first step would move every weight by the whole rate.
_ADAGRAD_START = 1e-6


class Optimizer:
    def __init__(self, network: Network, options: RnnlmOptions) -> None:
        self._weights = network.dense_weights()
        self._rate = self._table_rate = options.learning_rate
        self._dense: torch.optim.Optimizer
        if options.optimizer == "adamw":
            self._dense = torch.optim.AdamW(
                self._weights, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True
            )
            self._table_rate *= _TABLE_RATE_PER_ADAMW_RATE
        else:
            self._dense = torch.optim.Adagrad(
                self._weights, initial_accumulator_value=_ADAGRAD_START, fused=True
            )
        self._tables = [_RowAdagrad(table) for table in network.word_tables()]

    def step(self, rate_share: float) -> None:
        """Apply and clear the gradients, at that share of the highest learning rate."""
        torch.nn.utils.clip_grad_norm_(self._weights, _MAX_GRADIENT_NORM)
        self._dense.param_groups[0]["lr"] = self._rate * rate_share
        self._dense.step()
        self._dense.zero_grad()
        for table in self._tables:
            table.step(self._table_rate * rate_share)


class _RowAdagrad:
    """Adagrad with one sum of squares for each row. It touches only the rows that a batch used."""

    def __init__(self, table: Tensor) -> None:
        self._table = table
        self._squares = table.new_full((len(table),), _ADAGRAD_START / table.shape[1])

    @torch.no_grad()
    def step(self, rate: float) -> None:
        assert self._table.grad is not None
        gradient, self._table.grad = self._table.grad, None
        # A row may be listed twice. Adding up its entries first would cost more than the update.
        rows, values = gradient._indices()[0], gradient._values()
        self._squares.index_add_(0, rows, values.norm(dim=1).square() / values.shape[1])
        self._table.index_add_(0, rows, values.mul_(-rate * self._squares[rows].rsqrt()[:, None]))
