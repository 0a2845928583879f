"""Noticing that lattices and models do not belong together, before they give a wrong result."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from asrlm.errors import InputError, examples, require
from asrlm.lattice.lattice import END, Lattice
from asrlm.lattice.paths import best_path
from asrlm.models.protocol import Model
from asrlm.ngram.model import NgramModel
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.passes import Models
from asrlm.text.forms import looks_written
from asrlm.text.marks import find_mark

_WORDS_TO_JUDGE_VOCABULARY = 20
_WORDS_TO_JUDGE_OLD_LM = 100
# The graph cost includes the old LM's, so that LM cannot find its paths much less likely.
_MOST_EXCESS_COST_A_WORD = 1.0


class FitCheck:
    """Judges by the decoder's best paths in the first lattices, until it has seen enough words."""

    def __init__(self, models: Models, options: RescoreOptions) -> None:
        self.expects_written_text = False
        self._old_lm, self._models, self._boost = models
        self._options = options
        self._seen: list[_BestPath] = []

    def check(self, lattices: Sequence[Lattice]) -> None:
        if sum(len(path.words) for path in self._seen) >= _WORDS_TO_JUDGE_OLD_LM:
            return
        options, new = self._options, map(self._best_path, lattices)
        paths = [*self._seen, *(path for path in new if path.words)]
        words = [word for path in paths for word in path.words]
        offered = set().union(*(path.offered for path in paths))
        mark = None if options.keep_subwords else find_mark(offered)
        written = lattices[0].is_list and (self.expects_written_text or looks_written(offered))
        for place, (name, model) in enumerate(zip(options.lm, self._models, strict=True)):
            require(
                mark in (None, model.vocabulary.mark),
                f"the lattices are in subwords marked by {mark}, but {name} is not. Train it on "
                "text that is split in the same way. If they are words, pass --keep-subwords.",
            )
            require(
                place not in options.mixed
                or not (offered and model.vocabulary.shows_ends_late(list(offered))),
                f"--mix linear needs each word's own probability, which {name} gives only once "
                "the next word starts. Use the default mix, or a model of words or characters.",
            )
            _check_vocabulary(str(name), model, words, offered, written)
        if self._boost and mark:
            require(
                any(mark in word for word in self._boost.vocabulary.words),
                f"the lattices are in subwords marked by {mark}. Split {options.boost} likewise.",
            )
        if self._old_lm and words:
            _check_vocabulary(str(options.old_lm), self._old_lm, words, offered)
            require(
                any(path.has_graph_scores for path in paths),
                "the input has no graph costs to take the old LM from. Leave out --old-lm.",
            )
            if len(words) >= _WORDS_TO_JUDGE_OLD_LM:
                _check_old_lm(
                    self._old_lm, [p.words for p in paths], sum(p.graph for p in paths), options
                )
        self._seen = paths

    def _best_path(self, lattice: Lattice) -> "_BestPath":
        silence = self._options.silence
        path = best_path(lattice.arcs, lattice.scaled(self._options.lm_scale, 0).totals())
        return _BestPath(
            [word for word in lattice.spell(lattice.arcs.word[path]) if word not in silence],
            float(lattice.graph[path].sum()),
            set(lattice.words[END + 1 :]).difference(silence),
            bool(lattice.graph.any()),
        )


class _BestPath(NamedTuple):
    words: list[str]
    graph: float
    offered: set[str]  # All the words of its lattice.
    has_graph_scores: bool


def _check_vocabulary(
    name: str, model: Model, words: list[str], offered: set[str], written: bool = False
) -> None:
    lacking = set(compress(offered, ~model.vocabulary.knows(list(offered), written)))
    unknown = [word for word in words if word in lacking]
    mostly = len(words) >= _WORDS_TO_JUDGE_VOCABULARY and 2 * len(unknown) > len(words)
    wholly = len(offered) > 2 and lacking == offered
    if not unknown or not (mostly or wholly):
        return
    lower, upper = (
        model.vocabulary.knows(list(map(case, unknown))) for case in (str.lower, str.upper)
    )
    other_case = np.count_nonzero(lower | upper)
    cause = (
        "They differ in upper and lower case. Train the model on text in the lattices' case."
        if 2 * other_case > len(unknown)
        else "Check that --words is the decoder's words.txt, and that the model has the lattices' "
        "language and units."
    )
    raise InputError(
        f"{name} does not know {len(unknown) / len(words):.0%} of the words in the lattices' "
        f"best paths: {examples(list(dict.fromkeys(unknown)))}\n{cause}"
    )


def _check_old_lm(
    old_lm: NgramModel, sentences: list[list[str]], graph_score: float, options: RescoreOptions
) -> None:
    marked = [word for words in sentences for word in ("<s>", *words, "</s>")]
    old_score = old_lm.score_text(old_lm.vocabulary.spell(marked).ids).sum()
    old_cost, graph_cost = (
        -score / (len(marked) - len(sentences)) for score in (old_score, graph_score)
    )
    require(
        old_cost <= graph_cost + _MOST_EXCESS_COST_A_WORD,
        f"{options.old_lm} gives the best paths a cost of {old_cost:.1f} a word, but their whole "
        f"graph cost is {graph_cost:.1f}. One reads: {' '.join(max(sentences, key=len)[:12])}\n"
        "Pass the words.txt and the LM of the graph that made these lattices.",
    )
