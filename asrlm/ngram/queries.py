"""Scoring with a trie: a word at a time for searches, and an order at a time for whole texts.

A log-probability of NaN marks a node that is there only as a context.
"""

from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.kernels import inner, kernel
from asrlm.ngram.trie import NO_NODE, Trie
from asrlm.parallel import ordered_map, slices

# Searches that advance in turns, so that their waits for memory overlap.
_LANES = 256


@inner
def state_width(trie: Trie) -> int:
    """A state lists the nodes of its last word, its last two words, and so on."""
    return len(trie.first_of_order) - 2


@inner
def _halve(words: Ints, start: int, size: int, word: int) -> tuple[int, int]:
    """One step of a binary search, without a branch, which the processor would guess wrongly."""
    half = size >> 1
    return start + half * (words[np.uint32(start + half)] <= word), size - half


@inner
def step(trie: Trie, states: Ints, state: int, word: int) -> float:
    """The log-probability of ``word`` after the state at ``states[state]``, which it advances."""
    width = state_width(trie)
    node, log_prob = word, float(trie.log_prob[word])
    for length in range(width):
        context = states[state + length]
        # A node that can neither match nor back off is left out, so that more states are equal.
        if node != NO_NODE and trie.backoff[node] == 0:
            node = NO_NODE if trie.first_child[node] == trie.first_child[node + 1] else node
        states[state + length], node = node, NO_NODE
        if context != NO_NODE:
            start: Any = np.int64(trie.first_child[context])
            size = trie.first_child[context + 1] - start
            while size > 1:
                start, size = _halve(trie.word, start, size, word)
            if size == 1 and trie.word[start] == word:
                node, log_prob = start, trie.log_prob[start]
            else:
                log_prob += trie.backoff[context]
    return log_prob


@kernel
def step_all(trie: Trie, states: Ints, words: Ints) -> Floats:
    """Advance each row of ``states`` by its word, in place, and give the log-probabilities."""
    log_probs, flat, width = np.empty(len(words)), states.ravel(), state_width(trie)
    for row, word in enumerate(words):
        log_probs[row] = step(trie, flat, row * width, word)
    return log_probs


@kernel
def descend(words: Ints, first_child: Ints, nodes: Ints, wanted: Ints) -> None:
    """Replace each of ``nodes`` by its child for the ``wanted`` word, or by ``NO_NODE``."""
    lanes, start, size = np.empty((3, _LANES), np.int64)
    for first in range(0, len(nodes), _LANES):
        active = 0
        for index in range(first, min(first + _LANES, len(nodes))):
            if nodes[index] != NO_NODE:
                lanes[active], start[active] = index, first_child[nodes[index]]
                size[active] = first_child[nodes[index] + 1] - start[active]
                nodes[index] = NO_NODE
                active += size[active] > 0
        while active:
            searching, active = active, 0
            for lane in range(searching):
                index, word = lanes[lane], wanted[lanes[lane]]
                place, left = _halve(words, start[lane], size[lane], word)
                nodes[index] = place
                lanes[active], start[active], size[active] = index, place, left
                active += left > 1
        for index in range(first, min(first + _LANES, len(nodes))):
            missed = words[max(nodes[index], 0)] != wanted[index]
            nodes[index] = NO_NODE if missed else nodes[index]


def score_sequences(trie: Trie, tokens: Ints, is_first: Bools) -> Floats:
    """Each token's log-probability after those before it, back to one that ``is_first``."""
    log_probs = np.empty(len(tokens))
    reach = len(trie.first_of_order) - 2

    def score(part: slice) -> None:
        with_history = slice(max(0, part.start - reach), part.stop)
        scores = _score_sequences(trie, tokens[with_history], is_first[with_history])
        log_probs[part] = scores[part.start - with_history.start :]

    list(ordered_map(score, slices(0, len(tokens), 1 << 15)))
    return log_probs


def score_rows(trie: Trie, ngrams: Ints) -> Floats:
    """The log-probability of each row's last word after its others."""
    order = ngrams.shape[1]
    is_first = np.zeros(ngrams.shape, bool)
    is_first[:, 0] = True
    return score_sequences(trie, ngrams.ravel(), is_first.ravel())[order - 1 :: order].copy()


@kernel
def _score_sequences(trie: Trie, tokens: Ints, is_first: Bools) -> Floats:
    log_probs = np.empty(len(tokens))
    nodes, contexts = tokens.copy(), np.empty(len(tokens), np.int32)
    for place, word in enumerate(tokens):
        log_probs[place] = trie.log_prob[word]
    for _ in range(state_width(trie)):
        for place in range(len(tokens) - 1, -1, -1):
            starts = is_first[place] or place == 0
            nodes[place] = contexts[place] = NO_NODE if starts else nodes[place - 1]
        descend(trie.word, trie.first_child, nodes, tokens)
        for place, node in enumerate(nodes):
            if node != NO_NODE and not np.isnan(trie.log_prob[node]):
                log_probs[place] = trie.log_prob[node]
            elif contexts[place] != NO_NODE:
                log_probs[place] += trie.backoff[contexts[place]]
    return log_probs
