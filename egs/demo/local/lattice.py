"""Word lattices: read from PocketSphinx, prune, and write for Kaldi."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple

EPSILON = "<eps>"
END = "</s>"
LM_SCALE = 10.0


class Arc(NamedTuple):
    """Costs are negated natural logs."""

    source: int
    target: int
    word: str
    graph: float
    acoustic: float

    @property
    def cost(self) -> float:
        return self.graph + self.acoustic / LM_SCALE


# Sorted, with states numbered in topological order from 0. END arcs enter the one final state.
Lattice = list[Arc]


def read_slf(text: str, unigram: Mapping[str, float]) -> Lattice:
    """Read PocketSphinx's SLF, in which a link scores the word at its start node."""
    lines = [line.split() for line in text.splitlines() if not line.startswith("#")]
    records = [dict(field.split("=") for field in line) for line in lines]
    words = {int(node["I"]): node["W"] for node in records if "I" in node}
    links = [(int(link["S"]), int(link["E"]), -float(link["a"])) for link in records if "J" in link]
    end = next(int(record["end"]) for record in records if "end" in record)
    # The end node may hold a word, which no link scores.
    links.append((end, len(words), 0.0))
    arcs = [Arc(len(words), len(words) + 1, END, -math.log(unigram[END]), 0.0)]
    for source, target, acoustic in links:
        word = EPSILON if words[source].startswith("!") else words[source]
        graph = 0.0 if word == EPSILON else -math.log(unigram[word])
        arcs.append(Arc(source, target, word, graph, round(acoustic, 2)))
    return sort_topologically(arcs)


def sort_topologically(arcs: Iterable[Arc]) -> Lattice:
    arcs = list(arcs)
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for arc in arcs:
        sorter.add(arc.target, arc.source)
    rank = {state: index for index, state in enumerate(sorter.static_order())}
    return sorted(arc._replace(source=rank[arc.source], target=rank[arc.target]) for arc in arcs)


def costs_to_end(lattice: Lattice) -> dict[int, float]:
    final = next(arc.target for arc in lattice if arc.word == END)
    best = defaultdict(lambda: math.inf, {final: 0.0})
    for arc in reversed(lattice):
        best[arc.source] = min(best[arc.source], arc.cost + best[arc.target])
    return best


def prune(lattice: Lattice, max_arcs: int) -> Lattice:
    """Keep the arcs of the best paths, at the widest beam that leaves at most ``max_arcs``."""
    forward, backward = defaultdict(lambda: math.inf, {0: 0.0}), costs_to_end(lattice)
    for arc in lattice:
        forward[arc.target] = min(forward[arc.target], forward[arc.source] + arc.cost)
    through = [forward[arc.source] + arc.cost + backward[arc.target] for arc in lattice]
    # The margin stops rounding from dropping only part of a path.
    limit = sorted(through)[max_arcs] - 1e-6 if len(lattice) > max_arcs else math.inf
    return sort_topologically(a for a, cost in zip(lattice, through, strict=True) if cost < limit)


def format_kaldi(key: str, lattice: Lattice, word_ids: Mapping[str, int]) -> str:
    """A text compact lattice. END arcs become final weights."""
    lines = [f"{key} "]
    for arc in lattice:
        weight = f"{arc.graph:.4f},{arc.acoustic:.2f},"
        fields = () if arc.word == END else (arc.target, word_ids[arc.word])
        lines.append("\t".join(map(str, (arc.source, *fields, weight))))
    return "\n".join(lines) + "\n\n"
