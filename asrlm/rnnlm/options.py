"""The options of RNNLM training."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from asrlm.classes.options import MAX_CLASSES
from asrlm.errors import require
from asrlm.parallel import Device

Softmax = Literal["class", "class-unigram", "full"]
Direction = Literal["forward", "backward", "both"]

_MOST_WIDTH = 1 << 14


@dataclass(frozen=True, kw_only=True)
class RnnlmOptions:
    """The defaults are the ``laptop`` preset."""

    units: Literal["word", "char", "subword"] | Path = "word"
    """`word`, `char`, a sentencepiece model, or `subword` to learn one from the text."""
    subword_count: int = 8000
    """Number of units that `--units subword` learns."""
    vocab_size: int = 100_000
    """Most words or units to keep, by frequency. The others become `<unk>`."""
    embedding: int = 256
    """Width of the word vectors."""
    cells: int = 512
    """Number of LSTM cells."""
    direction: Direction = "forward"
    """Predict each word from those before it, from those after it, or from `both` sides."""
    softmax: Softmax = "class"
    """`class` predicts a class and a word in it. `class-unigram` shares a class by counts."""
    tied: bool = True
    """Read and predict words with the same vectors. `--tied=false` gives each side its own."""
    classes: Path | None = None
    """A file of word classes. Without it the words are clustered first."""
    class_count: int = 1000
    """Number of classes to cluster into."""
    init_from: Path | None = None
    """A model to adapt. It gives the units, words, classes and sizes."""
    weight: tuple[float, ...] = ()
    """The share of each text among the words seen. By default they count by their sizes."""
    optimizer: Literal["adamw", "adagrad"] = "adamw"
    """How the weights are updated."""
    learning_rate: float = 0.005
    """The highest rate. It falls to zero by the end, and halves when dev perplexity stalls."""
    weight_decay: float = 0.4
    """At the highest learning rate, weights shrink by a factor of e in 1 / this many epochs."""
    dropout: float = 0.4
    """Share of the LSTM's inputs and outputs to drop. Tied outputs drop after their projection."""
    recurrent_dropout: float = 0.2
    """Share of its recurrent inputs to drop."""
    word_dropout: float = 0.0
    """Share of the vocabulary whose input vectors are dropped whole, in each batch."""
    dropout_ramp: int = 4
    """Epochs over which dropout and decay rise from zero, as new text cannot be overfitted."""
    passage: float = 3.0
    """Mean number of sentences over which the state is carried. With 1 each starts afresh."""
    batch_size: int = 64
    """Sequences in a batch, for each process. A corpus too small to fill 50 batches gets fewer."""
    sequence_length: int = 24
    """Words or units in each sequence of a batch."""
    epochs: int | None = None
    """Most passes over the text. By default enough to see 50 million words, up to 20."""
    max_minutes: float | None = None
    """Fit clustering and the whole learning-rate schedule into this time."""
    seed: int = 0
    """Seed of the random numbers."""
    device: Device = "auto"
    """Where to train. `auto` takes CUDA if there is one."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "weight", tuple(self.weight))
        sizes = ("embedding", "cells", "vocab_size", "class_count", "subword_count")
        others = ("batch_size", "sequence_length", "learning_rate", "epochs", "max_minutes")
        for name in (*sizes, *others):
            value = getattr(self, name)
            require(value is None or 0 < value < math.inf, f"{flag(name)} must be above 0.")
        for name in ("embedding", "cells", "sequence_length"):
            require(getattr(self, name) <= _MOST_WIDTH, f"{flag(name)} is at most {_MOST_WIDTH}.")
        for name in ("dropout", "recurrent_dropout", "word_dropout"):
            require(0 <= getattr(self, name) < 1, f"{flag(name)} must be at least 0 and below 1.")
        for name in ("dropout_ramp", "weight_decay", "seed"):
            require(0 <= getattr(self, name) < 2**32, f"{flag(name)} must be from 0 to 2^32.")
        require(self.passage >= 1, "--passage must be at least 1.")
        require(all(0 < w < math.inf for w in self.weight), "each --weight must be above 0.")
        require(self.class_count <= MAX_CLASSES, f"--class-count must be at most {MAX_CLASSES}.")
        require(not (self.classes and self.softmax == "full"), "--softmax full takes no --classes.")
        require(
            not (
                self.classes and str(self.classes).isdecimal() and not Path(self.classes).exists()
            ),
            "--classes takes a file here. The number of classes is --class-count.",
        )


def flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"
