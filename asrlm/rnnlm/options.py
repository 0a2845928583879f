"""The options of RNNLM training, and the presets."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from asrlm.classes.options import MAX_CLASSES
from asrlm.errors import require

Preset = Literal["laptop", "aalto-word"]
Softmax = Literal["class", "class-unigram", "full"]


@dataclass(frozen=True, kw_only=True)
class RnnlmOptions:
    """The defaults are the ``laptop`` preset."""

    embedding: int = 256
    """Width of the word vectors."""
    cells: int = 512
    """Number of LSTM cells."""
    vocab_size: int = 100_000
    """Most words to keep, by frequency. The others become `<unk>`."""
    softmax: Softmax = "class"
    """`class` predicts a class and a word in it. `class-unigram` shares a class by counts."""
    classes: Path | None = None
    """A file from `asrlm cluster`. Without it the words are clustered first."""
    class_count: int = 1000
    """Number of classes to cluster into."""
    optimizer: Literal["adamw", "adagrad"] = "adamw"
    """How the weights are updated."""
    learning_rate: float = 0.005
    """The highest rate. It falls to zero by the end, and halves when dev perplexity stalls."""
    dropout: float = 0.4
    """Share of the LSTM's inputs and outputs to drop."""
    dropout_ramp: int = 4
    """Epochs over which dropout rises from zero, since text that is new cannot be overfitted."""
    batch_size: int = 64
    """Sequences in a batch. A corpus too small to fill 50 batches gets fewer."""
    sequence_length: int = 24
    """Words in each sequence of a batch."""
    epochs: int | None = None
    """Most passes over the text. By default enough to see 50 million words, up to 20."""
    max_minutes: float | None = None
    """Fit clustering and the whole learning-rate schedule into this time."""
    seed: int = 0
    """Seed of the random numbers."""

    def __post_init__(self) -> None:
        sizes = ("embedding", "cells", "vocab_size", "class_count", "batch_size", "sequence_length")
        for name in (*sizes, "learning_rate", "epochs", "max_minutes"):
            value = getattr(self, name)
            require(value is None or value > 0, f"--{name.replace('_', '-')} must be above 0.")
        require(self.class_count <= MAX_CLASSES, f"--class-count must be at most {MAX_CLASSES}.")
        require(not (self.classes and self.softmax == "full"), "--softmax full takes no --classes.")
        require(
            not (
                self.classes and str(self.classes).isdecimal() and not Path(self.classes).exists()
            ),
            "--classes takes a file here. The number of classes is --class-count.",
        )
        require(0 <= self.dropout < 1, "--dropout must be at least 0 and below 1.")
        require(min(self.dropout_ramp, self.seed) >= 0, "--dropout-ramp and --seed start at 0.")


PRESETS: dict[Preset, RnnlmOptions] = {
    "laptop": RnnlmOptions(),
    "aalto-word": RnnlmOptions(
        embedding=300,
        cells=1500,
        class_count=2000,
        optimizer="adagrad",
        learning_rate=0.1,
        dropout=0.2,
        dropout_ramp=0,
        batch_size=32,
        sequence_length=25,
        epochs=15,
    ),
}
