"""The next word under a model of characters, subwords or tokens, spelled a unit at a time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.generate.options import GenerateOptions
from asrlm.generate.shaping import draw_shaped, likeliest
from asrlm.generate.word_voice import MOST_LOGITS, Ranking
from asrlm.models.alphabet import Alphabet, unit_alphabet
from asrlm.models.protocol import LanguageModel, reads_trees
from asrlm.models.spelling import read_units
from asrlm.parallel import slices
from asrlm.text.vocabulary import EOS, SPECIAL_WORDS, UPPER_CASE_UNK

_END = SPECIAL_WORDS[EOS]
_NO_WORDS = frozenset(("", UPPER_CASE_UNK, *SPECIAL_WORDS))
_MOST_UNITS, _MOST_TRIES = 60, 20
_BEAM_A_WORD, _MOST_BEAM = 4, 400


class SpellingVoice:
    def __init__(self, model: LanguageModel[Any]) -> None:
        self._model, self.start, self.take = model, model.start, model.take
        self._alphabet = _alphabet_of(model)

    def read(self, states: Any, rows: Ints, words: Sequence[str]) -> Any:
        # Beside a word in lower case, an "I" is not taken for a text in capitals.
        first, ids = self._model.vocabulary.spell([*words, "a"])
        return read_units(self._model, self.take(states, rows), np.split(ids, first[1:-1])[:-1])

    def draw(
        self,
        states: Any,
        rows: Ints,
        may_end: bool,
        options: GenerateOptions,
        random: np.random.Generator,
    ) -> list[str]:
        words = [""] * len(rows)
        for part in slices(0, len(rows), 1 + MOST_LOGITS // len(self._alphabet.stops)):
            lacking = np.arange(part.start, part.stop)
            for _ in range(_MOST_TRIES):  # A lone mark spells nothing.
                spelled = self._spell(self.take(states, rows[lacking]), may_end, options, random)
                for place, word in zip(lacking.tolist(), spelled, strict=True):
                    words[place] = word
                if not len(lacking := lacking[[not word for word in spelled]]):
                    break
        return [word or _END for word in words]

    def rank(self, states: Any, rows: Ints, may_end: bool, count: int) -> list[Ranking]:
        return [self._search(self.take(states, row), may_end, count) for row in rows[:, None]]

    def _first_units(self, states: Any, may_end: bool) -> Floats:
        """Log-probabilities, given that the word before has ended."""
        alphabet = self._alphabet
        log_probs = self._model.distribution(states)
        if alphabet.opens is not None:
            possible = alphabet.opens | np.reshape(alphabet.is_fresh(states), (-1, 1))
            log_probs = np.where(possible, log_probs, -np.inf)
            log_probs -= _log_sum(log_probs)[:, None]
        else:
            log_probs[:, alphabet.closes] = -np.inf
        log_probs[:, alphabet.barred | (alphabet.stops & (not may_end))] = -np.inf
        return log_probs

    def _later_units(self, states: Any) -> tuple[Floats, Any]:
        """Log-probabilities within a word, and which of the units end it."""
        alphabet = self._alphabet
        log_probs, ending = self._model.distribution(states), alphabet.opens
        if ending is None:
            ending = np.arange(log_probs.shape[1]) == alphabet.closes
        log_probs[:, (alphabet.barred | alphabet.stops) & ~ending] = -np.inf
        return log_probs, ending

    def _spell(
        self, states: Any, may_end: bool, options: GenerateOptions, random: np.random.Generator
    ) -> list[str]:
        alphabet = self._alphabet
        units = draw_shaped(self._first_units(states, may_end), options, random)
        stopped, spelled = alphabet.stops[units], [list[int]() for _ in units]
        places = rows = np.flatnonzero(~stopped)
        for _ in range(_MOST_UNITS):
            if not len(rows):
                break
            for place, unit in zip(places.tolist(), units[rows].tolist(), strict=True):
                spelled[place].append(unit)
            states = alphabet.advance(states, rows, units[rows].astype(np.int32))
            log_probs, ending = self._later_units(states)
            units = draw_shaped(log_probs, options, random)
            rows = np.flatnonzero(~ending[units])
            places = places[rows]
        return [
            _END if stop else self._word(own) for stop, own in zip(stopped, spelled, strict=True)
        ]

    def _search(self, states: Any, may_end: bool, count: int) -> Ranking:
        """A beam search over the spellings after one history."""
        alphabet, found = self._alphabet, defaultdict[str, float](lambda: -np.inf)
        scores, spelled = self._first_units(states, may_end), [list[int]()]
        found[_END], ending = _log_sum(scores[:, alphabet.stops])[0], alphabet.stops
        for _ in range(_MOST_UNITS):
            scores[:, ending] = -np.inf
            floor = min(sorted(found.values())[-count:]) if len(found) >= count else -np.inf
            best = likeliest(scores.reshape(1, -1), min(_BEAM_A_WORD * count, _MOST_BEAM))[0]
            rows, units = np.divmod(best[scores.flat[best] > floor], scores.shape[1])
            if not len(rows):
                break
            spelled = [
                [*spelled[row], unit] for row, unit in zip(rows, units.tolist(), strict=True)
            ]
            states = alphabet.advance(states, rows, units.astype(np.int32))
            log_probs, ending = self._later_units(states)
            scores = scores[rows, units][:, None] + log_probs
            for own, score in zip(spelled, _log_sum(scores[:, ending]), strict=True):
                if word := self._word(own):
                    found[word] = np.logaddexp(found[word], score)
        ranked = sorted(found.items(), key=lambda pair: -pair[1])[:count]
        return [(word, float(score)) for word, score in ranked if score > -np.inf]

    def _word(self, units: list[int]) -> str:
        return "" if (word := self._alphabet.text(units)) in _NO_WORDS else word


def _alphabet_of(model: LanguageModel[Any]) -> Alphabet:
    if not reads_trees(model):
        return unit_alphabet(model)
    from asrlm.models.huggingface.alphabet import token_alphabet

    return token_alphabet(cast(Any, model))


def _log_sum(log_probs: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.exp(log_probs, dtype=np.float64).sum(axis=1))
