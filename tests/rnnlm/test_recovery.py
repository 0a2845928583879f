"""Kills, full disks, divergence and several processes."""

import errno
import os
import socket
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
import safetensors.torch
import torch

import asrlm
from asrlm import InputError, RnnlmOptions, load_model, read_corpus, train_rnnlm
from asrlm.rnnlm.training import texts, validation
from asrlm.rnnlm.training.trainer import Trainer
from tests.helpers import DEMO, DEVICES

TINY = RnnlmOptions(embedding=16, cells=16, class_count=20, epochs=2, dropout_ramp=1)
TEXTS = DEMO / "test.txt", DEMO / "dev.txt"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr(validation, "draw_curve", lambda *_: None)


def train(folder, options=TINY, **flags):
    train_rnnlm(*map(read_corpus, TEXTS), folder, options, **flags)
    return (folder / "weights.safetensors").read_bytes()


def fail_at(patch, owner, name, call, error):
    """Make that call of a method raise ``error``."""
    real, calls = getattr(owner, name), count(1)

    def failing(*arguments):
        if next(calls) == call:
            raise error
        return real(*arguments)

    patch.setattr(owner, name, failing)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("optimizer", ["adamw", "adagrad"])
def test_a_run_that_is_killed_again_and_again_ends_exactly_the_same(
    tmp_path, monkeypatch, optimizer, device
):
    monkeypatch.setattr(texts, "_BLOCKS_IN_MEMORY", 2)
    options = replace(TINY, optimizer=optimizer, device=device, word_dropout=0.1)
    expected = train(tmp_path / "whole", options)
    for steps in (3, 17, 30, 40):
        with monkeypatch.context() as patch, pytest.raises(Killed):
            fail_at(patch, Trainer, "step", steps, Killed)
            train(tmp_path / "killed", options, resume=True)
    assert train(tmp_path / "killed", options, resume=True) == expected
    assert not (tmp_path / "killed/checkpoint.safetensors").exists()


@pytest.mark.parametrize("error", [Killed, OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_at_each_file_of_a_save_loses_nothing(tmp_path, monkeypatch, error):
    options = replace(TINY, epochs=1)
    expected = train(tmp_path / "whole", options)
    for call in range(7, 12):
        with monkeypatch.context() as patch, pytest.raises((Killed, InputError)):
            fail_at(patch, Path, "replace", call, error)
            train(folder := tmp_path / str(call), options)
        assert len(load_model(folder).vocabulary) > 100
        assert train(folder, options, resume=True) == expected


def test_only_the_same_run_is_resumed_and_a_finished_one_is_left(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        fail_at(patch, Trainer, "step", 1, Killed)
        train(tmp_path)
    with pytest.raises(InputError, match="unfinished run"):
        train(tmp_path)
    with pytest.raises(InputError, match="began, --cells was 16"):
        train(tmp_path, replace(TINY, cells=8), resume=True)
    with pytest.raises(InputError) as refusal:
        train(tmp_path, replace(TINY, tied=False, classes=Path("c"), max_minutes=1), resume=True)
    told = "--tied was true, --classes was not given, --max-minutes was not given."
    assert told in str(refusal.value)
    with pytest.raises(InputError, match="the text differed, the dev text differed"):
        train_rnnlm(*map(read_corpus, TEXTS[::-1]), tmp_path, TINY, resume=True)
    finished = train(tmp_path, resume=True)
    assert train(tmp_path, resume=True) == finished
    with pytest.raises(InputError, match="--units was word"):
        train(tmp_path, replace(TINY, units="char"), resume=True)


@pytest.mark.parametrize("option", ["classes", "init_from", "units"])
def test_a_run_is_known_by_what_its_files_hold(tmp_path, option):
    corpus, paths = read_corpus(TEXTS[0]), [tmp_path / "first", tmp_path / "second"]
    for number, path in enumerate(paths):
        if option == "classes":
            words = enumerate(corpus.vocabulary.words[3:])
            path.write_text("".join(f"{word} {i % (5 + number)}\n" for i, word in words))
        elif option == "init_from":
            train(path, replace(TINY, epochs=1, seed=number))
        else:
            path.write_bytes(
                asrlm.train_subwords(corpus, asrlm.SubwordOptions(size=90 + number)).stored
            )
    folder = tmp_path / "run"
    finished = train(folder, replace(TINY, epochs=1, **{option: paths[0]}))
    with pytest.raises(InputError, match="differed"):
        train(folder, replace(TINY, epochs=1, **{option: paths[1]}), resume=True)
    for path in (paths[0].rename(tmp_path / "moved"), tmp_path / "gone"):
        assert train(folder, replace(TINY, epochs=1, **{option: path}), resume=True) == finished


def test_resume_with_overwrite_replaces_only_another_run(tmp_path, monkeypatch):
    both, other = {"resume": True, "overwrite": True}, replace(TINY, epochs=1)
    expected = train(tmp_path, **both)
    with monkeypatch.context() as patch:
        fail_at(patch, Trainer, "step", 1, Killed)
        assert train(tmp_path, **both) == expected
        with pytest.raises(Killed):
            train(tmp_path, other, **both)
    assert train(tmp_path, **both) == expected


@pytest.mark.parametrize("name", ["subwords.model", "metrics.csv", "curve.png", "vocabulary.txt"])
def test_a_file_in_the_way_is_not_replaced_unasked(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"would replace {name}"):
        train(tmp_path, replace(TINY, units="subword"), resume=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("units", ["word", "char"])
def test_a_dev_text_in_another_case_is_refused(tmp_path, units):
    (dev := tmp_path / "dev.txt").write_text(TEXTS[1].read_text().swapcase())
    with pytest.raises(InputError, match="of the dev text's words"):
        train_rnnlm(read_corpus(TEXTS[0]), read_corpus(dev), tmp_path, replace(TINY, units=units))


def test_a_first_run_that_compiles_its_kernels_ends_like_a_later_one(tmp_path):
    options = ["--embedding=40", "--cells=56", "--class-count=20", "--epochs=1", "--device=cpu"]
    command = [sys.executable, "-m", "asrlm", "rnnlm", "train", TEXTS[0], "--dev", TEXTS[1]]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for name in "ab":
        subprocess.run([*command, *options, "-o", tmp_path / name], check=True, env=environment)
    assert len({(tmp_path / name / "weights.safetensors").read_bytes() for name in "ab"}) == 1


def test_an_adaptation_that_saved_only_its_start_is_not_taken_for_finished(tmp_path, monkeypatch):
    start = train(tmp_path / "start", replace(TINY, epochs=1))
    options = replace(TINY, epochs=1, init_from=tmp_path / "start")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        fail_at(patch, validation, "write_metrics", 1, Killed)
        train(tmp_path / "resumed", options)
    assert train(tmp_path / "resumed", options, resume=True) == train(tmp_path, options) != start


@pytest.mark.parametrize("rate", [100, 1e30])
def test_divergence_stops_with_advice_and_keeps_the_model(tmp_path, rate):
    good = train(tmp_path)
    with pytest.raises(InputError, match="lower --learning-rate"):
        train(tmp_path, replace(TINY, learning_rate=rate), overwrite=True)
    assert (tmp_path / "weights.safetensors").read_bytes() == good


def test_two_processes_match_one_with_twice_the_batch(tmp_path):
    # In bf16 each process would round its own half of a gradient.
    (script := tmp_path / "in_fp32.py").write_text(
        "import torch, asrlm.cli.main\ntorch.cpu.get_capabilities = dict\nasrlm.cli.main.main()\n"
    )
    options = "--embedding 16 --cells 16 --class-count 20 --epochs 1 --dropout-ramp 0 --device cpu"
    options += " --word-dropout 0.1"
    command = [script, "rnnlm", "train", TEXTS[0], "--dev", TEXTS[1], *options.split()]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    weights = []
    for launcher, rows in (([], "4"), ([*torchrun, f"--master-port={free_port()}"], "2")):
        arguments = [*launcher, *command, "--batch-size", rows, "-o", tmp_path / rows]
        environment = os.environ | {"PYTHONPATH": str(Path(asrlm.__file__).parents[1])}
        subprocess.run([sys.executable, *arguments], check=True, env=environment)
        weights.append(safetensors.torch.load_file(tmp_path / rows / "weights.safetensors"))
    torch.testing.assert_close(*weights, atol=1e-3, rtol=0)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
