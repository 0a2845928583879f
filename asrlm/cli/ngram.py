"""The commands that make and inspect n-gram models."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from asrlm.cli.common import Output, Texts, Threads
from asrlm.cli.inputs import protect_inputs
from asrlm.errors import InputError, require
from asrlm.ngram.options import NgramOptions, Size
from asrlm.parallel import use_threads
from asrlm.progress import say

if TYPE_CHECKING:
    from asrlm import Corpus, NgramModel

Model = Annotated[Path, Parameter(help="An ARPA file, or a binary one from `asrlm ngram convert`.")]
ModelOutput = Annotated[
    Path | None,
    Parameter(
        name=("--output", "-o"),
        help="File to write: ARPA, or binary if it ends in `.bin`. By default, standard output.",
    ),
]
Dev = Annotated[Path | None, Parameter(help="Held-out text, to report the model's perplexity.")]

_UNNORMALISED = "stupid back-off: unnormalised, so it has no perplexity"


def train(
    text: Texts,
    /,
    *,
    options: Annotated[NgramOptions, Parameter(name="*", consume_multiple=True)] = NgramOptions(),
    memory: str | None = None,
    dev: Dev = None,
    output: ModelOutput = None,
    threads: Threads = None,
) -> None:
    """Train a back-off model: interpolated modified Kneser-Ney, by default.

    Parameters
    ----------
    memory
        Stay under this much memory, such as `2G`, by working on disk beside the output.
    """
    from asrlm import read_corpus, train_ngram, train_ngram_on_disk

    use_threads(threads)
    protect_inputs(output, *text, dev, options.vocab, options.units)
    if memory is None:
        held_out = _read(dev)
        _save(train_ngram(read_corpus(*text), options), output, held_out)
    else:
        require(not dev, "--dev would load the whole model, past --memory. Run `asrlm ppl` after.")
        say(_size_table(train_ngram_on_disk(text, output, options, _bytes(memory))))


def prune(
    model: Model,
    /,
    *,
    size: Annotated[Size, Parameter(name="*")] = Size(),
    dev: Dev = None,
    output: ModelOutput = None,
    threads: Threads = None,
) -> None:
    """Prune a model by relative entropy. With the text at hand, `train` to a size does better."""
    from asrlm import prune_ngram, read_ngram

    use_threads(threads)
    protect_inputs(output, model, dev)
    held_out = _read(dev)
    _save(prune_ngram(read_ngram(model), size), output, held_out)


def mix(
    models: list[Path],
    /,
    *,
    weight: tuple[float, ...] = (),
    dev: Path | None = None,
    output: ModelOutput = None,
    threads: Threads = None,
) -> None:
    """Mix models into one by linear interpolation.

    Parameters
    ----------
    models
        ARPA or binary files. Their orders and vocabularies may differ.
    weight
        The share of each model. By default they are fitted on `--dev`, or else equal.
    dev
        Held-out text.
    """
    from asrlm import fit_mixture, mix_ngrams, read_ngram

    use_threads(threads)
    protect_inputs(output, *models, dev)
    held_out, parts = _read(dev), list(map(read_ngram, models))
    if held_out and not weight:
        weight = tuple(fit_mixture(held_out, parts))
        say("\n".join(f"weight {w:.4f}: {path}" for w, path in zip(weight, models, strict=True)))
    _save(mix_ngrams(parts, weight), output, held_out)


def convert(model: Model, /, *, output: Output = None, threads: Threads = None) -> None:
    """Turn ARPA into a binary file that opens at once, or back.

    An output named `.arpa` or `.lm`, or a compressed one, is always ARPA.
    """
    from asrlm import convert_ngram

    use_threads(threads)
    protect_inputs(output, model)
    convert_ngram(model, output)


def info(model: Model, /, *, output: Output = None, threads: Threads = None) -> None:
    """Show a model's sizes, and check that its distributions sum to one."""
    from asrlm import normalisation_error, read_ngram
    from asrlm.files import write_text

    use_threads(threads)
    protect_inputs(output, model)
    loaded = read_ngram(model)
    error = normalisation_error(loaded)
    verdict = "normalised" if error < 1e-3 else "not normalised"
    lines = [
        _size_table(zip(loaded.sizes, loaded.context_counts, strict=True)),
        f"units: {loaded.vocabulary.units}",
        f"{verdict}: the worst sum is off by {error:.2g}"
        if loaded.gives_probabilities
        else _UNNORMALISED,
    ]
    write_text(lines, output)


def _read(dev: Path | None) -> "Corpus | None":
    from asrlm import read_corpus

    return read_corpus(dev) if dev else None


def _save(model: "NgramModel", output: Path | None, dev: "Corpus | None") -> None:
    from asrlm import measure_perplexity, write_ngram

    write_ngram(model, output)
    say(_size_table(zip(model.sizes, model.context_counts, strict=True)))
    if not model.gives_probabilities:
        say(_UNNORMALISED)
    elif dev:
        say(f"dev {measure_perplexity(dev, [model])[0]}")


def _size_table(sizes: Iterable[tuple[int, int]]) -> str:
    rows: list[tuple[object, ...]] = [(order, *pair) for order, pair in enumerate(sizes, 1)]
    totals = map(sum, list(zip(*rows, strict=True))[1:])
    rows = [("order", "n-grams", "contexts"), *rows, ("total", *totals)]
    return "\n".join("{:>5} {:>12} {:>12}".format(*row) for row in rows)


def _bytes(amount: str) -> int:
    if not (match := re.fullmatch(r"(\d+\.?\d*) ?([MGT])I?B?", amount.upper())):
        raise InputError(f"--memory takes an amount such as 500M or 2G, not '{amount}'.")
    return int(float(match[1]) * 1024 ** (2 + "MGT".index(match[2])))
