"""Training an RNNLM."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from asrlm.classes.exchange import cluster_words
from asrlm.classes.file import read_classes
from asrlm.classes.options import ClusterOptions
from asrlm.errors import require
from asrlm.files import PathLike
from asrlm.progress import progress_bar, say
from asrlm.rnnlm.batches import Batches
from asrlm.rnnlm.folder import check_destination, save_rnnlm
from asrlm.rnnlm.model import RnnModel
from asrlm.rnnlm.network import LstmState, Network
from asrlm.rnnlm.optimizer import Optimizer
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.precision import training_precision, use_own_threads
from asrlm.rnnlm.schedule import Schedule
from asrlm.rnnlm.word_classes import WordClasses, assign_classes
from asrlm.text.corpus import Corpus
from asrlm.text.selection import most_frequent
from asrlm.text.vocabulary import BOS, EOS

_CLUSTERING_PASSES = 5
_CLUSTERING_SHARE_OF_TIME = 0.1
_DEFAULT_WORDS, _MOST_DEFAULT_EPOCHS = 50_000_000, 20


def train_rnnlm(
    corpus: Corpus,
    dev: Corpus,
    folder: PathLike,
    options: RnnlmOptions | None = None,
    overwrite: bool = False,
) -> float:
    """Keep in ``folder`` the network that does best on ``dev``, and return its perplexity."""
    options, folder = options or RnnlmOptions(), Path(folder)
    seconds = 60 * (options.max_minutes or math.inf)
    deadline = time.monotonic() + seconds
    check_destination(folder, overwrite)
    use_own_threads()
    torch.manual_seed(options.seed)

    corpus = corpus.in_vocabulary(
        most_frequent(corpus.vocabulary, corpus.counts, options.vocab_size)
    )
    dev = dev.in_vocabulary(corpus.vocabulary)
    words = _word_classes(corpus, options, seconds * _CLUSTERING_SHARE_OF_TIME)
    network = Network(words, options.embedding, options.cells, options.softmax).initialise()
    optimizer = Optimizer(network, options)
    batches = Batches(
        corpus.tokens, words, options.batch_size, options.sequence_length, options.seed
    )
    epochs = options.epochs or min(_MOST_DEFAULT_EPOCHS, -(-_DEFAULT_WORDS // corpus.word_count))
    say(
        f"training {options.embedding}/{options.cells} on {corpus.word_count:,} words: "
        f"vocabulary {len(words.vocabulary):,}, {words.class_count:,} classes, "
        f"at most {epochs} epochs"
    )

    schedule = Schedule(epochs * batches.words_per_epoch, deadline)
    with progress_bar("training") as show:
        for word_count in _backward_passes(network, batches, options, epochs):
            optimizer.step(schedule.rate_share)
            schedule.words_seen += word_count
            epoch = schedule.words_seen / batches.words_per_epoch
            status = f"epoch {epoch:.2f}, {schedule.words_per_second:,.0f} words/s"
            show(schedule.done, status)
            if schedule.validation_due:
                perplexity = float(np.exp(-RnnModel(network).score_text(dev.tokens).mean()))
                if improved := schedule.record(perplexity):
                    record = asdict(options) | {"words_seen": schedule.words_seen}
                    save_rnnlm(folder, network, perplexity, record)
                outcome = "saved" if improved else "no better"
                say(f"{schedule.done:4.0%} {status}, dev perplexity {perplexity:.2f}, {outcome}")
                if schedule.finished:
                    break
    _require_finite(schedule.best_perplexity)
    return schedule.best_perplexity


def _word_classes(corpus: Corpus, options: RnnlmOptions, max_seconds: float) -> WordClasses:
    if options.softmax == "full":
        return assign_classes(corpus, {word: i for i, word in enumerate(corpus.vocabulary.words)})
    if options.classes is None:
        clustering = ClusterOptions(classes=options.class_count, passes=_CLUSTERING_PASSES)
        return assign_classes(corpus, cluster_words(corpus, clustering, max_seconds))
    classes = read_classes(options.classes)
    unlisted = [word for word in corpus.vocabulary.words[EOS + 1 :] if word not in classes]
    require(
        corpus.counts[corpus.vocabulary.ids(unlisted)].sum() <= corpus.word_count / 2,
        f"{options.classes} lacks most of the text's words. Run `asrlm cluster` on this text.",
    )
    if unlisted:
        say(f"{len(unlisted):,} words are not in {options.classes}, and share one more class")
    return assign_classes(corpus, classes)


def _backward_passes(
    network: Network, batches: Batches, options: RnnlmOptions, epochs: int
) -> Iterator[int]:
    """Compute the gradients of one batch after another, and give the number of its words."""
    for epoch in range(epochs):
        ramp = min(1.0, epoch / options.dropout_ramp) if options.dropout_ramp else 1.0
        state: LstmState | None = None
        for inputs, targets in batches.epoch():
            if state is not None:
                # Scoring starts each sentence from zeros, so rows that open with one do too.
                carried = (inputs[0] != BOS)[:, None]
                state = state[0].detach() * carried, state[1].detach() * carried
            with training_precision():
                log_probs, state = network(inputs, targets, state, options.dropout * ramp)
            loss = -log_probs.mean()
            _require_finite(loss.item())
            loss.backward()
            yield targets.numel()


def _require_finite(loss: float) -> None:
    require(math.isfinite(loss), "training diverged. Try a lower --learning-rate.")
