"""The commands that let models speak."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asrlm.cli.common import DeviceOption, Models, Output, RequiredOutput, Shares, Threads
from asrlm.cli.inputs import protect_inputs
from asrlm.generate.options import GenerateOptions
from asrlm.parallel import use_threads
from asrlm.progress import say


def generate(
    *,
    lm: Models,
    weight: Shares = (),
    options: Annotated[GenerateOptions, Parameter(name="*")] = GenerateOptions(),
    selector: Path | None = None,
    device: DeviceOption = "auto",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Write sentences that are drawn from a model or a mixture.

    Parameters
    ----------
    selector
        A folder from `asrlm selector`. Each sentence is then the best of ten to follow the last.
    """
    import asrlm
    from asrlm.files import write_text

    use_threads(threads)
    protect_inputs(output, *lm, selector)
    chooser = asrlm.load_selector(selector) if selector else None
    models = [asrlm.load_model(path, device) for path in lm]
    write_text(asrlm.generate_text(models, options, weight, chooser), output)


def predict(
    text: str = "",
    /,
    *,
    lm: Models,
    weight: Shares = (),
    count: int = 10,
    device: DeviceOption = "auto",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Write the likeliest next words, each with its probability.

    Parameters
    ----------
    text
        A sentence's start, in quotes. For a bidirectional model, a sentence with `_` for one word.
    count
        Number of words.
    """
    import math

    import asrlm
    from asrlm.files import write_text

    use_threads(threads)
    protect_inputs(output, *lm)
    ranking = asrlm.predict(text, [asrlm.load_model(path, device) for path in lm], count, weight)
    write_text((f"{word}\t{math.exp(score):.4g}" for word, score in ranking), output)


def selector(
    text: list[Path],
    /,
    *,
    dev: Annotated[list[Path], Parameter(consume_multiple=True)],
    lm: Path,
    output: RequiredOutput,
    overwrite: bool = False,
    threads: Threads = None,
) -> None:
    """Train the selector that keeps generated text on its topic.

    Parameters
    ----------
    text
        Running texts, one a file, with a sentence a line.
    dev
        More of them, which pick the best epoch.
    lm
        The RNNLM whose states stand for sentences. The selector keeps a copy.
    output
        Folder for the selector.
    overwrite
        Replace a selector that is already in the folder.
    """
    from asrlm import read_corpus, train_selector

    use_threads(threads)
    texts, held_out = (list(map(read_corpus, paths)) for paths in (text, dev))
    say(f"wrote {output}. On dev, {train_selector(texts, held_out, lm, output, overwrite)}")
