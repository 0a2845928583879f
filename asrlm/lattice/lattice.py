"""The lattice that every format is read into."""

from dataclasses import dataclass
from typing import NamedTuple

from asrlm.arrays import Floats, Ints
from asrlm.text.marks import Joiner

EPSILON, END = 0, 1
NON_WORDS = ("<eps>", "</s>")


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


@dataclass(frozen=True)
class Lattice:
    """Arcs index ``words``, which starts with ``NON_WORDS``. Scores are natural logs, not costs."""

    key: str
    words: tuple[str, ...]
    arcs: Arcs
    graph: Floats
    acoustic: Floats
    alignments: Alignments
    joiner: Joiner | None = None  # Where the words are marked subwords, to be joined in results.

    def spell(self, word_ids: Ints) -> tuple[str, ...]:
        """The real words among ``word_ids``."""
        tokens = tuple(self.words[word] for word in word_ids.tolist() if word > END)
        return self.joiner.words(tokens) if self.joiner else tokens
