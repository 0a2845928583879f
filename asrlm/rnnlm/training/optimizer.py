"""Weight updates: AdamW or Adagrad for the dense weights, and the tables' own rule."""

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from asrlm.parallel import slices
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.learner import Learner
from asrlm.rnnlm.training.tables import FIRST_SQUARES

_MAX_GRADIENT_NORM = 1.0
_ADAMW = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0.03}
_TABLE_RATE_PER_ADAMW_RATE = 25
_FITS_IN_CACHE = 1 << 17


class Optimizer:
    def __init__(self, learner: Learner, options: RnnlmOptions) -> None:
        self._learner, self._is_adamw = learner, options.optimizer == "adamw"
        self._width = options.embedding
        self.gradient = zeros = torch.zeros_like(learner.flat)
        self.sums = (
            {"means": zeros.clone(), "squares": zeros.clone(), "steps": zeros.new_zeros(())}
            if self._is_adamw
            else {"squares": zeros + FIRST_SQUARES}
        )

    @torch.no_grad()
    def step(self, rate: Tensor) -> None:
        excess = (self.gradient.dot(self.gradient).sqrt() / _MAX_GRADIENT_NORM).clamp(min=1)
        (self._adamw if self._is_adamw else self._adagrad)(rate, excess)
        for table in self._learner.tables.values():
            table.update(rate * _TABLE_RATE_PER_ADAMW_RATE if self._is_adamw else rate)

    @torch.no_grad()
    def shrink(self, factor: float) -> None:
        """Decay every weight but the words' biases."""
        self._learner.flat.mul_(factor)
        for table in self._learner.tables.values():
            table.weights[:, : self._width].mul_(factor)

    def _adamw(self, rate: Tensor, excess: Tensor) -> None:
        adamw(
            [self._learner.flat],
            [self.gradient],
            [self.sums["means"]],
            [self.sums["squares"]],
            [],
            [self.sums["steps"]],
            fused=True,
            capturable=rate.is_cuda,
            grad_scale=excess,
            amsgrad=False,
            maximize=False,
            lr=rate,
            **_ADAMW,  # type: ignore[arg-type]
        )

    def _adagrad(self, rate: Tensor, excess: Tensor) -> None:
        """PyTorch's fused Adagrad cannot take its rate from a tensor, as a replayed step must."""
        size = len(self.gradient)
        for part in slices(0, size, size if rate.is_cuda else _FITS_IN_CACHE):
            gradient, squares = self.gradient[part].div_(excess), self.sums["squares"][part]
            steps = squares.addcmul_(gradient, gradient).rsqrt().mul_(gradient)
            self._learner.flat[part].addcmul_(steps, rate, value=-1)
