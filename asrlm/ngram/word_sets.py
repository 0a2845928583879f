"""The probability that the next word is any one of a set."""

import math

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.kernels import kernel
from asrlm.ngram.queries import step
from asrlm.ngram.trie import NO_NODE, Trie
from asrlm.text.vocabulary import BOS


@kernel
def score_set(trie: Trie, tokens: Ints, start: Ints, chosen: Bools) -> Floats:
    """At each token's place, the log of the ``chosen`` words' total probability."""
    unigrams = np.exp(trie.log_prob[: len(chosen)].astype(np.float64)) * chosen
    all_unigrams, counted_at = unigrams.sum(), np.full(len(chosen), -1)
    log_totals, state = np.zeros(len(tokens)), start.copy()
    for place, token in enumerate(tokens):
        if token == BOS:
            state = start.copy()
            continue
        total, weight, uncounted = 0.0, 1.0, all_unigrams
        for context in state[::-1]:
            if context == NO_NODE:
                continue
            for node in range(trie.first_child[context], trie.first_child[context + 1]):
                word = trie.word[node]
                if chosen[word] and counted_at[word] != place:
                    total += weight * math.exp(trie.log_prob[node])
                    counted_at[word], uncounted = place, uncounted - unigrams[word]
            weight *= math.exp(trie.backoff[context])
        log_totals[place] = math.log(total + weight * max(uncounted, 0.0))
        step(trie, state, 0, token)
    return log_totals
