"""Whole-sentence models, context, boosts and written text, against the formula on every path."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from asrlm import RescoreOptions, Rescorer
from asrlm.rescore.checks import FitCheck
from asrlm.rnnlm.directions import as_model
from asrlm.rnnlm.folder import save_rnnlm
from asrlm.text.vocabulary import UNK
from tests.helpers import DEMO, corpus_of, random_network, saved, sentences, tokens_of
from tests.lattice.graphs import all_paths, as_text, read, small_lattices

UNLIMITED = {"beam": math.inf, "merge_words": 99, "paths": 10**6, "device": "cpu"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    corpus = corpus_of(["abc", "aab", "cb", "b"])
    asrlm.write_arpa(asrlm.train_ngram(corpus), folder / "ngram")
    for direction in ("forward", "backward", "both"):
        save_rnnlm(folder / direction, random_network(corpus, direction=direction), 5.0, {})
    save_rnnlm(folder / "char", random_network(corpus, units="char", direction="backward"), 5.0, {})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("asrlm.rnnlm.folder.as_model", lambda *given: as_model(*given[:2], True))
        patch.setattr(FitCheck, "check", lambda *_: None)  # The scores are random here.
        yield folder


def spoken(words):
    return [word for word in words if word != "[noise]"]


def word_scores(model, words):
    first, ids = model.vocabulary.spell([*spoken(words), "</s>"])
    scores = model.score_text(np.append(np.int32(1), ids)) - model.unknown_penalty * (ids == UNK)
    return np.add.reduceat(scores, first[:-1])


def lattices_of(graphs):
    return read(b"".join(as_text(f"u{number}", arcs) for number, arcs in enumerate(graphs)))


def check_best(graphs, found, lm_score):
    for arcs, best in zip(graphs, found, strict=True):
        totals = [10 * lm_score(path) - path.acoustic for path in all_paths(arcs)]
        assert best.score == pytest.approx(max(totals, default=-math.inf), abs=0.01)


@settings(max_examples=60)
@given(
    st.lists(small_lattices(), min_size=1, max_size=3),
    st.lists(
        st.sampled_from(["ngram", "forward", "backward", "both", "char"]), min_size=1, max_size=3
    ),
)
def test_whole_sentence_models_choose_the_best_of_all_paths(folder, graphs, names):
    options = RescoreOptions(lm=[folder / n for n in names], weight=[0.4] * len(names), **UNLIMITED)
    rescorer = Rescorer(options)

    def lm_score(path):
        new = (word_scores(model, path.words).sum() for model in rescorer.models)
        return -path.graph + sum(0.4 * (score + path.graph) for score in new)

    check_best(graphs, rescorer.rescore(lattices_of(graphs)), lm_score)
    check_best(
        graphs, map(asrlm.decode, rescorer.rescore_to_lattices(lattices_of(graphs))), lm_score
    )


@settings(max_examples=30)
@given(st.lists(small_lattices(), min_size=1, max_size=3))
def test_they_stay_additive_beside_a_linear_mixture(folder, graphs):
    names = [folder / name for name in ("ngram", "both", "forward")]
    rescorer = Rescorer(RescoreOptions(lm=names, weight=[0.3, 0.6, 0.7], mix="linear", **UNLIMITED))

    def lm_score(path):
        ngram, both, forward = (word_scores(model, path.words) for model in rescorer.models)
        mixed = np.log(0.3 * np.exp(ngram) + 0.7 * np.exp(forward)).sum()
        return mixed + 0.6 * (both.sum() + path.graph)

    check_best(graphs, rescorer.rescore(lattices_of(graphs)), lm_score)


@settings(max_examples=60)
@given(st.lists(small_lattices(), min_size=1, max_size=2), sentences("abc", most=4), st.booleans())
def test_a_boost_pays_for_the_longest_phrase_that_each_word_ends(folder, graphs, phrases, neural):
    phrases = [phrase[:3] for phrase in phrases]
    with saved("".join(" ".join(phrase).upper() + "\n" for phrase in phrases)) as listed:
        models = [folder / "forward"] * neural
        rescorer = Rescorer(RescoreOptions(lm=models, boost=listed, boost_weight=3, **UNLIMITED))
    options = replace(rescorer.options, weight=[1] * neural)

    def lm_score(path):
        words = spoken(path.words)
        ended = (
            max((len(own) for own in phrases if words[:end][-len(own) :] == own), default=0)
            for end in range(1, len(words) + 1)
        )
        own = word_scores(rescorer.models[0], words).sum() if neural else -path.graph
        return own + 3 * sum(ended)

    check_best(graphs, rescorer.rescore(lattices_of(graphs), options), lm_score)


def test_a_boost_tells_the_letters_of_buckwalter_apart(folder):
    with saved("Sbr\n") as listed:
        rescorer = Rescorer(RescoreOptions(boost=listed))
    ranked = rescorer.rerank_one([("ktAb EalaY sbr", 0), ("ktAb EalaY Sbr", -0.1)])
    assert ranked[0][0].endswith("Sbr")


@settings(max_examples=40)
@given(
    st.lists(small_lattices(), min_size=1, max_size=6), st.randoms(), st.booleans(), st.booleans()
)
def test_context_is_the_best_paths_before_in_the_recording(
    folder, tiny_transformers, graphs, random, pretrained, as_lists
):
    places = [(random.choice("xy"), random.random()) for _ in range(len(graphs) + 1)]
    lines = (f"u{n} {name} {start} 9\n" for n, (name, start) in enumerate(places))
    path = tiny_transformers / "llama" if pretrained else folder / "forward"
    with saved("".join(lines)) as segments:
        rescorer = Rescorer(RescoreOptions(lm=path, weight=1, context=segments, **UNLIMITED))
    lattices = lattices_of(graphs)
    if as_lists:
        lattices = [asrlm.nbest_list(own.scaled(1e-6, 0), 10**6).scaled(10, 0) for own in lattices]
    found, (model,) = list(rescorer.rescore(lattices)), rescorer.models
    assert [best.key for best in found] == [own.key for own in lattices]
    for number, (name, start) in enumerate(places[:-1]):
        earlier = sorted((at, n) for n, (own, at) in enumerate(places[:-1]) if own == name)
        before = (spoken(found[n].words) for at, n in earlier if (at, n) < (start, number))
        context = [tokens_of(model, words) for words in before if words]

        def lm_score(path, context=context):
            own = tokens_of(model, spoken(path.words))
            scores = model.score_text(np.concatenate([*context, own]), context=True)
            return scores[1 - len(own) :].sum() - model.unknown_penalty * (own == UNK).sum()

        check_best(graphs[number : number + 1], found[number : number + 1], lm_score)


def test_context_needs_a_network_and_every_utterance(cli, tmp_path, demo_ngram, demo_rnnlm):
    (tmp_path / "lists").write_text("u1\t1\t0\tthe\nu2\t1\t0\tthe\n")
    (tmp_path / "map").write_text("u1 talk\n")
    command = "rescore", "lists", "--context", "map", "--lm"
    assert "remembers" in cli(*command, demo_ngram, fails=True)
    assert "lacks the utterance u2" in cli(*command, demo_rnnlm, fails=True)


@pytest.mark.parametrize(
    ("trained_on", "units", "seen"),
    [
        ("well it's well known", "word", "well it's well known"),
        ("WELL IT'S WELL KNOWN", "word", "WELL IT'S WELL KNOWN"),
        ("well it's well known", "char", "well it's well known"),
        ("well , it's well-known .", "word", "well , it's well-known ."),
        ("Well , it's well known .", "word", "Well , it's well known ."),
    ],
)
def test_written_text_is_scored_in_the_models_form(tmp_path, trained_on, units, seen):
    model = asrlm.train_ngram(corpus_of([trained_on.split()]), asrlm.NgramOptions(units=units))
    asrlm.write_ngram(model, tmp_path / "lm.bin")
    text = '  "Well, it\u2019s — well-known."'
    rescorer = Rescorer(RescoreOptions(lm=tmp_path / "lm.bin", lm_scale=1))
    ranked = rescorer.rerank_one([("known", math.nan), (text, -2.0), ("", -50), (text, -1.0)])
    expected = word_scores(model, seen.split()).sum()
    assert [own for own, _ in ranked] == [text, text, "", "known"]
    assert [total for _, total in ranked[:2]] == pytest.approx(
        [expected - 1, expected - 2], abs=1e-4
    )
    assert rescorer.rerank_one([]) == []


def test_written_lists_are_tuned_on_spoken_references_and_come_back_as_written(
    cli, tmp_path, demo_ngram, demo_rnnlm
):
    lines = (DEMO / "dev.txt").read_text().splitlines()[:30]
    written = [f"{line.capitalize()}." for line in lines]
    (tmp_path / "ref").write_text("".join(f"u{n} {line}\n" for n, line in enumerate(lines)))
    with (tmp_path / "lists").open("w") as lists:
        for n, text in enumerate(written):
            lists.write(f"u{n}\t1\t-1\t{' '.join(text.split()[::-1])}\nu{n}\t2\t-2\t{text}\n")
    cli("tune", "lists", "--ref", "ref", "--lm", demo_ngram, "--lm", demo_rnnlm)
    assert "%WER 0.00" in cli.messages.splitlines()[-1]
    out = cli("rescore", "lists", "--ref", "ref")
    assert out.splitlines() == [f"u{n} {text}" for n, text in enumerate(written)]
    assert "rescored: %WER 0.00" in cli.messages
    assert "oracle: %WER 0.00" in cli.messages


def test_score_gives_every_line_a_row_that_adds_up_to_the_perplexity(cli, tmp_path, demo_ngram):
    lines = (DEMO / "dev.txt").read_text().splitlines()[:5]
    (tmp_path / "text").write_text("\n".join([*lines[:2], "", "zzz", *lines[2:]]))
    rows = [row.split("\t") for row in cli("score", "text", "--lm", demo_ngram).splitlines()]
    assert [(row[0], *row[2:]) for row in rows[2:4]] == [
        ("3", "0", "0", ""),
        ("4", "1", "1", "zzz"),
    ]
    measured = json.loads(cli("ppl", "text", "--lm", demo_ngram, "--json"))
    total = sum(float(row[1]) for row in rows if row[4])
    assert math.exp(-total / (measured["words"] + 6)) == pytest.approx(measured["perplexity"], 1e-4)

    (tmp_path / "ids").write_text(f"first {lines[0]}\n")
    by_word = json.loads(
        cli("score", "ids", "--lm", demo_ngram, "--keep-ids", "--per-word", "--json")
    )
    assert by_word["id"] == "first"
    assert [own["word"] for own in by_word["per_word"]] == [*lines[0].split(), "</s>"]
    assert sum(own["log_prob"] for own in by_word["per_word"]) == pytest.approx(
        float(rows[0][1]), 1e-3
    )


def test_brand_names_are_not_taken_for_buckwalter():
    with saved("YouTube\niPhone\nMcDonald\n") as listed:
        rescorer = Rescorer(RescoreOptions(boost=listed))
    assert (
        rescorer.rerank_one([("i saw you tube", -1), ("i saw youtube", -1.2)])[0][0]
        == "i saw youtube"
    )


@pytest.mark.parametrize("name", ["ngram", "forward", "backward", "both"])
def test_marks_and_noises_amid_punctuation_are_not_scored(folder, name):
    rescorer = Rescorer(RescoreOptions(lm=folder / name))
    ranked = rescorer.rerank_one([("A b.", 0), ('A (<s>) b "</s>"', 0), ("A [noise]. b", 0)])
    totals = dict(ranked)
    assert all(map(math.isfinite, totals.values()))
    assert totals["A [noise]. b"] == pytest.approx(totals["A b."], abs=1e-4)
    with pytest.raises(asrlm.InputError, match="pairs"):
        rescorer.rerank_one([(-1.0, "a b")])


def test_the_oracle_of_written_lists_is_in_the_references_form(cli, tmp_path, folder):
    (tmp_path / "lists").write_text("u\t1\t0\tA cat ran.\nu\t2\t-9\tA cat sat.\n")
    (tmp_path / "ref").write_text("u a cat sat\n")
    cli("rescore", "lists", "--lm", folder / "ngram", "--ref", "ref")
    assert "oracle: %WER 0.00" in cli.messages
