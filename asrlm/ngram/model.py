"""A back-off n-gram model that scores in batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.ngram.next_words import distributions, running_totals, sample
from asrlm.ngram.queries import score_sequences, step_all
from asrlm.ngram.trie import NO_NODE, Trie, child_counts
from asrlm.ngram.word_sets import score_set
from asrlm.text.vocabulary import BOS, EOS, UNK, Vocabulary

LN_10 = math.log(10)
# The score of a special word that a model's file leaves out, as in KenLM.
ABSENT = -100 * LN_10
# Toolkits write about -99 for a word that must never be predicted.
IMPOSSIBLE = -98 * LN_10
STUPID_BACKOFF = 0.4


@dataclass(frozen=True)
class NgramModel:
    """``has_suffixes`` is true where each n-gram's suffix is known to be in the model too."""

    vocabulary: Vocabulary
    trie: Trie
    has_suffixes: bool = True
    direction: ClassVar[Literal["forward"]] = "forward"

    @property
    def order(self) -> int:
        return len(self.trie.first_of_order) - 1

    @property
    def sizes(self) -> list[int]:
        """The number of n-grams of each order."""
        return np.diff(self.trie.first_of_order).tolist()

    @property
    def context_counts(self) -> list[int]:
        """For each order, the number of histories that its n-grams have."""
        counts = (np.count_nonzero(child_counts(self.trie, n)) for n in range(1, self.order))
        return [1, *map(int, counts)]

    @property
    def has_unk(self) -> bool:
        return self.trie.log_prob[UNK] > IMPOSSIBLE

    @cached_property
    def gives_probabilities(self) -> bool:
        """Stupid back-off does not, and its one back-off weight marks it in any kind of file."""
        trie = self.trie
        contexts = np.flatnonzero(trie.backoff[: len(self.vocabulary)])
        if not np.allclose(trie.backoff[contexts], math.log(STUPID_BACKOFF), 0, 3e-6):
            return True
        # A tiny model can have that weight by chance, but then it sums to one.
        for context in contexts:
            bigrams = slice(*trie.first_child[context : context + 2])
            own, lower = np.exp([trie.log_prob[bigrams], trie.log_prob[trie.word[bigrams]]]).sum(1)
            if abs(own + STUPID_BACKOFF * (1 - lower) - 1) > 1e-3:
                return False
        return True

    @cached_property
    def unknown_penalty(self) -> float:
        return unknown_penalty(self.guesses)

    @property
    def guesses(self) -> Floats:
        return self.trie.log_prob[: len(self.vocabulary)]

    def start(self) -> Ints:
        nothing = np.full((1, self.order - 1), NO_NODE, np.int32)
        return self.advance(nothing, np.array([0]), np.array([BOS], np.int32))

    def score(self, states: Ints, rows: Ints, words: Ints) -> Floats:
        return step_all(self.trie, states[rows], words)

    def distribution(self, states: Ints) -> Floats:
        return distributions(self.trie, states)

    def sample(self, states: Ints, random: np.random.Generator) -> Ints:
        return sample(self.trie, self._running_totals, states, random)

    @cached_property
    def _running_totals(self) -> Floats:
        return running_totals(self.trie)

    def advance(self, states: Ints, rows: Ints, words: Ints) -> Ints:
        step_all(self.trie, advanced := states[rows], words)
        return advanced

    def take(self, states: Ints, rows: Ints) -> Ints:
        return states[rows]

    def join(self, batches: Sequence[Ints]) -> Ints:
        return np.concatenate(batches)

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        is_first = tokens == BOS
        return score_sequences(self.trie, tokens, is_first)[~is_first]

    def score_word_ends(self, tokens: Ints, context: bool = False) -> Floats:
        chosen = self.vocabulary.opens_word & (np.arange(len(self.vocabulary)) != BOS)
        return score_set(self.trie, tokens, self.start()[0], chosen)[tokens != BOS]


def unknown_penalty(unigrams: Floats) -> float:
    """How much likelier ``<unk>`` is than the rarest word. An absent one is raised to that word."""
    words = unigrams[EOS + 1 :]
    excess = float(unigrams[UNK] - words[words > IMPOSSIBLE].min(initial=0))
    return max(0.0, excess) if unigrams[UNK] > IMPOSSIBLE else excess
