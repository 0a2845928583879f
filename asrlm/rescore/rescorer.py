"""Rescoring streams of lattices."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter
from typing import TypeVar

from asrlm.errors import require
from asrlm.lattice.batching import batches
from asrlm.lattice.decoding import Hypothesis
from asrlm.lattice.joining import with_joiner
from asrlm.lattice.lattice import Lattice
from asrlm.models.kenlm_binary import KenlmModel
from asrlm.models.loading import load_model
from asrlm.ngram.model import NgramModel
from asrlm.ngram.storage import read_ngram
from asrlm.parallel import in_background, ordered_map
from asrlm.rescore.checks import FitCheck
from asrlm.rescore.first_pass import FirstPass
from asrlm.rescore.formula import Formula
from asrlm.rescore.neural_pass import neural_pass
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.scored import ScoredLattice

Result = TypeVar("Result")

_ARCS_A_TURN = 150_000  # Dense lattices must not all go to one thread.
# The costly models seldom favour a path that the cheap ones put this many beams behind.
_FIRST_PASS_BEAMS = 3
_KENLM_BEAM = 12.0
# With n-grams alone, only a lattice that grew this many times is worth pruning.
_MOST_SWELLING = 8


class Rescorer:
    """Loads the models once, and rescores any number of lattices."""

    def __init__(self, options: RescoreOptions) -> None:
        require(
            bool(options.lm),
            "no language model is named. Give --lm an ARPA file or an RNNLM folder, or give "
            "--config the settings that `asrlm tune` wrote.",
        )
        self.options = options
        self.states_evaluated = 0
        with in_background(
            lambda: read_ngram(options.old_lm, options.words) if options.old_lm else None
        ) as old_lm:
            self.models = [load_model(path, options.device) for path in options.lm]
            self.old_lm = old_lm()
        self._fit = FitCheck(self.old_lm, self.models, options)

    def rescore(
        self, lattices: Iterable[Lattice], options: RescoreOptions | None = None
    ) -> Iterator[Hypothesis]:
        """A hypothesis for every lattice, in order. One with no path has no words.

        ``options`` may give other numbers for the same models.
        """
        return self.search(lattices, options or self.options, ScoredLattice.hypothesis)

    def rescore_one(self, lattice: Lattice) -> Hypothesis:
        """The same for one lattice. Many at once go several times faster."""
        return next(self.rescore([lattice]))

    def rescore_to_lattices(self, lattices: Iterable[Lattice]) -> Iterator[Lattice]:
        """The paths that survive a wider search, with new graph scores."""
        return self.search(lattices, self.options, ScoredLattice.to_lattice, wide=True)

    def search(
        self,
        lattices: Iterable[Lattice],
        options: RescoreOptions,
        finish: Callable[[ScoredLattice, RescoreOptions], Result],
        wide: bool = False,
    ) -> Iterator[Result]:
        """What ``finish`` makes of each lattice's surviving paths and their scores."""

        def search_batch(batch: list[Lattice]) -> list[Result]:
            own = self.options_for(batch[0], options, wide)
            return [finish(scored, own) for scored in self._search(batch, own)]

        return chain.from_iterable(ordered_map(search_batch, self._checked_batches(lattices)))

    def with_joiner(self, lattice: Lattice) -> Lattice:
        """``lattice``, set to join its subwords if it and the models are in marked ones."""
        marks = [] if self.options.keep_subwords else [m.vocabulary.mark for m in self.models]
        return with_joiner(lattice, marks, self.options.silence)

    def options_for(
        self, lattice: Lattice, options: RescoreOptions, wide: bool = False
    ) -> RescoreOptions:
        """``options`` with the defaults that suit this input and these models."""
        costly = [model for model in self.models if not isinstance(model, NgramModel)]
        orders = [model.order for model in costly if isinstance(model, KenlmModel)]
        if orders and len(orders) == len(costly):
            # KenLM answers only through Python, but fast enough for a nearly exact search.
            beam = _KENLM_BEAM if options.beam is None and not lattice.is_list else options.beam
            options = replace(
                options, beam=beam, merge_words=max(options.merge_words, max(orders) - 1)
            )
        looks_ahead_by_guesses = lattice.graph_kind == "none" and len(costly) == len(self.models)
        return options.for_input(lattice, wide or looks_ahead_by_guesses)

    def _checked_batches(self, lattices: Iterable[Lattice]) -> Iterator[list[Lattice]]:
        """The lattices of a batch share their defaults."""
        for _, alike in groupby(lattices, attrgetter("scales", "graph_kind", "is_list")):
            for batch in batches(alike, _ARCS_A_TURN):
                self._fit.check(batch)
                yield list(map(self.with_joiner, batch))

    def _search(self, batch: list[Lattice], options: RescoreOptions) -> Iterator[ScoredLattice]:
        first_pass = FirstPass(self.old_lm, self.models, options)
        formula, beam = Formula.of(options), _FIRST_PASS_BEAMS * options.search_beam
        if not formula.weights[list(first_pass.costly)].any():
            for scored in map(first_pass, batch):
                swollen = len(scored.origin) > _MOST_SWELLING * len(scored.lattice.graph)
                yield scored.pruned(formula, beam) if swollen else scored
            return
        for together in batches(first_pass(lattice).pruned(formula, beam) for lattice in batch):
            searched, states = neural_pass(together, first_pass.costly, first_pass.shown, options)
            self.states_evaluated += states
            yield from searched
