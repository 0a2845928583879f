"""An LSTM layer with its own backward pass.

Unlike ``nn.LSTM`` it can restart a row at any step and drop recurrent inputs, and it keeps the cell
in fp32 while its products run in bf16.
"""

from typing import Any

import torch
from torch import Tensor

from asrlm.rnnlm.training.cpu_steps import CpuSteps
from asrlm.rnnlm.training.cuda_steps import CudaSteps


class Lstm(torch.autograd.Function):
    """The hidden state after each step. All sequences are time by row.

    ``from_input`` is the inputs' part of the gates. ``state`` is the hidden state and the cell
    before the first step, and is overwritten with those after the last. A row starts from zeros
    wherever ``carried`` is 0. ``mask`` scales each row's recurrent input. ``weight`` is aligned.
    """

    @staticmethod
    def forward(
        ctx: Any, from_input: Tensor, weight: Tensor, state: Tensor, carried: Tensor, mask: Tensor
    ) -> Tensor:
        steps = CpuSteps if weight.is_cpu else CudaSteps
        ctx.steps = steps(from_input, weight, carried, mask)
        return ctx.steps.forward(state)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return *ctx.steps.backward(gradients[0].contiguous()), None, None, None
