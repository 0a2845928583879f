"""A back-off model as a trie of sorted arrays.

Nodes are numbered order after order, so node ``w`` is the unigram of word ``w``.
"""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints, offsets
from asrlm.errors import require
from asrlm.kernels import find_firsts, kernel

NO_NODE = -1


class Level(NamedTuple):
    """The n-grams of one order, sorted by ``prefix``, their index one order down, and ``word``."""

    prefix: Ints
    word: Ints
    log_prob: Floats
    backoff: Floats


class Rows(NamedTuple):
    """N-grams of one order in any sequence, with a row of ``words`` for each."""

    words: Ints
    log_prob: Floats
    backoff: Floats


class Trie(NamedTuple):
    """The last two arrays leave out the top order, whose n-grams are never contexts."""

    first_of_order: Ints
    word: Ints
    log_prob: Floats
    backoff: Floats
    first_child: Ints


def build_trie(levels: list[Level]) -> Trie:
    """Orders with no n-grams at the top are left out."""
    levels = [level for level in levels if len(level.word)]
    first_of_order = offsets(np.array([len(level.word) for level in levels]))
    require(
        first_of_order[-1] < 2**31, "the model passes the limit of 2 billion n-grams. Prune it."
    )
    first_child = np.empty(first_of_order[-2] + 1, np.int32)
    first_child[-1] = first_of_order[-1]
    for order, level in enumerate(levels[1:], 1):
        parents = first_child[first_of_order[order - 1] : first_of_order[order]]
        find_firsts(level.prefix, first_of_order[order], parents)
    return Trie(
        first_of_order,
        np.concatenate([level.word for level in levels]),
        np.concatenate([level.log_prob for level in levels], dtype=np.float32),
        np.concatenate([[], *(level.backoff for level in levels[:-1])], dtype=np.float32),
        first_child,
    )


def nodes_of(trie: Trie, order: int) -> slice:
    return slice(*trie.first_of_order[order - 1 : order + 1].tolist())


def levels_of(trie: Trie) -> list[Level]:
    levels = []
    for order in range(1, len(trie.first_of_order)):
        nodes = nodes_of(trie, order)
        prefix = np.zeros(nodes.stop - nodes.start, np.int32)
        if order > 1:
            children = child_counts(trie, order - 1)
            prefix = np.repeat(np.arange(len(children), dtype=np.int32), children)
        levels.append(Level(prefix, trie.word[nodes], *_scores(trie, nodes)))
    return levels


def child_counts(trie: Trie, order: int) -> Ints:
    """How many n-grams extend each one of ``order``, which is below the top."""
    nodes = nodes_of(trie, order)
    return np.diff(trie.first_child[nodes.start : nodes.stop + 1])


def rows_of(trie: Trie, order: int, nodes: slice) -> Rows:
    """Some consecutive nodes of ``order``, spelled out."""
    words = np.empty((nodes.stop - nodes.start, order), np.int32)
    _spell(trie, nodes.start, words)
    return Rows(words, *_scores(trie, nodes))


def _scores(trie: Trie, nodes: slice) -> tuple[Floats, Floats]:
    log_prob, backoff = trie.log_prob[nodes], trie.backoff[nodes]
    return log_prob, backoff if len(backoff) else np.zeros(len(log_prob), np.float32)


@kernel
def _spell(trie: Trie, first_node: int, ngrams: Ints) -> None:
    nodes = np.arange(first_node, first_node + len(ngrams))
    for column in range(ngrams.shape[1] - 1, -1, -1):
        parent = np.searchsorted(trie.first_child, nodes[0], side="right") - 1 if len(nodes) else 0
        for row, node in enumerate(nodes):
            ngrams[row, column] = trie.word[node]
            while column > 0 and trie.first_child[parent + 1] <= node:
                parent += 1
            nodes[row] = parent
