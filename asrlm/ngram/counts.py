"""Counting n-grams, each order from the last, with no comparison sort.

Given the places of all n-grams in sorted order, a stable bucket sort by the word before each gives
the places of all (n + 1)-grams in sorted order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bools, Ints, new_ids, offsets
from asrlm.kernels import gather, kernel, prefetch
from asrlm.parallel import ordered_map, thread_shares
from asrlm.text.corpus import count_tokens
from asrlm.text.vocabulary import BOS, EOS


class Counts(NamedTuple):
    """The n-grams of one order, sorted. Unigrams are the vocabulary, and share the prefix 0."""

    first_word: Ints
    last_word: Ints
    prefix: Ints  # Index, one order down, of the n-gram without its last word, or -1.
    suffix: Ints  # The same without its first word.
    times: Ints


class Occurrences(NamedTuple):
    """Where the first n-gram starts, as often as ``level`` says it occurs, then the second..."""

    level: Counts
    places: Ints


def unigram_counts(times: Ints) -> Counts:
    words, empty = np.arange(len(times), dtype=np.int32), np.zeros(len(times), np.int32)
    return Counts(words, words, empty, empty, times.astype(np.int32))


def find_unigrams(tokens: Ints, size: int, stride: int = 1) -> Occurrences:
    """The last of every ``stride`` tokens, in a vocabulary of ``size`` words."""
    chosen = np.ascontiguousarray(tokens[stride - 1 :: stride])
    times = count_tokens(chosen, size)
    places = np.empty(len(chosen), np.int32)
    _sort_by_word(chosen, stride, offsets(times), places)
    return Occurrences(unigram_counts(times), places)


def count_ngrams(tokens: Ints, size: int, order: int, stride: int = 1) -> Iterator[Counts]:
    """Orders 1 to ``order`` in turn, or as far as the longest sentence reaches."""
    found = find_unigrams(tokens, size, stride)
    yield found.level
    for _ in range(order - 1):
        found = extend_left(tokens, size, found)
        if not len(found.places):
            return
        yield found.level


def extend_left(tokens: Ints, size: int, shorter: Occurrences) -> Occurrences:
    """The n-grams one word longer that end in those of ``shorter``."""
    places, level = shorter.places, shorter.level
    parts = thread_shares(len(places))
    before = np.empty(len(places), np.int32)
    tallies = list(ordered_map(lambda p: _words_before(tokens, places[p], size, before[p]), parts))
    # Each word's bucket has a stretch for each part, so the parts fill it at once, in order.
    starts = offsets(np.array(tallies, np.int64).T.ravel())
    next_slots = starts[:-1].reshape(size, len(parts)).T.copy()
    longer, suffix = np.empty((2, starts[-1]), np.int32)
    first_place = offsets(level.times)

    def fill(index: int) -> None:
        part = parts[index]
        ngram = np.searchsorted(first_place, part.start, side="right") - 1
        _fill_buckets(
            places,
            before,
            first_place,
            ngram,
            part.start,
            part.stop,
            next_slots[index],
            longer,
            suffix,
        )

    list(ordered_map(fill, range(len(parts))))
    bucket_ends = next_slots[-1] if parts else np.zeros(size, np.int64)
    count = _count_runs(suffix, bucket_ends)
    found = Counts(*np.empty((len(Counts._fields), count), np.int32))
    _describe(suffix, bucket_ends, found)

    def link(part: slice) -> None:
        own = Counts(*(column[part] for column in found))
        _link(level, own, int(np.searchsorted(level.first_word, own.first_word[0])))

    list(ordered_map(link, thread_shares(count)))
    return Occurrences(found, longer)


@kernel
def _sort_by_word(words: Ints, stride: int, next_slot: Ints, places: Ints) -> None:
    for index, word in enumerate(words):
        places[next_slot[word]] = (index + 1) * stride - 1
        next_slot[word] += 1


@kernel
def _words_before(tokens: Ints, places: Ints, size: int, before: Ints) -> Ints:
    """Fill ``before``, and count its words. ``</s>`` is no part of a history."""
    for index, place in enumerate(places):
        prefetch(tokens, places[min(index + 64, len(places) - 1)] - 1)
        before[index] = tokens[place - 1]  # For `<s>` it is `</s>`, even at place 0.
    tally = count_tokens(before, size)
    tally[EOS] = 0
    return tally


@kernel
def _fill_buckets(
    places: Ints,
    before: Ints,
    first_place: Ints,
    ngram: int,
    start: int,
    stop: int,
    next_slot: Ints,
    longer: Ints,
    suffix: Ints,
) -> None:
    for index in range(start, stop):
        while first_place[ngram + 1] <= index:
            ngram += 1
        word = before[index]
        if word != EOS:
            longer[next_slot[word]], suffix[next_slot[word]] = places[index] - 1, ngram
            next_slot[word] += 1


@kernel
def _count_runs(suffix: Ints, bucket_ends: Ints) -> int:
    count = start = 0
    for end in bucket_ends:
        count += start < end
        for index in range(start + 1, end):
            count += suffix[index] != suffix[index - 1]
        start = end
    return count


@kernel
def _describe(suffix: Ints, bucket_ends: Ints, found: Counts) -> None:
    """Make an n-gram of each run of one suffix in a bucket."""
    ngram = start = 0
    for word, end in enumerate(bucket_ends):
        ngram, last = ngram - 1, -1
        for index in range(start, end):
            ngram += suffix[index] != last
            last = suffix[index]
            found.first_word[ngram], found.suffix[ngram], found.times[ngram] = word, last, index + 1
        ngram, start = ngram + 1, end
    for ngram in range(len(found.times) - 1, 0, -1):
        found.times[ngram] -= found.times[ngram - 1]


@kernel
def _link(shorter: Counts, found: Counts, candidate: int) -> None:
    """Set the last words, and the prefixes, which are no earlier than ``candidate``."""
    gather(shorter.last_word, found.suffix, found.last_word)
    gather(shorter.prefix, found.suffix, found.prefix)
    # A prefix is the first word and the suffix's prefix. Both lists are sorted by that pair.
    for ngram, middle in enumerate(found.prefix):
        wanted, here = np.int64(found.first_word[ngram]) << 32 | middle, -1
        while candidate < len(shorter.times):
            here = np.int64(shorter.first_word[candidate]) << 32 | shorter.suffix[candidate]
            if here >= wanted:
                break
            candidate += 1
        found.prefix[ngram] = candidate if here == wanted else -1


def adjusted_counts(level: Counts, longer: Counts | None) -> Ints:
    """Kneser-Ney's counts: distinct left neighbours, wherever the model can see one."""
    if longer is None:
        return level.times
    adjusted = np.zeros(len(level.times), np.int32)
    _count_neighbours(level, longer.suffix, adjusted)
    return adjusted


@kernel
def _count_neighbours(level: Counts, suffixes: Ints, adjusted: Ints) -> None:
    for index, suffix in enumerate(suffixes):
        prefetch(adjusted, suffixes[min(index + 64, len(suffixes) - 1)])
        adjusted[suffix] += 1
    for ngram, word in enumerate(level.first_word):
        if word == BOS:
            adjusted[ngram] = level.times[ngram]


def restrict(levels: list[Counts], kept: list[Bools]) -> list[Counts]:
    """The ``kept`` n-grams, which include all unigrams and each one's prefix and suffix."""

    def restrict_order(order: int) -> Counts:
        chosen, ids = np.flatnonzero(kept[order]), new_ids(kept[order - 1])
        level = Counts(*(column[chosen] for column in levels[order]))
        return level._replace(prefix=ids[level.prefix], suffix=ids[level.suffix])

    longer = ordered_map(restrict_order, range(1, len(levels)))
    return [levels[0], *(level for level in longer if len(level.times))]
