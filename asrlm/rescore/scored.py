"""A lattice with every model's score on its arcs."""

import math
from dataclasses import dataclass

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.lattice.decoding import Hypothesis, decode
from asrlm.lattice.graphs import chains, connect
from asrlm.lattice.lattice import Arcs, Lattice
from asrlm.lattice.nbest import search_paths
from asrlm.lattice.paths import arcs_within, best_path
from asrlm.rescore.formula import Formula
from asrlm.rescore.options import RescoreOptions


@dataclass(frozen=True)
class ScoredLattice:
    """Paths of ``lattice``, with its nodes split wherever a model tells histories apart."""

    lattice: Lattice
    arcs: Arcs
    origin: Ints  # For each arc, the one in ``lattice`` that it copies.
    scores: Floats  # A column for each arc.

    def to_lattice(self, options: RescoreOptions) -> Lattice:
        """A lattice whose graph scores hold the new LM score, but not the word penalty."""
        graph = Formula.of(options).lm_part()(self.scores).astype(np.float32)
        changes = {"graph": graph, "scales": options.scales, "graph_kind": "path"}
        return self.lattice.with_arcs(self.arcs, self.origin, **changes)

    def hypothesis(self, options: RescoreOptions) -> Hypothesis:
        if options.decode == "mbr":
            return decode(self.to_lattice(options), "mbr")
        totals = Formula.of(options)(self.scores)
        path = best_path(self.arcs, totals)
        score = options.scales.lm_scale * float(totals[path].sum()) if len(path) else -math.inf
        return Hypothesis(self.lattice.key, self.lattice.spell(self.arcs.word[path]), score)

    def pruned(self, formula: Formula, beam: float) -> "ScoredLattice":
        kept = arcs_within(self.arcs, formula(self.scores), beam)
        return self if len(kept) == len(self.origin) else self.restricted(kept)

    def as_list(self, formula: Formula, count: int) -> tuple["ScoredLattice", Ints]:
        """The best ``count`` word sequences as separate paths, and their arcs one after another."""
        first, chosen = search_paths(self.arcs, formula(self.scores), count)
        source, target, order = chains(np.diff(first))
        kept = chosen[order]
        arcs, scores = Arcs(source, target, self.arcs.word[kept]), self.scores.take(kept, axis=1)
        return ScoredLattice(self.lattice, arcs, self.origin[kept], scores), np.argsort(order)

    def restricted(self, chosen: Ints) -> "ScoredLattice":
        arcs, kept = connect(self.arcs, chosen)
        return ScoredLattice(self.lattice, arcs, self.origin[kept], self.scores.take(kept, axis=1))
