"""A trained network as a language model: batches of histories, advanced a word at a time."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from asrlm.arrays import Floats, Ints
from asrlm.parallel import ordered_map, slices
from asrlm.rnnlm.devices import use_own_threads
from asrlm.rnnlm.layers import LstmStepper, RnnStates, Scorer, as_indices
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.options import Direction
from asrlm.rnnlm.word_classes import NO_CLASS, WordClasses
from asrlm.text.corpus import sentence_spans
from asrlm.text.marks import WORD_END
from asrlm.text.vocabulary import BOS, EOS

_Scoring = Callable[[Tensor, Ints, Ints], Floats]

_WORDS_AT_ONCE = 4096


class RnnModel:
    """Scores with ``network`` in the fastest precision, or with ``exact`` in fp32."""

    direction: Direction = "forward"
    gives_probabilities = True

    def __init__(self, network: Network, mean_log_prob: float = 0.0, exact: bool = False) -> None:
        self.vocabulary = network.words.vocabulary
        self.guesses = guesses(network.words, mean_log_prob)
        self.unknown_penalty = network.words.unknown_penalty
        self._network = network
        self._lstm = LstmStepper(network.embedding, network.lstm, exact)
        self._scorer = Scorer(network.output, exact)
        self._start = self.advance(self._lstm.blank, np.array([0]), np.array([BOS]))

    def start(self) -> RnnStates:
        return self._start

    def score(self, states: RnnStates, rows: Ints, words: Ints) -> Floats:
        return self._scorer.score(states.hidden, rows, words)

    def distribution(self, states: RnnStates) -> Floats:
        return torch.cat(list(self._scorer.distributions(states.hidden))).cpu().numpy()

    def sample(self, states: RnnStates, random: np.random.Generator) -> Ints:
        return self._scorer.sample(states.hidden, random)

    def advance(self, states: RnnStates, rows: Ints, words: Ints) -> RnnStates:
        return self._lstm.advance(states, rows, words)

    def take(self, states: RnnStates, rows: Ints) -> RnnStates:
        return RnnStates(*(part.index_select(0, as_indices(rows, part)) for part in states))

    def join(self, batches: Sequence[RnnStates]) -> RnnStates:
        return RnnStates(*map(torch.cat, zip(*batches, strict=True)))

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        return self._read_text(tokens, context, self._scorer.score)

    def score_word_ends(self, tokens: Ints, context: bool = False) -> Floats:
        return self._read_text(tokens, context, self._score_word_ends)

    def _score_word_ends(self, hidden: Tensor, rows: Ints, _: Ints) -> Floats:
        opening = as_indices(np.flatnonzero(self.vocabulary.opens_word), hidden)
        totals = [part[:, opening].logsumexp(dim=1) for part in self._scorer.distributions(hidden)]
        return torch.cat(totals).cpu().numpy()[rows]

    def _read_text(self, tokens: Ints, context: bool, score: _Scoring) -> Floats:
        if context:
            return self._read_on(tokens, score)
        log_probs = np.zeros(len(tokens))
        starts, lengths = sentence_spans(tokens)
        starts = starts[np.argsort(lengths, kind="stable")]  # So that a batch ends together.
        batches = (starts[part] for part in slices(0, len(starts), self._lstm.rows_at_once))
        list(ordered_map(partial(self._read_sentences, tokens, score, log_probs), batches))
        return log_probs[tokens != BOS]

    def _read_sentences(self, tokens: Ints, score: _Scoring, results: Floats, starts: Ints) -> None:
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
    def _read_on(self, tokens: Ints, score: _Scoring) -> Floats:
        """Read the text as one sequence, in which ``<s>`` follows each sentence's last word."""
        use_own_threads()
        inputs, targets = tokens[tokens != EOS], tokens[tokens != BOS]
        results, state = np.empty(len(targets)), None
        for part in slices(0, len(inputs), _WORDS_AT_ONCE):
            vectors = self._network.embedding[as_indices(inputs[part], self._network.embedding)]
            hidden, state = self._network.lstm(vectors, state)
            results[part] = score(hidden, np.arange(len(hidden)), targets[part])
        return results


def guesses(words: WordClasses, mean_log_prob: float) -> Floats:
    """The unigram log-probabilities, scaled so that a word gets its mean under the network."""
    vocabulary, shares = words.vocabulary, words.unigram * (words.class_of != NO_CLASS)
    words_per_unit = 1.0
    if vocabulary.units.mark:  # Each word has exactly one unit with the mark.
        words_per_unit = shares[vocabulary.opens_word].sum() + shares[vocabulary.ids([WORD_END])[0]]
    log_probs = np.log(words.unigram)
    return log_probs * mean_log_prob * words_per_unit / (shares @ log_probs)
