import csv
import json
import math
import shutil
from dataclasses import replace

import pytest

import asrlm
from asrlm import PRESETS, InputError, RnnlmOptions, load_model, read_corpus, train_rnnlm
from asrlm.rnnlm.training.schedule import Schedule
from tests.helpers import DEMO, corpus_of, next_word_probabilities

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
    assert "no better\nstopping early" in capfd.readouterr().err
    assert perplexity(dev, tmp_path) == pytest.approx(best, rel=1e-4)


def test_one_seed_gives_one_model(texts, tmp_path):
    for name in "ab":
        train_rnnlm(*texts, tmp_path / name, TINY)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/weights.safetensors"))
    assert first == second


def test_the_schedule_fits_the_time():
    plan, rates = Schedule(most_steps=10**9, most_seconds=100), []
    while not plan.finished:
        plan.seconds += 1
        rates.append(plan.rate_share)
        if plan.validation_due:
            plan.record(1000 / plan.seconds)
    assert plan.seconds == 100
    assert (rates[49], rates[-1]) == (0.5, 0)


@pytest.mark.parametrize(
    ("most_steps", "cost", "validations"), [(10**9, 10, 10), (10**9, 80, 4), (100, 80, 10)]
)
def test_slow_validations_leave_most_of_the_time_to_training(most_steps, cost, validations):
    plan, count = Schedule(most_steps, most_seconds=1000), 0
    while not plan.finished:
        plan.steps, plan.seconds = plan.steps + 1, plan.seconds + 1
        if plan.validation_due:
            plan.record(1000 / plan.seconds)
            plan.make_up_for(cost)
            count, plan.seconds = count + 1, plan.seconds + cost
    assert count == validations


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


def test_files_of_two_models_are_not_taken_for_one(texts, tmp_path):
    for name, word in zip("ab", texts[0].vocabulary.words[3:], strict=False):
        listed = dict.fromkeys(texts[0].vocabulary.words, 1) | {word: 0}
        asrlm.write_classes(listed, tmp_path / "classes")
        options = replace(TINY, classes=tmp_path / "classes", max_minutes=1e-9)
        train_rnnlm(*texts, tmp_path / name, options)
    shutil.copy(tmp_path / "a/vocabulary.txt", tmp_path / "b")
    with pytest.raises(InputError, match="another model"):
        load_model(tmp_path / "b")


def test_a_run_leaves_its_metrics_and_curve(texts, tmp_path):
    best = train_rnnlm(*texts, tmp_path, TINY)
    rows = list(csv.DictReader((tmp_path / "metrics.csv").read_text().splitlines()))
    assert min(float(row["dev_perplexity"]) for row in rows) == pytest.approx(best, rel=1e-5)
    words = texts[0].word_count + texts[0].sentence_count
    assert int(rows[-1]["words_seen"]) == pytest.approx(2 * words, rel=0.02)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("preset", ["aalto-char", "aalto-subword"])
def test_a_model_on_smaller_units_keeps_them_and_is_measured_by_words(texts, tmp_path, preset):
    options = replace(PRESETS[preset], embedding=16, cells=32, subword_count=150, class_count=40)
    best = train_rnnlm(*texts, tmp_path, replace(options, epochs=1))
    result, _ = asrlm.measure_perplexity(texts[1], [load_model(tmp_path)])
    assert (result.words, result.oovs) == (texts[1].word_count, 0)
    assert result.perplexity == pytest.approx(best, rel=1e-3)


def test_only_passages_teach_a_network_to_use_the_sentence_before(tmp_path):
    text = corpus_of([[word] * 2 for word in "abcd"] * 300)
    gains = []
    for passage in (1, 4):
        options = replace(TINY, passage=passage, learning_rate=0.05, dropout=0)
        train_rnnlm(text, text, tmp_path, options, overwrite=True)
        afresh, carried = (
            asrlm.measure_perplexity(text, [load_model(tmp_path)], context=context)[0].perplexity
            for context in (False, True)
        )
        assert afresh == pytest.approx(4 ** (1 / 3), rel=0.05)
        gains.append(afresh / carried)
    assert gains[0] < 1.1 and gains[1] > 1.4


def test_texts_are_mixed_by_weight(tmp_path):
    texts = [corpus_of(["a"] * 9000), corpus_of(["b"] * 1000)]
    dev = corpus_of("abbb")
    train_rnnlm(texts, dev, tmp_path, replace(TINY, weight=(1, 3), epochs=1))
    model = load_model(tmp_path)
    chance = next_word_probabilities(model, [])[model.vocabulary.ids("ab") - 1]
    assert chance == pytest.approx([0.25, 0.75], abs=0.05)


def test_adapting_starts_from_the_model_and_gains_on_the_new_text(demo_rnnlm, texts, tmp_path):
    lines = (DEMO / "dev.txt").read_text().splitlines()
    backwards, dev = (corpus_of(x.split()[::-1] for x in part) for part in (lines[50:], lines[:50]))
    options = asrlm.rnnlm_options(init_from=demo_rnnlm, epochs=1)
    before = perplexity(dev, demo_rnnlm)
    assert train_rnnlm(backwards, dev, tmp_path, options) < before / 2
    first = next(csv.DictReader((tmp_path / "metrics.csv").read_text().splitlines()))
    assert float(first["dev_perplexity"]) == pytest.approx(before, rel=1e-3)


def test_options_override_the_file_which_overrides_the_preset(tmp_path):
    config = tmp_path / "rnn.toml"
    config.write_text('preset = "aalto-char"\ncells = 5\ntied = true\nunits = "u.model"\nseed = 1')
    expected = replace(
        PRESETS["aalto-char"], cells=5, tied=True, units=tmp_path / "u.model", seed=2
    )
    assert asrlm.rnnlm_options(config=config, seed=2) == expected
    config.write_text("tied = 1")
    with pytest.raises(InputError, match="'tied' must be true or false"):
        asrlm.rnnlm_options(config=config)
    with pytest.raises(InputError, match="Leave out --cells"):
        asrlm.rnnlm_options(init_from="model", cells=9)
