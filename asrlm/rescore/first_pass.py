"""The first pass: n-grams applied exactly, and a stand-in score for each costly model."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Bools, Floats, offsets
from asrlm.errors import InputError, examples
from asrlm.lattice.lattice import END, EPSILON, Arcs, Lattice
from asrlm.models.protocol import Model
from asrlm.ngram.model import NgramModel
from asrlm.rescore.epsilon_scores import with_scores_on_words
from asrlm.rescore.expansion import SpelledWords, expand
from asrlm.rescore.formula import ACOUSTIC, FIRST_MODEL, GRAPH, OLD_LM, WORDS, Formula, weighted_sum
from asrlm.rescore.options import RescoreOptions
from asrlm.rescore.scored import ScoredLattice
from asrlm.text.forms import is_punctuation, unpunctuated
from asrlm.text.vocabulary import UNK

# Histories at one node differ in their next few words only, so one this far behind stays behind.
_FORWARD_BEAM = 15.0


class FirstPass:
    def __init__(
        self,
        old_lm: NgramModel | None,
        models: Sequence[Model],
        boost: NgramModel | None,
        options: RescoreOptions,
    ) -> None:
        by_row = dict(enumerate(models, FIRST_MODEL))
        self._ngrams = {row: m for row, m in by_row.items() if isinstance(m, NgramModel)}
        self.costly = {row: m for row, m in by_row.items() if row not in self._ngrams}
        self._stand_in = next(iter(self._ngrams), OLD_LM)
        if old_lm:
            self._ngrams[OLD_LM] = old_lm
        self._has_stand_in = bool(self._ngrams)
        if boost:
            self._ngrams[FIRST_MODEL + len(models)] = boost
        self._vocabularies = [model.vocabulary for model in models]
        self._start = np.concatenate([[], *(m.start()[0] for m in self._ngrams.values())]).astype(
            np.int32
        )
        self._silence = frozenset(options.silence)
        self._beam = max(_FORWARD_BEAM, options.search_beam)
        self._weights, self._is_linear = Formula.of(options).weights, options.mix == "linear"
        # A search that leaves the costly models' share out of its look-ahead loses all their gain.
        self._cheap_weights = self._weights.copy()
        self._cheap_weights[self._stand_in] += self._weights[list(self.costly)].sum()

    def shown(self, lattice: Lattice) -> Bools:
        """Which of the lattice's words the new models see."""
        shown = np.array([word not in self._silence for word in lattice.words])
        for index, word in enumerate(lattice.words if lattice.is_list else ()):
            if unpunctuated(word) in self._silence:
                shown[index] = False
            elif is_punctuation(word):
                shown[index] &= all(own.knows([word])[0] for own in self._vocabularies)
        shown[EPSILON] = False
        return shown

    def __call__(self, lattice: Lattice) -> ScoredLattice:
        by_word = self._is_linear and lattice.graph_kind == "word" and OLD_LM not in self._ngrams
        lattice = with_scores_on_words(lattice) if by_word else lattice
        shown = self.shown(lattice)
        scores = np.zeros((len(self._weights), len(lattice.graph)), np.float32)
        scores[ACOUSTIC], scores[GRAPH] = lattice.acoustic, lattice.graph
        scores[WORDS] = lattice.arcs.word > END
        if OLD_LM not in self._ngrams:
            scores[OLD_LM] = lattice.graph * shown[lattice.arcs.word] if by_word else lattice.graph
        scored = ScoredLattice(
            lattice, lattice.arcs, np.arange(len(lattice.graph), dtype=np.int32), scores
        )
        if self._ngrams and len(lattice.graph):
            scored = self._apply_ngrams(scored, shown)

        has_stand_in = self._has_stand_in or lattice.graph.any()
        for row, model in self.costly.items():
            scored.scores[row] = (
                scored.scores[self._stand_in]
                if has_stand_in
                else (_guess(model, lattice) * shown)[scored.arcs.word]
            )
        return scored

    def _apply_ngrams(self, plain: ScoredLattice, shown: Bools) -> ScoredLattice:
        lattice, rows = plain.lattice, list(self._ngrams)
        spellings = [
            model.vocabulary.spell(lattice.words, lattice.is_list and row != OLD_LM)
            for row, model in self._ngrams.items()
        ]
        first = np.array([spelling.first for spelling in spellings])
        first += offsets(first[:, -1])[:-1, None]
        ids = np.concatenate([spelling.ids for spelling in spellings])
        unknowns = np.diff(offsets(ids == UNK)[first])
        reads = np.tile(shown, (len(rows), 1))
        penalty = np.array([[m.unknown_penalty] for m in self._ngrams.values()]) * unknowns * shown
        if OLD_LM in rows:
            old = rows.index(OLD_LM)
            penalty[old] = 0
            reads[old] |= unknowns[old] == 0  # The decoder's LM saw the noise words that it has.
            reads[old, EPSILON] = False
            self._require_old_lm_knows(lattice, shown & (unknowns[old] > 0))
        spelled = SpelledWords(ids, first[:, :-1].copy(), np.where(reads, first[:, 1:], 0), penalty)

        tries = tuple(model.trie for model in self._ngrams.values())
        base = weighted_sum(self._cheap_weights, plain.scores)
        source, target, origin, log_probs = expand(
            lattice.arcs, base, tries, self._start, spelled, self._cheap_weights[rows], self._beam
        )
        word, scores = lattice.arcs.word[origin], plain.scores.take(origin, axis=1)
        scores[rows] = log_probs.T
        if OLD_LM in rows and not shown[END:].all():
            scores[OLD_LM] *= shown[word]  # No new model pays for noise, so it keeps its old cost.
        scored = ScoredLattice(lattice, Arcs(source, target, word), origin, scores)
        return scored if target.min() >= 0 else scored.restricted(np.flatnonzero(target >= 0))

    def _require_old_lm_knows(self, lattice: Lattice, unknown: Bools) -> None:
        if unknown.any() and not self._ngrams[OLD_LM].has_unk:
            words = [lattice.words[index] for index in np.flatnonzero(unknown)]
            raise InputError(
                f"utterance {lattice.key}: --old-lm lacks {examples(words)}, so it did not make "
                "this lattice.\nPass the decoder's LM and words.txt, or name noises with --silence."
            )


def _guess(model: Model, lattice: Lattice) -> Floats:
    first, ids = model.vocabulary.spell(lattice.words, lattice.is_list)
    return np.add.reduceat(model.guesses[ids] - model.unknown_penalty * (ids == UNK), first[:-1])
