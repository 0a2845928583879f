"""A back-off model as a trie of sorted arrays, and its queries.

Nodes are numbered order after order, so node ``w`` is the unigram of word ``w``. A state is the
node of the longest history that still matters, or ``ROOT``.
"""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints, offsets
from asrlm.kernels import inner, kernel
from asrlm.parallel import ordered_map, slices
from asrlm.text.vocabulary import BOS

ROOT = -1


class Level(NamedTuple):
    """The n-grams of one order, sorted by ``context``, their index one order down, and ``word``.

    A ``log_prob`` of NaN marks an n-gram that is here only because a longer one starts with it.
    """

    context: Ints
    word: Ints
    log_prob: Floats
    backoff: Floats


class Trie(NamedTuple):
    """The last three arrays leave out the top order, whose n-grams are never states."""

    first_of_order: Ints
    word: Ints
    log_prob: Floats
    backoff: Floats
    first_child: Ints
    suffix: Ints  # The longest proper suffix that the model has.


def build_trie(levels: list[Level]) -> Trie:
    first_of_order = offsets(np.array([len(level.word) for level in levels]))
    context_count = first_of_order[-2]
    children = np.zeros(context_count, np.int64)
    for order, level in enumerate(levels[1:]):
        contexts = children[first_of_order[order] : first_of_order[order + 1]]
        contexts += np.bincount(level.context, minlength=len(contexts))
    trie = Trie(
        first_of_order,
        np.concatenate([level.word for level in levels]),
        np.concatenate([level.log_prob for level in levels]),
        np.concatenate([level.backoff for level in levels])[:context_count].copy(),
        (first_of_order[1] + offsets(children)).astype(np.int32),
        np.full(context_count, ROOT, np.int32),
    )
    for order in range(len(levels) - 2):
        parents = slices(first_of_order[order], first_of_order[order + 1], 1 << 12)
        list(ordered_map(lambda part: _link_children(trie, part.start, part.stop), parents))
    return trie


@inner
def find_word(words: Ints, start: int, end: int, word: int) -> int:
    """The index of ``word`` in the sorted ``words[start:end]``, or -1."""
    size = end - start
    while size > 1:  # Written without a branch, which the processor would guess wrongly.
        half = size >> 1
        start += half * (words[start + half] <= word)
        size -= half
    return start if size == 1 and words[start] == word else -1


@inner
def _longest_match(trie: Trie, state: int, word: int) -> tuple[int, int, float]:
    """The longest n-gram that ends in ``word``, its context, and the back-off weights passed."""
    backoff = 0.0
    while state != ROOT:
        node = find_word(trie.word, trie.first_child[state], trie.first_child[state + 1], word)
        if node >= 0:
            return node, state, backoff
        backoff += trie.backoff[state]
        state = trie.suffix[state]
    return word, ROOT, backoff


@inner
def step(trie: Trie, state: int, word: int) -> tuple[float, int]:
    """The log-probability of ``word`` in ``state``, and the state after it."""
    node, context, backoff = _longest_match(trie, state, word)
    log_prob = backoff + trie.log_prob[node]
    if node >= len(trie.backoff):
        node = ROOT if context == ROOT else _longest_match(trie, trie.suffix[context], word)[0]
    while (
        node != ROOT
        and trie.backoff[node] == 0
        and trie.first_child[node] == trie.first_child[node + 1]
    ):
        node = trie.suffix[node]
    return log_prob, node


@inner
def start_state(trie: Trie) -> int:
    return BOS if len(trie.backoff) else ROOT


@kernel
def score_tokens(trie: Trie, tokens: Ints) -> Floats:
    """The log-probability of each token but ``<s>``."""
    log_probs = np.empty(len(tokens))
    count, state = 0, ROOT
    for word in tokens:
        if word == BOS:
            state = start_state(trie)
        else:
            log_probs[count], state = step(trie, state, word)
            count += 1
    return log_probs[:count]


@kernel
def step_all(trie: Trie, states: Ints, words: Ints) -> tuple[Floats, Ints]:
    """``step`` for each pair of state and word."""
    log_probs, after = np.empty(len(words)), np.empty(len(words), np.int32)
    for index in range(len(words)):
        log_probs[index], after[index] = step(trie, states[index], words[index])
    return log_probs, after


@kernel
def _link_children(trie: Trie, start: int, end: int) -> None:
    """Set the suffixes, and any unknown scores, of the children of nodes ``start:end``."""
    for parent in range(start, end):
        for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
            suffix, _, backoff = _longest_match(trie, trie.suffix[parent], trie.word[node])
            trie.suffix[node] = suffix
            if np.isnan(trie.log_prob[node]):
                trie.log_prob[node] = trie.backoff[parent] + backoff + trie.log_prob[suffix]
