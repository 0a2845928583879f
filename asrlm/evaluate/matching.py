"""Whether references and hypotheses belong together, in their ids, case and form."""

from collections.abc import Callable, Collection, Sequence

from asrlm.errors import examples, require
from asrlm.evaluate.wer import Transcripts
from asrlm.progress import say
from asrlm.text.forms import Form, looks_written

Rewrite = Callable[[Sequence[str]], Sequence[str]]

CASE_DIFFERS = "the references and hypotheses differ in upper and lower case. Convert one of them."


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
