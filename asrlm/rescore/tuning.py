"""Tuning the scale, the word penalty and the models' weights together."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from asrlm.arrays import Bools, Floats
from asrlm.errors import examples, require
from asrlm.evaluate.matching import CASE_DIFFERS, case_differs, check_ids, in_form_of
from asrlm.evaluate.wer import Transcripts, WordErrors, word_errors
from asrlm.lattice.lattice import Lattice
from asrlm.ngram.model import NgramModel
from asrlm.progress import say
from asrlm.rescore.formula import Formula
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.rescorer import Rescorer
from asrlm.rescore.scored import ScoredLattice
from asrlm.rescore.trials import Trials, minimise

_SPREAD_OF_LOG_SCALE, _SPREAD_OF_PENALTY, _SPREAD_OF_WEIGHT = 0.5, 0.7, 0.3
_SPREAD_OF_BOOST = 1.0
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
    is_ngram = np.array([isinstance(model, NgramModel) for model in rescorer.models], bool)
    has_share = options.old_lm_has_share(first)
    rewrite = in_form_of(references, {word for own in dev if own.is_list for word in own.words})
    # A list keeps all its hypotheses, so their scores are the same under any weights.
    limits = options.beam, options.paths, options.max_histories
    scores_stay = all(own.is_list for own in dev) and limits == (None, None, None)
    results: list[tuple[WordErrors, RescoreOptions]] = []

    def search(around: RescoreOptions) -> list[ScoredLattice]:
        beam = 2 * replace(around, decode="best").for_input(first).search_beam
        return list(rescorer.search(dev, replace(around, beam=beam), partial(_within_reach, beam)))

    def stage(name: str, best: RescoreOptions, free: Bools, searches: int = 1) -> RescoreOptions:
        for _ in range(searches):
            searched = search(best)
            best = _fit(Trials(searched, references, rewrite), best, free, has_share)
        kept = (own.hypothesis(best) for own in searched)
        found = kept if scores_stay and not best.context else rescorer.rescore(dev, best)
        hypotheses = {own.key: rewrite(own.words) for own in found}
        require(results or not case_differs(references, hypotheses), CASE_DIFFERS)
        results.append((word_errors(references, hypotheses), best))
        say(f"{name}: {results[-1][0]}")
        return best

    start = replace(
        options, **first.scaled(options.lm_scale, options.word_penalty).scales._asdict()
    )
    best = replace(start, weight=(0.0,) * len(is_ngram), boost_weight=0.0)
    best = stage("first pass", best, np.zeros_like(is_ngram))
    if first.graph_kind == "none":
        best = start  # With no LM in it, that stage says nothing about the scale or the penalty.
    best = replace(
        best, weight=tuple(is_ngram / max(is_ngram.sum(), 1)), boost_weight=start.boost_weight
    )
    if is_ngram.any() or not len(is_ngram):
        best = stage("n-grams" if len(is_ngram) else "boost", best, is_ngram)
    if not is_ngram.all():
        best = replace(best, weight=_with_networks(best, is_ngram, has_share))
        stage("all models", best, np.ones_like(is_ngram), 1 if scores_stay else _SEARCHES)
    errors, chosen = min(reversed(results), key=lambda result: result[0].errors)
    chosen = chosen if options.boost else replace(chosen, boost_weight=options.boost_weight)
    return Tuned(chosen, errors, results[0][0])


def _with_networks(fitted: RescoreOptions, is_ngram: Bools, has_share: bool) -> tuple[float, ...]:
    """Weights to start from: the networks take half, unless there is nothing else."""
    if fitted.mix == "linear":
        return fitted.equal_weights(has_share)
    weights = np.where(is_ngram, fitted.weight, 1 / np.count_nonzero(~is_ngram))
    return tuple(weights / (2 if has_share or is_ngram.any() else 1))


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
        scale, penalty, boost, *weights = (
            round(x, 3) + 0.0 for x in [math.exp(point[0]), *point[1:].tolist()]
        )
        if free_weights[mixed := list(start.mixed)].any():
            shares = _as_shares(
                [weights[at] for at in mixed], free_weights[mixed], old_lm_has_share
            )
            weights = [
                dict(zip(mixed, shares, strict=True)).get(*own) for own in enumerate(weights)
            ]
        return replace(
            start,
            lm_scale=max(scale, 1e-3),
            word_penalty=penalty,
            boost_weight=boost,
            weight=tuple(weights),
        )

    point = np.array(
        [
            math.log(start.scales.lm_scale),
            start.scales.word_penalty,
            start.boost_weight,
            *start.weight,
        ]
    )
    of_boost = _SPREAD_OF_BOOST if start.boost and start.boost_weight else 0
    spread = np.array(
        [_SPREAD_OF_LOG_SCALE, _SPREAD_OF_PENALTY, of_boost, *free_weights * _SPREAD_OF_WEIGHT]
    )
    return options_at(minimise(lambda at: trials.errors(Formula.of(options_at(at))), point, spread))


def _as_shares(weights: list[float], free: Bools, may_leave_some: bool) -> list[float]:
    """The nearest weights that a linear mixture allows, in thousandths."""
    shares = np.maximum(weights, 1e-3 * free)
    if may_leave_some and shares.sum() <= 1:
        return shares.tolist()
    bounds = np.round(1000 * np.cumsum(shares) / shares.sum())
    return (np.diff(bounds, prepend=0) / 1000).tolist()
