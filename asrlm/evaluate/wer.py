"""Word error rate."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import kaldialign

from asrlm.errors import examples, require
from asrlm.progress import say
from asrlm.text.forms import Form, looks_written

Transcripts = Mapping[str, Sequence[str]]
Rewrite = Callable[[Sequence[str]], Sequence[str]]

CASE_DIFFERS = "the references and hypotheses differ in upper and lower case. Convert one of them."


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


def case_differs(references: Transcripts, hypotheses: Transcripts) -> bool:
    """Whether most of the words that agree do so only when case is ignored."""
    exact = folded = 0
    for key, words in hypotheses.items():
        exact += len(set(words).intersection(reference := references.get(key, ())))
        folded += len(set(map(str.casefold, words)).intersection(map(str.casefold, reference)))
    return 2 * exact < folded


def in_form_of(references: Transcripts, offered: Collection[str]) -> Rewrite:
    """What makes hypotheses of the ``offered`` words comparable, if only they are written text."""
    spoken = set().union(*references.values()) if looks_written(offered) else set()
    return Form.of(spoken).rewrite_all if spoken and not looks_written(spoken) else list


def check_ids(references: Transcripts, keys: Sequence[str], source: str) -> None:
    """Tell the user where the references, from ``source``, and the utterances ``keys`` differ."""
    require(any(references.values()), f"{source} has no words. Give lines of `utterance-id words`.")
    present = set(keys)
    missing = [key for key in references if key not in present]
    extra = [key for key in keys if key not in references]
    require(
        not keys or len(extra) < len(keys),
        f"the utterance ids ({examples(extra)}) match none in {source} ({examples(missing)}). "
        "Check that they are of one data set, and that each line starts with its id.",
    )
    if missing:
        say(f"utterances with no hypothesis count as errors ({len(missing)}): {examples(missing)}")
    if extra:
        say(f"utterances with no reference cannot be scored ({len(extra)}): {examples(extra)}")


def check_match(references: Transcripts, hypotheses: Transcripts, source: str) -> None:
    """Tell the user where the two differ in their ids, or in case."""
    check_ids(references, list(hypotheses), source)
    if case_differs(references, hypotheses):
        say(CASE_DIFFERS)
