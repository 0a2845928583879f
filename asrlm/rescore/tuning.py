"""Tuning the scale, the word penalty and the models' weights together."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from asrlm.arrays import Bools, Floats
from asrlm.errors import examples, require
from asrlm.evaluate.wer import (
    CASE_DIFFERS,
    Transcripts,
    WordErrors,
    case_differs,
    check_ids,
    word_errors,
)
from asrlm.lattice.lattice import Lattice
from asrlm.ngram.model import NgramModel
from asrlm.progress import say
from asrlm.rescore.formula import Formula
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.rescorer import Rescorer
from asrlm.rescore.scored import ScoredLattice
from asrlm.rescore.trials import Trials, minimise

_SPREAD_OF_LOG_SCALE, _SPREAD_OF_PENALTY, _SPREAD_OF_WEIGHT = 0.5, 0.7, 0.3
_SEARCHES = 2
_MOST_TRIAL_ARCS = 5000


@dataclass(frozen=True)
class Tuned:
    """``errors`` is what rescoring with ``options`` gives. The first pass was tuned too."""

    options: RescoreOptions
    errors: WordErrors
    first_pass_errors: WordErrors


def tune(lattices: Iterable[Lattice], references: Transcripts, options: RescoreOptions) -> Tuned:
    """Find the numbers for ``options`` that give the fewest word errors."""
    dev = _with_references(list(lattices), references)
    rescorer, first = Rescorer(options), next(own for own in dev if len(own.graph))
    is_ngram = np.array([isinstance(model, NgramModel) for model in rescorer.models])
    has_share = options.old_lm_has_share(first)
    results: list[tuple[WordErrors, RescoreOptions]] = []

    def fit(around: RescoreOptions, free_weights: Bools) -> RescoreOptions:
        beam = 2 * replace(around, decode="best").for_input(first).search_beam
        searched = rescorer.search(dev, replace(around, beam=beam), partial(_within_reach, beam))
        return _fit(Trials(searched, references), around, free_weights, has_share)

    def measure(stage: str, candidate: RescoreOptions) -> RescoreOptions:
        hypotheses = {best.key: best.words for best in rescorer.rescore(dev, candidate)}
        require(results or not case_differs(references, hypotheses), CASE_DIFFERS)
        results.append((word_errors(references, hypotheses), candidate))
        say(f"{stage}: {results[-1][0]}")
        return candidate

    start = replace(
        options, **first.scaled(options.lm_scale, options.word_penalty).scales._asdict()
    )
    best = replace(start, weight=(0.0,) * len(is_ngram))
    best = measure("first pass", fit(best, np.zeros_like(is_ngram)))
    if first.graph_kind == "none":
        best = start  # With no LM in it, that stage says nothing about the scale or the penalty.
    if is_ngram.any():
        best = replace(best, weight=tuple(is_ngram / is_ngram.sum()))
        best = measure("n-grams", fit(best, is_ngram))
    if not is_ngram.all():
        weights = np.where(is_ngram, best.weight or 0, 1 / np.count_nonzero(~is_ngram))
        best = replace(best, weight=tuple(weights / (2 if has_share or is_ngram.any() else 1)))
        for _ in range(_SEARCHES):
            best = fit(best, np.ones_like(is_ngram))
        measure("all models", best)
    errors, chosen = min(reversed(results), key=lambda result: result[0].errors)
    return Tuned(chosen, errors, results[0][0])


def _with_references(lattices: list[Lattice], references: Transcripts) -> list[Lattice]:
    keys = [lattice.key for lattice in lattices]
    repeated = [key for key, times in Counter(keys).items() if times > 1]
    require(not repeated, f"some utterances have several lattices: {examples(repeated)}")
    check_ids(references, keys, "the references")
    dev = [lattice for lattice in lattices if lattice.key in references]
    require(any(len(lattice.graph) for lattice in dev), "every lattice is empty. Decode again.")
    return dev


def _within_reach(beam: float, scored: ScoredLattice, options: RescoreOptions) -> ScoredLattice:
    """Every trial passes over every arc, so a large lattice keeps only what might win."""
    if len(scored.origin) <= _MOST_TRIAL_ARCS:
        return scored
    return scored.pruned(Formula.of(options), beam)


def _fit(
    trials: Trials, start: RescoreOptions, free_weights: Bools, old_lm_has_share: bool
) -> RescoreOptions:
    def options_at(point: Floats) -> RescoreOptions:
        scale, penalty, *weights = (
            round(x, 3) + 0.0 for x in [math.exp(point[0]), *point[1:].tolist()]
        )
        if start.mix == "linear" and free_weights.any():
            weights = _as_shares(weights, free_weights, old_lm_has_share)
        return replace(
            start, lm_scale=max(scale, 1e-3), word_penalty=penalty, weight=tuple(weights)
        )

    point = np.array([math.log(start.scales.lm_scale), start.scales.word_penalty, *start.weight])
    spread = np.array([_SPREAD_OF_LOG_SCALE, _SPREAD_OF_PENALTY, *free_weights * _SPREAD_OF_WEIGHT])
    return options_at(minimise(lambda at: trials.errors(Formula.of(options_at(at))), point, spread))


def _as_shares(weights: list[float], free: Bools, may_leave_some: bool) -> list[float]:
    """The nearest weights that a linear mixture allows, in thousandths."""
    shares = np.maximum(weights, 1e-3 * free)
    if may_leave_some and shares.sum() <= 1:
        return shares.tolist()
    bounds = np.round(1000 * np.cumsum(shares) / shares.sum())
    return (np.diff(bounds, prepend=0) / 1000).tolist()
