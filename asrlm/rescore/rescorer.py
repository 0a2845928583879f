"""Rescoring streams of lattices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, starmap, tee
from typing import TypeVar

from asrlm.errors import require
from asrlm.kaldi.segments import read_segments
from asrlm.lattice.batching import batches
from asrlm.lattice.decoding import Hypothesis
from asrlm.lattice.joining import with_joiner
from asrlm.lattice.lattice import Lattice
from asrlm.models.kenlm_binary import KenlmModel
from asrlm.models.loading import load_model
from asrlm.models.protocol import reads_trees
from asrlm.ngram.model import NgramModel
from asrlm.ngram.storage import read_ngram
from asrlm.parallel import in_background, ordered_map
from asrlm.rescore.boost import read_boost
from asrlm.rescore.checks import FitCheck
from asrlm.rescore.context import Context
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.passes import Models, Passes
from asrlm.rescore.recordings import map_recordings, turns
from asrlm.rescore.reranking import Candidate, as_list, ranked
from asrlm.rescore.scored import ScoredLattice
from asrlm.text.forms import in_capitals

Result = TypeVar("Result")

_ARCS_A_TURN = 150_000  # Dense lattices must not all go to one thread.
_KENLM_BEAM = 12.0


class Rescorer:
    """Loads the models once, and rescores any number of lattices."""

    def __init__(self, options: RescoreOptions) -> None:
        require(
            options.lm or options.boost,
            "no language model is named. Give --lm an ARPA file or an RNNLM folder, or give "
            "--config the settings that `asrlm tune` wrote.",
        )
        self.options = options
        self.states_evaluated = 0
        boost = read_boost(options.boost) if options.boost else None
        self._segments = options.context and read_segments(options.context, needs_times=False)
        with in_background(
            lambda: read_ngram(options.old_lm, options.words) if options.old_lm else None
        ) as old_lm:
            self.models = [load_model(path, options.device) for path in options.lm]
            self.old_lm = old_lm()
        self._models = Models(self.old_lm, self.models, boost)
        self._fit = FitCheck(self._models, options)
        remembering = (m for m in self.models if not isinstance(m, NgramModel | KenlmModel))
        require(
            not options.context or any(model.direction == "forward" for model in remembering),
            "--context needs a model that remembers: a forward RNNLM or a Hugging Face model.",
        )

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

    def rerank(self, lists: Iterable[Sequence[Candidate]]) -> Iterator[list[Candidate]]:
        """Each list of (text, log score) with the same texts and their totals, best first.

        The texts may have capitals and punctuation, whatever the models were trained on.
        """
        require(not self.options.context, "plain lists have no ids, so they take no context.")
        self._fit.expects_written_text = True
        given, copies = tee(map(list, lists))
        return map(ranked, copies, self.rescore_to_lattices(starmap(as_list, enumerate(given))))

    def rerank_one(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """The same for one list."""
        return next(self.rerank([candidates]))

    def search(
        self,
        lattices: Iterable[Lattice],
        options: RescoreOptions,
        finish: Callable[[ScoredLattice, RescoreOptions], Result],
        wide: bool = False,
    ) -> Iterator[Result]:
        """What ``finish`` makes of each lattice's surviving paths and their scores."""

        def search_batch(batch: list[Lattice]) -> list[Result]:
            passes = self._passes(batch[0], options, wide)
            results = [finish(scored, passes.options) for scored in passes(batch, {})]
            self.states_evaluated += passes.states_made
            return results

        def search_recordings(recordings: list[list[Lattice]]) -> list[list[Result]]:
            context, results = Context(), [list[Result]() for _ in recordings]
            for turn in turns(recordings, self._kind):
                passes = self._passes(next(iter(turn.values())), options, wide)
                for recording, scored in context.search(passes, turn).items():
                    results[recording].append(finish(scored, passes.options))
                self.states_evaluated += passes.states_made
            return results

        checked = self._checked_batches(lattices)
        if self._segments:
            return map_recordings(search_recordings, chain.from_iterable(checked), self._segments)
        return chain.from_iterable(ordered_map(search_batch, checked))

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
        needs_paths = any(model.direction != "forward" for model in costly)
        return options.for_input(lattice, wide or looks_ahead_by_guesses or needs_paths)

    def _checked_batches(self, lattices: Iterable[Lattice]) -> Iterator[list[Lattice]]:
        for _, alike in groupby(lattices, self._kind):
            for batch in batches(alike, _ARCS_A_TURN):
                self._fit.check(batch)
                yield list(map(self.with_joiner, batch))

    def _kind(self, lattice: Lattice) -> object:
        """What a batch's lattices share: their defaults, and for a transformer their case."""
        return lattice.kind, any(map(reads_trees, self.models)) and in_capitals(lattice.words)

    def _passes(self, lattice: Lattice, options: RescoreOptions, wide: bool) -> Passes:
        return Passes(self._models, self.options_for(lattice, options, wide), lattice.is_list)
