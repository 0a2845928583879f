"""The commands that make and export RNNLMs."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from asrlm.cli.common import Overrides, RequiredOutput, Texts, Threads
from asrlm.parallel import use_threads
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.presets import Preset, rnnlm_options


class RnnlmOverrides(Overrides, RnnlmOptions):
    pass


def train(
    text: Texts,
    /,
    *,
    dev: Path,
    output: RequiredOutput,
    preset: Preset | None = None,
    config: Path | None = None,
    options: Annotated[RnnlmOverrides, Parameter(name="*")] = RnnlmOverrides(),
    resume: bool = False,
    overwrite: bool = False,
    threads: Threads = None,
) -> None:
    """Train an LSTM on words, subwords or characters.

    Parameters
    ----------
    dev
        Held-out text, which picks the best checkpoint.
    output
        Folder for the model.
    preset
        Sizes and training settings. By default `laptop`, whose values are shown here.
    config
        A TOML file of a preset's name and fields. Options typed here override it.
    resume
        Go on from the folder's checkpoint, if it has one.
    overwrite
        Replace a model that is already in the folder.
    """
    from asrlm import read_corpus, train_rnnlm

    use_threads(threads)
    settings = rnnlm_options(preset, config, **options.typed)
    dev_text = read_corpus(dev)
    groups = [[path] for path in text] if settings.weight else [text]
    corpora = [read_corpus(*paths, mapped=True) for paths in groups]
    train_rnnlm(corpora, dev_text, output, settings, overwrite, resume)


def export(
    model: Path,
    /,
    *,
    to: Literal["kaldi"] = "kaldi",
    words: Path,
    output: RequiredOutput,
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
