"""Counting n-grams, each order from the last, with no comparison sort.

Given the places of all n-grams in sorted order, a stable bucket sort by the word before each gives
the places of all (n + 1)-grams in sorted order.
"""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Ints, offsets
from asrlm.kernels import kernel
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS, EOS


class Counts(NamedTuple):
    """The n-grams of one order, sorted. Unigrams are the vocabulary, and share the prefix 0."""

    first_word: Ints
    last_word: Ints
    prefix: Ints  # Index, one order down, of the n-gram without its last word.
    suffix: Ints  # The same without its first word.
    times: Ints


def count_ngrams(corpus: Corpus, order: int) -> list[Counts]:
    """Orders 1 to ``order``, or as far as the longest sentence reaches."""
    size = len(corpus.vocabulary)
    words, empty = np.arange(size, dtype=np.int32), np.zeros(size, np.int32)
    levels = [Counts(words, words, empty, empty, corpus.counts.astype(np.int32))]
    places = _places_by_word(corpus.tokens, offsets(corpus.counts))
    while len(levels) < order:
        shorter = levels[-1]
        places, first_word, suffix, times = _extend_left(corpus.tokens, places, shorter.times, size)
        if not len(places):
            break
        prefix = _prefixes(first_word, suffix, shorter)
        levels.append(Counts(first_word, shorter.last_word[suffix], prefix, suffix, times))
    return levels


@kernel
def _places_by_word(tokens: Ints, next_slot: Ints) -> Ints:
    places = np.empty(len(tokens), np.int32)
    for place, word in enumerate(tokens):
        places[next_slot[word]] = place
        next_slot[word] += 1
    return places


@kernel
def _extend_left(
    tokens: Ints, places: Ints, times: Ints, size: int
) -> tuple[Ints, Ints, Ints, Ints]:
    """The places, first words, suffixes and counts of the next order.

    ``places`` lists where the first n-gram starts, as often as ``times`` says, then the second...
    """
    before: Ints = np.empty(len(places), np.int32)
    for index, place in enumerate(places):
        before[index] = tokens[place - 1]  # For `<s>` it is `</s>`, even at place 0.
    next_slot = np.zeros(size + 1, np.int64)
    for word in before:
        next_slot[word + 1] += word != EOS
    for word in range(size):
        next_slot[word + 1] += next_slot[word]

    longer, suffix = np.empty(next_slot[size], np.int32), np.empty(next_slot[size], np.int32)
    start = 0
    for ngram in range(len(times)):
        for index in range(start, start + times[ngram]):
            word = before[index]
            if word != EOS:
                longer[next_slot[word]], suffix[next_slot[word]] = places[index] - 1, ngram
                next_slot[word] += 1
        start += times[ngram]

    first_word, longer_times = before, np.zeros(len(longer), np.int32)
    found = start = 0
    for word in range(size):
        last = -1
        for index in range(start, next_slot[word]):
            found += suffix[index] != last
            last = suffix[index]
            first_word[found - 1], suffix[found - 1] = word, last
            longer_times[found - 1] += 1
        start = next_slot[word]
    return longer, first_word[:found].copy(), suffix[:found].copy(), longer_times[:found]


@kernel
def _prefixes(first_word: Ints, suffix: Ints, shorter: Counts) -> Ints:
    """Prefixes come in the order of ``shorter``, whose n-grams all go on unless they end a line."""
    prefix = np.empty(len(suffix), np.int32)
    current = last_word = last_middle = -1
    for ngram in range(len(suffix)):
        middle = shorter.prefix[suffix[ngram]]
        if first_word[ngram] != last_word or middle != last_middle:
            last_word, last_middle = first_word[ngram], middle
            current += 1
            while shorter.last_word[current] == EOS or shorter.times[current] == 0:
                current += 1
        prefix[ngram] = current
    return prefix


def adjusted_counts(level: Counts, longer: Counts | None) -> Ints:
    """Kneser-Ney's counts: distinct left neighbours, wherever the model can see one."""
    adjusted = level.times
    if longer is not None:
        neighbours = np.bincount(longer.suffix, minlength=len(level.times)).astype(np.int32)
        adjusted = np.where(level.first_word == BOS, level.times, neighbours)
    return np.where(level.last_word == BOS, np.int32(0), adjusted)
