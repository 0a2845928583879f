import json
import math
import shutil
from dataclasses import replace

import pytest

import asrlm
from asrlm import PRESETS, InputError, RnnlmOptions, load_model, read_corpus, train_rnnlm
from asrlm.rnnlm import schedule
from tests.helpers import DEMO, corpus_of

TINY = RnnlmOptions(embedding=16, cells=16, class_count=20, epochs=2)


@pytest.fixture(scope="module")
def texts():
    return read_corpus(DEMO / "test.txt"), read_corpus(DEMO / "dev.txt")


def perplexity(text, model):
    return asrlm.measure_perplexity(text, [load_model(model)])[0].perplexity


def test_the_rnnlm_beats_the_ngram_on_long_range_agreement(demo_rnnlm, demo_ngram, texts):
    assert perplexity(texts[0], demo_rnnlm) < 0.8 * perplexity(texts[0], demo_ngram)


@pytest.mark.parametrize(
    "options",
    [
        replace(TINY, softmax="class-unigram", learning_rate=0.05),
        replace(TINY, softmax="full", learning_rate=0.05),
        replace(PRESETS["aalto-word"], embedding=16, cells=16, epochs=3),
    ],
)
def test_each_kind_learns_and_saves_its_best_checkpoint(texts, tmp_path, options):
    best = train_rnnlm(*texts, tmp_path, options)
    unigram = asrlm.train_ngram(texts[0], asrlm.NgramOptions(order=1))
    assert best < 0.6 * asrlm.measure_perplexity(texts[1], [unigram])[0].perplexity
    assert perplexity(texts[1], tmp_path) == pytest.approx(best, rel=1e-4)


def test_overfitting_never_replaces_the_best_checkpoint(tmp_path, capfd):
    text, dev = corpus_of(["abc"] * 50), corpus_of(["cba"])
    best = train_rnnlm(text, dev, tmp_path, replace(TINY, epochs=20, learning_rate=0.05))
    assert capfd.readouterr().err.rstrip().endswith("no better")
    assert perplexity(dev, tmp_path) == pytest.approx(best, rel=1e-4)


def test_one_seed_gives_one_model(texts, tmp_path):
    for name in "ab":
        train_rnnlm(*texts, tmp_path / name, TINY)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/weights.safetensors"))
    assert first == second


def test_the_schedule_fits_the_time(monkeypatch):
    now = 0
    monkeypatch.setattr(schedule.time, "monotonic", lambda: now)
    plan, rates = schedule.Schedule(words=10**9, deadline=100), []
    while not plan.finished:
        now += 1
        rates.append(plan.rate_share)
        if plan.validation_due:
            plan.record(1000 / now)
    assert now == 100
    assert (rates[49], rates[-1]) == (0.5, 0)


def test_no_time_at_all_still_leaves_a_model(texts, tmp_path):
    train_rnnlm(*texts, tmp_path, replace(TINY, max_minutes=1e-9))
    assert math.isfinite(perplexity(texts[1], tmp_path))


def test_a_model_is_replaced_only_on_request_and_other_files_stay(texts, tmp_path):
    train_rnnlm(*texts, tmp_path, TINY)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        train_rnnlm(*texts, tmp_path, TINY)
    train_rnnlm(*texts, tmp_path, replace(TINY, cells=8), overwrite=True)
    assert json.loads((tmp_path / "model.json").read_text())["cells"] == 8
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_given_classes_are_used(tmp_path):
    (classes := tmp_path / "classes.txt").write_text("a 7\nb 7\nc 0\nabsent 3\n")
    text = corpus_of(["abcd"] * 9)
    train_rnnlm(text, text, tmp_path, replace(TINY, classes=classes))
    rows = map(str.split, (tmp_path / "vocabulary.txt").read_text().splitlines())
    class_of = {word: number for word, number, _ in rows}
    assert class_of["a"] == class_of["b"]
    assert len(set(class_of.values())) == len(class_of) - 1


@pytest.mark.parametrize("name", ["model.json", "vocabulary.txt", "weights.safetensors"])
def test_a_truncated_file_is_named(demo_rnnlm, tmp_path, name):
    folder = shutil.copytree(demo_rnnlm, tmp_path / "copy")
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: content.rindex(b"\n", 0, len(content) // 2) + 1])
    with pytest.raises(InputError, match=name):
        load_model(folder)
