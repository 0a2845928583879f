"""How often a model guesses the words of a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from asrlm.arrays import Ints
from asrlm.generate.prediction import alone, fillers, one_voice
from asrlm.generate.voices import ONE_ROW, Voice
from asrlm.generate.word_voice import Ranking
from asrlm.models.protocol import Model, reads_trees
from asrlm.parallel import ordered_map
from asrlm.text.corpus import Corpus, reverse_text
from asrlm.text.forms import in_capitals
from asrlm.text.vocabulary import BOS, EOS

_TOP = 5
_TOKENS_AT_ONCE = 1 << 12


@dataclass(frozen=True)
class Accuracy:
    """The share of words that were a model's first guess, or among five. An OOV never is."""

    top1: float
    top5: float

    def __str__(self) -> str:
        return f"top-1 {self.top1:.2%}, top-5 {self.top5:.2%}"


def measure_accuracy(
    corpus: Corpus, models: Sequence[Model], weights: Sequence[float] = (), *, context: bool = False
) -> Accuracy:
    """How well the models' mixture predicts the words. Ends of sentences are not asked for."""
    words = corpus.vocabulary.words
    lowered = reads_trees(models[0]) and in_capitals(words)
    spelled = np.array([word.lower() for word in words] if lowered else words, object)
    if models[0].direction == "backward":
        corpus = Corpus(reverse_text(corpus.tokens), corpus.vocabulary)
    if models[0].direction == "both":
        guess = partial(_guess_gaps, alone(models), spelled)
    else:
        guess = partial(_guess_on if context else _guess_next, one_voice(models, weights), spelled)

    def hits(tokens: Ints) -> list[int]:
        found = [[own == word for own, _ in ranking] for word, ranking in guess(tokens)]
        return [sum(any(row[:top]) for row in found) for top in (1, _TOP)]

    pieces = [corpus.tokens] if context else corpus.pieces(_TOKENS_AT_ONCE)
    return Accuracy(*(np.sum(list(ordered_map(hits, pieces)), axis=0) / corpus.word_count).tolist())


def _guess_gaps(model: Model, spelled: Any, tokens: Ints) -> Iterator[tuple[str, Ranking]]:
    words = spelled[tokens[(tokens != BOS) & (tokens != EOS)]]
    return zip(words, fillers(model, model.vocabulary.ids(spelled[tokens]), _TOP), strict=True)


def _guess_next(voice: Voice, spelled: Any, tokens: Ints) -> Iterator[tuple[str, Ranking]]:
    states, places = voice.start(), np.flatnonzero(tokens == BOS) + 1
    rows = np.zeros_like(places)
    while (goes_on := tokens[places] != EOS).any():
        places, rows = places[goes_on], rows[goes_on]
        words = spelled[tokens[places]].tolist()
        yield from zip(words, voice.rank(states, rows, False, _TOP), strict=True)
        states, places, rows = voice.read(states, rows, words), places + 1, np.arange(len(rows))


def _guess_on(voice: Voice, spelled: Any, tokens: Ints) -> Iterator[tuple[str, Ranking]]:
    states = voice.start()
    for token in tokens[tokens != EOS][1:].tolist():
        if token != BOS:
            yield spelled[token], voice.rank(states, ONE_ROW, False, _TOP)[0]
        states = voice.read(states, ONE_ROW, [spelled[token]])
