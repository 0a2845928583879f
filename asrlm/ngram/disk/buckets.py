"""Rows of word ids on disk, in buckets that each fit a memory budget."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from asrlm.arrays import Bools, Floats, Ints, new_ids, offsets
from asrlm.kernels import kernel
from asrlm.ngram.arpa.writer import ROWS_AT_ONCE, RowMaker
from asrlm.ngram.trie import Rows
from asrlm.parallel import slices
from asrlm.text.corpus import count_tokens

PIECE = 1 << 18

_IS_NGRAM, _IS_CONTEXT = 0, 1


class Buckets:
    """Numbered files of rows, each of ``width`` 32-bit numbers."""

    def __init__(self, stem: Path, width: int) -> None:
        self.width = width
        self._stem = stem
        self._used: set[int] = set()

    def add(self, rows: Ints, bucket_of: Ints) -> None:
        bounds = offsets(np.bincount(bucket_of))
        grouped = _group(rows, bucket_of, bounds.copy())
        for bucket in np.flatnonzero(np.diff(bounds)).tolist():
            self._used.add(bucket)
            with self._file(bucket).open("ab") as file:
                file.write(grouped[bounds[bucket] : bounds[bucket + 1]].data)

    def numbers(self) -> list[int]:
        return sorted(self._used)

    def read(self, bucket: int) -> Ints:
        return np.fromfile(self._file(bucket), np.int32).reshape(-1, self.width)

    def take(self, bucket: int) -> Ints:
        """Read the bucket for the last time."""
        rows = self.read(bucket)
        self._file(bucket).unlink()
        return rows

    def _file(self, bucket: int) -> Path:
        return Path(f"{self._stem}.{bucket}")


@kernel
def _group(rows: Ints, bucket_of: Ints, next_slot: Ints) -> Ints:
    """The rows, stably sorted by bucket."""
    grouped = np.empty_like(rows)
    for row, bucket in enumerate(bucket_of):
        for column in range(rows.shape[1]):
            grouped[next_slot[bucket], column] = rows[row, column]
        next_slot[bucket] += 1
    return grouped


class Sorter:
    """Collects probabilities and back-off weights in any order, and gives sorted n-grams."""

    def __init__(self, folder: Path, partition_of: Ints, known: Bools) -> None:
        self._folder = folder
        self._partition_of = partition_of
        self._new_ids = new_ids(known)
        self._buckets: dict[tuple[int, int], Buckets] = {}
        self._sizes: Counter[tuple[int, int]] = Counter({(0, _IS_CONTEXT): 1})

    def add_ngrams(self, words: Ints, probability: Floats) -> None:
        self._add(_IS_NGRAM, words, probability)

    def add_contexts(self, words: Ints, backoff: Floats) -> None:
        self._add(_IS_CONTEXT, words, backoff)

    def sizes(self) -> list[tuple[int, int]]:
        """The number of n-grams and of contexts of each order."""
        orders = sorted(order for order, kind in self._buckets if kind == _IS_NGRAM)
        return [(self._sizes[n, _IS_NGRAM], self._sizes[n - 1, _IS_CONTEXT]) for n in orders]

    def section(self, order: int) -> Iterator[RowMaker]:
        contexts = self._buckets.get((order, _IS_CONTEXT))
        for bucket in self._buckets[order, _IS_NGRAM].numbers():
            ngrams = self._sorted(self._buckets[order, _IS_NGRAM].take(bucket))
            backoff = np.zeros(len(ngrams), np.int32)
            if contexts and bucket in contexts.numbers():
                _match(ngrams, self._sorted(contexts.take(bucket)), backoff)
            for part in slices(0, len(ngrams), ROWS_AT_ONCE):
                scores = (
                    column[part].copy().view(np.float32) for column in (ngrams[:, -1], backoff)
                )
                yield partial(Rows, self._new_ids[ngrams[part, :-1]], *scores)
            del ngrams

    def _add(self, kind: int, words: Ints, values: Floats) -> None:
        order = words.shape[1]
        key = order, kind
        if key not in self._buckets:
            self._buckets[key] = Buckets(self._folder / f"{order}.{kind}", order + 1)
        self._sizes[key] += len(words)
        rows = np.column_stack([words, np.log(values).view(np.int32)])
        self._buckets[key].add(rows, self._partition_of[words[:, 0]])

    def _sorted(self, rows: Ints) -> Ints:
        for column in reversed(range(rows.shape[1] - 1)):
            words = rows[:, column].copy()
            rows = _group(rows, words, offsets(count_tokens(words, len(self._new_ids))))
        return rows


@kernel
def _match(ngrams: Ints, contexts: Ints, backoff: Ints) -> None:
    """Give each context's value to the n-gram with its words. Both lists are sorted."""
    context = 0
    for ngram in range(len(ngrams)):
        same = context < len(contexts)
        for column in range(ngrams.shape[1] - 1):
            same = same and ngrams[ngram, column] == contexts[context, column]
        if same:
            backoff[ngram] = contexts[context, -1]
            context += 1
