"""The dense weights as a step computes with them: in the fastest type, with aligned matrices."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from torch import Tensor

from asrlm.rnnlm.precision import aligned, training_dtype, unpadded
from asrlm.rnnlm.training.learner import Learner, Weights
from asrlm.rnnlm.training.side_stream import SideStream


class WorkingWeights:
    """Copies of ``learner.flat``, whose gradients go to the vector ``gradient``."""

    def __init__(self, learner: Learner, gradient: Tensor) -> None:
        self._weights, self._gradients = learner.split(learner.flat), learner.split(gradient)
        self._aside, dtype = SideStream(gradient.device), training_dtype(gradient.device)
        self._copies = {
            name: (aligned(weights) if weights.ndim == 2 else weights).to(dtype, copy=True)
            for name, weights in self._weights.items()
        }

    def start_refreshing(self) -> None:
        with self._aside.fork():
            for name, weights in self._weights.items():
                unpadded(self._copies[name], weights.shape).copy_(weights)

    @contextmanager
    def differentiated(self) -> Iterator[Weights]:
        """The refreshed weights, for one backward pass."""
        self._aside.join()
        leaves = {name: copy.detach().requires_grad_() for name, copy in self._copies.items()}
        for name, leaf in leaves.items():
            leaf.register_post_accumulate_grad_hook(partial(self._hand_over, name))
        yield leaves
        self._aside.join()
        assert all(leaf.grad is not None for leaf in leaves.values())

    def _hand_over(self, name: str, leaf: Tensor) -> None:
        assert leaf.grad is not None
        with self._aside.fork():
            self._gradients[name].copy_(unpadded(leaf.grad, self._gradients[name].shape))
