"""Splitting a lattice's nodes by the states of some n-gram models."""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints, Records
from asrlm.kernels import inner, kernel, with_room
from asrlm.lattice.lattice import END, Arcs
from asrlm.ngram.queries import state_width, step
from asrlm.ngram.trie import Trie

# A node with more states than this is dense, and keeps only those within the forward beam.
_DENSE = 32
# Nodes also keep no more than their share of this many new arcs, unless that is very few states.
_ARC_BUDGET, _FEWEST_STATES = 2_000_000, 16
_NONE = -1

_ARC = np.dtype(
    [(name, np.int32) for name in ("source", "target", "origin", "next_into")]
    + [("forward", np.float64)],
    align=True,
)


class SpelledWords(NamedTuple):
    """Model ``m`` reads the lattice's word ``w`` as ``ids[start[m, w]:end[m, w]]``, if at all."""

    ids: Ints
    start: Ints
    end: Ints
    penalty: Floats  # Taken from that word's log-probability.


@kernel
def expand(
    arcs: Arcs,
    base: Floats,
    tries: tuple[Trie, ...],
    start: Ints,
    spelled: SpelledWords,
    weights: Floats,
    beam: float,
) -> tuple[Ints, Ints, Ints, Floats]:
    """The source, target and origin of each new arc, and a row of its log-probabilities.

    ``start`` is the models' first states, joined. The beam judges an arc by ``base`` plus the
    weighted log-probabilities. Arcs that it cuts get the target -1.
    """
    models, width, end = len(tries), len(start), arcs.target[-1]
    room, most_states = 2 * len(base), max(_FEWEST_STATES, _ARC_BUDGET // len(base))
    new = np.empty(room, _ARC)
    states, log_probs = np.empty(room * width, np.int32), np.empty(room * models, np.float32)
    last_into = np.full(end + 1, _NONE, np.int32)
    arriving = np.zeros(end + 1, np.int32)
    slots, leaders = np.empty(256, np.int32), np.empty(256, np.int32)

    # A stand-in arc leads to the start, so that every node is made from the arcs into it.
    new[0]["next_into"], new[0]["forward"], last_into[0], arriving[0] = _NONE, 0, 0, 1
    for column in range(width):
        states[column] = start[column]
    count, nodes, first_arc = 1, 0, 0
    for node in range(end):
        last_arc = first_arc
        while last_arc < len(base) and arcs.source[last_arc] == node:
            last_arc += 1
        slots, leaders = with_room(slots, 4 * arriving[node]), with_room(leaders, arriving[node])
        found = _group(new, states, width, last_into[node], arriving[node], slots, leaders)
        found = _number(new, last_into[node], leaders, found, beam, most_states, nodes, slots)

        room = count + found * (last_arc - first_arc)
        new = with_room(new, room)
        states, log_probs = with_room(states, room * width), with_room(log_probs, room * models)
        for leader in leaders[:found]:
            for arc in range(first_arc, last_arc):
                forward = new[leader]["forward"] + base[arc]
                state, word = count * width, arcs.word[arc]
                for column in range(width):
                    states[state + column] = states[leader * width + column]
                for model in range(models):
                    log_prob = -spelled.penalty[model, word]
                    for unit in range(spelled.start[model, word], spelled.end[model, word]):
                        log_prob += step(tries[model], states, state, spelled.ids[unit])
                    log_probs[count * models + model] = log_prob
                    forward += weights[model] * log_prob
                    state += state_width(tries[model])
                made, target = new[count], arcs.target[arc]
                made["source"], made["origin"], made["forward"] = nodes, arc, forward
                made["next_into"], last_into[target] = last_into[target], count
                arriving[target] += 1
                count += 1
            nodes += 1
        first_arc = last_arc

    source, target, origin = np.empty((3, count - 1), np.int32)
    for index, made in enumerate(new[1:count]):
        source[index], origin[index] = made["source"], made["origin"]
        target[index] = nodes if arcs.word[made["origin"]] == END else made["target"]
    return source, target, origin, log_probs[models : count * models].reshape(-1, models)


@inner
def _group(
    new: Records, states: Ints, width: int, arc: int, arriving: int, slots: Ints, leaders: Ints
) -> int:
    """Group the arcs into one node by their states, and count the groups.

    An arc's target becomes its group, and ``leaders`` gets each group's best arc.
    """
    size = 2
    while size < 2 * arriving:
        size *= 2
    for slot in range(size):
        slots[slot] = _NONE
    found = 0
    while arc != _NONE:
        code = 0
        for column in range(width):
            code = (code + states[arc * width + column]) * 0x2545F4914F6CDD1D
        slot = (code >> 32) & (size - 1)
        while slots[slot] != _NONE and not _same(states, width, arc, leaders[slots[slot]]):
            slot = (slot + 1) & (size - 1)
        if slots[slot] == _NONE:
            slots[slot], leaders[found] = found, arc
            found += 1
        group = new[arc]["target"] = slots[slot]
        if new[arc]["forward"] > new[leaders[group]]["forward"]:
            leaders[group] = arc
        arc = new[arc]["next_into"]
    return found


@inner
def _same(states: Ints, width: int, arc: int, other: int) -> bool:
    same = True
    for column in range(width):
        same &= states[arc * width + column] == states[other * width + column]
    return same


@inner
def _number(
    new: Records,
    arc: int,
    leaders: Ints,
    found: int,
    beam: float,
    most: int,
    first: int,
    numbers: Ints,
) -> int:
    """Make nodes, from ``first`` on, of the groups that survive. Keep and count their leaders."""
    floor = _floor(new, leaders, found, beam, most)
    kept = 0
    for group in range(found):
        numbers[group] = _NONE
        if new[leaders[group]]["forward"] >= floor and kept < 2 * most:  # Ties may be many.
            numbers[group], leaders[kept] = first + kept, leaders[group]
            kept += 1
    while arc != _NONE:
        new[arc]["target"] = numbers[new[arc]["target"]]
        arc = new[arc]["next_into"]
    return kept


@inner
def _floor(new: Records, leaders: Ints, found: int, beam: float, most: int) -> float:
    """A forward score that drops what is outside the beam, and leaves about ``most`` groups."""
    if found <= min(_DENSE, most):
        return -np.inf
    low, high = np.inf, -np.inf
    for group in range(found):
        forward = new[leaders[group]]["forward"]
        low, high = min(low, forward), max(high, forward)
    low = max(low, high - beam)
    for _ in range(20 if found > most else 0):
        middle, above = (low + high) / 2, 0
        for group in range(found):
            above += new[leaders[group]]["forward"] >= middle
        low, high = (middle, high) if above >= most else (low, middle)
    return low
