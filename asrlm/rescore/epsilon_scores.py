"""An SLF lattice's LM scores on the arcs of their words, as a linear mixture needs them."""

from collections import defaultdict

import numpy as np

from asrlm.errors import require
from asrlm.lattice.graphs import connect
from asrlm.lattice.lattice import END, EPSILON, Arcs, Lattice

_MOST_COPIES = 1_000_000
_TOO_MANY = "too many ways lead through its !NULL links for --mix linear. Prune the lattice."


def with_scores_on_words(lattice: Lattice) -> Lattice:
    """Pass each epsilon's graph score on to the next word, splitting nodes by what they owe.

    Back-off weights and the score of ``</s>`` often lie on epsilons.
    """
    if not lattice.graph[lattice.arcs.word == EPSILON].any():
        return lattice
    copies: dict[int, dict[float, int]] = defaultdict(dict, {0: {0.0: 0}})
    rows, count, most = [], 1, _MOST_COPIES + len(lattice.graph)
    columns = (column.tolist() for column in (*lattice.arcs, lattice.graph))
    for arc, (source, target, word, score) in enumerate(zip(*columns, strict=True)):
        for owed, node in copies[source].items():
            passed, paid = (round(owed + score, 4), 0) if word == EPSILON else (0, owed + score)
            copy = copies[target].setdefault(passed, count)
            count += copy == count
            require(count <= most, f"utterance {lattice.key}: {_TOO_MANY}")
            rows.append((node, copy, arc, paid))
    *ends, graph = zip(*rows, strict=True)
    source, target, origin = (np.array(column, np.int32) for column in ends)
    word = lattice.arcs.word[origin]
    target[word == END] = count
    arcs, kept = connect(Arcs(source, target, word), np.arange(len(word)))
    return lattice.with_arcs(arcs, origin[kept], graph=np.array(graph, np.float32)[kept])
