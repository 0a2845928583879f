"""A trained network as a language model: batches of histories, advanced a word at a time."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asrlm.arrays import Floats, Ints
from asrlm.parallel import slices, thread_count
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.precision import linear_map
from asrlm.text.corpus import sentence_spans
from asrlm.text.vocabulary import BOS, EOS, UNK

_SENTENCES_PER_BATCH = 256
_MOST_LOGITS = 1 << 22


class RnnStates(NamedTuple):
    """A row for each history."""

    hidden: Tensor
    cell: Tensor


class RnnModel:
    """Scores with ``network`` in the fastest precision, or with ``exact`` in fp32."""

    @torch.inference_mode()
    def __init__(self, network: Network, mean_log_prob: float = 0.0, exact: bool = False) -> None:
        torch.set_num_threads(thread_count())
        self.vocabulary = network.words.vocabulary
        self.mean_log_prob = mean_log_prob
        unigram = network.words.unigram
        rarest = unigram[EOS + 1 :].min(initial=1.0)
        self.unknown_penalty = max(0.0, math.log(unigram[UNK] / rarest))

        self._network = network
        from_input, recurrent, input_bias, recurrent_bias = network.lstm.parameters()
        self._from_input = linear_map(from_input, None, exact)
        self._recurrent = linear_map(recurrent, input_bias + recurrent_bias, exact)
        self._head = linear_map(network.output.head, network.output.head_bias, exact)
        zeros = torch.zeros(1, network.lstm.hidden_size)
        self._start = self._step(self._recurrent(zeros), zeros, torch.tensor([BOS]))

    def start(self) -> RnnStates:
        return self._start

    @torch.inference_mode()
    def score(self, states: RnnStates, rows: Ints, words: Ints) -> Floats:
        output, log_probs = self._network.output, np.empty(len(words), np.float32)
        for part in slices(0, len(states.hidden), 1 + _MOST_LOGITS // len(output.head)):
            if len(own := np.flatnonzero((part.start <= rows) & (rows < part.stop))):
                head_output = self._head(states.hidden[part])
                asked = _indices(rows[own] - part.start), _indices(words[own])
                log_probs[own] = output.log_prob(head_output, *asked).numpy()
        return log_probs

    @torch.inference_mode()
    def advance(self, states: RnnStates, rows: Ints, words: Ints) -> RnnStates:
        parents, parent_of = map(_indices, np.unique(rows, return_inverse=True))
        recurrent = self._recurrent(states.hidden.index_select(0, parents))
        cell = states.cell.index_select(0, _indices(rows))
        return self._step(recurrent.index_select(0, parent_of), cell, _indices(words))

    def score_text(self, tokens: Ints) -> Floats:
        log_probs = np.zeros(len(tokens))
        starts, lengths = sentence_spans(tokens)
        starts = starts[np.argsort(lengths, kind="stable")]  # So that a batch ends together.
        for batch in slices(0, len(starts), _SENTENCES_PER_BATCH):
            positions = starts[batch] + 1
            states, rows = self.start(), np.zeros(len(positions), np.int64)
            while True:
                words = tokens[positions]
                log_probs[positions] = self.score(states, rows, words)
                going_on = words != EOS
                if not going_on.any():
                    break
                states = self.advance(states, rows[going_on], words[going_on])
                positions = positions[going_on] + 1
                rows = np.arange(len(positions))
        return log_probs[tokens != BOS]

    def _step(self, gates: Tensor, cell: Tensor, words: Tensor) -> RnnStates:
        """Finish an LSTM step whose recurrent part is in ``gates``, overwriting both arguments."""
        vectors = self._network.embedding.index_select(0, words)
        size = vectors.abs().amax(dim=1, keepdim=True).clamp_(min=1e-12)
        gates.addcmul_(self._from_input(vectors.div_(size)), size)
        write, keep, candidate, show = gates.chunk(4, dim=1)
        cell.mul_(keep.sigmoid_()).addcmul_(write.sigmoid_(), candidate.tanh_())
        hidden = cell.tanh().mul_(show.sigmoid_())
        return RnnStates(hidden, cell)


def _indices(array: Ints) -> Tensor:
    return torch.from_numpy(array).long()
