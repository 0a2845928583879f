"""Text as one array of word ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asrlm.arrays import Ints
from asrlm.kernels import kernel
from asrlm.text.vocabulary import BOS, EOS, Vocabulary, respell


@dataclass(frozen=True)
class Corpus:
    """Sentences end to end, each as ``<s> words </s>``."""

    tokens: Ints
    vocabulary: Vocabulary

    @cached_property
    def counts(self) -> Ints:
        """How often each word of the vocabulary occurs."""
        return count_tokens(self.tokens, len(self.vocabulary))

    @cached_property
    def sentence_count(self) -> int:
        return int(self.counts[EOS])

    @property
    def word_count(self) -> int:
        return len(self.tokens) - 2 * self.sentence_count

    def pieces(self, size: int) -> Iterator[Ints]:
        """The tokens of whole sentences, ``size`` or a few more at a time."""
        start = 0
        while start < len(self.tokens):
            end = _sentence_end(self.tokens, min(start + size, len(self.tokens)))
            yield self.tokens[start:end]
            start = end

    def in_vocabulary(self, vocabulary: Vocabulary) -> "Corpus":
        """The same words in another vocabulary's units, with ``<unk>`` for what it lacks."""
        return Corpus(respell(self.tokens, vocabulary.spell(self.vocabulary.words)), vocabulary)


def sentence_spans(tokens: Ints) -> tuple[Ints, Ints]:
    """Where each sentence's ``<s>`` is, and how many words and ``</s>`` follow it."""
    starts = np.flatnonzero(tokens == BOS)
    return starts, np.diff(starts, append=len(tokens)) - 1


def reverse_text(tokens: Ints) -> Ints:
    """The sentences from last to first, each with its words reversed."""
    reverse = tokens[::-1]
    return np.where((reverse == BOS) | (reverse == EOS), BOS + EOS - reverse, reverse)


@kernel
def _sentence_end(tokens: Ints, position: int) -> int:
    while tokens[position - 1] != EOS:
        position += 1
    return position


@kernel
def count_tokens(tokens: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for token in tokens:
        counts[token] += 1
    return counts
