"""Weight updates: AdamW or Adagrad for the dense weights, and the tables' own rule."""

import torch
from torch import Tensor
from torch.optim.adagrad import adagrad
from torch.optim.adamw import adamw

from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.learner import Learner
from asrlm.rnnlm.training.side_stream import SideStream

_MAX_GRADIENT_NORM = 1.0
_ADAMW = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0.03}
_ADAGRAD = {"eps": 1e-10, "lr_decay": 0.0, "weight_decay": 0.0}
_TABLE_RATE_PER_ADAMW_RATE = 25
_FIRST_ROW_SQUARES_UNDER_ADAMW = 1e-6


class Optimizer:
    def __init__(self, learner: Learner, options: RnnlmOptions) -> None:
        self._learner, self._is_adamw = learner, options.optimizer == "adamw"
        self._width, self._aside = options.embedding, SideStream(learner.flat.device)
        self.gradient = zeros = torch.zeros_like(learner.flat)
        self.sums = {name: table.squares for name, table in learner.tables.items()}
        if self._is_adamw:
            first_squares = _FIRST_ROW_SQUARES_UNDER_ADAMW
            own = {"means": zeros.clone(), "squares": zeros.clone(), "steps": zeros.new_zeros(())}
        else:
            first_squares = _ADAGRAD["eps"] ** 2
            own = {"squares": zeros.clone()}
        for squares in self.sums.values():
            squares.fill_(first_squares)
        self.sums |= own

    @torch.no_grad()
    def step(self, rate: Tensor) -> None:
        with self._aside.fork():
            for table in self._learner.tables.values():
                table.update(rate * _TABLE_RATE_PER_ADAMW_RATE if self._is_adamw else rate)
        (self._adamw if self._is_adamw else self._adagrad)(rate)
        self._aside.join()

    @torch.no_grad()
    def shrink(self, factor: float) -> None:
        """Decay every weight but the words' biases."""
        self._learner.flat.mul_(factor)
        for table in self._learner.tables.values():
            table.weights[:, : self._width].mul_(factor)

    def _adamw(self, rate: Tensor) -> None:
        excess = (self.gradient.dot(self.gradient).sqrt() / _MAX_GRADIENT_NORM).clamp(min=1)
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

    def _adagrad(self, rate: Tensor) -> None:
        adagrad(
            [self._learner.flat],
            [self.gradient],
            [self.sums["squares"]],
            [rate.new_zeros(())],  # The number of steps, which only a decaying rate reads.
            fused=True,
            maximize=False,
            lr=rate,  # type: ignore[arg-type]
            **_ADAGRAD,  # type: ignore[arg-type]
        )
