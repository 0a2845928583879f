"""The lattice that every format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.kernels import kernel
from asrlm.lattice.options import Scales
from asrlm.text.marks import Joiner

EPSILON, END = 0, 1
NON_WORDS = ("<eps>", "</s>")
NOT_SPOKEN = frozenset(("", "<eps>", "<s>", "</s>"))


class Arcs(NamedTuple):
    """A graph whose arcs are sorted by source and lead to higher nodes.

    Paths run from node 0 to the last node. The arcs into that node, and no others, carry ``END``,
    and a node has at most one of them. With no path there are no arcs.
    """

    source: Ints
    target: Ints
    word: Ints


def node_count(arcs: Arcs) -> int:
    return int(arcs.target.max(initial=0)) + 1


class Alignments(NamedTuple):
    """Each arc's transition ids, as a span of ``ids``."""

    ids: Ints
    start: Ints
    end: Ints


def no_alignments(arc_count: int) -> Alignments:
    nothing = np.zeros(arc_count, np.int32)
    return Alignments(nothing[:0], nothing, nothing)


def number_words(
    spellings: Sequence[str], not_spoken: frozenset[str] = NOT_SPOKEN
) -> tuple[tuple[str, ...], Ints]:
    """A lattice's ``words`` for these spellings, and the index there of each."""
    rest = spellings[1:]
    if rest and not spellings[0] and len(not_spoken.union(rest)) == len(not_spoken) + len(rest):
        numbers = np.arange(END, END + len(spellings), dtype=np.int32)  # The usual case, faster.
        numbers[0] = EPSILON
        return (*NON_WORDS, *rest), numbers
    ids = dict.fromkeys(not_spoken, EPSILON)
    shift = len(NON_WORDS) - len(ids)
    found = [ids.setdefault(word, len(ids) + shift) for word in spellings]
    return (*NON_WORDS, *islice(ids, len(not_spoken), None)), np.array(found, np.int32)


# Whether the graph scores are absent, mean something only on whole paths, or are each word's own.
GraphKind = Literal["none", "path", "word"]


@dataclass(frozen=True)
class Lattice:
    """Arcs index ``words``, which starts with ``NON_WORDS``. Scores are natural logs, not costs.

    An n-best list is a lattice with a chain of arcs for each hypothesis.
    """

    key: str
    words: tuple[str, ...]
    arcs: Arcs
    graph: Floats
    acoustic: Floats
    alignments: Alignments
    times: Floats | None = None  # Each arc's start and end in seconds, if they are its word's.
    scales: Scales = field(default_factory=Scales)
    graph_kind: GraphKind = "path"
    is_list: bool = False
    joiner: Joiner | None = None  # Where the words are marked subwords, to be joined in results.
    fault: str | None = None  # Why it could not be read, and has no path.

    @property
    def kind(self) -> dict[str, Any]:
        """The fields from which rescoring takes its defaults."""
        return {"scales": self.scales, "graph_kind": self.graph_kind, "is_list": self.is_list}

    def spell(self, word_ids: Ints) -> tuple[str, ...]:
        """The real words among ``word_ids``."""
        words = self.words
        tokens = tuple([words[word] for word in word_ids.tolist() if word > END])
        return self.joiner.words(tokens) if self.joiner else tokens

    def totals(self) -> Floats:
        """Each arc's score under ``scales``."""
        return _totals(self.acoustic, self.graph, self.arcs.word, *map(float, self.scales))

    def log_weights(self) -> Floats:
        """``totals`` in the units of a probability: the LM's, or a one-score list's own."""
        return self.totals() / max(self.scales.lm_scale, 1)

    def scaled(self, lm_scale: float | None, word_penalty: float | None) -> "Lattice":
        """The same lattice with other scales, where they are given."""
        scales = Scales(
            self.scales.lm_scale if lm_scale is None else lm_scale,
            self.scales.word_penalty if word_penalty is None else word_penalty,
        )
        return self if scales == self.scales else replace(self, scales=scales)

    def with_arcs(self, arcs: Arcs, origin: Ints, **changes: Any) -> "Lattice":
        """Another graph, in which each arc is a copy of the one that ``origin`` names."""
        ids, start, end = self.alignments
        copied: dict[str, Any] = {
            "graph": self.graph[origin],
            "acoustic": self.acoustic[origin],
            "alignments": Alignments(ids, start[origin], end[origin]),
            "times": None if self.times is None else self.times[origin],
        }
        return replace(self, arcs=arcs, **copied | changes)


@kernel
def _totals(acoustic: Floats, graph: Floats, word: Ints, scale: float, penalty: float) -> Floats:
    totals = np.empty(len(word))
    for arc in range(len(word)):
        totals[arc] = acoustic[arc] + scale * (graph[arc] - penalty * (word[arc] > END))
    return totals
