"""Training batches: shuffled sentences, joined into parallel streams and cut into windows."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from asrlm.arrays import Ints, ranges
from asrlm.rnnlm.word_classes import WordClasses
from asrlm.text.corpus import sentence_spans
from asrlm.text.vocabulary import BOS, EOS, UNK

_FEWEST_BATCHES = 50


class Batches:
    """Each row goes on where the same row of the last batch ended, so nothing is padded."""

    def __init__(self, tokens: Ints, words: WordClasses, rows: int, length: int, seed: int) -> None:
        self._tokens = tokens
        self._hidden_share = words.hidden_share.astype(np.float32)
        self._starts, self._lengths = sentence_spans(tokens)
        self._random = np.random.default_rng(seed)
        self._length = length
        predicted = int(self._lengths.sum())
        self._rows = max(1, min(rows, predicted // (length * _FEWEST_BATCHES)))
        self.words_per_epoch = predicted - predicted % self._rows

    def epoch(self) -> Iterator[tuple[Tensor, Tensor]]:
        """The inputs and targets, time by batch, of one pass in a new order."""
        order = self._random.permutation(len(self._starts))
        pieces = np.array_split(order, 1 + self.words_per_epoch // 2**20)
        targets = np.concatenate([self._sentences(piece) for piece in pieces])
        inputs = np.roll(targets, 1)
        inputs[inputs == EOS] = BOS
        streams = [
            torch.from_numpy(stream[: self.words_per_epoch]).view(self._rows, -1).T
            for stream in (inputs, targets)
        ]
        for window in zip(*(stream.split(self._length) for stream in streams), strict=True):
            yield window[0].long().contiguous(), window[1].long().contiguous()

    def _sentences(self, chosen: Ints) -> Ints:
        words = self._tokens[ranges(self._starts[chosen] + 1, self._lengths[chosen])]
        words[self._random.random(len(words), np.float32) < self._hidden_share[words]] = UNK
        return words
