"""A back-off n-gram model that scores in batches."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.ngram.trie import ROOT, Trie, score_tokens, step_all
from asrlm.text.vocabulary import BOS, EOS, UNK, Vocabulary

LN_10 = math.log(10)
# The score of a special word that a model's file leaves out, as in KenLM.
ABSENT = -100 * LN_10
# Toolkits write about -99 for a word that must never be predicted.
_IMPOSSIBLE = -98 * LN_10


@dataclass(frozen=True)
class NgramModel:
    vocabulary: Vocabulary
    trie: Trie

    @property
    def sizes(self) -> list[int]:
        """The number of n-grams of each order."""
        return np.diff(self.trie.first_of_order).tolist()

    @property
    def has_unk(self) -> bool:
        return self.trie.log_prob[UNK] > _IMPOSSIBLE

    @cached_property
    def unknown_penalty(self) -> float:
        excess = float(self.trie.log_prob[UNK] - self._unigrams.min(initial=0))
        return max(0.0, excess) if self.has_unk else excess

    @cached_property
    def mean_log_prob(self) -> float:
        return float(np.exp(self._unigrams) @ self._unigrams)

    def start(self) -> Ints:
        return step_all(self.trie, np.array([ROOT], np.int32), np.array([BOS], np.int32))[1]

    def score(self, states: Ints, rows: Ints, words: Ints) -> Floats:
        return step_all(self.trie, states[rows], words)[0]

    def advance(self, states: Ints, rows: Ints, words: Ints) -> Ints:
        return step_all(self.trie, states[rows], words)[1]

    def score_text(self, tokens: Ints) -> Floats:
        return score_tokens(self.trie, tokens)

    @property
    def _unigrams(self) -> Floats:
        log_probs = self.trie.log_prob[EOS + 1 : len(self.vocabulary)]
        return log_probs[log_probs > _IMPOSSIBLE]
