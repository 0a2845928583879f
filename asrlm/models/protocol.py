"""What a left-to-right language model offers. All scores are natural logs."""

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
    def mean_log_prob(self) -> float:
        """A typical word's score, for a search to assume where it has no better guess."""

    def start(self) -> States:
        """One row: the start of a sentence."""

    def score(self, states: States, rows: Ints, words: Ints) -> Floats:
        """The log-probability of each word after the history in the matching row."""

    def advance(self, states: States, rows: Ints, words: Ints) -> States:
        """A new batch, with a row for each of those histories followed by its word."""

    def score_text(self, tokens: Ints) -> Floats:
        """The log-probability of each token but ``<s>`` in whole sentences, each started afresh."""
