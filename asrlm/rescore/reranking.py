"""Plain lists of (text, score), as an end-to-end recogniser gives them."""

import math
from collections.abc import Sequence

from asrlm.errors import InputError
from asrlm.files import fields_of
from asrlm.lattice.formats.nbest.entries import Entry, as_lattice, parse_score
from asrlm.lattice.lattice import END, NOT_SPOKEN, Lattice
from asrlm.lattice.nbest import best_paths

Candidate = tuple[str, float]


def as_list(number: int, candidates: Sequence[Candidate]) -> Lattice:
    where = f"list {number}"
    try:
        scored = [
            (" ".join(fields_of(text)), parse_score(float(score), where))
            for text, score in candidates
        ]
    except (AttributeError, TypeError, ValueError):
        raise InputError(f"{where}: expected pairs of a text and its score.") from None
    return as_lattice(where, [Entry(rank, *pair) for rank, pair in enumerate(scored)])


def ranked(candidates: Sequence[Candidate], rescored: Lattice) -> list[Candidate]:
    """The texts with their totals, best first. One that the search dropped has -inf."""
    paths, gains = best_paths(rescored, len(candidates)), {}
    for path, gain in zip(
        paths.each(), paths.sums(rescored.totals() - rescored.acoustic), strict=True
    ):
        words = rescored.arcs.word[path].tolist()
        gains[tuple(rescored.words[word] for word in words if word > END)] = gain

    def total(text: str, score: float) -> float:
        words = fields_of(text)
        gain = gains.get(tuple(word for word in words if word not in NOT_SPOKEN), -math.inf)
        return -math.inf if math.isnan(score) else score + gain

    totals = [(text, total(text, float(score))) for text, score in candidates]
    return sorted(totals, key=lambda pair: -pair[1])
