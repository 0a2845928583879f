"""The LSTM's steps on a GPU, in as few launches as PyTorch's own kernels allow."""

import torch
from torch import Tensor

from asrlm.rnnlm.precision import aligned

_SHUT = -1e4


class CudaSteps:
    def __init__(self, from_input: Tensor, weight: Tensor, carried: Tensor, mask: Tensor) -> None:
        self._size = size = mask.shape[1]
        self._weight = weight[: 4 * size]
        self._from_input = from_input.to(torch.float32, copy=True)
        # A shut forget gate restarts the cell at no further cost.
        self._from_input[..., size : 2 * size].masked_fill_(carried[..., None] == 0, _SHUT)
        self._masks = carried[..., None] * mask
        self._fed = weight.new_zeros(*carried.shape, self._weight.shape[1])
        self._saved: list[tuple[Tensor, Tensor, Tensor]] = []

    def forward(self, state: Tensor) -> Tensor:
        hidden, cell = [state[0]], state[1].clone()
        for from_input, mask, fed in zip(self._from_input, self._masks, self._fed, strict=True):
            torch.mul(hidden[-1], mask, out=fed[:, : self._size])
            from_state = _product(fed, self._weight.T)
            shown, after, gates = torch.ops.aten._thnn_fused_lstm_cell(from_input, from_state, cell)
            self._saved.append((cell, after, gates))
            hidden.append(shown)
            cell = after
        state[0], state[1] = hidden[-1], cell
        return torch.stack(hidden[1:]).to(self._weight.dtype)

    def backward(self, of_hidden: Tensor) -> tuple[Tensor, Tensor]:
        of_hidden = of_hidden.to(torch.float32, copy=True)
        of_gates, of_cell = self._weight.new_empty(self._from_input.shape), None
        for step in reversed(range(len(of_gates))):
            of_gates[step], of_cell, _ = torch.ops.aten._thnn_fused_lstm_cell_backward_impl(
                of_hidden[step], of_cell, *self._saved[step], False
            )
            if step:
                of_fed = _product(of_gates[step], self._weight)[:, : self._size]
                of_hidden[step - 1].addcmul_(of_fed, self._masks[step])
        return of_gates, aligned(of_gates.flatten(0, 1).T @ self._fed.flatten(0, 1))


def _product(left: Tensor, right: Tensor) -> Tensor:
    return left @ right if left.dtype == torch.float32 else torch.mm(left, right, torch.float32)
