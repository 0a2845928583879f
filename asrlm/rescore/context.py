"""What left-to-right networks remember of each recording's earlier utterances."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from asrlm.lattice.lattice import END, Lattice
from asrlm.lattice.paths import best_path
from asrlm.models.spelling import read_on
from asrlm.rescore.formula import Formula
from asrlm.rescore.passes import Passes
from asrlm.rescore.scored import ScoredLattice


class Context:
    """Models are known by their rows, and recordings by their numbers."""

    def __init__(self) -> None:
        self._states: dict[tuple[int, int], Any] = {}

    def search(self, passes: Passes, turn: Mapping[int, Lattice]) -> dict[int, ScoredLattice]:
        """Search each recording's next lattice, and remember its best path."""
        lattices = list(turn.values())
        found = dict(zip(turn, passes(lattices, self._starts(passes, turn)), strict=True))
        heard = {own: words for own, scored in found.items() if (words := _heard(passes, scored))}
        for row, states in self._starts(passes, heard).items() if heard else ():
            model = passes.left_to_right[row]
            after = read_on(model, states, list(heard.values()), lattices[0].is_list)
            for place, recording in enumerate(heard):
                self._states[row, recording] = model.take(after, np.array([place]))
        return found

    def _starts(self, passes: Passes, recordings: Iterable[int]) -> dict[int, Any]:
        return {
            row: model.join([self._states.get((row, own), model.start()) for own in recordings])
            for row, model in passes.left_to_right.items()
        }


def _heard(passes: Passes, scored: ScoredLattice) -> list[str]:
    """The words of the best path that the models see."""
    path = best_path(scored.arcs, Formula.of(passes.options)(scored.scores))
    words, shown = scored.arcs.word[path].tolist(), passes.first_pass.shown(scored.lattice)
    return [scored.lattice.words[word] for word in words if word > END and shown[word]]
