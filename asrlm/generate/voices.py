"""Any left-to-right models, as sources of whole words."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from asrlm.arrays import Floats
from asrlm.errors import require
from asrlm.files import fields_of
from asrlm.generate.spelling_voice import SpellingVoice
from asrlm.generate.word_voice import WordVoice
from asrlm.models.protocol import LanguageModel, Model, reads_trees
from asrlm.shares import mixture_shares
from asrlm.text.vocabulary import BOS, SPECIAL_WORDS

Voice = WordVoice | SpellingVoice

ONE_ROW = np.zeros(1, np.int64)


def voices_of(models: Sequence[Model], weights: Sequence[float]) -> tuple[list[Voice], Floats]:
    """One voice for all the models of words and one for each other, and their shares."""
    require(
        all(model.direction == "forward" for model in models),
        "a backward or bidirectional model cannot write from left to right. Give a forward one.",
    )
    marks = {model.vocabulary.mark if has_whole_units(model) else None for model in models}
    require(len(marks) < 2, "a model of marked subwords mixes only with others of the same marks.")
    shares, forward = mixture_shares(weights, len(models)), cast(list[LanguageModel[Any]], models)
    of_words = np.array(list(map(has_whole_units, models)))
    spellers, together = (np.flatnonzero(kind & (shares > 0)) for kind in (~of_words, of_words))
    voices: list[Voice] = [SpellingVoice(forward[index]) for index in spellers]
    if len(together):
        voices.append(WordVoice([forward[index] for index in together], shares[together]))
    return voices, np.append(shares[spellers], shares[together].sum())[: len(voices)]


def has_whole_units(model: Model) -> bool:
    return model.vocabulary.units.are_words and not reads_trees(model)


def prompt_words(prompt: str, model: Model) -> list[str]:
    """The words of a typed text, in the model's case and punctuation."""
    words = [word for word in fields_of(prompt) if word not in SPECIAL_WORDS[BOS:]]
    return [piece for word in words for piece in model.vocabulary.rewrite(word)]
