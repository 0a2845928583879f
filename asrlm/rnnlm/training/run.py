"""Starting a run, or taking one up again."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import torch

from asrlm.errors import InputError, require
from asrlm.files import PathLike, remove_drafts
from asrlm.progress import say
from asrlm.rnnlm.description import DESCRIPTION, direction_of, perplexity_name, training_record
from asrlm.rnnlm.folder import SUBWORDS, VOCABULARY, WEIGHTS, load_network
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.checkpoint import CHECKPOINT, Checkpoint, Progress, load_checkpoint
from asrlm.rnnlm.training.loop import Loop
from asrlm.rnnlm.training.metrics import CURVE, METRICS
from asrlm.rnnlm.training.preparation import as_built, prepare
from asrlm.rnnlm.training.recipe import Recipe, is_same_run, recipe_of
from asrlm.rnnlm.training.schedule import Schedule
from asrlm.rnnlm.training.team import join_team
from asrlm.rnnlm.training.texts import Texts
from asrlm.text.corpus import Corpus


def train_rnnlm(
    corpus: Corpus | Sequence[Corpus],
    dev: Corpus,
    folder: PathLike,
    options: RnnlmOptions | None = None,
    overwrite: bool = False,
    resume: bool = False,
) -> float:
    """Keep in ``folder`` the network that does best on ``dev``, and return its perplexity.

    Several corpora are mixed by ``options.weight``. With ``resume``, an unfinished run in the
    folder goes on, and a finished one is left as it is.
    """
    options, folder = options or RnnlmOptions(), Path(folder)
    if options.init_from:
        same = Path(options.init_from).resolve() == folder.resolve()
        require(
            not same, f"{folder} is the model to adapt, which would be lost. Name a new folder."
        )
        options = replace(options, direction=direction_of(options.init_from))
    text = Texts([corpus] if isinstance(corpus, Corpus) else corpus, options.weight)
    with join_team(options.device) as team, _advice_on_memory():
        recipe = recipe_of(text, dev, options, team.size)
        perplexity = team.from_leader(
            lambda: _finished(folder, recipe, overwrite) if resume else None
        )
        if perplexity is None:
            origin = team.from_leader(
                lambda: _origin(folder, text, options, recipe, overwrite, resume)
            )
            perplexity = Loop(
                folder, text, dev, as_built(options, origin.start), origin, team
            ).run()
        if team.leads:
            measure = perplexity_name(options.direction)
            say(f"{folder} holds the best model, with dev {measure} {perplexity:.2f}")
    return perplexity


def _finished(folder: Path, recipe: Recipe, overwrite: bool) -> float | None:
    """The perplexity of this very run, if it has finished."""
    before = None if (folder / CHECKPOINT).exists() else training_record(folder).get("recipe")
    if not (before and is_same_run(folder, before, recipe, or_refuse=not overwrite)):
        return None
    say("this run has already finished")
    return load_network(folder)[1]


def _require_free(folder: Path, options: RnnlmOptions) -> None:
    require(
        not (folder / CHECKPOINT).exists(),
        f"{folder} holds an unfinished run. --resume goes on with it. --overwrite replaces it.",
    )
    require(
        not (folder / WEIGHTS).exists(), f"{folder} already holds a model. --overwrite replaces it."
    )
    written = [DESCRIPTION, VOCABULARY, METRICS, CURVE]
    if options.init_from or options.units not in ("word", "char", folder / SUBWORDS):
        written.append(SUBWORDS)
    in_the_way = ", ".join(name for name in written if (folder / name).exists())
    require(
        not in_the_way,
        f"training would replace {in_the_way} in {folder}. Use another folder or --overwrite.",
    )


def _origin(
    folder: Path, text: Texts, options: RnnlmOptions, recipe: Recipe, overwrite: bool, resume: bool
) -> Checkpoint:
    checkpoint = load_checkpoint(folder) if resume and (folder / CHECKPOINT).exists() else None
    goes_on = checkpoint and is_same_run(folder, checkpoint.recipe, recipe, or_refuse=not overwrite)
    if not (goes_on or overwrite):
        _require_free(folder, options)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_drafts(folder, (CHECKPOINT, WEIGHTS, SUBWORDS))
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from None
    if checkpoint and goes_on:
        return checkpoint
    started = time.monotonic()
    start = prepare(text, options)
    seconds = 60 * (options.max_minutes or math.inf) - (time.monotonic() - started)
    return Checkpoint(recipe, start, {}, Progress(Schedule(0, max(seconds, 1e-9))))


@contextmanager
def _advice_on_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # PyTorch's allocator for the processor has no exception of its own.
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate" in str(error):
            raise InputError(
                "training ran out of memory. Lower --batch-size, --vocab-size or --cells."
            ) from None
        raise
