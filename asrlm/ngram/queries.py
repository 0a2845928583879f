"""Scoring with a trie: a word at a time for searches, and an order at a time for whole texts.

A log-probability of NaN marks a node that is there only as a context.
"""

from typing import Any

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.kernels import gather, inner, kernel, prefetch
from asrlm.ngram.trie import NO_NODE, Trie
from asrlm.parallel import ordered_map, slices

# Searches that advance in turns, so that their waits for memory overlap.
_LANES = 256
_SEARCH = np.dtype(
    [("index", np.uint32), *((name, np.int32) for name in ("word", "start", "size"))], align=True
)


@inner
def state_width(trie: Trie) -> int:
    """A state lists the nodes of its last word, its last two words, and so on."""
    return len(trie.first_of_order) - 2


@inner
def _children(first_child: Ints, node: Any, word: int) -> tuple[int, int]:
    """Where to search. Children are sorted, so that of word ``w`` is among the first ``w + 1``."""
    start, size = first_child[node], first_child[node + 1] - first_child[node]
    return start * (size > 0), min(size, word + 1)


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
            start, size = _children(trie.first_child, context, word)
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
    lanes = np.empty(_LANES, _SEARCH)
    for first in range(0, len(nodes), _LANES):
        active = 0
        for index in range(first, min(first + _LANES, len(nodes))):
            lanes[np.uint32(active)]["index"] = index
            active += nodes[index] != NO_NODE
            prefetch(first_child, nodes[index])
        for lane in lanes[:active]:
            node, lane["word"] = np.uint32(nodes[lane["index"]]), wanted[lane["index"]]
            lane["start"], lane["size"] = _children(first_child, node, lane["word"])
            prefetch(words, lane["start"] + (lane["size"] >> 1))
        while active:
            searching, active = active, 0
            for lane in lanes[:searching]:
                index, word = lane["index"], lane["word"]
                start, size = _halve(words, lane["start"], lane["size"], word)
                prefetch(words, start + (size >> 1))
                nodes[index] = start if size else NO_NODE
                kept = lanes[np.uint32(active)]
                kept["index"], kept["word"], kept["start"], kept["size"] = index, word, start, size
                active += size > 1
        for index in range(first, min(first + _LANES, len(nodes))):
            nodes[index] |= -(words[np.uint32(max(nodes[index], 0))] != wanted[index])


def score_sequences(trie: Trie, tokens: Ints, is_first: Bools) -> Floats:
    """Each token's log-probability after those before it, back to one that ``is_first``."""
    log_probs = np.empty(len(tokens))
    reach = len(trie.first_of_order) - 2

    def score(part: slice) -> None:
        with_history = slice(max(0, part.start - reach), part.stop)
        scores = _score_sequences(trie, tokens[with_history], is_first[with_history])
        log_probs[part] = scores[part.start - with_history.start :]

    list(ordered_map(score, slices(0, len(tokens), 1 << 14)))
    return log_probs


def score_rows(trie: Trie, ngrams: Ints) -> Floats:
    """The log-probability of each row's last word after its others."""
    order = ngrams.shape[1]
    is_first = np.zeros(ngrams.shape, bool)
    is_first[:, 0] = True
    return score_sequences(trie, ngrams.ravel(), is_first.ravel())[order - 1 :: order].copy()


@kernel
def _score_sequences(trie: Trie, tokens: Ints, is_first: Bools) -> Floats:
    """Each loop does one thing, so that it has no branch and its waits for memory overlap."""
    size = len(tokens)
    log_probs, own, backoff = np.empty(size), np.empty(size, np.float32), np.empty(size, np.float32)
    nodes, contexts = tokens.copy(), np.full(size, NO_NODE, np.int32)
    gather(trie.log_prob, nodes, log_probs)
    for _ in range(state_width(trie)):
        for place in range(size - 1):
            contexts[place + 1] = nodes[place] | -is_first[place + 1]
        nodes = contexts.copy()
        descend(trie.word, trie.first_child, nodes, tokens)
        gather(trie.log_prob, nodes, own)
        gather(trie.backoff, contexts, backoff)
        for place in range(size):
            backed_off = log_probs[place] + backoff[place] * (contexts[place] != NO_NODE)
            matches = (nodes[place] != NO_NODE) & ~np.isnan(own[place])
            log_probs[place] = own[place] if matches else backed_off
    return log_probs
