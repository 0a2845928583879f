"""An RNNLM's vocabulary with the class and training count of each word."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints, offsets
from asrlm.text.vocabulary import BOS, EOS, UNK, Vocabulary

NO_CLASS = -1


class Members(NamedTuple):
    """The words of class ``c`` are ``words[first[c]:first[c + 1]]``."""

    class_of: Ints
    first: Ints
    words: Ints


@dataclass(frozen=True)
class WordClasses:
    """``<s>`` is never predicted, so it has ``NO_CLASS``."""

    vocabulary: Vocabulary
    class_of: Ints
    counts: Ints

    @property
    def class_count(self) -> int:
        return int(self.class_of.max()) + 1

    @property
    def predicted(self) -> Ints:
        return np.flatnonzero(self.class_of != NO_CLASS)

    @property
    def members(self) -> Members:
        classes = self.class_of[self.predicted]
        by_class = self.predicted[np.argsort(classes, kind="stable")]
        return Members(self.class_of, offsets(np.bincount(classes)), by_class)

    @property
    def hidden_share(self) -> Floats:
        """How often training shows each word as ``<unk>``.

        Half of the time for words seen once: that teaches where new words occur, and loses none.
        """
        return np.where((self.counts == 1) & (np.arange(len(self.counts)) > EOS), 0.5, 0.0)

    @cached_property
    def unigram(self) -> Floats:
        """The share of each word among those that training predicts, and never zero."""
        counts = self.counts * (1 - self.hidden_share)
        counts[UNK] += self.counts @ self.hidden_share
        counts = np.maximum(counts, 0.5)
        return counts / (counts.sum() - counts[BOS])

    @property
    def unknown_penalty(self) -> float:
        """The log of how much more frequent ``<unk>`` was than the rarest word."""
        return max(0.0, math.log(self.unigram[UNK] / self.unigram[EOS + 1 :].min(initial=1.0)))

    @property
    def class_unigram(self) -> Floats:
        return np.bincount(self.class_of[self.predicted], self.unigram[self.predicted])

    @property
    def share_of_class(self) -> Floats:
        return self.unigram / self.class_unigram[self.class_of]


def assign_classes(vocabulary: Vocabulary, counts: Ints, classes: Mapping[str, int]) -> WordClasses:
    """``</s>`` and ``<unk>`` get a class each, and words that ``classes`` lacks share another."""
    unlisted, end, unknown = -1, -2, -3
    labels = [classes.get(word, unlisted) for word in vocabulary.words]
    labels[BOS], labels[EOS], labels[UNK] = end, end, unknown
    number_of = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    class_of = np.array([number_of[label] for label in labels], np.int64)
    class_of[BOS] = NO_CLASS
    return WordClasses(vocabulary, class_of, counts)
