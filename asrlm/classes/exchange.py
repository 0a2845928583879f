"""Exchange clustering (Kneser and Ney 1993), with exact likelihoods.

Each word in turn moves to the class that most raises the likelihood of the text under
P(class | previous class) P(word | class). ``<s>`` and ``</s>`` keep classes of their own.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints, offsets
from asrlm.classes.options import ClusterOptions
from asrlm.kernels import inner, kernel
from asrlm.progress import say
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import BOS, EOS

_WORDS_BETWEEN_CLOCK_CHECKS = 1000


class Neighbours(NamedTuple):
    """The words on one side of each word, at ``first[w]:first[w + 1]``, with bigram counts."""

    first: Ints
    word: Ints
    times: Ints


class Clustering(NamedTuple):
    """The classes so far, and their counts."""

    class_of: Ints
    tokens: Ints
    # Class bigrams both ways round, so that a scan over all classes is always contiguous.
    followers: Ints
    leaders: Ints


class Tally(NamedTuple):
    """One word's neighbours on one side: a count for each class, and the classes that have any."""

    times: Ints
    classes: Ints


def cluster_words(
    corpus: Corpus, options: ClusterOptions | None = None, max_seconds: float = math.inf
) -> dict[str, int]:
    """The class of each word in ``corpus``, numbered from 0, in order of falling frequency."""
    options = options or ClusterOptions()
    counts = corpus.counts
    ranked = np.argsort(-counts, kind="stable")
    ranked = ranked[(counts[ranked] > 0) & (ranked != BOS) & (ranked != EOS)]
    classes = min(options.classes, len(ranked))
    class_of = np.zeros(len(counts), np.int32)
    class_of[ranked] = np.arange(len(ranked)) % classes
    class_of[[BOS, EOS]] = classes, classes + 1
    if classes < len(ranked):
        _exchange(corpus, ranked, class_of, options.passes, max_seconds)
    return dict(zip(corpus.vocabulary.subset(ranked).words, class_of[ranked].tolist(), strict=True))


def _exchange(
    corpus: Corpus, ranked: Ints, class_of: Ints, passes: int, max_seconds: float
) -> None:
    """Improve ``class_of`` in place."""
    size, class_count = len(class_of), class_of[EOS] + 1
    left, right, times = _bigrams(corpus)
    after, before = _neighbours(left, right, times, size), _neighbours(right, left, times, size)
    followers = np.zeros((class_count, class_count), np.int32)
    np.add.at(followers, (class_of[left], class_of[right]), times)
    tokens = np.bincount(class_of, corpus.counts).astype(np.int64)
    clustering = Clustering(class_of, tokens, followers, followers.T.copy())
    n_log_n = np.arange(len(corpus.tokens) + 1, dtype=np.float64)
    n_log_n[1:] *= np.log(n_log_n[1:])

    _move_words(ranked[:0], corpus.counts, after, before, clustering, n_log_n)  # Compile untimed.
    deadline = time.monotonic() + max_seconds
    for number in range(1, passes + 1):
        moved = 0
        for start in range(0, len(ranked), _WORDS_BETWEEN_CLOCK_CHECKS):
            words = ranked[start : start + _WORDS_BETWEEN_CLOCK_CHECKS]
            moved += _move_words(words, corpus.counts, after, before, clustering, n_log_n)
            if out_of_time := time.monotonic() > deadline:
                break
        perplexity = _perplexity(clustering, corpus, n_log_n)
        say(f"clustering pass {number}: {moved:,} words moved, perplexity {perplexity:.2f}")
        if out_of_time or not moved:
            break


def _bigrams(corpus: Corpus) -> tuple[Ints, Ints, Ints]:
    size = len(corpus.vocabulary)
    pairs = corpus.tokens[:-1].astype(np.int64) * size + corpus.tokens[1:]
    pairs, times = np.unique(pairs, return_counts=True)
    within = pairs != EOS * size + BOS
    left, right = np.divmod(pairs[within], size)
    return left.astype(np.int32), right.astype(np.int32), times[within].astype(np.int32)


def _neighbours(word: Ints, neighbour: Ints, times: Ints, size: int) -> Neighbours:
    order = np.argsort(word, kind="stable")
    return Neighbours(offsets(np.bincount(word, minlength=size)), neighbour[order], times[order])


def _perplexity(clustering: Clustering, corpus: Corpus, n_log_n: Floats) -> float:
    likelihood = n_log_n[clustering.followers].sum() - 2 * n_log_n[clustering.tokens].sum()
    # `<s>` and `</s>` are on one side of a bigram only, and `<s>` is never predicted.
    likelihood += n_log_n[corpus.counts].sum() + n_log_n[corpus.sentence_count]
    return math.exp(-likelihood / (corpus.word_count + corpus.sentence_count))


@kernel
def _move_words(
    words: Ints,
    counts: Ints,
    after: Neighbours,
    before: Neighbours,
    clustering: Clustering,
    n_log_n: Floats,
) -> int:
    """Give each of ``words`` its best class, and count those that moved."""
    size = len(clustering.tokens)
    right = Tally(np.zeros(size, np.int64), np.empty(size, np.int64))
    left = Tally(np.zeros(size, np.int64), np.empty(size, np.int64))
    gain = np.empty(size - 2)
    moved = 0
    for word in words:
        old, count = clustering.class_of[word], counts[word]
        if clustering.tokens[old] == count:
            continue  # Merging two classes never raises the likelihood.
        rights, repeats = _tally(word, after, clustering.class_of, right)
        lefts, _ = _tally(word, before, clustering.class_of, left)
        _shift(clustering, old, -1, count, repeats, rights, lefts)

        for new in range(len(gain)):
            tokens, within = clustering.tokens[new], clustering.followers[new, new]
            gain[new] = 2 * (n_log_n[tokens] - n_log_n[tokens + count])
            # The two scans below each raise the class's bigram with itself, unaware of the other.
            both = within + right.times[new] + left.times[new] + repeats
            gain[new] += n_log_n[both] + n_log_n[within]
            gain[new] -= n_log_n[within + right.times[new]] + n_log_n[within + left.times[new]]
        _add_bigram_gains(gain, clustering.leaders, rights, n_log_n)
        _add_bigram_gains(gain, clustering.followers, lefts, n_log_n)
        best = old
        for new in range(len(gain)):
            if gain[new] > gain[best] + 1e-6:  # Rounding must not move a word to and fro.
                best = new

        _shift(clustering, best, 1, count, repeats, rights, lefts)
        clustering.class_of[word] = best
        moved += best != old
        for other in rights.classes:
            right.times[other] = 0
        for other in lefts.classes:
            left.times[other] = 0
    return moved


@kernel
def _tally(word: int, neighbours: Neighbours, class_of: Ints, empty: Tally) -> tuple[Tally, int]:
    """The word's neighbours by class, and apart from them how often it is its own neighbour."""
    found = repeats = 0
    for index in range(neighbours.first[word], neighbours.first[word + 1]):
        if neighbours.word[index] == word:
            repeats = neighbours.times[index]
            continue
        other = class_of[neighbours.word[index]]
        if empty.times[other] == 0:
            empty.classes[found] = other
            found += 1
        empty.times[other] += neighbours.times[index]
    return Tally(empty.times, empty.classes[:found]), repeats


@inner
def _add_bigram_gains(gain: Floats, bigrams: Ints, tally: Tally, n_log_n: Floats) -> None:
    for other in tally.classes:
        row, raised = bigrams[other], n_log_n[tally.times[other] :]
        for new in range(len(gain)):
            times = np.uint32(row[new])  # Unsigned, to spare the test for a negative index.
            gain[new] += raised[times] - n_log_n[times]


@inner
def _shift(
    clustering: Clustering, own: int, sign: int, count: int, repeats: int, right: Tally, left: Tally
) -> None:
    """Add a word's counts to class ``own``, or with a ``sign`` of -1 take them out."""
    clustering.tokens[own] += sign * count
    _add_bigram(clustering, own, own, sign * repeats)
    for other in right.classes:
        _add_bigram(clustering, own, other, sign * right.times[other])
    for other in left.classes:
        _add_bigram(clustering, other, own, sign * left.times[other])


@inner
def _add_bigram(clustering: Clustering, first: int, second: int, times: int) -> None:
    clustering.followers[first, second] += times
    clustering.leaders[second, first] += times
