"""What language models offer. All scores are natural logs."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.rnnlm.options import Direction
from asrlm.text.vocabulary import Vocabulary

States = TypeVar("States")


class Model(Protocol):
    """Any model scores whole sentences."""

    @property
    def direction(self) -> Direction:
        """The side from which it predicts a word. A forward model is a ``LanguageModel``."""

    @property
    def vocabulary(self) -> Vocabulary:
        """The units that the calls below take as words, and their ids."""

    @property
    def gives_probabilities(self) -> bool:
        """False where the scores only rank words, and have no perplexity."""

    @property
    def unknown_penalty(self) -> float:
        """What rescoring takes from the score of ``<unk>``, so that no unknown word is cheap."""

    @property
    def guesses(self) -> Floats:
        """Each unit's typical score, for a search to assume where it has no better guess."""

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        """The log-probability of each token but ``<s>`` in whole sentences.

        Each starts afresh, unless ``context`` asks a model that can to remember those before.
        """


class LanguageModel(Model, Protocol[States]):
    """``States`` is a batch of histories that only the model looks into. A row is one history.

    Scoring and advancing are apart because a search scores every arc, which is cheap, but advances
    only the survivors, which costs a network a large matrix product.
    """

    def start(self) -> States:
        """One row: the start of a sentence."""

    def score(self, states: States, rows: Ints, words: Ints) -> Floats:
        """The log-probability of each word after the history in the matching row."""

    def distribution(self, states: States) -> Floats:
        """A row of every unit's log-probability for each history."""

    def advance(self, states: States, rows: Ints, words: Ints) -> States:
        """A new batch, with a row for each of those histories followed by its word.

        ``<s>`` after a sentence's last word starts the next one, with what the model remembers.
        """

    def take(self, states: States, rows: Ints) -> States:
        """A new batch of those rows."""

    def join(self, batches: Sequence[States]) -> States:
        """One batch of all their rows, in order."""


class PieceModel(LanguageModel[States], Protocol[States]):
    """A model whose units may be sentencepiece's, where only the next unit shows a word's end."""

    def score_word_ends(self, tokens: Ints, context: bool = False) -> Floats:
        """In place of each token's score in ``score_text``, that of any which opens a word."""


class SamplingModel(LanguageModel[States], Protocol[States]):
    """A model that draws a unit faster than it can give the whole distribution."""

    def sample(self, states: States, random: np.random.Generator) -> Ints:
        """A unit after each history."""


class TreeModel(LanguageModel[States], Protocol[States]):
    """A model that is faster on whole hypotheses, with shared prefixes, than a word at a time."""

    def score_text_after(self, starts: States, tokens: Ints) -> Floats:
        """Like ``score_text``, with each sentence after the matching row of ``starts``."""


def reads_trees(model: Model) -> bool:
    return hasattr(model, "score_text_after")
