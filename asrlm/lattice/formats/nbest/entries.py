"""What every layout is read into."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asrlm.arrays import offsets
from asrlm.errors import InputError
from asrlm.files import fields_of
from asrlm.lattice.graphs import chains
from asrlm.lattice.lattice import END, Arcs, Lattice, no_alignments, number_words
from asrlm.lattice.options import MAX_SCORE, Scales

# End-to-end recognisers' scores are log-probabilities, which already hold a language model.
ONE_SCORE = Scales(lm_scale=0.3)


class Entry(NamedTuple):
    """A hypothesis. Scores are natural logs, and a list with one score has no ``lm``."""

    rank: int
    text: str
    acoustic: float
    lm: float | None = None

    @property
    def is_possible(self) -> bool:
        return abs(self.acoustic) <= MAX_SCORE and abs(self.lm or 0) <= MAX_SCORE


def parse_score(field: object, where: str) -> float:
    try:
        if isinstance(field, str | int | float) and not (score := float(field)) > MAX_SCORE:
            return score
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{where}: expected a score, such as -4.2, but found {field!r}.")


def grouped(entries: Iterable[tuple[str, Entry]]) -> Iterator[Lattice]:
    """A list for each utterance, in the order of their first lines, wherever the others are."""
    lists: dict[str, list[Entry]] = {}
    for key, entry in entries:
        lists.setdefault(key, []).append(entry)
    return (as_lattice(key, own) for key, own in lists.items())


def as_lattice(key: str, entries: Sequence[Entry], scales: Scales | None = None) -> Lattice:
    """Hypotheses whose score is NaN or -inf are left out, unless all are: then they tie."""
    has_lm = any(entry.lm is not None for entry in entries)
    ranked = sorted(entries, key=lambda entry: entry.rank)
    usable = [entry for entry in ranked if entry.is_possible]
    usable = usable or [Entry(entry.rank, entry.text, 0) for entry in ranked]
    # An empty hypothesis is one epsilon, and each ends in a place for `END`.
    paths = [[*(fields_of(entry.text) or [""]), ""] for entry in usable]
    words, word = number_words([token for path in paths for token in path])
    lengths = np.array(list(map(len, paths)), np.int64)
    bounds, scores = offsets(lengths), np.zeros((2, len(word)), np.float32)
    word[bounds[1:] - 1] = END
    scores[:, bounds[:-1]] = [e.lm or 0 for e in usable], [e.acoustic for e in usable]
    source, target, order = chains(lengths)
    return Lattice(
        key,
        words,
        Arcs(source, target, word[order]),
        scores[0, order],
        scores[1, order],
        no_alignments(len(word)),
        scales=scales or (Scales() if has_lm else ONE_SCORE),
        graph_kind="path" if has_lm else "none",
        is_list=True,
    )
