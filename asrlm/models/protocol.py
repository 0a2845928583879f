"""What a left-to-right language model offers. All scores are natural logs."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from asrlm.arrays import Floats, Ints
from asrlm.text.vocabulary import Vocabulary

States = TypeVar("States")


class LanguageModel(Protocol[States]):
    """``States`` is a batch of histories that only the model looks into. A row is one history.

    Scoring and advancing are apart because a search scores every arc, which is cheap, but advances
    only the survivors, which costs a network a large matrix product.
    """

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

    def start(self) -> States:
        """One row: the start of a sentence."""

    def score(self, states: States, rows: Ints, words: Ints) -> Floats:
        """The log-probability of each word after the history in the matching row."""

    def advance(self, states: States, rows: Ints, words: Ints) -> States:
        """A new batch, with a row for each of those histories followed by its word."""

    def take(self, states: States, rows: Ints) -> States:
        """A new batch of those rows."""

    def join(self, batches: Sequence[States]) -> States:
        """One batch of all their rows, in order."""

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        """The log-probability of each token but ``<s>`` in whole sentences.

        Each starts afresh, unless ``context`` asks a model that can to remember those before.
        """


class PieceModel(LanguageModel[States], Protocol[States]):
    """A model whose units may be sentencepiece's, where only the next unit shows a word's end."""

    def score_word_ends(self, tokens: Ints, context: bool = False) -> Floats:
        """In place of each token's score in ``score_text``, that of any which opens a word."""
