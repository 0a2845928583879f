"""The commands that make and export RNNLMs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from asrlm.cli.common import Overrides, Texts, Threads
from asrlm.parallel import use_threads
from asrlm.progress import say
from asrlm.rnnlm.options import PRESETS, Preset, RnnlmOptions


class RnnlmOverrides(Overrides, RnnlmOptions):
    pass


def train(
    text: Texts,
    /,
    *,
    dev: Path,
    output: Annotated[Path, Parameter(name=("--output", "-o"))],
    preset: Preset = "laptop",
    options: Annotated[RnnlmOverrides, Parameter(name="*")] = RnnlmOverrides(),
    overwrite: bool = False,
    threads: Threads = None,
) -> None:
    """Train a word LSTM with a class softmax.

    Parameters
    ----------
    dev
        Held-out text, which picks the best checkpoint.
    output
        Folder for the model.
    preset
        Sizes and training settings, which other options override. The defaults shown are `laptop`.
    overwrite
        Replace a model that is already in the folder.
    """
    from asrlm import read_corpus, train_rnnlm

    use_threads(threads)
    settings = replace(PRESETS[preset], **options.typed)
    perplexity = train_rnnlm(read_corpus(*text), read_corpus(dev), output, settings, overwrite)
    say(f"{output} holds the best model, with dev perplexity {perplexity:.2f}")


def export(
    model: Path,
    /,
    *,
    to: Literal["kaldi"] = "kaldi",
    words: Path,
    output: Annotated[Path, Parameter(name=("--output", "-o"))],
    overwrite: bool = False,
) -> None:
    """Write a `class-unigram` or `full` RNNLM for Kaldi's own rescoring scripts.

    Parameters
    ----------
    model
        A folder that `asrlm rnnlm train` wrote.
    to
        The toolkit that will run it.
    words
        The `words.txt` of the decoder's lang folder.
    output
        Folder for Kaldi's files.
    overwrite
        Replace a model that is already in the folder.
    """
    from asrlm import export_to_kaldi

    export_to_kaldi(model, words, output, overwrite)
