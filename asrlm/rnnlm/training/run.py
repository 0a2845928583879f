"""Starting a run, or taking one up again."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from asrlm.errors import InputError, require
from asrlm.files import PathLike, remove_drafts
from asrlm.progress import say
from asrlm.rnnlm.description import direction_of, perplexity_name, training_record
from asrlm.rnnlm.folder import SUBWORDS, WEIGHTS, holds_model, load_network
from asrlm.rnnlm.options import RnnlmOptions, flag
from asrlm.rnnlm.training.checkpoint import CHECKPOINT, Checkpoint, Progress, load_checkpoint
from asrlm.rnnlm.training.loop import Loop
from asrlm.rnnlm.training.preparation import as_built, prepare
from asrlm.rnnlm.training.schedule import Schedule
from asrlm.rnnlm.training.team import join_team
from asrlm.rnnlm.training.texts import Texts
from asrlm.text.corpus import Corpus

_FILE_OPTIONS = ("--classes", "--init-from")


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
        recipe = _recipe(text, dev, options, team.size)
        perplexity = team.from_leader(lambda: _check_folder(folder, recipe, overwrite, resume))
        if perplexity is None:
            origin = team.from_leader(lambda: _origin(folder, text, options, recipe, resume))
            perplexity = Loop(
                folder, text, dev, as_built(options, origin.start), origin, team
            ).run()
        if team.leads:
            measure = perplexity_name(options.direction)
            say(f"{folder} holds the best model, with dev {measure} {perplexity:.2f}")
    return perplexity


def _recipe(text: Texts, dev: Corpus, options: RnnlmOptions, processes: int) -> dict[str, Any]:
    """What makes a run the same one. It may go on elsewhere, where files have other names."""
    chosen = {flag(name): value for name, value in asdict(options).items() if name != "device"}
    chosen |= {option: bool(chosen[option]) for option in _FILE_OPTIONS}
    chosen["--units"] = options.units if options.units in ("word", "char", "subword") else "file"
    inputs = {"text": text.checksum(), "dev text": Texts([dev]).checksum()}
    return json.loads(json.dumps(chosen | inputs | {"number of processes": processes}))


def _check_folder(
    folder: Path, recipe: dict[str, Any], overwrite: bool, resume: bool
) -> float | None:
    """Refuse to replace a run unasked. If this very run has finished, give its perplexity."""
    if (folder / CHECKPOINT).exists():
        require(
            overwrite or resume,
            f"{folder} holds an unfinished run. --resume goes on with it. --overwrite replaces it.",
        )
    elif holds_model(folder) and not overwrite:
        finished = training_record(folder).get("recipe") if resume else None
        require(finished, f"{folder} already holds a model. --overwrite replaces it.")
        _require_same(folder, finished or {}, recipe)
        say("this run has already finished")
        return load_network(folder)[1]
    return None


def _origin(
    folder: Path, text: Texts, options: RnnlmOptions, recipe: dict[str, Any], resume: bool
) -> Checkpoint:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_drafts(folder, (CHECKPOINT, WEIGHTS, SUBWORDS))
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}.") from None
    if resume and (folder / CHECKPOINT).exists():
        checkpoint = load_checkpoint(folder)
        _require_same(folder, checkpoint.recipe, recipe)
        return checkpoint
    started = time.monotonic()
    start = prepare(text, options)
    seconds = 60 * (options.max_minutes or math.inf) - (time.monotonic() - started)
    return Checkpoint(recipe, start, {}, Progress(Schedule(0, max(seconds, 1e-9))))


def _require_same(folder: Path, before: dict[str, Any], now: dict[str, Any]) -> None:
    # Older runs do not record these.
    before = {flag("direction"): "forward", flag("word_dropout"): 0} | before
    changed = [
        f"{name} was {_as_typed(name, value)}" if name.startswith("--") else f"the {name} differed"
        for name, value in before.items()
        if now.get(name) != value
    ]
    require(
        not changed,
        f"when the run in {folder} began, {', '.join(changed)}. Resume with the same ones, "
        "start again with --overwrite, or adapt its model in a new folder with --init-from.",
    )


def _as_typed(option: str, value: Any) -> str:
    if option in _FILE_OPTIONS:
        return "given" if value else "not given"
    if value is None or value == []:
        return "not given"
    return " and ".join(map(str, value if isinstance(value, list) else [value])).lower()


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
