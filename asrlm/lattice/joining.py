"""Lattices of marked subwords as lattices of words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from asrlm.errors import InputError
from asrlm.lattice.graphs import connect
from asrlm.lattice.lattice import (
    END,
    EPSILON,
    Arcs,
    Lattice,
    no_alignments,
    node_count,
    number_words,
)
from asrlm.text.marks import NOISES, Joiner, Mark, find_mark, joins, shared_mark

_LATTICES_TO_JUDGE = 20
_MOST_PARTS = 5_000_000


def with_joiners(lattices: Iterable[Lattice]) -> Iterator[Lattice]:
    """The same lattices, set to join their subwords if the first few show marks."""
    lattices = iter(lattices)
    opening = list(islice(lattices, _LATTICES_TO_JUDGE))
    mark = find_mark(set().union(*(lattice.words for lattice in opening)))
    return (with_joiner(lattice, [mark], NOISES) for lattice in chain(opening, lattices))


def with_joiner(lattice: Lattice, known: Iterable[Mark | None], noises: Iterable[str]) -> Lattice:
    """``lattice``, set to join its subwords if it shares one of the ``known`` marks."""
    mark = shared_mark(lattice.words, known)
    return replace(lattice, joiner=Joiner(mark, frozenset(noises))) if mark else lattice


class _Part(NamedTuple):
    """The best way to spell the start of a word. The graph score has each token's penalty."""

    graph: float
    acoustic: float
    start: float
    end: float


_Parts = dict[tuple[int, int, str], _Part]


def in_words(lattice: Lattice) -> Lattice:
    """A lattice with an arc for each word. Of the ways to split a word, the best is kept."""
    if lattice.joiner is None or not len(lattice.graph):
        return lattice
    speller, penalty = _Speller(lattice, lattice.joiner), lattice.scales.word_penalty
    times = np.zeros((len(lattice.graph), 2)) if lattice.times is None else lattice.times
    graph = lattice.graph - penalty * (lattice.arcs.word > END)
    columns = (column.tolist() for column in (*lattice.arcs, graph, lattice.acoustic, *times.T))
    for source, target, token, *numbers in zip(*columns, strict=True):
        speller.follow(source, target, token, _Part(*numbers))

    sources, targets, texts = zip(*speller.arcs, strict=True)
    words, word = number_words(texts)
    source, target = (np.array(ends, np.int32) for ends in (sources, targets))
    ending = target == speller.nodes[node_count(lattice.arcs) - 1][END]
    word[ending], target[ending] = END, speller.node_count
    arcs, kept = connect(Arcs(source, target, word), np.arange(len(word)))
    found = np.array(list(speller.arcs.values()))[kept]
    return replace(
        lattice,
        words=words,
        arcs=arcs,
        graph=(found[:, 0] + penalty * (arcs.word > END)).astype(np.float32),
        acoustic=found[:, 1].astype(np.float32),
        alignments=no_alignments(len(kept)),
        times=None if lattice.times is None else found[:, 2:].copy(),
        joiner=None,
    )


class _Speller:
    """Carries unfinished words along the arcs, and makes an arc wherever one may end.

    A new node is an old one and the token before it, which decides what may start a word there.
    """

    def __init__(self, lattice: Lattice, joiner: Joiner) -> None:
        self._lattice, self._work = lattice, 0
        self._pieces = list(map(joiner.piece, lattice.words))
        self.nodes: dict[int, dict[int, int]] = defaultdict(dict, {0: {EPSILON: 0}})
        self.node_count = 1
        self.arcs: _Parts = {}  # By source, target and word.
        self._unfinished: dict[int, _Parts] = defaultdict(dict)  # By source, last token and text.

    def follow(self, source: int, target: int, token: int, arc: _Part) -> None:
        spoken, longer = token > END, []
        bare = self._pieces[token].text if spoken else ""
        for (origin, last, text), part in self._unfinished[source].items():
            if token == EPSILON or self._joins(last, token):
                summed = part.graph + arc.graph, part.acoustic + arc.acoustic, part.start, arc.end
                longer.append((origin, token if spoken else last, text + bare, _Part(*summed)))
        for last, origin in self.nodes[source].items():
            if not spoken:
                after = self._node(target, last if token == EPSILON else END)
                self._keep_best(self.arcs, (origin, after, ""), arc)
            elif not self._joins(last, token):
                longer.append((origin, token, bare, arc))
        for origin, last, text, part in longer:
            self._keep_best(self._unfinished[target], (origin, last, text), part)
            if spoken:
                self._keep_best(self.arcs, (origin, self._node(target, last), text), part)
        self._work += len(longer)
        if self._work > _MOST_PARTS:
            raise InputError(
                f"utterance {self._lattice.key} spells too many words. Prune it first."
            )

    def _joins(self, left: int, right: int) -> bool:
        return joins(self._pieces[left], self._pieces[right])

    def _node(self, old: int, last: int) -> int:
        number = self.nodes[old].setdefault(last, self.node_count)
        self.node_count += number == self.node_count
        return number

    def _keep_best(self, table: _Parts, key: tuple[int, int, str], part: _Part) -> None:
        old, scale = table.get(key), self._lattice.scales.lm_scale
        if old is None or part.acoustic + scale * part.graph > old.acoustic + scale * old.graph:
            table[key] = part
