"""The likeliest next words or fillers of a gap."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import require
from asrlm.generate.voices import ONE_ROW, Voice, has_whole_units, prompt_words, voices_of
from asrlm.generate.word_voice import Ranking, rankings
from asrlm.models.protocol import Model
from asrlm.text.vocabulary import BOS, EOS, UNK

_GAP = re.compile(r"(?<!\S)_(?!\w)")
_MOST_WORDS = 100_000


def predict(
    text: str, models: Sequence[Model], count: int = 10, weights: Sequence[float] = ()
) -> Ranking:
    """The likeliest words after ``text``, or for its ``_``, each with its log-probability."""
    require(0 < count <= _MOST_WORDS, f"--count must be from 1 to {_MOST_WORDS}.")
    model, (before, *after) = models[0], _GAP.split(text)
    sides = [prompt_words(side, model) for side in (before, *after)]
    if model.direction == "both":
        require(len(sides) == 2, "mark the one word to fill in with _.")
        tokens = model.vocabulary.ids(["<s>", *sides[0], "<unk>", *sides[1], "</s>"])
        return list(fillers(alone(models), tokens, count))[len(sides[0])]
    history, *beyond = (
        [side[::-1] for side in sides[::-1]] if model.direction == "backward" else sides
    )
    require(beyond in ([], [[]]), "only a model of --direction both can fill a gap in a sentence.")
    voice = one_voice(models, weights)
    states = voice.start()
    for word in history:
        states = voice.read(states, ONE_ROW, [word])
    (ranking,) = voice.rank(states, ONE_ROW, True, count)
    return [("<s>" if w == "</s>" and model.direction == "backward" else w, s) for w, s in ranking]


def alone(models: Sequence[Model]) -> Any:
    require(
        len(models) == 1 and has_whole_units(models[0]),
        "a backward or bidirectional model predicts only alone, and only if its units are words.",
    )
    return models[0]


def one_voice(models: Sequence[Model], weights: Sequence[float]) -> Voice:
    if models[0].direction == "backward":
        models = [alone(models).on_reversed_text]
    voices, _ = voices_of(models, weights)
    require(len(voices) == 1, "only models of words predict as a mixture. Give this one alone.")
    return voices[0]


def fillers(model: Any, tokens: Ints, count: int) -> Iterator[Ranking]:
    for log_probs in model.gap_distributions(tokens):
        log_probs[:, [UNK, BOS, EOS]] = -np.inf
        yield from rankings(log_probs, model.vocabulary, count)
