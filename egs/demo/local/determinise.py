"""Keep only the best alignment of each word sequence, as Kaldi's decoders do."""

import heapq
import math
from collections import defaultdict

from lattice import EPSILON, LM_SCALE, Arc, Lattice, costs_to_end, sort_topologically

# Input states, each with the acoustic cost that no output arc has carried yet.
Subset = tuple[tuple[int, float], ...]


def determinise(lattice: Lattice, beam: float, max_states: int) -> Lattice:
    """Subset construction, best paths first. A word's graph cost must be the same on every arc.

    The result has no epsilons. Past ``max_states`` it has dead ends, which pruning removes.
    """
    leaving: dict[int, list[Arc]] = defaultdict(list)
    for arc in lattice:
        leaving[arc.source].append(arc)
    to_end = costs_to_end(lattice)
    graph = {arc.word: arc.graph for arc in lattice}
    start: Subset = ((0, 0.0),)
    ids, expanded, arcs = {start: 0}, set(), []
    queue = [(to_end[0], 0.0, start)]
    while queue and len(expanded) < max_states:
        _, so_far, subset = heapq.heappop(queue)
        if subset in expanded:
            continue
        expanded.add(subset)
        for word, reached in follow_words(subset, leaving).items():
            acoustic = min(reached.values())
            target = tuple(sorted((s, round(cost - acoustic, 2)) for s, cost in reached.items()))
            forward = so_far + graph[word] + acoustic / LM_SCALE
            total = forward + min(cost / LM_SCALE + to_end[state] for state, cost in target)
            if total <= to_end[0] + beam:
                target_id = ids.setdefault(target, len(ids))
                arcs.append(Arc(ids[subset], target_id, word, graph[word], acoustic))
                heapq.heappush(queue, (total, forward, target))
    return sort_topologically(arcs)


def follow_words(subset: Subset, leaving: dict[int, list[Arc]]) -> dict[str, dict[int, float]]:
    """Per next word, the states it reaches after any epsilons, with their acoustic costs."""
    reached: dict[str, dict[int, float]] = defaultdict(dict)
    pending = reached[EPSILON] = dict(subset)
    while pending:
        state = min(pending)
        cost = pending.pop(state)
        for arc in leaving[state]:
            costs = reached[arc.word]
            costs[arc.target] = min(costs.get(arc.target, math.inf), cost + arc.acoustic)
    del reached[EPSILON]
    return reached
