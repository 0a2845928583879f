"""Starting a run, or taking one up again."""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from asrlm.errors import InputError, require
from asrlm.files import PathLike, remove_drafts
from asrlm.progress import say
from asrlm.rnnlm.folder import SUBWORDS, WEIGHTS, holds_model, load_network
from asrlm.rnnlm.options import RnnlmOptions, flag
from asrlm.rnnlm.training.checkpoint import CHECKPOINT, Checkpoint, Progress, load_checkpoint
from asrlm.rnnlm.training.loop import Loop
from asrlm.rnnlm.training.mixture import Mixture
from asrlm.rnnlm.training.preparation import as_built, prepare
from asrlm.rnnlm.training.schedule import Schedule
from asrlm.rnnlm.training.team import join_team
from asrlm.text.corpus import Corpus

# A job may come back on another machine, where its files have other names.
_FREE_TO_CHANGE = ("device", "classes", "init_from", "units")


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
    text = Mixture([corpus] if isinstance(corpus, Corpus) else corpus, options.weight)
    with join_team(options.device) as team:
        recipe = _recipe(text, dev, options, team.size)
        origin = team.from_leader(lambda: _origin(folder, text, options, recipe, overwrite, resume))
        if isinstance(origin, Checkpoint):
            loop = Loop(folder, text, dev, as_built(options, origin.start), origin, team)
            perplexity = loop.run()
        else:
            perplexity = origin
        if team.leads:
            say(f"{folder} holds the best model, with dev perplexity {perplexity:.2f}")
    return perplexity


def _recipe(text: Mixture, dev: Corpus, options: RnnlmOptions, processes: int) -> dict[str, Any]:
    chosen = {flag(k): v for k, v in asdict(options).items() if k not in _FREE_TO_CHANGE}
    inputs = {"text": text.checksum(), "dev text": Mixture([dev]).checksum()}
    return json.loads(json.dumps(chosen | inputs | {"number of processes": processes}))


def _origin(
    folder: Path,
    text: Mixture,
    options: RnnlmOptions,
    recipe: dict[str, Any],
    overwrite: bool,
    resume: bool,
) -> Checkpoint | float:
    """Where the run starts, or the perplexity of one that has finished."""
    unfinished = (folder / CHECKPOINT).exists()
    if resume and not unfinished and not overwrite and holds_model(folder):
        return load_network(folder)[1]
    require(
        overwrite or resume or not unfinished,
        f"{folder} holds an unfinished run. --resume goes on with it, and --overwrite replaces it.",
    )
    require(
        overwrite or resume or not holds_model(folder),
        f"{folder} already holds a model. --overwrite replaces it.",
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_drafts(folder, (CHECKPOINT, WEIGHTS, SUBWORDS))
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from None
    if resume and unfinished:
        return _same_run(folder, recipe)
    started = time.monotonic()
    start = prepare(text, options)
    seconds = 60 * (options.max_minutes or math.inf) - (time.monotonic() - started)
    return Checkpoint(recipe, start, {}, Progress(Schedule(0, max(seconds, 1e-9))))


def _same_run(folder: Path, recipe: dict[str, Any]) -> Checkpoint:
    checkpoint = load_checkpoint(folder)
    changed = [name for name, value in checkpoint.recipe.items() if recipe.get(name) != value]
    require(
        not changed,
        f"the run in {folder} had another {', '.join(changed)}. Resume with the same command, "
        "start again with --overwrite, or adapt its model in a new folder with --init-from.",
    )
    return checkpoint
