"""The passes that a batch of lattices goes through, from the cheap models to the costly ones."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from asrlm.lattice.batching import batches
from asrlm.lattice.lattice import Lattice
from asrlm.models.protocol import LanguageModel, Model, reads_trees
from asrlm.ngram.model import NgramModel
from asrlm.rescore.first_pass import FirstPass
from asrlm.rescore.formula import Formula
from asrlm.rescore.neural_pass import neural_pass
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.scored import ScoredLattice
from asrlm.rescore.sentence_pass import Candidates, sentence_pass

# The costly models seldom favour a path that the cheap ones put this many beams behind.
_FIRST_PASS_BEAMS = 3
# With n-grams alone, only a lattice that grew this many times is worth pruning.
_MOST_SWELLING = 8
_LATTICE_PATHS = 50


class Models(NamedTuple):
    old_lm: NgramModel | None
    new: list[Model]
    boost: NgramModel | None


class Passes:
    """For lattices that share their defaults. ``states_made`` counts those of the neural pass."""

    def __init__(self, models: Models, options: RescoreOptions, are_lists: bool) -> None:
        self.states_made = 0
        self.first_pass = FirstPass(*models, options)
        self._paths = options.paths or (sys.maxsize if are_lists else _LATTICE_PATHS)
        self.options, self._formula = options, Formula.of(options)
        costly = self.first_pass.costly
        self._costly = costly if self._formula.weights[list(costly)].any() else {}
        self.left_to_right = {
            row: cast(LanguageModel[Any], model)
            for row, model in self._costly.items()
            if model.direction == "forward"
        }
        self._by_word = {
            row: model
            for row, model in self.left_to_right.items()
            if not (are_lists and reads_trees(model))
        }
        self._by_sentence = {row: m for row, m in self._costly.items() if row not in self._by_word}

    def __call__(self, batch: list[Lattice], starts: Mapping[int, Any]) -> Iterator[ScoredLattice]:
        """``starts`` may hold, by a model's row, the state that each lattice goes on from."""
        formula, beam = self._formula, _FIRST_PASS_BEAMS * self.options.search_beam
        if not self._costly:
            for scored in map(self.first_pass, batch):
                swollen = len(scored.origin) > _MOST_SWELLING * len(scored.lattice.graph)
                yield scored.pruned(formula, beam) if swollen else scored
            return
        done = 0
        for together in batches(self.first_pass(own).pruned(formula, beam) for own in batch):
            rows, done = done + np.arange(len(together)), done + len(together)
            own = {row: self.left_to_right[row].take(starts[row], rows) for row in starts}
            yield from self._sentence_pass(self._neural_pass(together, own), own)

    def _neural_pass(
        self, batch: list[ScoredLattice], starts: Mapping[int, Any]
    ) -> list[ScoredLattice]:
        if not self._by_word:
            return batch
        searched, states = neural_pass(
            batch, self._by_word, starts, self.first_pass.shown, self.options
        )
        self.states_made += states
        for scored in searched:  # A network is a better stand-in than the first pass had.
            scored.scores[list(self._by_sentence)] = scored.scores[next(iter(self._by_word))]
        return searched

    def _sentence_pass(
        self, batch: list[ScoredLattice], starts: Mapping[int, Any]
    ) -> list[ScoredLattice]:
        if not self._by_sentence:
            return batch
        options, formula = self.options, self._formula
        lists = [
            Candidates.of(
                scored.pruned(formula, options.search_beam),
                formula,
                self._paths,
                self.first_pass.shown(scored.lattice),
            )
            for scored in batch
        ]
        sentence_pass(lists, self._by_sentence, starts)
        return [own.scored for own in lists]
