"""Word error rate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import kaldialign

Transcripts = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class WordErrors:
    """Counts that add up, so that rates are never averaged."""

    words: int = 0
    insertions: int = 0
    deletions: int = 0
    substitutions: int = 0

    @property
    def errors(self) -> int:
        return self.insertions + self.deletions + self.substitutions

    @property
    def percent(self) -> float:
        return 100 * self.errors / max(self.words, 1)

    def __add__(self, other: "WordErrors") -> "WordErrors":
        return WordErrors(
            self.words + other.words,
            self.insertions + other.insertions,
            self.deletions + other.deletions,
            self.substitutions + other.substitutions,
        )

    def __str__(self) -> str:
        return (
            f"%WER {self.percent:.2f} [ {self.errors} / {self.words}, "
            f"{self.insertions} ins, {self.deletions} del, {self.substitutions} sub ]"
        )


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> WordErrors:
    """The fewest edits between two sentences, split as Kaldi splits them."""
    if not reference:
        return WordErrors(insertions=len(hypothesis))
    edits = kaldialign.edit_distance(reference, hypothesis)
    return WordErrors(len(reference), edits["ins"], edits["del"], edits["sub"])


def closest_reference(
    key: str, hypothesis: Sequence[str], *references: Transcripts
) -> tuple[Sequence[str], WordErrors]:
    """Of the references that have the utterance, the first with the fewest errors, and those."""
    scored = ((own[key], count_errors(own[key], hypothesis)) for own in references if key in own)
    return min(scored, key=lambda pair: pair[1].errors)


def errors_by_utterance(
    references: Transcripts, hypotheses: Transcripts, *others: Transcripts
) -> dict[str, WordErrors]:
    return {
        key: closest_reference(key, hypotheses.get(key, ()), references, *others)[1]
        for key in references
    }


def word_errors(
    references: Transcripts, hypotheses: Transcripts, *others: Transcripts
) -> WordErrors:
    """The errors over all ``references``. One with no hypothesis has all its words deleted.

    ``others`` are more references. Each utterance is scored against its closest.
    """
    return sum(errors_by_utterance(references, hypotheses, *others).values(), WordErrors())


def as_characters(transcripts: Transcripts) -> dict[str, list[str]]:
    """For a character error rate, in which spaces do not count."""
    return {key: list("".join(words)) for key, words in transcripts.items()}
