"""The record of a run: a table and a picture of its learning curve."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asrlm.files import write_atomically, write_text

METRICS, CURVE = "metrics.csv", "curve.png"


class Measurement(NamedTuple):
    """Perplexities are per word. That of training is with dropout, since the last measurement."""

    words_seen: int
    epoch: float
    minutes: float
    learning_rate: float
    train_perplexity: float
    dev_perplexity: float


def write_metrics(folder: Path, history: Sequence[Measurement], measure: str) -> None:
    rows = ([str(row.words_seen), *(f"{value:.6g}" for value in row[1:])] for row in history)
    names = [name.replace("perplexity", measure.replace("-", "_")) for name in Measurement._fields]
    write_text(map(",".join, [names, *rows]), folder / METRICS)


def draw_curve(folder: Path, history: Sequence[Measurement], measure: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4))
    axes = figure.add_axes((0.13, 0.12, 0.83, 0.84), xlabel="epoch", ylabel=f"{measure} per word")
    epochs = [row.epoch for row in history]
    axes.plot(epochs, [row.train_perplexity for row in history], ".-", label="training")
    axes.plot(epochs, [row.dev_perplexity for row in history], ".-", label="dev")
    axes.legend(loc="upper right")
    with write_atomically(folder / CURVE) as stream:
        figure.savefig(stream, format="png")
