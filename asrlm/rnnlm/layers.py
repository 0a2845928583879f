"""A trained network's layers, in the precision that is fastest for scoring."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from asrlm.arrays import Floats, Ints
from asrlm.parallel import slices
from asrlm.rnnlm.devices import use_own_threads
from asrlm.rnnlm.precision import linear_map
from asrlm.rnnlm.softmax import ClassUnigramSoftmax

_MOST_LOGITS = 1 << 22


class RnnStates(NamedTuple):
    """A row for each history."""

    hidden: Tensor
    cell: Tensor


def as_indices(array: Ints, into: Tensor) -> Tensor:
    return torch.from_numpy(array).to(into.device, torch.int64)


class LstmStepper:
    @torch.inference_mode()
    def __init__(self, embedding: Tensor, lstm: nn.LSTM, exact: bool) -> None:
        use_own_threads()
        from_input, recurrent, input_bias, recurrent_bias = lstm.parameters()
        self._embedding = embedding
        self._from_input = linear_map(from_input, None, exact)
        self._recurrent = linear_map(recurrent, input_bias + recurrent_bias, exact)
        # On a processor, a few rows at a time stay in the cache.
        self.rows_at_once = 192 if recurrent.is_cpu else 4096
        self.blank = RnnStates(*recurrent.new_zeros(2, 1, lstm.hidden_size))

    @torch.inference_mode()
    def advance(self, states: RnnStates, rows: Ints, words: Ints) -> RnnStates:
        use_own_threads()
        hidden, cell = states
        after = RnnStates(*cell.new_empty(2, len(rows), cell.shape[1]))
        for part in slices(0, len(rows), self.rows_at_once):
            parents, parent_of = np.unique(rows[part], return_inverse=True)
            gates = self._recurrent(hidden.index_select(0, as_indices(parents, cell)))
            gates = gates.index_select(0, as_indices(parent_of, cell))
            torch.index_select(cell, 0, as_indices(rows[part], cell), out=after.cell[part])
            self._step(gates, words[part], RnnStates(after.hidden[part], after.cell[part]))
        return after

    def read(
        self, tokens: Ints, places: Ints, counts: Ints, way: int
    ) -> Iterator[tuple[Ints, Ints, Tensor]]:
        """Read ``counts`` tokens one ``way`` from each of ``places``.

        Each step gives the runs that go on, the places that they read, and their hidden states.
        """
        states, runs, rows = self.blank, np.arange(len(places)), np.zeros(len(places), np.int64)
        for step in range(counts.max(initial=0)):
            goes_on = counts[runs] > step
            runs = runs[goes_on]
            states = self.advance(states, rows[goes_on], tokens[read := places[runs] + way * step])
            yield runs, read, states.hidden
            rows = np.arange(len(runs))

    def _step(self, gates: Tensor, words: Ints, states: RnnStates) -> None:
        """Finish an LSTM step in place. ``gates`` has the recurrent part."""
        vectors = self._embedding.index_select(0, as_indices(words, gates))
        size = vectors.abs().amax(dim=1, keepdim=True).clamp_(min=1e-12)
        gates.addcmul_(self._from_input(vectors.div_(size)), size)
        write, keep, candidate, show = gates.chunk(4, dim=1)
        # tanh(x) is 2 sigmoid(2x) - 1, and on some processors PyTorch's sigmoid is far faster.
        candidate.mul_(2)
        gates.sigmoid_()
        states.cell.mul_(keep).addcmul_(write, candidate, value=2).sub_(write)
        torch.mul(states.cell, 2, out=states.hidden).sigmoid_().mul_(2).sub_(1).mul_(show)


class Scorer:
    @torch.inference_mode()
    def __init__(self, output: ClassUnigramSoftmax, exact: bool) -> None:
        self._output, self._head = output, linear_map(output.head, output.head_bias, exact)

    @torch.inference_mode()
    def score(self, hidden: Tensor, rows: Ints, words: Ints) -> Floats:
        """The log-probability of each word under the matching row of ``hidden``."""
        use_own_threads()
        output, log_probs = self._output, np.empty(len(words), np.float32)
        for part in slices(0, len(hidden), 1 + _MOST_LOGITS // len(output.head)):
            if len(own := np.flatnonzero((part.start <= rows) & (rows < part.stop))):
                asked = as_indices(rows[own] - part.start, hidden), as_indices(words[own], hidden)
                log_probs[own] = output.log_prob(self._head(hidden[part]), *asked).cpu().numpy()
        return log_probs

    @torch.inference_mode()
    def sample(self, hidden: Tensor, random: np.random.Generator) -> Ints:
        use_own_threads()
        parts = hidden.split(1 + _MOST_LOGITS // len(self._output.head))
        return np.concatenate([self._output.sample(self._head(part), random) for part in parts])

    @torch.inference_mode()
    def distributions(self, hidden: Tensor) -> Iterator[Tensor]:
        """The log-probability of every word under each row, a few rows at a time."""
        use_own_threads()
        for part in hidden.split(1 + _MOST_LOGITS // len(self._output.class_of)):
            yield self._output.distribution(self._head(part))
