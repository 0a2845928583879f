"""Trying weights on lattices that already hold every score."""

from collections.abc import Callable, Iterable

import numpy as np

from asrlm.arrays import Bools, Floats, offsets
from asrlm.evaluate.matching import Rewrite
from asrlm.evaluate.wer import Transcripts, count_errors
from asrlm.lattice.graphs import join
from asrlm.lattice.lattice import END, node_count
from asrlm.lattice.paths import best_path
from asrlm.parallel import ordered_map
from asrlm.rescore.formula import Formula
from asrlm.rescore.scored import ScoredLattice

_ROUNDS, _POPULATION, _ELITE = 12, 48, 12


class Trials:
    """Lattices joined end to start, so that one best path decodes them all."""

    def __init__(
        self, lattices: Iterable[ScoredLattice], references: Transcripts, rewrite: Rewrite
    ) -> None:
        chosen = [scored for scored in lattices if len(scored.origin)]
        self._lattices = [scored.lattice for scored in chosen]
        starts = offsets(np.array([node_count(scored.arcs) - 1 for scored in chosen]))
        self._arcs = join([scored.arcs for scored in chosen], starts[:-1])
        self._scores = np.concatenate([scored.scores for scored in chosen], axis=1)
        self._references, self._rewrite = references, rewrite
        self._known: dict[tuple[int, bytes], int] = {}

    def errors(self, formula: Formula) -> int:
        words = self._arcs.word[best_path(self._arcs, formula(self._scores))]
        total = start = 0
        for index, end in enumerate(np.flatnonzero(words == END).tolist()):
            sentence, start = words[start:end], end + 1
            if (seen := (index, sentence.tobytes())) not in self._known:
                lattice = self._lattices[index]
                reference = self._references[lattice.key]
                self._known[seen] = count_errors(
                    reference, self._rewrite(lattice.spell(sentence))
                ).errors
            total += self._known[seen]
        return total


def minimise(errors: Callable[[Floats], int], start: Floats, spread: Floats) -> Floats:
    """A point with few errors, by the cross-entropy method. Where ``spread`` is 0 it stays put.

    The answer is the centre of many good points. That carries over to new data better than the
    single best one, since an error count is jagged.
    """
    random = np.random.default_rng(0)
    free: Bools = spread > 0
    centre, covariance = start.copy(), np.diag(spread[free] ** 2)
    for _ in range(_ROUNDS):
        points = np.tile(centre, (_POPULATION, 1))
        points[:, free] = random.multivariate_normal(centre[free], covariance, _POPULATION)
        distance = np.linalg.norm(points - start, axis=1)  # Breaks ties, so that nothing drifts.
        elite = points[np.lexsort((distance, list(ordered_map(errors, points))))[:_ELITE]]
        steps = (elite - centre)[:, free]
        centre, covariance = elite.mean(axis=0), (covariance + steps.T @ steps / _ELITE) / 2
    return np.where(free, centre, start)
