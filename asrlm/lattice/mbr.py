"""Minimum-Bayes-risk decoding (Xu, Povey, Mangu and Zhu 2011).

The lattice is aligned to a hypothesis with a gap around each word. Each place then takes the word
that most of the probability aligns to it, and that repeats while the expected errors fall.
"""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import require
from asrlm.kernels import inner, kernel
from asrlm.lattice.lattice import END, EPSILON, Arcs, Lattice, node_count
from asrlm.lattice.paths import log_sums_from_start

MAX_CELLS = 1 << 28
_MOST_ROUNDS = 100
_MATCH, _INSERT, _SKIP = range(3)
# An inserted word costs a little more than one in a gap, where it gets the chance to be adopted.
_INSERTION_COST = 1 + 1e-5
_POSTERIOR, _START, _STOP = range(3)


class Consensus(NamedTuple):
    """Words with their posteriors, and their mean times where the lattice has any."""

    words: Ints
    confidences: Floats
    times: Floats


def consensus(lattice: Lattice, words: Ints, improve: bool) -> Consensus:
    """Start from a path's ``words``. Without ``improve`` they are only measured."""
    require(
        (node_count(lattice.arcs) + 3 * len(lattice.words)) * (2 * len(words) + 2) <= MAX_CELLS,
        f"utterance {lattice.key} is too long for confidences or MBR. Decode shorter segments.",
    )
    times = np.zeros((len(lattice.graph), 2)) if lattice.times is None else lattice.times
    rounds = _MOST_ROUNDS if improve else 0
    inputs = lattice.arcs, lattice.log_weights(), times, len(lattice.words)
    return Consensus(*_decode(*inputs, words, rounds))


@kernel
def _decode(
    arcs: Arcs, score: Floats, times: Floats, word_count: int, words: Ints, rounds: int
) -> tuple[Ints, Floats, Floats]:
    reaching = log_sums_from_start(arcs, score)
    shares = np.empty(len(score))  # Of what reaches an arc's target, how much comes through it.
    for arc in range(len(score)):
        shares[arc] = np.exp(reaching[arcs.source[arc]] + score[arc] - reaching[arcs.target[arc]])
    places = _with_gaps(words)
    while True:
        votes = _vote(
            arcs, shares, times, _expected_errors(arcs, shares, places), places, word_count
        )
        changed = False
        for place in range(1, len(places) if rounds else 0):
            for word in range(word_count):
                if votes[place, word, _POSTERIOR] > votes[place, places[place], _POSTERIOR] + 1e-9:
                    places[place], changed = word, True
        if not changed:
            break
        places, rounds = _with_gaps(places), rounds - 1
    size = len(places) // 2 - 1
    words, confidences, spans = np.empty(size, np.int32), np.empty(size), np.empty((size, 2))
    for index in range(size):
        words[index] = places[2 * index + 2]
        posterior, start, stop = votes[2 * index + 2, words[index]]
        confidences[index] = min(posterior, 1.0)
        spans[index, 0], spans[index, 1] = (
            start / max(posterior, 1e-300),
            stop / max(posterior, 1e-300),
        )
    return words, confidences, spans


@kernel
def _with_gaps(words: Ints) -> Ints:
    """An unused first place, then the real words with an epsilon before, between and after."""
    places, size = np.zeros(2 * len(words) + 2, np.int32), 2
    for word in words:
        if word > END:
            places[size], size = word, size + 2
    return places[:size]


@kernel
def _expected_errors(arcs: Arcs, shares: Floats, places: Ints) -> Floats:
    """By node and place: the mean edit distance between the ways there and the places so far."""
    errors = np.zeros((arcs.target[-1] + 1, len(places)))
    for place in range(1, len(places)):
        errors[0, place] = errors[0, place - 1] + (places[place] != EPSILON)
    through, moves = np.empty(len(places)), np.empty(len(places), np.int8)
    for arc in range(len(shares)):
        _align_arc(errors[arcs.source[arc]], arcs.word[arc], places, through, moves)
        after = errors[arcs.target[arc]]
        for place in range(len(places)):
            after[place] += shares[arc] * through[place]
    return errors


@inner
def _align_arc(before: Floats, word: int, places: Ints, through: Floats, moves: Ints) -> None:
    """One row of an edit distance, with the move that reaches each place."""
    word = word if word > END else EPSILON
    inserting = _INSERTION_COST if word != EPSILON else 0.0
    through[0], moves[0] = before[0] + inserting, _INSERT
    for place in range(1, len(places)):
        matched, inserted = before[place - 1] + (word != places[place]), before[place] + inserting
        through[place] = min(matched, inserted)
        moves[place] = _MATCH if matched <= inserted else _INSERT
    for place in range(1, len(places)):
        skipped = through[place - 1] + (places[place] != EPSILON)
        if skipped < through[place]:
            through[place], moves[place] = skipped, _SKIP


@kernel
def _vote(
    arcs: Arcs, shares: Floats, times: Floats, errors: Floats, places: Ints, word_count: int
) -> Floats:
    """By place and word: the probability that is aligned so, and its weighted start and stop."""
    votes, flow = np.zeros((len(places), word_count, 3)), np.zeros(errors.shape)
    flow[-1, -1] = 1
    through, moves = np.empty(len(places)), np.empty(len(places), np.int8)
    for arc in range(len(shares) - 1, -1, -1):
        word = arcs.word[arc] if arcs.word[arc] > END else EPSILON
        _align_arc(errors[arcs.source[arc]], word, places, through, moves)
        before, after, carried = flow[arcs.source[arc]], flow[arcs.target[arc]], 0.0
        for place in range(len(places) - 1, -1, -1):
            amount, carried = carried + shares[arc] * after[place], 0.0
            if amount == 0:
                continue
            if moves[place] == _MATCH:
                before[place - 1] += amount
                votes[place, word, _POSTERIOR] += amount
                votes[place, word, _START] += amount * times[arc, 0]
                votes[place, word, _STOP] += amount * times[arc, 1]
            elif moves[place] == _INSERT:
                before[place] += amount
            else:
                votes[place, EPSILON, _POSTERIOR] += amount
                carried = amount
    carried = 0.0
    for place in range(len(places) - 1, 0, -1):
        carried += flow[0, place]
        votes[place, EPSILON, _POSTERIOR] += carried
    return votes
