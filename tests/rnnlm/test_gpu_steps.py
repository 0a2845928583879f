"""Whole steps of training as a GPU takes them, against the processor's in fp32."""

from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import islice

import pytest
import torch

from asrlm import RnnlmOptions, read_corpus
from asrlm.rnnlm import precision
from asrlm.rnnlm.training import learner, lstm, working_weights
from asrlm.rnnlm.training.batches import Batches, Place
from asrlm.rnnlm.training.preparation import prepare
from asrlm.rnnlm.training.side_stream import SideStream
from asrlm.rnnlm.training.team import Team
from asrlm.rnnlm.training.texts import Texts
from asrlm.rnnlm.training.trainer import Trainer
from tests.helpers import DEMO, DEVICES, NEEDS_CUDA

SMALL = RnnlmOptions(embedding=13, cells=21, class_count=9, batch_size=5, sequence_length=7)
NO_DROPOUT = {"dropout": 0, "recurrent_dropout": 0}


def cell(from_input, from_state, before):
    write, keep, candidate, show = (gates := from_input + from_state).chunk(4, dim=1)
    after = keep.sigmoid() * before + write.sigmoid() * candidate.tanh()
    return show.sigmoid() * after.tanh(), after, gates


def cell_backward(of_shown, of_after, before, after, gates, _):
    upstream = of_shown, 0 * after if of_after is None else of_after
    return *torch.func.vjp(lambda g, c: cell(g, 0, c)[:2], gates, before)[1](upstream), None


def imitate_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.ops.aten, "_thnn_fused_lstm_cell", cell)
    monkeypatch.setattr(torch.ops.aten, "_thnn_fused_lstm_cell_backward_impl", cell_backward)
    monkeypatch.setattr(lstm, "CpuSteps", lstm.CudaSteps)
    monkeypatch.setattr(learner, "SparseTable", learner.Table)
    monkeypatch.setitem(precision._SIZE_MULTIPLES, "cpu", precision._SIZE_MULTIPLES["cuda"])


@pytest.fixture
def in_fp32(monkeypatch):
    monkeypatch.setattr(working_weights, "training_dtype", lambda _: torch.float32)


def after_some_steps(options, device):
    """The trainer after enough steps to be replayed, and the next batch."""
    text, team = Texts([read_corpus(DEMO / "dev.txt")]), Team(torch.device(device))
    words, weights = prepare(text, options)
    batches = Batches(text, words, options, team)
    trainer = Trainer(learner.Learner(words, options, weights, team.device), options, batches, team)
    *some, (_, after) = islice(batches.starting_at(Place()), 7)
    for number, (_, batch) in enumerate(some):
        trainer.step(batch, number, 1.0, 1.0)
    return trainer, after


def outcome(options, device):
    trainer, _ = after_some_steps(options, device)
    gradients = trainer.learner.split(trainer.optimizer.gradient)
    return [tensor.cpu() for tensor in (*gradients.values(), *trainer.learner.weights().values())]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"embedding": 12, "cells": 20, "tied": False, "direction": "both"},
        {"embedding": 16, "cells": 24, "softmax": "class-unigram"},
    ],
)
def test_padding_and_replays_change_nothing(monkeypatch, in_fp32, device, shape):
    # A GPU draws other masks, so only its imitation has dropout.
    options = replace(SMALL, **shape, **(NO_DROPOUT if device == "cuda" else {}))
    expected = outcome(options, "cpu")
    if device == "cpu":
        imitate_a_gpu(monkeypatch)
    for ours, plain in zip(outcome(options, device), expected, strict=True):
        assert (ours - plain).norm() <= 1e-4 * plain.norm()


@pytest.mark.parametrize("device", DEVICES)
def test_a_step_finds_the_gradient_at_the_latest_weights(in_fp32, device):
    options = replace(SMALL, optimizer="adagrad", **NO_DROPOUT)
    trainer, batch = after_some_steps(options, device)
    network, state = trainer.learner, trainer.memory()["state"].to(device)
    leaf = network.flat.clone().requires_grad_()
    masks = learner.Masks(*(leaf.new_ones(5, width) for width in (13, 21, 13)))
    loss = network.loss(network.split(leaf), batch.long(), state, masks)
    (expected,) = torch.autograd.grad(loss, leaf)
    trainer.step(batch, 6, 1.0, 1.0)
    torch.testing.assert_close(trainer.optimizer.gradient, expected)


@NEEDS_CUDA
def test_a_slow_side_stream_changes_nothing(monkeypatch):
    fork = SideStream.fork

    @contextmanager
    def slow_fork(self):
        with fork(self):
            torch.cuda._sleep(10_000_000)
            yield

    monkeypatch.setattr(SideStream, "fork", slow_fork)
    delayed = outcome(SMALL, "cuda")
    monkeypatch.setattr(SideStream, "fork", lambda _: nullcontext())
    monkeypatch.setattr(SideStream, "join", lambda _: None)
    assert all(map(torch.equal, delayed, outcome(SMALL, "cuda")))
