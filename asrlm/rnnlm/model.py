"""A trained network as a language model: batches of histories, advanced a word at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asrlm.arrays import Floats, Ints
from asrlm.parallel import ordered_map, slices
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.precision import linear_map, use_own_threads
from asrlm.rnnlm.word_classes import NO_CLASS, WordClasses
from asrlm.text.corpus import sentence_spans
from asrlm.text.marks import WORD_END
from asrlm.text.vocabulary import BOS, EOS

_Scorer = Callable[[Tensor, Ints, Ints], Floats]

_WORDS_AT_ONCE = 4096
_MOST_LOGITS = 1 << 22


class RnnStates(NamedTuple):
    """A row for each history."""

    hidden: Tensor
    cell: Tensor


class RnnModel:
    """Scores with ``network`` in the fastest precision, or with ``exact`` in fp32."""

    gives_probabilities = True

    @torch.inference_mode()
    def __init__(self, network: Network, mean_log_prob: float = 0.0, exact: bool = False) -> None:
        use_own_threads()
        self.vocabulary = network.words.vocabulary
        self.guesses = _guesses(network.words, mean_log_prob)
        self.unknown_penalty = network.words.unknown_penalty

        self._network = network
        from_input, recurrent, input_bias, recurrent_bias = network.lstm.parameters()
        self._from_input = linear_map(from_input, None, exact)
        self._recurrent = linear_map(recurrent, input_bias + recurrent_bias, exact)
        self._head = linear_map(network.output.head, network.output.head_bias, exact)
        # On a processor, a few rows at a time stay in the cache.
        self._rows_at_once = 192 if recurrent.is_cpu else 4096
        self._start = RnnStates(*recurrent.new_zeros(2, 1, network.lstm.hidden_size))
        self._step(self._recurrent(self._start.hidden), np.array([BOS]), self._start)

    def start(self) -> RnnStates:
        return self._start

    def score(self, states: RnnStates, rows: Ints, words: Ints) -> Floats:
        return self._score(states.hidden, rows, words)

    @torch.inference_mode()
    def advance(self, states: RnnStates, rows: Ints, words: Ints) -> RnnStates:
        use_own_threads()
        after = RnnStates(*states.cell.new_empty(2, len(rows), states.cell.shape[1]))
        for part in slices(0, len(rows), self._rows_at_once):
            parents, parent_of = map(self._indices, np.unique(rows[part], return_inverse=True))
            gates = self._recurrent(states.hidden.index_select(0, parents)).index_select(
                0, parent_of
            )
            torch.index_select(states.cell, 0, self._indices(rows[part]), out=after.cell[part])
            self._step(gates, words[part], RnnStates(after.hidden[part], after.cell[part]))
        return after

    def take(self, states: RnnStates, rows: Ints) -> RnnStates:
        return RnnStates(*(part.index_select(0, self._indices(rows)) for part in states))

    def join(self, batches: Sequence[RnnStates]) -> RnnStates:
        return RnnStates(*map(torch.cat, zip(*batches, strict=True)))

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        return self._read_text(tokens, context, self._score)

    def score_word_ends(self, tokens: Ints, context: bool = False) -> Floats:
        return self._read_text(tokens, context, self._score_word_ends)

    @torch.inference_mode()
    def _score(self, hidden: Tensor, rows: Ints, words: Ints) -> Floats:
        use_own_threads()
        output, log_probs = self._network.output, np.empty(len(words), np.float32)
        for part in slices(0, len(hidden), 1 + _MOST_LOGITS // len(output.head)):
            if len(own := np.flatnonzero((part.start <= rows) & (rows < part.stop))):
                head_output = self._head(hidden[part])
                asked = self._indices(rows[own] - part.start), self._indices(words[own])
                log_probs[own] = output.log_prob(head_output, *asked).cpu().numpy()
        return log_probs

    @torch.inference_mode()
    def _score_word_ends(self, hidden: Tensor, rows: Ints, _: Ints) -> Floats:
        opening = self._indices(np.flatnonzero(self.vocabulary.opens_word))
        totals = [
            self._network.output.distribution(self._head(part))[:, opening].logsumexp(dim=1)
            for part in hidden.split(1 + _MOST_LOGITS // len(self.vocabulary))
        ]
        return torch.cat(totals).cpu().numpy()[rows]

    def _read_text(self, tokens: Ints, context: bool, score: _Scorer) -> Floats:
        if context:
            return self._read_on(tokens, score)
        log_probs = np.zeros(len(tokens))
        starts, lengths = sentence_spans(tokens)
        starts = starts[np.argsort(lengths, kind="stable")]  # So that a batch ends together.
        batches = (starts[part] for part in slices(0, len(starts), self._rows_at_once))
        list(ordered_map(partial(self._read_sentences, tokens, score, log_probs), batches))
        return log_probs[tokens != BOS]

    def _read_sentences(self, tokens: Ints, score: _Scorer, results: Floats, starts: Ints) -> None:
        states, rows, positions = self.start(), np.zeros(len(starts), np.int64), starts + 1
        while True:
            words = tokens[positions]
            results[positions] = score(states.hidden, rows, words)
            if not (going_on := words != EOS).any():
                return
            states = self.advance(states, rows[going_on], words[going_on])
            positions = positions[going_on] + 1
            rows = np.arange(len(positions))

    @torch.inference_mode()
    def _read_on(self, tokens: Ints, score: _Scorer) -> Floats:
        """Read the text as one sequence, in which ``<s>`` follows each sentence's last word."""
        use_own_threads()
        inputs, targets = tokens[tokens != EOS], tokens[tokens != BOS]
        results, state = np.empty(len(targets)), None
        for part in slices(0, len(inputs), _WORDS_AT_ONCE):
            vectors = self._network.embedding[self._indices(inputs[part])]
            hidden, state = self._network.lstm(vectors, state)
            results[part] = score(hidden, np.arange(len(hidden)), targets[part])
        return results

    def _step(self, gates: Tensor, words: Ints, states: RnnStates) -> None:
        """Finish an LSTM step in place. ``gates`` has the recurrent part."""
        vectors = self._network.embedding.index_select(0, self._indices(words))
        size = vectors.abs().amax(dim=1, keepdim=True).clamp_(min=1e-12)
        gates.addcmul_(self._from_input(vectors.div_(size)), size)
        write, keep, candidate, show = gates.chunk(4, dim=1)
        # tanh(x) is 2 sigmoid(2x) - 1, and on some processors PyTorch's sigmoid is far faster.
        candidate.mul_(2)
        gates.sigmoid_()
        states.cell.mul_(keep).addcmul_(write, candidate, value=2).sub_(write)
        torch.mul(states.cell, 2, out=states.hidden).sigmoid_().mul_(2).sub_(1).mul_(show)

    def _indices(self, array: Ints) -> Tensor:
        return torch.from_numpy(array).to(self._network.embedding.device, torch.int64)


def _guesses(words: WordClasses, mean_log_prob: float) -> Floats:
    """The unigram log-probabilities, scaled so that a word gets its mean under the network."""
    vocabulary, shares = words.vocabulary, words.unigram * (words.class_of != NO_CLASS)
    words_per_unit = 1.0
    if vocabulary.units.mark:  # Each word has exactly one unit with the mark.
        words_per_unit = shares[vocabulary.opens_word].sum() + shares[vocabulary.ids([WORD_END])[0]]
    log_probs = np.log(words.unigram)
    return log_probs * mean_log_prob * words_per_unit / (shares @ log_probs)
