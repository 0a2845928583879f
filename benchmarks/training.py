"""RNNLM training beside a stock PyTorch loop, and clustering beside Aalto's `exchange`."""

import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from statistics import median
from typing import Annotated

import numpy as np
import torch
from cyclopts import App, Parameter
from torch import Tensor, nn
from torch.nn import functional

from asrlm import PRESETS, RnnlmOptions, read_corpus
from asrlm.rnnlm.training.batches import Batches, Place
from asrlm.rnnlm.training.learner import Learner
from asrlm.rnnlm.training.preparation import Start, prepare
from asrlm.rnnlm.training.schedule import Schedule
from asrlm.rnnlm.training.team import Team, join_team
from asrlm.rnnlm.training.texts import Texts
from asrlm.rnnlm.training.trainer import Trainer
from benchmarks.timing import ASRLM, print_table, processor, run, side_by_side
from benchmarks.workspace import DATA, Workspace

Work = Annotated[Workspace, Parameter(name="*")]
# Trains on some batches, and returns their mean loss.
Loop = Callable[[list[Tensor]], float]

PTB = DATA / "ptb/train.txt.gz"
AALTO_UNIGRAM = replace(PRESETS["aalto-word"], softmax="class-unigram")
ROUNDS = 5
WORKSPACE = Workspace()

app = App(help=__doc__)


def our_loop(start: Start, options: RnnlmOptions, batches: Batches, team: Team) -> Loop:
    learner = Learner(start.words, options, start.weights, team.device)
    trainer = Trainer(learner, options, batches, team)
    schedule = Schedule(round((options.epochs or 1) * batches.per_epoch))

    def train(batches: list[Tensor]) -> float:
        for batch in batches:
            trainer.step(batch, schedule.steps, schedule.rate_share, strength=1)
            schedule.steps += 1
        return trainer.take_loss()[0] / len(batches)

    return train


def stock_loop(start: Start, options: RnnlmOptions, team: Team) -> Loop:
    """fp32 `nn.LSTM` and `optim.Adagrad`, with the state carried from batch to batch."""
    words = start.words
    embedding = nn.Embedding(len(words.vocabulary), options.embedding)
    lstm = nn.LSTM(options.embedding, options.cells)
    head = nn.Linear(options.cells, words.class_count)
    nn.init.uniform_(embedding.weight, -0.1, 0.1)
    weights = list(nn.ModuleList([embedding, lstm, head]).to(team.device).parameters())
    optimizer, state = torch.optim.Adagrad(weights, lr=options.learning_rate), None
    class_of = torch.tensor(words.class_of, device=team.device)
    log_share = torch.tensor(np.log(words.share_of_class), device=team.device)

    def train(batches: list[Tensor]) -> float:
        nonlocal state
        total = 0
        for batch in batches:
            inputs, targets = batch[0], batch[1].flatten()
            hidden, state = lstm(functional.dropout(embedding(inputs), options.dropout), state)
            logits = head(functional.dropout(hidden, options.dropout)).flatten(0, 1)
            loss = functional.cross_entropy(logits, class_of[targets])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            state = tuple(part.detach() for part in state)
            total += loss.detach() - log_share[targets].mean()
        return float(total) / len(batches)

    return train


def rounds_of(loop: Loop, batches: Batches, steps: int) -> Iterator[tuple[float, float]]:
    """The words a second and the perplexity of one round after another."""
    stream = (batch for _, batch in batches.starting_at(Place()))
    loop(list(islice(stream, 5)))
    while True:
        started = time.perf_counter()
        loss = loop(list(islice(stream, steps)))
        yield steps * batches.units_per_batch / (time.perf_counter() - started), np.exp(loss)


def in_turns(*rounds: Iterator[tuple[float, float]]) -> list[tuple[int, list[float]]]:
    """Each loop's median speed, and its perplexity in each round."""
    results = zip(*([next(own) for own in rounds] for _ in range(ROUNDS)), strict=True)
    return [(round(median(s for s, _ in own)), [p for _, p in own]) for own in results]


@app.command
def stock(steps: int = 40) -> None:
    """`aalto-word` with `class-unigram` on PTB, in rounds of that many steps."""
    text, options = Texts([read_corpus(PTB)]), AALTO_UNIGRAM
    start = prepare(text, options)
    with join_team("auto") as team:
        print(torch.cuda.get_device_name() if team.device.type == "cuda" else processor())
        batches = Batches(text, start.words, options, team)
        loops = stock_loop(start, options, team), our_loop(start, options, batches, team)
        results = in_turns(*(rounds_of(loop, batches, steps) for loop in loops))
    rows = [
        (name, speed, speed / results[0][0], ", ".join(f"{p:.0f}" for p in curve))
        for name, (speed, curve) in zip(("stock", "asrlm"), results, strict=True)
    ]
    print_table(("loop", "words/s", "speed-up", "training perplexity by round"), rows)


@app.command
def vocabulary(steps: int = 20, workspace: Work = WORKSPACE) -> None:
    """The cost of 100,000 words against 10,000, on `lm-train`."""
    text, rows = Texts([read_corpus(workspace.text())]), []
    named = {"aalto-word, class-unigram": AALTO_UNIGRAM} | {
        name: PRESETS[name] for name in ("aalto-word", "laptop")
    }
    with join_team("auto") as team:
        for name, options in named.items():
            rounds = []
            for size in (10_000, 100_000):
                classes = workspace.classes(options.class_count)
                start = prepare(text, sized := replace(options, vocab_size=size, classes=classes))
                batches = Batches(text, start.words, sized, team)
                rounds.append(rounds_of(our_loop(start, sized, batches, team), batches, steps))
            (small, _), (large, _) = in_turns(*rounds)
            rows.append((name, small, large, small / large))
    print_table(("network", "words/s at 10k", "at 100k", "cost"), rows)


@app.command
def clustering(runs: int = 1, workspace: Work = WORKSPACE) -> None:
    """2000 classes. Aalto's `exchange` must be on the PATH."""
    ptb, output = workspace.text(PTB), workspace.work / "clustered"
    ours = [*ASRLM, "cluster", "--classes", 2000, "-o", output]
    peer = [shutil.which("exchange") or "exchange", "-c", 2000, "-a", 5, ptb, output]
    commands = {"exchange, 5 passes": peer, "asrlm, 5 passes": [*ours, ptb, "--passes", 5]}
    commands["asrlm"] = [*ours, ptb]
    usages = side_by_side(*commands.values(), runs=runs)
    rows = [(n, u.wall, usages[0].wall / u.wall) for n, u in zip(commands, usages, strict=True)]
    rows.append(("asrlm on lm-train", run([*ours, workspace.text()]).wall, ""))
    print_table(("tool", "wall s", "speed-up"), rows)


if __name__ == "__main__":
    app()
