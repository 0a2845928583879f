"""Random small lattices, written as Kaldi writes them, and all their paths by brute force."""

import struct
from typing import NamedTuple

from hypothesis import strategies as st

from asrlm import read_lattices
from tests.helpers import saved

WORDS = ["<eps>", "a", "b", "c", "unknown", "[noise]"]
WORDS_TXT = "".join(f"{word} {number}\n" for number, word in enumerate(WORDS))


class Arc(NamedTuple):
    source: int
    target: int | None  # None for a final weight.
    word: int
    graph: float
    acoustic: float
    ids: tuple[int, ...] = ()


class Path(NamedTuple):
    words: tuple[str, ...]
    graph: float
    acoustic: float
    ids: tuple[int, ...]


@st.composite
def small_lattices(draw):
    """Arcs with epsilons, dead ends and states in no order. The first arc's source is the start."""
    size = draw(st.integers(1, 7))
    name = draw(st.permutations(range(size)))
    cost = st.integers(-8, 40).map(lambda eighths: eighths / 8)
    weight = st.tuples(
        cost, cost.map(lambda x: 8 * x), st.lists(st.integers(1, 9), max_size=2).map(tuple)
    )
    arcs = []
    for state in range(size):
        if state < size - 1:
            targets = st.lists(
                st.integers(state + 1, min(state + 2, size - 1)), min_size=state == 0, max_size=3
            )
            for target in draw(targets):
                word = draw(st.integers(0, len(WORDS) - 1))
                arcs.append(Arc(name[state], name[target], word, *draw(weight)))
        if state == size - 1 or draw(st.integers(0, 4)) == 4:
            arcs.append(Arc(name[state], None, 0, *draw(weight)))
    return arcs


def all_paths(arcs, state=None):
    """Costs, as in the file."""
    for arc in arcs:
        if arc.source == (arcs[0].source if state is None else state):
            own = (WORDS[arc.word],) * (arc.word > 0)
            for rest in [Path((), 0, 0, ())] if arc.target is None else all_paths(arcs, arc.target):
                yield Path(
                    own + rest.words,
                    arc.graph + rest.graph,
                    arc.acoustic + rest.acoustic,
                    arc.ids + rest.ids,
                )


def paths_of(lattice, node=0):
    """The same for a lattice that the package has read."""
    ids, start, end = lattice.alignments
    for index, (source, target, word) in enumerate(zip(*lattice.arcs, strict=True)):
        if source == node:
            for rest in [Path((), 0, 0, ())] if word == 1 else paths_of(lattice, target):
                yield Path(
                    (lattice.words[word],) * int(word > 1) + rest.words,
                    rest.graph - float(lattice.graph[index]),
                    rest.acoustic - float(lattice.acoustic[index]),
                    (*ids[start[index] : end[index]].tolist(), *rest.ids),
                )


def scored_paths(lattice):
    """Each path's words and total, best first."""
    scale, penalty = lattice.scales
    totals = (
        (-path.acoustic - scale * (path.graph + penalty * len(path.words)), path.words)
        for path in paths_of(lattice)
    )
    return [(words, total) for total, words in sorted(totals, reverse=True)]


def best_totals(lattice):
    return dict(reversed(scored_paths(lattice)))


def as_text(key, arcs, spell=str):
    lines = [key]
    for arc in arcs:
        weight = f"{arc.graph},{arc.acoustic},{'_'.join(map(str, arc.ids))}"
        middle = "" if arc.target is None else f"{arc.target}\t{spell(arc.word)}\t"
        lines.append(f"{arc.source}\t{middle}{weight}")
    return ("\n".join(lines) + "\n\n").encode()


def as_binary(key, arcs):
    def weight(arc):
        return struct.pack(f"<ffi{len(arc.ids)}i", arc.graph, arc.acoustic, len(arc.ids), *arc.ids)

    states = 1 + max(max(arc.source, arc.target or 0) for arc in arcs)
    header = (0x7EB2FDD6, 6, b"vector", 16, b"compactlattice44", 2, 0, 3, arcs[0].source, states, 0)
    record = key.encode() + b" " + struct.pack("<ii6si16siiQqqq", *header)
    never = Arc(0, None, 0, float("inf"), float("inf"))
    for state in range(states):
        leaving = [arc for arc in arcs if arc.source == state and arc.target is not None]
        record += weight(next((arc for arc in arcs if arc[:2] == (state, None)), never))
        record += struct.pack("<q", len(leaving))
        for arc in leaving:
            record += (
                struct.pack("<ii", arc.word, arc.word) + weight(arc) + struct.pack("<i", arc.target)
            )
    return record


def read(content, words=WORDS_TXT, name="lat", **options):
    with saved(content, name) as path, saved(words, "words.txt") as table:
        return list(read_lattices(path, words=table, **options))


def lattices():
    """Such lattices as the package reads them, under some scales."""
    scales = st.tuples(st.sampled_from([1, 8, 16]), st.sampled_from([0, 0.5, -1]))
    return st.builds(
        lambda arcs, at: read(as_text("u", arcs))[0].scaled(*at), small_lattices(), scales
    )
