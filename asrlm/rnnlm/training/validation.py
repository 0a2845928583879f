"""Measuring a run on dev text, keeping its best model, and noticing that it has diverged."""

import math
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from asrlm.errors import InputError, require
from asrlm.rnnlm.description import perplexity_name
from asrlm.rnnlm.directions import as_model
from asrlm.rnnlm.folder import save_rnnlm
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.batches import Batches
from asrlm.rnnlm.training.checkpoint import Checkpoint, Progress
from asrlm.rnnlm.training.metrics import Measurement, draw_curve, write_metrics
from asrlm.text.corpus import Corpus

_SECONDS_BETWEEN_PICTURES = 30
_MOST_UNKNOWN_SHARE = 0.9


class Validator:
    """Only a team's leader calls it."""

    def __init__(
        self, folder: Path, dev: Corpus, options: RnnlmOptions, run: Checkpoint, batches: Batches
    ) -> None:
        self._folder, self._options, self._batches = folder, options, batches
        self._record = asdict(options) | {"recipe": run.recipe}
        vocabulary = run.start.words.vocabulary
        unknown = dev.counts[~vocabulary.knows(dev.vocabulary.words)].sum() / dev.word_count
        require(
            unknown <= _MOST_UNKNOWN_SHARE,
            f"the model would lack {unknown:.0%} of the dev text's words, so that text cannot "
            "judge it. Check that both texts have the same language and case.",
        )
        self._dev = dev.in_vocabulary(vocabulary)
        self._dev_words = dev.word_count + dev.sentence_count * (options.direction != "both")
        self._measure_name = perplexity_name(options.direction)
        self._drawn_at = run.progress.schedule.seconds

    def __call__(self, network: Network, progress: Progress) -> Progress:
        """Record a measurement in ``progress``, and return that."""
        schedule, started = progress.schedule, time.monotonic()
        progress.history.append(measured := self._measure(network, progress))
        progress.loss, progress.loss_steps = 0.0, 0
        if schedule.record(measured.dev_perplexity):
            record = self._record | {"words_seen": measured.words_seen}
            save_rnnlm(self._folder, network, measured.dev_perplexity, record)
        elif math.isinf(schedule.best_perplexity):
            raise diverged(self._folder, progress)
        write_metrics(self._folder, progress.history, self._measure_name)
        if schedule.finished or schedule.seconds > self._drawn_at + _SECONDS_BETWEEN_PICTURES:
            draw_curve(self._folder, progress.history, self._measure_name)
            self._drawn_at = schedule.seconds
        schedule.make_up_for(time.monotonic() - started)
        return progress

    def _measure(self, network: Network, progress: Progress) -> Measurement:
        schedule, batches = progress.schedule, self._batches
        dev_losses = -as_model(network).score_text(self._dev.tokens)
        loss = progress.loss / progress.loss_steps if progress.loss_steps else math.nan
        # Overfitting raises only the dev loss, and a rough start only the training loss.
        far_worse_than_guessing = 2 * math.log(len(network.words.vocabulary))
        hopeless = loss > far_worse_than_guessing and dev_losses.mean() > far_worse_than_guessing
        if hopeless or not math.isfinite(dev_losses.sum()):
            raise diverged(self._folder, progress)
        units_per_word = batches.units_per_epoch / batches.words_per_epoch
        with np.errstate(over="ignore"):
            perplexities = np.exp([loss * units_per_word, dev_losses.sum() / self._dev_words])
        epochs = schedule.steps / batches.per_epoch
        rate = self._options.learning_rate * schedule.rate_share
        words = round(epochs * batches.words_per_epoch)
        return Measurement(words, epochs, schedule.seconds / 60, rate, *perplexities.tolist())


def diverged(folder: Path, progress: Progress) -> InputError:
    has_model = math.isfinite(progress.schedule.best_perplexity)
    kept = f", and {folder} keeps the best model before that" if has_model else ""
    return InputError(
        f"training diverged{kept}. Train again with a lower --learning-rate and --overwrite."
    )
