"""One step of the neural search: which hypotheses go on, merge or end."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints, Records
from asrlm.kernels import inner, kernel, with_room

NONE = -1
# A living history scores its next words for little, so it asks about more than the beam would keep.
_ASKING_MARGIN = 2.0
_SILENT, _QUESTION = NONE, -2  # In place of an arrival's index.

# Hypotheses that have merged at a node of the search graph. Tokens are the result's nodes.
TOKEN = np.dtype(
    [("node", np.int32), ("older", np.int32), ("merge_key", np.int64), ("score", np.float64)],
    align=True,
)


class Graph(NamedTuple):
    """All the lattices of a batch, side by side."""

    first_arc: Ints
    target: Ints
    word: Ints  # ``NONE`` where the models see no word.
    score: Floats  # With stand-ins for the costly models.
    to_end: Floats
    lattice_of: Ints


class Moves(NamedTuple):
    """Hypotheses on their way from a token to a node, grouped by lattice."""

    token: Ints
    arc: Ints
    node: Ints
    history: Ints
    score: Floats


class Frontier(NamedTuple):
    """What the search remembers from step to step, besides its tokens."""

    newest_token: Ints  # By node. The rest are chained through ``older``.
    best_finished: Floats  # By lattice.


@kernel
def settle(
    graph: Graph,
    arrivals: Moves,
    merge_keys: Ints,
    frontier: Frontier,
    tokens: Records,
    count: int,
    beam: float,
    max_histories: int,
) -> tuple[Records, int, Ints, Ints]:
    """Turn arrivals into tokens, best first, and follow silent arcs from them.

    Returns the tokens and their count; the links made, as rows of (from, to, arc, arrival or
    ``NONE``); and the word arcs to score next, as rows of (token, arc, history).
    """
    links, questions = np.empty(1024, np.int32), np.empty(1024, np.int32)
    linked = asked = start = 0
    alive_in = np.full(len(merge_keys), NONE, np.int32)
    while start < len(arrivals.node):
        lattice, first_token = graph.lattice_of[arrivals.node[start]], count
        queue: list[tuple[Any, ...]] = [(0.0, 0, 0, 0, 0, 0) for _ in range(0)]
        while start < len(arrivals.node) and graph.lattice_of[arrivals.node[start]] == lattice:
            node, arc = np.int64(arrivals.node[start]), np.int64(arrivals.arc[start])
            source, history = np.int64(arrivals.token[start]), np.int64(arrivals.history[start])
            rank = arrivals.score[start] + graph.to_end[node]
            heapq.heappush(queue, (-rank, node, arc, source, history, start))
            start += 1

        best, alive = frontier.best_finished[lattice], 0
        while queue:
            cost, node, arc, source, history, arrival = heapq.heappop(queue)
            behind = best + cost if best > -np.inf else 0.0
            if behind > beam + _ASKING_MARGIN:
                break
            if arrival == _QUESTION:
                if alive_in[history] != lattice and behind <= beam and alive < max_histories:
                    alive_in[history], alive, best = lattice, alive + 1, max(best, -cost)
                if alive_in[history] == lattice:
                    questions = with_room(questions, asked + 3)
                    questions[asked], questions[asked + 1] = source, arc
                    questions[asked + 2], asked = history, asked + 3
                continue

            score = -cost - graph.to_end[node]
            is_end = graph.first_arc[node] == graph.first_arc[node + 1]
            merge_key = 0 if is_end else merge_keys[history]
            token = _find_token(tokens, frontier.newest_token[node], merge_key)
            if is_end:
                frontier.best_finished[lattice] = max(frontier.best_finished[lattice], score)
                best = max(best, score)
            elif NONE < token < first_token and (score > tokens[token]["score"] or best == -np.inf):
                # An earlier step's token has gone on with its own history, and may have died. It
                # can absorb a worse hypothesis, but not while that is the lattice's only hope.
                token = NONE
            if token == NONE:
                tokens, token, count = with_room(tokens, count + 1), count, count + 1
                made = tokens[token]
                made["node"], made["merge_key"], made["score"] = node, merge_key, score
                made["older"], frontier.newest_token[node] = frontier.newest_token[node], token
                for onward in range(graph.first_arc[node], graph.first_arc[node + 1]):
                    target = np.int64(graph.target[onward])
                    rank = score + graph.score[onward] + graph.to_end[target]
                    if rank >= best - beam - _ASKING_MARGIN:
                        kind = _SILENT if graph.word[onward] == NONE else _QUESTION
                        heapq.heappush(
                            queue, (-rank, target, onward, np.int64(token), history, kind)
                        )
            if source != NONE:
                links = with_room(links, linked + 4)
                links[linked], links[linked + 1] = source, token
                links[linked + 2], links[linked + 3], linked = arc, arrival, linked + 4
    return tokens, count, links[:linked].reshape(-1, 4), questions[:asked].reshape(-1, 3)


@inner
def _find_token(tokens: Records, token: int, merge_key: int) -> int:
    while token != NONE and tokens[token]["merge_key"] != merge_key:
        token = tokens[token]["older"]
    return token
