"""The likeliest next words or fillers of a gap, and how often they are right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import require
from asrlm.generate.voices import Voice, has_whole_units, prompt_words, voices_of
from asrlm.generate.word_voice import Ranking, rankings
from asrlm.models.protocol import Model
from asrlm.parallel import ordered_map
from asrlm.text.corpus import Corpus, reverse_text
from asrlm.text.vocabulary import BOS, EOS, UNK

GAP = "_"
_TOP = 5
_TOKENS_AT_ONCE = 1 << 12
_ONE_ROW = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Accuracy:
    """The share of words that were a model's first guess, or among five. An OOV never is."""

    top1: float
    top5: float

    def __str__(self) -> str:
        return f"top-1 {self.top1:.2%}, top-5 {self.top5:.2%}"


def predict(
    text: str, models: Sequence[Model], count: int = 10, weights: Sequence[float] = ()
) -> Ranking:
    """The likeliest words after ``text``, or for its ``_``, each with its log-probability."""
    require(count > 0, "--count must be above 0.")
    model, words = models[0], text.split()
    if model.direction == "both":
        require(words.count(GAP) == 1, f"mark the one word to fill in with {GAP}.")
        sides = words[: words.index(GAP)], words[words.index(GAP) + 1 :]
        before, after = (prompt_words(" ".join(side), model) for side in sides)
        tokens = model.vocabulary.ids(["<s>", *before, "<unk>", *after, "</s>"])
        return list(_fillers(_alone(models), tokens, count))[len(before)]
    words = words[::-1] if model.direction == "backward" else words
    require(GAP not in words[:-1], "only a model of --direction both can fill a gap in a sentence.")
    voice = _one_voice(models, weights)
    states = voice.start()
    for word in prompt_words(" ".join(word for word in words if word != GAP), model):
        states = voice.read(states, _ONE_ROW, [word])
    (ranking,) = voice.rank(states, _ONE_ROW, True, count)
    return [("<s>" if w == "</s>" and model.direction == "backward" else w, s) for w, s in ranking]


def measure_accuracy(
    corpus: Corpus, models: Sequence[Model], weights: Sequence[float] = (), *, context: bool = False
) -> Accuracy:
    """How well the models' mixture predicts the words. Ends of sentences are not asked for."""
    spelled = np.array(corpus.vocabulary.words, object)
    if models[0].direction == "backward":
        corpus = Corpus(reverse_text(corpus.tokens), corpus.vocabulary)
    if models[0].direction == "both":
        guess = partial(_guess_gaps, _alone(models), spelled)
    else:
        guess = partial(_guess_on if context else _guess_next, _one_voice(models, weights), spelled)

    def hits(tokens: Ints) -> list[int]:
        found = [[own == word for own, _ in ranking] for word, ranking in guess(tokens)]
        return [sum(any(row[:top]) for row in found) for top in (1, _TOP)]

    pieces = [corpus.tokens] if context else corpus.pieces(_TOKENS_AT_ONCE)
    return Accuracy(*(np.sum(list(ordered_map(hits, pieces)), axis=0) / corpus.word_count).tolist())


def _alone(models: Sequence[Model]) -> Any:
    require(
        len(models) == 1 and has_whole_units(models[0]),
        "a backward or bidirectional model predicts only alone, and only if its units are words.",
    )
    return models[0]


def _one_voice(models: Sequence[Model], weights: Sequence[float]) -> Voice:
    if models[0].direction == "backward":
        models = [_alone(models).on_reversed_text]
    voices, _ = voices_of(models, weights)
    require(len(voices) == 1, "only models of words predict as a mixture. Give this one alone.")
    return voices[0]


def _fillers(model: Any, tokens: Ints, count: int) -> Iterator[Ranking]:
    for log_probs in model.gap_distributions(tokens):
        log_probs[:, [UNK, BOS, EOS]] = -np.inf
        yield from rankings(log_probs, model.vocabulary, count)


def _guess_gaps(model: Model, spelled: Any, tokens: Ints) -> Iterator[tuple[str, Ranking]]:
    words = spelled[tokens[(tokens != BOS) & (tokens != EOS)]]
    return zip(words, _fillers(model, model.vocabulary.ids(spelled[tokens]), _TOP), strict=True)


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
            yield spelled[token], voice.rank(states, _ONE_ROW, False, _TOP)[0]
        states = voice.read(states, _ONE_ROW, [spelled[token]])
