"""The commands that measure."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asrlm.cli.common import Output, Texts, Threads
from asrlm.parallel import use_threads
from asrlm.rnnlm.options import Device


def ppl(
    text: Texts,
    /,
    *,
    lm: list[Path],
    weight: tuple[float, ...] = (),
    as_json: Annotated[bool, Parameter(name="--json")] = False,
    device: Device = "auto",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Measure perplexity, with each sentence started afresh.

    Parameters
    ----------
    lm
        An n-gram file or an RNNLM folder. Repeat it to measure a linear mixture too.
    weight
        The share of each `--lm` in the mixture. By default they are equal.
    as_json
        Write JSON.
    device
        Where networks run. `auto` takes CUDA if there is one.
    """
    from asrlm import load_model, measure_perplexity, read_corpus
    from asrlm.files import write_text

    use_threads(threads)
    corpus = read_corpus(*text)
    mixture, each = measure_perplexity(corpus, [load_model(path, device) for path in lm], weight)
    named = list(zip(map(str, lm), each, strict=True))
    if as_json:
        models = [{"lm": name} | asdict(result) for name, result in named]
        lines = [json.dumps(asdict(mixture) | {"models": models}, indent=2)]
    else:
        lines = [f"{name}: {result}" for name, result in named]
        lines += [f"mixture: {mixture}"] * (len(lm) > 1)
    write_text(lines, output)


def wer(reference: Path, hypothesis: Path, /, *, output: Output = None) -> None:
    """Measure word error rate. A missing hypothesis counts as errors.

    Parameters
    ----------
    reference
        Lines of `utterance-id word word ...`.
    hypothesis
        The same, in any order, or - for standard input.
    """
    from asrlm import read_transcripts, word_errors
    from asrlm.evaluate.wer import check_ids
    from asrlm.files import write_text

    references, hypotheses = read_transcripts(reference), read_transcripts(hypothesis)
    check_ids(references, list(hypotheses), str(reference))
    write_text([str(word_errors(references, hypotheses))], output)
