"""The training loop: steps, validations and checkpoints."""

import math
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from asrlm.errors import require
from asrlm.progress import progress_bar, say
from asrlm.rnnlm.folder import save_rnnlm
from asrlm.rnnlm.model import RnnModel
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.batches import Batches
from asrlm.rnnlm.training.checkpoint import CHECKPOINT, Checkpoint, save_checkpoint
from asrlm.rnnlm.training.learner import Learner
from asrlm.rnnlm.training.metrics import Measurement, draw_curve, write_metrics
from asrlm.rnnlm.training.mixture import Mixture
from asrlm.rnnlm.training.preparation import Start
from asrlm.rnnlm.training.team import Team
from asrlm.rnnlm.training.trainer import Trainer
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import EOS

_DEFAULT_UNITS, _MOST_DEFAULT_EPOCHS = 50_000_000, 20
_STEPS_BETWEEN_CHECKS = 32  # Reading the loss makes the processor wait for a GPU.
_SECONDS_BETWEEN_CHECKPOINTS, _SECONDS_BETWEEN_PICTURES = 300, 30
_DIVERGED = "training diverged{}. Train again with a lower --learning-rate and --overwrite."


class Loop:
    def __init__(
        self,
        folder: Path,
        text: Mixture,
        dev: Corpus,
        options: RnnlmOptions,
        origin: Checkpoint,
        team: Team,
    ) -> None:
        words, weights = origin.start
        self._folder, self._options, self._team = folder, options, team
        self._origin = replace(origin, start=Start(words, {}), memory={})
        self._progress, self._schedule = origin.progress, origin.progress.schedule
        self._dev = dev.in_vocabulary(words.vocabulary).tokens
        self._dev_words = dev.word_count + dev.sentence_count
        self._words_per_epoch = text.word_count + int(text.counts[EOS])
        self._batches = batches = Batches(text, words, options, team)
        self._trainer = Trainer(
            Learner(words, options, weights, team.device), options, batches, team
        )
        self._saved_at = self._drawn_at = self._schedule.seconds
        if origin.memory:
            self._trainer.restore(origin.memory)
        else:
            by_default = min(_MOST_DEFAULT_EPOCHS, -(-_DEFAULT_UNITS // batches.units_per_epoch))
            self._schedule.most_steps = math.ceil((options.epochs or by_default) / self._epochs(1))

    def run(self) -> float:
        """Train to the end, and return the best dev perplexity."""
        schedule, progress = self._schedule, self._progress
        self._begin()
        started = time.monotonic() - schedule.seconds
        with progress_bar("training", shown=self._team.leads) as show:
            for place, batch in self._batches.starting_at(progress.place):
                ramp = self._options.dropout_ramp
                strength = min(1.0, place.epoch / ramp) if ramp else 1.0
                self._trainer.step(batch, schedule.steps, schedule.rate_share, strength)
                progress.place, schedule.steps = place, schedule.steps + 1
                schedule.seconds = self._team.from_leader(lambda: time.monotonic() - started)
                if schedule.steps % _STEPS_BETWEEN_CHECKS == 0:
                    self._collect_loss()
                    show(schedule.done, self._status())
                if validated := schedule.validation_due:
                    self._validate()
                if schedule.finished:
                    break
                if validated or schedule.seconds > self._saved_at + _SECONDS_BETWEEN_CHECKPOINTS:
                    self._save_checkpoint()
        self._team.from_leader((self._folder / CHECKPOINT).unlink)
        return schedule.best_perplexity

    def _begin(self) -> None:
        schedule, options, words = self._schedule, self._options, self._origin.start.words
        self._say(
            f"training {options.embedding}/{options.cells} on {self._team.device}"
            f"{f' in {self._team.size} processes' * (self._team.size > 1)}: "
            f"{self._words_per_epoch:,} words, vocabulary {len(words.vocabulary):,} "
            f"({words.vocabulary.units}), {words.class_count:,} classes, "
            f"at most {self._epochs(schedule.most_steps):.0f} epochs"
        )
        if schedule.steps:
            self._say(f"resuming at {schedule.done:.0%}")
            return
        if options.init_from and math.isinf(schedule.best_perplexity):
            self._validate()  # So that adapting never leaves a worse model than it was given.
        self._save_checkpoint()

    def _epochs(self, steps: int) -> float:
        return steps * self._batches.units_per_batch / self._batches.units_per_epoch

    @property
    def _words_seen(self) -> int:
        return round(self._epochs(self._schedule.steps) * self._words_per_epoch)

    def _status(self) -> str:
        speed = self._words_seen / (self._schedule.seconds or 1)
        return f"epoch {self._epochs(self._schedule.steps):.2f}, {speed:,.0f} words/s"

    def _say(self, message: str) -> None:
        if self._team.leads:
            say(message)

    def _collect_loss(self) -> None:
        loss, steps = self._trainer.take_loss()
        self._require_sound(math.isfinite(loss))
        self._progress.loss += loss
        self._progress.loss_steps += steps

    def _require_sound(self, sound: bool) -> None:
        best = self._schedule.best_perplexity
        kept = f", and {self._folder} keeps the best model before that" * math.isfinite(best)
        require(sound, _DIVERGED.format(kept))

    def _validate(self) -> None:
        schedule, progress = self._schedule, self._progress
        self._collect_loss()
        network = self._trainer.learner.network()
        total = self._team.from_leader(lambda: RnnModel(network).score_text(self._dev).sum())
        loss = progress.loss / progress.loss_steps if progress.loss_steps else math.nan
        # Overfitting raises only the dev loss, and a rough start only the training loss.
        hopeless = 2 * math.log(len(network.words.vocabulary))
        self._require_sound(
            math.isfinite(total) and not (loss > hopeless < -total / len(self._dev))
        )
        units_per_word = self._batches.units_per_epoch / self._words_per_epoch
        with np.errstate(over="ignore"):
            perplexities = np.exp([loss * units_per_word, -total / self._dev_words]).tolist()
        rate, epoch = (
            self._options.learning_rate * schedule.rate_share,
            self._epochs(schedule.steps),
        )
        measured = Measurement(self._words_seen, epoch, schedule.seconds / 60, rate, *perplexities)
        progress.history.append(measured)
        progress.loss, progress.loss_steps = 0.0, 0
        improved = schedule.record(measured.dev_perplexity)
        self._require_sound(math.isfinite(schedule.best_perplexity))
        if improved:
            record = asdict(self._options) | {"words_seen": measured.words_seen}
            best = schedule.best_perplexity
            self._team.from_leader(lambda: save_rnnlm(self._folder, network, best, record))
        self._team.from_leader(self._report)
        self._say(
            f"{schedule.done:4.0%} {self._status()}, dev perplexity {measured.dev_perplexity:.2f}, "
            + ("saved" if improved else "no better")
        )

    def _report(self) -> None:
        schedule = self._schedule
        write_metrics(self._folder, self._progress.history)
        if schedule.finished or schedule.seconds > self._drawn_at + _SECONDS_BETWEEN_PICTURES:
            draw_curve(self._folder, self._progress.history)
            self._drawn_at = schedule.seconds

    def _save_checkpoint(self) -> None:
        self._collect_loss()
        learner = self._trainer.learner
        start, memory = Start(learner.words, learner.weights()), self._trainer.memory()
        checkpoint = replace(self._origin, start=start, memory=memory)
        self._team.from_leader(lambda: save_checkpoint(self._folder, checkpoint))
        self._saved_at = self._schedule.seconds
