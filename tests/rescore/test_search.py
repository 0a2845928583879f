import itertools
import math
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from asrlm import NgramOptions, RescoreOptions, Rescorer
from asrlm.rescore import rescorer as rescorer_module
from asrlm.rescore.scored import ScoredLattice
from asrlm.rnnlm.directions import as_model
from asrlm.rnnlm.folder import save_rnnlm
from asrlm.text.vocabulary import UNK
from tests.helpers import DEMO, corpus_of, random_network, tokens_of
from tests.lattice.graphs import all_paths, as_text, paths_of, read, small_lattices

UNLIMITED = {"beam": math.inf, "max_histories": 10**9, "merge_words": 10**9}


@pytest.fixture(scope="module")
def rescorers(tmp_path_factory):
    """Each mix of models that the search treats differently, with and without an old LM."""
    folder = tmp_path_factory.mktemp("models")
    random = np.random.default_rng(0)
    for name, order in (("old", 2), ("three", 3), ("rnn", 0), ("rnn2", 0)):
        words = ["a", "a", "b", "c", "<unk>", "<unk>"]
        corpus = corpus_of([random.choice(words, random.integers(1, 6)) for _ in range(40)])
        if order:
            asrlm.write_arpa(asrlm.train_ngram(corpus, NgramOptions(order=order)), folder / name)
        else:
            save_rnnlm(folder / name, random_network(corpus, seed=len(name)), 5.0, {})
    spelled = random_network(corpus_of([["ab", "c", "know"], "cab"]), units="char", tied=True)
    save_rnnlm(folder / "char-rnn", spelled, 5.0, {})
    options = NgramOptions(order=5, units="char")
    asrlm.write_arpa(
        asrlm.train_ngram(corpus_of([["ab", "c", "known"], "cab"]), options), folder / "char"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "asrlm.rnnlm.folder.as_model", lambda *given: as_model(*given[:2], exact=True)
        )
        patch.setattr(
            rescorer_module.FitCheck, "check", lambda *_: None
        )  # Graph costs are random here.
        yield [
            Rescorer(RescoreOptions(lm=[folder / name for name in names], old_lm=old))
            for names in (
                ["three"],
                ["three", "char"],
                ["rnn"],
                ["rnn", "char", "rnn2"],
                ["char-rnn", "rnn"],
            )
            for old in (None, folder / "old")
        ]


def total(path, rescorer, options):
    """The scoring formula, on one whole path."""
    spoken = [word for word in path.words if word != "[noise]"]
    old = (
        rescorer.old_lm.score_text(tokens_of(rescorer.old_lm, spoken)).sum()
        if options.old_lm
        else -path.graph
    )
    lm = -path.graph
    for model, weight in zip(rescorer.models, options.weight, strict=True):
        tokens = tokens_of(model, spoken)
        new = model.score_text(tokens).sum() - model.unknown_penalty * (tokens == UNK).sum()
        lm += weight * (new - old)
    return -path.acoustic + options.lm_scale * (lm - options.word_penalty * len(path.words))


def linear_total(path, rescorer, options):
    """The formula of a linear mixture, for a lattice with no noises."""
    each = []
    for model in (rescorer.old_lm, *rescorer.models):
        first, ids = model.vocabulary.spell([*path.words, "</s>"])
        scores = model.score_text(np.append(np.int32(1), ids))
        scores -= model.unknown_penalty * (ids == UNK) * (model is not rescorer.old_lm)
        each.append(np.add.reduceat(scores, first[:-1]))
    mixed = np.log(np.array([1 - sum(options.weight), *options.weight]) @ np.exp(each)).sum()
    lm = -path.graph - each[0].sum() + mixed
    return -path.acoustic + options.lm_scale * (lm - options.word_penalty * len(path.words))


@st.composite
def cases(draw):
    graphs = draw(st.lists(small_lattices(), min_size=1, max_size=3))
    weights = draw(st.lists(st.sampled_from([0.5, 1, 0.2, -0.3, 0]), min_size=3, max_size=3))
    numbers = {"lm_scale": draw(st.integers(1, 15)), "word_penalty": draw(st.integers(-2, 2))}
    return draw(st.integers(0, 9)), graphs, weights, numbers


def prepare(rescorers, case, **search):
    index, graphs, weights, numbers = case
    rescorer = rescorers[index]
    options = replace(rescorer.options, weight=weights[: len(rescorer.models)], **numbers, **search)
    return rescorer, options, graphs, read(b"".join(as_text("u", arcs) for arcs in graphs))


@settings(max_examples=300)
@given(cases())
def test_an_unlimited_search_finds_the_best_of_all_paths(rescorers, case):
    rescorer, options, graphs, lattices = prepare(rescorers, case, **UNLIMITED)
    for arcs, found in zip(graphs, rescorer.rescore(lattices, options), strict=True):
        totals = [(total(path, rescorer, options), path.words) for path in all_paths(arcs)]
        best = max(totals, default=(-math.inf, ()))[0]
        assert found.score == pytest.approx(best, abs=1e-2)
        assert (
            found.words in [words for score, words in totals if score > best - 1e-2] or not totals
        )


@settings(max_examples=300)
@given(cases(), st.sampled_from([0, 1, 3]), st.integers(1, 3), st.integers(0, 3))
def test_a_narrow_search_still_ends_on_a_real_path_with_its_true_score(
    rescorers, case, beam, histories, merge
):
    search = {"beam": beam, "max_histories": histories, "merge_words": merge}
    rescorer, options, graphs, lattices = prepare(rescorers, case, **search)
    for arcs, found in zip(graphs, rescorer.rescore(lattices, options), strict=True):
        if paths := list(all_paths(arcs)):
            totals = [total(path, rescorer, options) for path in paths if path.words == found.words]
            assert min(abs(found.score - score) for score in totals) < 1e-2


@given(cases())
def test_a_linear_mixture_finds_the_best_of_all_paths(rescorers, case):
    index, graphs, weights, numbers = case
    graphs = [[arc._replace(word=arc.word % 5) for arc in arcs] for arcs in graphs]
    case = index | 1, graphs, [abs(weight) / 3 for weight in weights], numbers
    rescorer, options, graphs, lattices = prepare(rescorers, case, mix="linear", **UNLIMITED)
    for arcs, found in zip(graphs, rescorer.rescore(lattices, options), strict=True):
        totals = (linear_total(path, rescorer, options) for path in all_paths(arcs))
        assert found.score == pytest.approx(max(totals, default=-math.inf), abs=1e-2)


def test_a_linear_mixture_takes_slfs_scores_wherever_they_lie(rescorers):
    links = "J=0 S=0 E=1 l=-1\nJ=1 S=1 E=2 W=a l=-2\nJ=2 S=2 E=3 W=</s> l=-0.5\n"
    lattices = read(f"VERSION=1.0\nlmscale=1\nI=0\nI=1\nI=2\nI=3\n{links}")
    rescorer = rescorers[0]
    (found,) = rescorer.rescore(lattices, replace(rescorer.options, mix="linear", weight=[0.25]))
    new = rescorer.models[0].score_text(tokens_of(rescorer.models[0], "a"))
    assert found.score == pytest.approx(
        np.log(0.75 * np.exp([-3, -0.5]) + 0.25 * np.exp(new)).sum()
    )
    with pytest.raises(asrlm.InputError, match="sum to 1"):
        list(
            rescorer.rescore(
                sausage([{"a": 0}]), replace(rescorer.options, mix="linear", weight=[0.5])
            )
        )


@given(st.lists(st.tuples(st.lists(st.sampled_from("abc")), st.integers(-9, 0)), min_size=1))
def test_by_default_every_hypothesis_of_a_list_is_scored_in_full(rescorers, entries):
    lines = (f"u\t{n}\t{score}\t{' '.join(words)}\n" for n, (words, score) in enumerate(entries))
    (model,) = rescorers[4].models
    totals = (score + 0.3 * model.score_text(tokens_of(model, w)).sum() for w, score in entries)
    found = rescorers[4].rescore_one(*read("".join(lines)))
    assert found.score == pytest.approx(max(totals), abs=1e-3)


def test_a_history_is_evaluated_once(rescorers):
    lattice = "u\n0 1 1\n0 2 1\n0 3 0\n3 4 1\n1 5 2\n2 5 2\n4 6 2\n5\n6\n\n"
    rescorer = Rescorer(replace(rescorers[4].options, **UNLIMITED))
    assert [found.words for found in rescorer.rescore(read(lattice * 3))] == [("a", "b")] * 3
    assert rescorer.states_evaluated == 2


def test_words_share_the_states_of_their_common_prefix(rescorers):
    rescorer = Rescorer(replace(rescorers[8].options, **UNLIMITED))
    list(rescorer.rescore(sausage([{"know": 0, "known": 0, "knob": 0}])))
    assert rescorer.states_evaluated == len("know") + len("n") + len("b") + 3  # And each `<w>`.


def test_a_noise_that_the_old_lm_knows_keeps_its_cost(rescorers):
    options = replace(rescorers[1].options, weight=[1], silence=("c",))
    rescorer = Rescorer(options)
    (found,) = rescorer.rescore(read("u\n0 1 3 4,0,\n1\n\n"))
    old_end = rescorer.old_lm.score_text(tokens_of(rescorer.old_lm, ["c"]))[-1]
    new_end = rescorer.models[0].score_text(tokens_of(rescorer.models[0], [])).sum()
    assert found.score == pytest.approx(10 * (-4 - old_end + new_end))


def test_a_dense_lattice_stays_small_and_keeps_its_best_path(demo_ngram):
    sentence = (DEMO / "test.txt").read_text().splitlines()[0].split()
    rescorer = Rescorer(RescoreOptions(lm=[demo_ngram], weight=[1]))
    arcs = [
        f"{place} {place + 1} {word} 0,{0 if word == right else 150},\n"
        for place, right in enumerate(sentence)
        for word in rescorer.models[0].vocabulary.words[3:]
    ]
    lattices = read(f"u\n{''.join(arcs)}{len(sentence)}\n\n")
    assert next(rescorer.rescore(lattices)).words == tuple(sentence)
    assert len(next(rescorer.rescore_to_lattices(lattices)).graph) < 100 * len(arcs)


def test_results_do_not_depend_on_batching(demo_ngram, demo_rnnlm):
    rescorer = Rescorer(RescoreOptions(lm=[demo_ngram, demo_rnnlm], old_lm=DEMO / "old.arpa"))
    lattices = list(asrlm.read_lattices(DEMO / "test", words=DEMO / "words.txt"))
    together = [found.words for found in rescorer.rescore(lattices)]
    assert together == [rescorer.rescore_one(lattice).words for lattice in lattices]


def test_equals_kaldi_on_librispeech(data, tmp_path):
    folder = data / "librispeech/kaldi"
    corpus = asrlm.read_corpus(data / "librispeech/lm-train.txt.xz")
    model = asrlm.train_ngram(corpus, NgramOptions(order=4, prune=(0, 0, 1)))
    assert sum(model.sizes) == 7_451_106
    asrlm.write_arpa(model, lm := tmp_path / "lm.arpa.gz")
    options = RescoreOptions(lm=[lm], weight=[1], old_lm=folder / "old.arpa.gz", word_penalty=0.5)
    lattices = asrlm.read_lattices(folder / "test", words=folder / "words.txt")
    found = {best.key: list(best.words) for best in Rescorer(options).rescore(lattices)}
    expected = asrlm.read_transcripts(folder / "expected/test.kn4.txt")
    # Kaldi drops a back-off weight in this one.
    assert [key for key in expected if found[key] != expected[key]] == ["7176-88083-0000"]
    errors = asrlm.word_errors(asrlm.read_transcripts(folder / "test/text"), found)
    assert round(errors.percent, 2) == 24.47


@given(cases())
def test_output_lattices_hold_every_path_with_its_new_cost(rescorers, case):
    rescorer, options, graphs, lattices = prepare(rescorers, case, **UNLIMITED)
    for arcs, lattice in zip(
        graphs, rescorer.search(lattices, options, ScoredLattice.to_lattice), strict=True
    ):
        found = [
            (
                path.words,
                path.ids,
                path.acoustic,
                path.graph + options.word_penalty * len(path.words),
            )
            for path in paths_of(lattice)
        ]
        expected = [
            (
                path.words,
                path.ids,
                path.acoustic,
                -(total(path, rescorer, options) + path.acoustic) / options.lm_scale,
            )
            for path in all_paths(arcs)
        ]
        for ours, theirs in zip(sorted(found), sorted(expected), strict=True):
            assert ours == (*theirs[:3], pytest.approx(theirs[3], abs=1e-3))


def test_kaldi_finds_our_best_paths_in_our_lattices(program, cli, demo_ngram, demo_rnnlm):
    models = ("--old-lm", DEMO / "old.arpa", "--lm", demo_ngram, "--lm", demo_rnnlm)
    common = ("rescore", DEMO / "dev", "--words", DEMO / "words.txt", *models, "--beam", 6)
    ids = dict(map(str.split, (DEMO / "words.txt").read_text().splitlines()))
    lines = map(str.split, cli(*common).splitlines())
    expected = [[key, *map(ids.get, words)] for key, *words in lines]
    for form in ("kaldi", "kaldi-text"):
        cli(*common, "--to", form, "-o", "lat")
        command = [program("lattice-best-path"), "--lm-scale=10", "ark:lat", "ark,t:-"]
        assert (
            list(map(str.split, subprocess.check_output(command, text=True).splitlines()))
            == expected
        )


def test_lattices_are_read_only_as_results_are_taken(demo_ngram):
    lattice = next(asrlm.read_lattices(DEMO / "dev", words=DEMO / "words.txt"))
    results = Rescorer(RescoreOptions(lm=[demo_ngram])).rescore(itertools.repeat(lattice))
    assert next(results).key == lattice.key


def sausage(slots):
    arcs = (
        f"{n} {n + 1} {word} 1,{cost},\n"
        for n, slot in enumerate(slots)
        for word, cost in slot.items()
    )
    return read(f"u\n{''.join(arcs)}{len(slots)}\n\n")


def test_a_lattice_with_no_favourite_expands_only_within_the_budget(tmp_path):
    words = [f"w{n}" for n in range(40)]
    text = corpus_of(np.random.default_rng(0).choice(words, (3000, 20)))
    asrlm.write_arpa(asrlm.train_ngram(text), lm := tmp_path / "lm.arpa")
    rescorer = Rescorer(RescoreOptions(lm=lm, beam=math.inf))
    (expanded,) = rescorer.rescore_to_lattices(sausage([dict.fromkeys(words, 0)] * 20))
    assert 10_000 < len(expanded.graph) < 200_000  # Every 4-gram would make 20 million.


def test_a_dense_node_keeps_a_word_that_a_model_without_unk_lacks(tmp_path):
    words = [f"w{n}" for n in range(40)]
    unigrams = "".join(f"-2 {word} -0.1\n" for word in ["<s>", "</s>", *words])
    arpa = f"\\data\\\nngram 1=42\nngram 2=1\n\\1-grams:\n{unigrams}\\2-grams:\n-1 w0 w1\n\\end\\\n"
    (lm := tmp_path / "lm.arpa").write_text(arpa)
    lattices = sausage([dict.fromkeys(words, 50) | {"new": 0}, {"w3": 0}])
    assert Rescorer(RescoreOptions(lm=lm)).rescore_one(*lattices).words == ("new", "w3")


def test_one_odd_lattice_after_good_ones_is_not_taken_for_a_mismatch(demo_ngram):
    rescorer = Rescorer(RescoreOptions(lm=str(demo_ngram)))
    rescorer.rescore_one(*sausage([{"the": 0}]))
    assert rescorer.rescore_one(*sausage([{"x": 0, "y": 1, "z": 1}])).words == ("x",)


def test_with_nothing_to_look_ahead_by_a_network_guesses_from_its_unigram(demo_rnnlm):
    rescorer = Rescorer(RescoreOptions(lm=[demo_rnnlm], beam=0, max_histories=1))
    (model,) = rescorer.models
    rare = model.vocabulary.words[-1]
    lattices = read(f"u\n0 1 the 0,1,\n0 1 {rare} 0,0,\n1\n\n")
    assert rescorer.rescore_one(*lattices).words == ("the",)
    tokens = asrlm.read_corpus(DEMO / "dev.txt").in_vocabulary(model.vocabulary).tokens
    assert model.guesses[tokens[tokens != 1]].mean() == pytest.approx(
        model.score_text(tokens).mean(), rel=0.03
    )
