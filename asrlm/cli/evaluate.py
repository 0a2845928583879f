"""The commands that measure."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from asrlm.cli.common import (
    AsJson,
    DeviceOption,
    KeepIds,
    Models,
    Output,
    Shares,
    Texts,
    Threads,
)
from asrlm.cli.inputs import protect_inputs
from asrlm.errors import require
from asrlm.parallel import use_threads
from asrlm.progress import say

if TYPE_CHECKING:
    from asrlm import Accuracy

_MISMATCH = "Check the language and case, and that an n-gram of subwords has its .units file."
Context = Annotated[
    bool, Parameter(help="Carry a network's state from each sentence into the next.")
]


def ppl(
    text: Texts,
    /,
    *,
    lm: Models,
    weight: Shares = (),
    context: Context = False,
    accuracy: bool = False,
    keep_subwords: bool = False,
    as_json: AsJson = False,
    device: DeviceOption = "auto",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Measure perplexity per word.

    Parameters
    ----------
    accuracy
        Also measure how often a word is the first guess, and among the first five.
    keep_subwords
        Count a text's marked subwords, rather than the words that they make.
    """
    from asrlm import load_model, measure_perplexity, read_corpus
    from asrlm.files import write_text

    use_threads(threads)
    protect_inputs(output, *text, *lm)
    corpus = read_corpus(*text)
    models = [load_model(path, device) for path in lm]
    mixture, each = measure_perplexity(
        corpus, models, weight, context=context, keep_subwords=keep_subwords
    )
    named = list(zip(map(str, lm), each, strict=True))
    for name, result in named:
        if 2 * result.oovs > result.words:
            say(f"{name} lacks most of these words, so its perplexity says little. {_MISMATCH}")
    rows = [*named, *[("mixture", mixture)] * (len(lm) > 1)]
    hits: list[Accuracy | None] = [None] * len(rows)
    if accuracy:
        from asrlm import measure_accuracy
        from asrlm.generate.voices import has_whole_units

        parts = [*(([model], ()) for model in models), (models, weight)][: len(rows)]
        for row, (own, shares) in enumerate(parts):
            if len(own) == 1 or all(map(has_whole_units, own)):
                hits[row] = measure_accuracy(corpus, own, shares, context=context)
    pairs = list(zip(rows, hits, strict=True))
    if as_json:
        fields = [result.as_dict() | (asdict(own) if own else {}) for (_, result), own in pairs]
        listed = [{"lm": str(name)} | own for name, own in zip(lm, fields, strict=False)]
        lines = [json.dumps(fields[-1] | {"models": listed}, indent=2)]
    else:
        lines = [f"{name}: {result}" + f", {own}" * bool(own) for (name, result), own in pairs]
    write_text(lines, output)


def score(
    text: Texts,
    /,
    *,
    lm: Models,
    weight: Shares = (),
    per_word: bool = False,
    keep_ids: KeepIds = False,
    context: Context = False,
    as_json: AsJson = False,
    device: DeviceOption = "auto",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Write each line's number, natural log-probability, words, OOVs and text, between tabs.

    Parameters
    ----------
    per_word
        Write a row for each word: the line's number, the score, 1 for an OOV, and the word.
    """
    from asrlm import load_model, score_sentences
    from asrlm.files import fields_of, read_lines, write_text

    use_threads(threads)
    protect_inputs(output, *text, *lm)
    ids: list[str] = []

    def without_id(line: str) -> str:
        key, *words = fields_of(line)
        ids.append(key)
        return " ".join(words)

    lines = (line for path in text for line in read_lines(path))
    sentences = map(without_id, filter(fields_of, lines)) if keep_ids else lines
    models = [load_model(path, device) for path in lm]
    known: Counter[bool] = Counter()

    def rows() -> Iterator[str]:
        for place, own in enumerate(score_sentences(sentences, models, weight, context=context)):
            known.update(own.known[:-1])
            key = ids[place] if keep_ids else str(place + 1)
            yield (own.as_json if as_json else own.as_tsv)(key, per_word)

    write_text(rows(), output)
    if models[0].direction == "both":
        say("these are pseudo-log-probabilities, of each word given all the others")
    if known[False] > known[True]:
        say(f"the model lacks most of these words. {_MISMATCH}")


def wer(
    reference: Path,
    hypothesis: Path,
    /,
    *,
    ref: tuple[Path, ...] = (),
    cer: bool = False,
    details: bool = False,
    compare: Path | None = None,
    output: Output = None,
) -> None:
    """Measure word error rate. A missing hypothesis counts as errors.

    Parameters
    ----------
    reference
        Lines of `utterance-id word word ...`.
    hypothesis
        The same, in any order, or - for standard input.
    ref
        Another reference. Repeat it for more. Each utterance is scored against its closest.
    cer
        Count characters, without the spaces, rather than words.
    details
        First show each utterance's errors, word under word.
    compare
        A second system's hypotheses, to test the difference by a paired bootstrap.
    """
    from asrlm import aligned_errors, as_characters, compare_systems, read_transcripts, word_errors
    from asrlm.evaluate.matching import check_match
    from asrlm.files import write_text

    system_paths = [hypothesis, *filter(None, [compare])]
    protect_inputs(output, *(paths := [reference, *ref, *system_paths]))
    require(list(map(str, paths)).count("-") <= 1, "only one file can be standard input.")
    references, systems = (
        list(map(read_transcripts, own)) for own in ([reference, *ref], system_paths)
    )
    for system in systems:
        check_match(references[0], system, str(reference))
    for path, other in zip(ref, references[1:], strict=True):
        require(other.keys() & references[0].keys(), f"{path} has no utterance of {reference}.")
    if cer:
        references, systems = (list(map(as_characters, own)) for own in (references, systems))

    first, *others = references
    lines = list(aligned_errors(first, systems[0], *others)) if details else []
    for path, system in zip(system_paths, systems, strict=True):
        line = str(word_errors(first, system, *others)).replace("%WER", "%CER" if cer else "%WER")
        lines.append(f"{line} {path}" if compare else line)
    if compare:
        lines.append(str(compare_systems(first, systems[0], systems[1], *others)))
    write_text(lines, output)
