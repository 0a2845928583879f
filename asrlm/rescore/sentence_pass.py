"""The sentence pass: models that score whole hypotheses, on the best paths found so far."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np

from asrlm.arrays import Bools, Ints, offsets
from asrlm.models.protocol import Model, TreeModel
from asrlm.rescore.formula import Formula
from asrlm.rescore.scored import ScoredLattice
from asrlm.text.vocabulary import BOS, EOS, UNK, respell


class Candidates(NamedTuple):
    """A list, and in the order of its hypotheses, the arcs whose words the models see."""

    scored: ScoredLattice
    arcs: Ints

    @classmethod
    def of(cls, scored: ScoredLattice, formula: Formula, count: int, shown: Bools) -> "Candidates":
        listed, arcs = scored.as_list(formula, count)
        return cls(listed, arcs[shown[listed.arcs.word[arcs]]])

    @property
    def words(self) -> Ints:
        return self.scored.arcs.word[self.arcs]


def sentence_pass(
    lists: list[Candidates], models: Mapping[int, Model], starts: Mapping[int, Any]
) -> None:
    """Replace the stand-ins of ``models``, which are keyed by row.

    Where ``starts`` has a model's states, each list goes on from its row of them.
    """
    bounds = offsets(np.array([len(own.arcs) for own in lists]))
    for row, model in models.items() if bounds[-1] else ():
        spelled = [_spell(model, own) for own in lists]
        tokens, sizes = map(np.concatenate, zip(*spelled, strict=True))
        if row in starts:
            counts = [np.count_nonzero(own == BOS) for own, _ in spelled]
            tree, of_list = cast(TreeModel[Any], model), np.repeat(np.arange(len(lists)), counts)
            scores = tree.score_text_after(tree.take(starts[row], of_list), tokens)
        else:
            scores = model.score_text(tokens)
        scores = scores - model.unknown_penalty * (tokens[tokens != BOS] == UNK)
        of_words = np.add.reduceat(scores, offsets(sizes)[:-1])
        for own, part in zip(lists, np.split(of_words, bounds[1:-1]), strict=True):
            own.scored.scores[row] = 0
            own.scored.scores[row, own.arcs] = part


def _spell(model: Model, candidates: Candidates) -> tuple[Ints, Ints]:
    """The hypotheses as a text in the model's units, and how many of those each word has."""
    lattice, words = candidates.scored.lattice, candidates.words
    spelling = model.vocabulary.spell(lattice.words, lattice.is_list)
    units = respell(words, spelling)
    text = np.insert(units, np.flatnonzero(np.roll(units == EOS, 1)), BOS)
    return text, np.diff(spelling.first)[words]
