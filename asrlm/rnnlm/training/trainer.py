"""One step of training: dropout, gradients, pooling them over the team, and the update."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.batches import Batches
from asrlm.rnnlm.training.graphs import Replayed
from asrlm.rnnlm.training.learner import Learner, Masks, Weights
from asrlm.rnnlm.training.optimizer import Optimizer
from asrlm.rnnlm.training.team import Team
from asrlm.rnnlm.training.working_weights import WorkingWeights

_SEED_STRIDE = 1_000_000_007
_STEPS_BETWEEN_DECAYS = 16  # It touches every row of the tables, which a step does not.


class Trainer:
    """Whatever changes from step to step is kept in tensors, so that a GPU can replay the step."""

    def __init__(
        self, learner: Learner, options: RnnlmOptions, batches: Batches, team: Team
    ) -> None:
        self.learner, self.optimizer = learner, Optimizer(learner, options)
        self._options, self._team = options, team
        self._rows = rows = batches.rows
        self._decay = options.weight_decay / batches.per_epoch
        zeros = learner.flat.new_zeros
        self._state = zeros(2, rows // team.size, options.cells)
        self._loss, self._loss_steps = zeros(()), 0
        self._batch = zeros(3, options.sequence_length, rows // team.size, dtype=torch.int64)
        self._rate, self._strength = zeros(()), zeros(())
        self._working = WorkingWeights(learner, self.optimizer.gradient)
        self._parts: list[Callable[[], None]] = [self._find_gradients, self._update]
        self._random = torch.default_generator
        if team.device.type == "cuda":
            self._parts = list(map(Replayed, self._parts))
            self._random = torch.cuda.default_generators[torch.cuda.current_device()]

    def step(self, batch: Tensor, number: int, rate_share: float, strength: float) -> None:
        """Learn from the team's ``batch``, at these shares of the rate, dropout and decay."""
        self._batch.copy_(batch[..., self._team.own(self._rows)])
        self._rate.fill_(self._options.learning_rate * rate_share)
        self._strength.fill_(strength)
        self._random.manual_seed(self._options.seed * _SEED_STRIDE + number)
        find_gradients, update = self._parts
        find_gradients()
        self._team.add_up(self.optimizer.gradient)
        for table in self.learner.tables.values():
            table.pool_gradient(self._team)
        update()
        if number % _STEPS_BETWEEN_DECAYS == 0 and (decay := self._decay * rate_share * strength):
            self.optimizer.shrink(math.exp(-decay * _STEPS_BETWEEN_DECAYS))
        self._loss_steps += 1

    def take_loss(self) -> tuple[float, int]:
        """The sum of the team's losses since the last call, and their number."""
        self._team.add_up(self._loss)
        taken, self._loss_steps = (self._loss.item(), self._loss_steps), 0
        self._loss.zero_()
        return taken

    def memory(self) -> Weights:
        """What the next step depends on, besides the weights."""
        return self.optimizer.sums | {
            "state": torch.cat(self._team.gather(self._state.cpu()), dim=1)
        }

    def restore(self, memory: Weights) -> None:
        self._state.copy_(memory["state"][:, self._team.own(self._rows)])
        for name, sums in self.optimizer.sums.items():
            sums.copy_(memory[name])

    def _find_gradients(self) -> None:
        self._working.start_refreshing()
        masks = self._masks()
        for table in self.learner.tables.values():
            table.forget_gradient()
        with self._working.differentiated() as dense:
            loss = self.learner.loss(dense, self._batch, self._state, masks) / self._team.size
            loss.backward()
            self._loss += loss.detach()

    def _update(self) -> None:
        self.optimizer.step(self._rate)

    def _masks(self) -> Masks:
        def mask(share: float, *shape: int) -> Tensor:
            dropped = self._strength * share
            return (torch.rand(shape, device=self._team.device) >= dropped) / (1 - dropped)

        # Every process draws for the whole batch, so that their number changes nothing.
        options, rows, own = self._options, self._rows, self._team.own(self._rows)
        words = len(self.learner.words.vocabulary)
        return Masks(
            mask(options.dropout, rows, options.embedding)[own],
            mask(options.recurrent_dropout, rows, options.cells)[own],
            mask(options.dropout, rows, self.learner.output_width)[own],
            mask(options.word_dropout, words) if options.word_dropout else None,
        )
