"""The training loop: steps, with validations and checkpoints when they are due."""

import math
import time
from pathlib import Path

from asrlm.progress import progress_bar, say
from asrlm.rnnlm.description import perplexity_name
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.batches import Batches
from asrlm.rnnlm.training.checkpoint import CHECKPOINT, Checkpoint, save_checkpoint
from asrlm.rnnlm.training.learner import Learner
from asrlm.rnnlm.training.preparation import Start
from asrlm.rnnlm.training.schedule import Schedule
from asrlm.rnnlm.training.team import Team
from asrlm.rnnlm.training.texts import Texts
from asrlm.rnnlm.training.trainer import Trainer
from asrlm.rnnlm.training.validation import Validator, diverged
from asrlm.text.corpus import Corpus

_DEFAULT_UNITS, _MOST_DEFAULT_EPOCHS = 50_000_000, 20
_STEPS_BETWEEN_CHECKS = 32  # Reading the loss waits for the GPU, and the clock for the team.
_SECONDS_BETWEEN_CHECKPOINTS = 300


class Loop:
    def __init__(
        self,
        folder: Path,
        text: Texts,
        dev: Corpus,
        options: RnnlmOptions,
        origin: Checkpoint,
        team: Team,
    ) -> None:
        self._folder, self._options, self._team = folder, options, team
        self._recipe, self._progress = origin.recipe, origin.progress
        words, weights = origin.start
        self._batches = batches = Batches(text, words, options, team)
        self._trainer = Trainer(
            Learner(words, options, weights, team.device), options, batches, team
        )
        self._validator = Validator(folder, dev, options, origin, batches)
        self._saved_at = self._schedule.seconds
        if origin.memory:
            self._trainer.restore(origin.memory)
        else:
            by_default = min(_MOST_DEFAULT_EPOCHS, -(-_DEFAULT_UNITS // batches.units_per_epoch))
            self._schedule.most_steps = math.ceil(
                (options.epochs or by_default) * batches.per_epoch
            )

    @property
    def _schedule(self) -> Schedule:
        return self._progress.schedule

    def run(self) -> float:
        """Train to the end, and return the best dev perplexity."""
        self._begin()
        team, ramp = self._team, self._options.dropout_ramp
        started = time.monotonic() - self._schedule.seconds
        with progress_bar("training", shown=team.leads) as show:
            for place, batch in self._batches.starting_at(self._progress.place):
                schedule, strength = self._schedule, min(1.0, place.epoch / ramp) if ramp else 1.0
                self._trainer.step(batch, schedule.steps, schedule.rate_share, strength)
                self._progress.place, schedule.steps = place, schedule.steps + 1
                if checks := schedule.steps % _STEPS_BETWEEN_CHECKS == 0:
                    self._collect_loss()
                    show(schedule.done, self._status())
                if checks or team.size == 1:
                    schedule.seconds = team.from_leader(lambda: time.monotonic() - started)
                if validated := schedule.validation_due:
                    self._validate()
                if self._schedule.finished:
                    if self._schedule.done < 1:
                        self._say("stopping early, as dev perplexity no longer improves")
                    break
                if validated or schedule.seconds > self._saved_at + _SECONDS_BETWEEN_CHECKPOINTS:
                    self._save_checkpoint()
        team.from_leader((self._folder / CHECKPOINT).unlink)
        return self._schedule.best_perplexity

    def _begin(self) -> None:
        options, words, team = self._options, self._trainer.learner.words, self._team
        where = f"{team.device} in {team.size} processes" if team.size > 1 else team.device
        self._say(
            f"training {options.embedding}/{options.cells} on {where}: "
            f"{self._batches.words_per_epoch:,} words, vocabulary {len(words.vocabulary):,} "
            f"({words.vocabulary.units}), {words.class_count:,} classes, "
            f"at most {self._schedule.most_steps / self._batches.per_epoch:.0f} epochs"
        )
        if self._schedule.steps:
            self._say(f"resuming at {self._schedule.done:.0%}")
            return
        self._save_checkpoint()  # A model with no checkpoint beside it counts as finished.
        if options.init_from:
            self._validate()  # So that adapting never leaves a worse model than it was given.

    def _collect_loss(self) -> None:
        loss, steps = self._trainer.take_loss()
        if not math.isfinite(loss):
            raise diverged(self._folder, self._progress)
        self._progress.loss += loss
        self._progress.loss_steps += steps

    def _validate(self) -> None:
        self._collect_loss()
        self._progress = self._team.from_leader(
            lambda: self._validator(self._trainer.learner.network(), self._progress)
        )
        perplexity = self._progress.history[-1].dev_perplexity
        outcome = "no better" if self._schedule.stalls else "saved"
        done, measure = self._schedule.done, perplexity_name(self._options.direction)
        self._say(f"{done:4.0%} {self._status()}, dev {measure} {perplexity:.2f}, {outcome}")

    def _save_checkpoint(self) -> None:
        self._collect_loss()
        learner = self._trainer.learner
        start = Start(learner.words, learner.weights())
        checkpoint = Checkpoint(self._recipe, start, self._trainer.memory(), self._progress)
        self._team.from_leader(lambda: save_checkpoint(self._folder, checkpoint))
        self._saved_at = self._schedule.seconds

    def _status(self) -> str:
        epochs = self._schedule.steps / self._batches.per_epoch
        speed = epochs * self._batches.words_per_epoch / (self._schedule.seconds or 1)
        return f"epoch {epochs:.2f}, {speed:,.0f} words/s"

    def _say(self, message: str) -> None:
        if self._team.leads:
            say(message)
