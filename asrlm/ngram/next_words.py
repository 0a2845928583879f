"""All the words that may follow a state: their probabilities, and drawing one."""

import numpy as np

from asrlm.arrays import Floats, Ints, draw
from asrlm.kernels import kernel
from asrlm.ngram.queries import descend
from asrlm.ngram.trie import NO_NODE, Trie
from asrlm.text.vocabulary import BOS

_MOST_TRIES = 40


@kernel
def distributions(trie: Trie, states: Ints) -> Floats:
    """A row of every word's log-probability for each state."""
    size = trie.first_of_order[1]
    log_probs, weights = np.empty((len(states), size), np.float32), _backoffs(trie, states)
    for row, state in enumerate(states):
        for word in range(size):
            log_probs[row, word] = weights[row, 0] + trie.log_prob[word]
        for length, context in enumerate(state):
            if context != NO_NODE:
                for node in range(trie.first_child[context], trie.first_child[context + 1]):
                    log_probs[row, trie.word[node]] = weights[row, length + 1] + trie.log_prob[node]
    log_probs[:, BOS] = -np.inf
    return log_probs


@kernel
def _backoffs(trie: Trie, states: Ints) -> Floats:
    """For each state and length of context, the cost of backing off to there."""
    weights = np.zeros((len(states), states.shape[1] + 1), np.float32)
    for row, state in enumerate(states):
        for length in range(len(state) - 1, -1, -1):
            own = 0 if state[length] == NO_NODE else trie.backoff[state[length]]
            weights[row, length] = weights[row, length + 1] + own
    return weights


def running_totals(trie: Trie) -> Floats:
    """The summed probabilities of the n-grams before each one. Some files give ``<s>`` a 1."""
    return np.append(0, (np.exp(trie.log_prob, dtype=np.float64) * (trie.word != BOS)).cumsum())


def sample(trie: Trie, totals: Floats, states: Ints, random: np.random.Generator) -> Ints:
    """Draw among the n-grams of all a state's contexts, and again if a longer one hides it."""
    words, rows = np.empty(len(states), np.int32), np.arange(len(states))
    is_context = np.column_stack([np.ones(len(states), bool), states != NO_NODE])
    first, last = (
        np.column_stack([np.full(len(states), edge), trie.first_child[states + side]])
        if states.size
        else np.full((len(states), 1), edge)
        for side, edge in enumerate(trie.first_of_order[:2])
    )
    low, span = totals[first], (totals[last] - totals[first]) * is_context
    masses = span * np.exp(_backoffs(trie, states))
    for _ in range(_MOST_TRIES):
        chosen = rows, (length := draw(masses[rows], random))
        nodes = np.searchsorted(
            totals, low[chosen] + span[chosen] * random.random(len(rows)), "right"
        )
        words[rows] = trie.word[np.clip(nodes - 1, first[chosen], last[chosen] - 1)]
        longer = np.where(np.arange(states.shape[1]) >= length[:, None], states[rows], NO_NODE)
        descend(trie.word, trie.first_child, longer.ravel(), words[rows].repeat(states.shape[1]))
        if not len(rows := rows[(longer != NO_NODE).any(axis=1)]):
            return words
    words[rows] = draw(np.exp(distributions(trie, states[rows])), random)
    return words
