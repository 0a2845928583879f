"""Tuning the scale, the word penalty and the models' weights together."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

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
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.rescorer import Rescorer
from asrlm.rescore.scored import coefficients
from asrlm.rescore.trials import Trials, minimise

_SPREAD_OF_LOG_SCALE, _SPREAD_OF_PENALTY, _SPREAD_OF_WEIGHT = 0.5, 0.7, 0.3
_SEARCHES = 2


@dataclass(frozen=True)
class Tuned:
    """``errors`` is what rescoring with ``options`` gives. The first pass was tuned too."""

    options: RescoreOptions
    errors: WordErrors
    first_pass_errors: WordErrors


def tune(lattices: Iterable[Lattice], references: Transcripts, options: RescoreOptions) -> Tuned:
    """Find the numbers for ``options`` that give the fewest word errors."""
    dev = _with_references(list(lattices), references)
    rescorer = Rescorer(options)
    is_ngram = np.array([isinstance(model, NgramModel) for model in rescorer.models])
    results: list[tuple[WordErrors, RescoreOptions]] = []

    def trials(around: RescoreOptions) -> Trials:
        wider = replace(around, beam=2 * around.search_beam)
        return Trials(rescorer.search(dev, wider, lambda scored, _: scored), references)

    def measure(stage: str, candidate: RescoreOptions) -> RescoreOptions:
        hypotheses = {best.key: best.words for best in rescorer.rescore(dev, candidate)}
        require(results or not case_differs(references, hypotheses), CASE_DIFFERS)
        results.append((word_errors(references, hypotheses), candidate))
        say(f"{stage}: {results[-1][0]}")
        return candidate

    best = replace(options, weight=(0.0,) * len(is_ngram))
    whole = trials(best)
    best = measure("first pass", _fit(whole, best, np.zeros_like(is_ngram)))
    if is_ngram.any():
        best = replace(best, weight=tuple(is_ngram / is_ngram.sum()))
        best = measure("n-grams", _fit(whole, best, is_ngram))
    if not is_ngram.all():
        halves = np.where(is_ngram, best.weight, 1 / np.count_nonzero(~is_ngram)) / 2
        best = replace(best, weight=tuple(halves))
        for _ in range(_SEARCHES):
            searched = trials(best)
            best = _fit(searched, best, np.ones_like(is_ngram))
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


def _fit(trials: Trials, start: RescoreOptions, free_weights: Bools) -> RescoreOptions:
    def options_at(point: Floats) -> RescoreOptions:
        scale, penalty, *weights = (
            round(x, 3) + 0.0 for x in [math.exp(point[0]), *point[1:].tolist()]
        )
        return replace(
            start, lm_scale=max(scale, 1e-3), word_penalty=penalty, weight=tuple(weights)
        )

    point = np.array([math.log(start.lm_scale), start.word_penalty, *start.weight])
    spread = np.array([_SPREAD_OF_LOG_SCALE, _SPREAD_OF_PENALTY, *free_weights * _SPREAD_OF_WEIGHT])
    return options_at(
        minimise(lambda at: trials.errors(coefficients(options_at(at))), point, spread)
    )
