"""Rescoring streams of lattices."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from asrlm.errors import require
from asrlm.lattice.lattice import Lattice
from asrlm.models.kenlm_binary import KenlmModel
from asrlm.models.loading import load_model
from asrlm.ngram.storage import read_ngram
from asrlm.parallel import in_background, ordered_map
from asrlm.rescore.checks import FitCheck
from asrlm.rescore.first_pass import FirstPass
from asrlm.rescore.neural_pass import neural_pass
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.scored import Hypothesis, ScoredLattice, coefficients
from asrlm.text.marks import Joiner, shared_mark

Result = TypeVar("Result")
AnyLattice = TypeVar("AnyLattice", Lattice, ScoredLattice)

_BATCH_LATTICES = 160
_BATCH_ARCS = 500_000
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
            "no language model is named. Give --lm an ARPA file or an RNNLM folder, or run "
            "`asrlm tune`, which writes them into asrlm.toml.",
        )
        self.options = options
        self.states_evaluated = 0
        with in_background(
            lambda: read_ngram(options.old_lm) if options.old_lm else None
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
        return self.search(lattices, options or self.options, ScoredLattice.best_hypothesis)

    def rescore_one(self, lattice: Lattice) -> Hypothesis:
        """The same for one lattice. Many at once go several times faster."""
        return next(self.rescore([lattice]))

    def rescore_to_lattices(self, lattices: Iterable[Lattice]) -> Iterator[Lattice]:
        """The paths that survive a wider search, with new graph scores."""
        return self.search(lattices, self.options.for_lattices(), ScoredLattice.to_lattice)

    def search(
        self,
        lattices: Iterable[Lattice],
        options: RescoreOptions,
        finish: Callable[[ScoredLattice, RescoreOptions], Result],
    ) -> Iterator[Result]:
        """What ``finish`` makes of each lattice's surviving paths and their scores."""
        first_pass = FirstPass(self.old_lm, self.models, options)
        orders = [m.order for m in first_pass.costly.values() if isinstance(m, KenlmModel)]
        if orders and len(orders) == len(first_pass.costly):
            # KenLM answers only through Python, but fast enough for a nearly exact search.
            beam = _KENLM_BEAM if options.beam is None else options.beam
            options = replace(
                options, beam=beam, merge_words=max(options.merge_words, max(orders) - 1)
            )

        def search_batch(batch: list[Lattice]) -> list[Result]:
            return [finish(scored, options) for scored in self._search(batch, first_pass, options)]

        return chain.from_iterable(ordered_map(search_batch, self._checked(_batches(lattices))))

    def _checked(self, batches: Iterable[list[Lattice]]) -> Iterator[list[Lattice]]:
        for batch in batches:
            self._fit.check(batch)
            yield batch if self.options.keep_subwords else list(map(self._with_joiner, batch))

    def _with_joiner(self, lattice: Lattice) -> Lattice:
        mark = shared_mark(lattice.words, (model.vocabulary.mark for model in self.models))
        silence = frozenset(self.options.silence)
        return replace(lattice, joiner=Joiner(mark, silence)) if mark else lattice

    def _search(
        self, batch: list[Lattice], first_pass: FirstPass, options: RescoreOptions
    ) -> Iterator[ScoredLattice]:
        weights, beam = coefficients(options), _FIRST_PASS_BEAMS * options.search_beam
        if not weights[list(first_pass.costly)].any():
            for scored in map(first_pass, batch):
                swollen = len(scored.origin) > _MOST_SWELLING * len(scored.lattice.graph)
                yield scored.pruned(weights, beam) if swollen else scored
            return
        pruned = (first_pass(lattice).pruned(weights, beam) for lattice in batch)
        for together in _batches(pruned):
            searched, states = neural_pass(together, first_pass.costly, first_pass.shown, options)
            self.states_evaluated += states
            yield from searched


def _batches(lattices: Iterable[AnyLattice]) -> Iterator[list[AnyLattice]]:
    batch: list[AnyLattice] = []
    arcs = 0
    for lattice in lattices:
        batch.append(lattice)
        arcs += len(lattice.arcs.word)
        if len(batch) == _BATCH_LATTICES or arcs >= _BATCH_ARCS:
            yield batch
            batch, arcs = [], 0
    if batch:
        yield batch
