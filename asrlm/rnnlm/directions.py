"""Networks that need the whole sentence: backward and bidirectional ones."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from asrlm.arrays import Floats, Ints
from asrlm.parallel import ordered_map
from asrlm.rnnlm.layers import LstmStepper, Scorer, as_indices
from asrlm.rnnlm.model import RnnModel, guesses
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.options import Direction
from asrlm.text.corpus import Corpus, reverse_text, sentence_spans
from asrlm.text.vocabulary import BOS, EOS

_TOKENS_AT_ONCE = 1 << 13


class _WholeSentenceModel:
    gives_probabilities = True

    def __init__(self, network: Network, mean_log_prob: float) -> None:
        self.direction: Direction = network.direction
        self.vocabulary = network.words.vocabulary
        self.guesses = guesses(network.words, mean_log_prob)
        self.unknown_penalty = network.words.unknown_penalty


class BackwardModel(_WholeSentenceModel):
    """The place of ``</s>`` gets the score of the sentence's start, which is predicted last."""

    def __init__(self, network: Network, mean_log_prob: float, exact: bool) -> None:
        super().__init__(network, mean_log_prob)
        self.on_reversed_text = RnnModel(network, mean_log_prob, exact)

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        reverse, scores = reverse_text(tokens), np.zeros(len(tokens))
        scores[::-1][reverse != BOS] = self.on_reversed_text.score_text(reverse, context)
        scores[tokens == EOS] = scores[tokens == BOS]
        return scores[tokens != BOS]


class BidirectionalModel(_WholeSentenceModel):
    """Scores each word given the rest of its sentence. ``</s>`` is given too, and scores 0."""

    def __init__(self, network: Network, mean_log_prob: float, exact: bool) -> None:
        super().__init__(network, mean_log_prob)
        self._from_left = LstmStepper(network.embedding, network.lstm, exact)
        self._from_right = LstmStepper(network.embedding, network.reverse_lstm, exact)
        self._scorer = Scorer(network.output, exact)

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        pieces = Corpus(tokens, self.vocabulary).pieces(_TOKENS_AT_ONCE)
        return np.concatenate(list(ordered_map(self._score_piece, pieces)))

    def gap_distributions(self, tokens: Ints) -> Iterator[Floats]:
        """In place of each word, a row of every word's log-probability, a few rows at a time."""
        return (part.cpu().numpy() for part in self._scorer.distributions(self._both_sides(tokens)))

    def _score_piece(self, tokens: Ints) -> Floats:
        scores, places = np.zeros(len(tokens)), _word_places(tokens)
        rows = np.arange(len(places))
        scores[places] = self._scorer.score(self._both_sides(tokens), rows, tokens[places])
        return scores[tokens != BOS]

    @torch.inference_mode()
    def _both_sides(self, tokens: Ints) -> Tensor:
        """A row for each word: the states that have read up to it from either end."""
        starts, lengths = sentence_spans(tokens)
        left = _read(self._from_left, tokens, starts, lengths - 1, 1)
        right = _read(self._from_right, tokens, starts + lengths, lengths - 1, -1)
        places = as_indices(_word_places(tokens), left)
        return torch.cat([left[places - 1], right[places + 1]], dim=1)


AnyRnnModel = RnnModel | BackwardModel | BidirectionalModel


def as_model(network: Network, mean_log_prob: float = 0.0, exact: bool = False) -> AnyRnnModel:
    """Score with ``network`` in the fastest precision, or with ``exact`` in fp32."""
    if network.direction == "forward":
        return RnnModel(network, mean_log_prob, exact)
    kind = BackwardModel if network.direction == "backward" else BidirectionalModel
    return kind(network, mean_log_prob, exact)


def _word_places(tokens: Ints) -> Ints:
    return np.flatnonzero((tokens != BOS) & (tokens != EOS))


def _read(lstm: LstmStepper, tokens: Ints, starts: Ints, counts: Ints, way: int) -> Tensor:
    """The state after each token that is read."""
    states = lstm.blank.hidden.new_empty(len(tokens), lstm.blank.hidden.shape[1])
    for _, places, hidden in lstm.read(tokens, starts, counts, way):
        states[as_indices(places, hidden)] = hidden
    return states
