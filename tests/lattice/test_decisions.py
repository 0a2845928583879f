"""N-best, pruning, the oracle, MBR and combination, against brute force and Kaldi."""

import json
import math
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import asrlm
from asrlm import InputError, combine_lattices, decode, nbest_list, oracle_words, prune_lattice
from asrlm.evaluate.wer import count_errors
from asrlm.lattice.joining import in_words
from asrlm.text.marks import Joiner
from tests.lattice.graphs import best_totals, lattices, read, scored_paths


def posteriors(lattice):
    paths, shares = scored_paths(lattice), Counter()
    weights = np.array([total for _, total in paths]) / lattice.scales.lm_scale
    for (words, _), share in zip(
        paths, np.exp(weights - np.logaddexp.reduce(weights)), strict=True
    ):
        shares[words] += share
    return shares


def listed(key, *entries):
    return read("".join(f"{key}\t1\t{math.log(share)}\t{text}\n" for text, share in entries))


@given(lattices(), st.integers(1, 6))
def test_the_nbest_are_the_best_distinct_sequences(lattice, count):
    expected, found = best_totals(lattice), scored_paths(nbest_list(lattice, count))
    assert [total for _, total in found] == sorted(expected.values(), reverse=True)[:count]
    assert len(dict(found)) == len(found)
    assert dict(found).items() <= expected.items()


def test_ties_do_not_make_the_nbest_search_explode():
    arcs = "".join(f"{n} {n + 1} {word} 0.1,0.7,\n" for n in range(200) for word in "ab")
    assert len(scored_paths(nbest_list(*read(f"u\n{arcs}200\n\n"), 3))) == 3


@given(lattices(), st.sampled_from([0, 0.3, 2]))
def test_pruning_keeps_every_path_within_the_beam(lattice, beam):
    paths, kept = scored_paths(lattice), scored_paths(prune_lattice(lattice, beam))
    floor = paths[0][1] - beam * lattice.scales.lm_scale if paths else 0
    assert {path for path in paths if path[1] >= floor} <= set(kept) <= set(paths)
    assert beam or len({total for _, total in kept}) <= 1


@given(lattices(), st.lists(st.sampled_from("abcz"), max_size=6))
def test_the_oracle_is_the_closest_path(lattice, reference):
    sequences, found = best_totals(lattice) or [()], oracle_words(lattice, reference)
    assert found in sequences
    fewest = min(count_errors(reference, words).errors for words in sequences)
    assert count_errors(reference, found).errors == fewest


@given(
    st.lists(
        st.lists(st.integers(0, 30), min_size=3, max_size=3, unique=True), min_size=1, max_size=4
    )
)
def test_confidences_in_a_sausage_are_its_posteriors(slots):
    arcs = (
        f"{n} {n + 1} w{n}{k} {x / 10},0,\n"
        for n, slot in enumerate(slots)
        for k, x in enumerate(slot)
    )
    best = decode(*read(f"u\n{''.join(arcs)}{len(slots)}\n\n"), "mbr", details=True)
    weights = np.exp(-np.array(slots) / 10)
    assert best.words == tuple(f"w{n}{k}" for n, k in enumerate(weights.argmax(1)))
    assert best.confidences == pytest.approx(weights.max(1) / weights.sum(1), abs=1e-4)


def test_mbr_can_choose_words_that_no_path_has():
    (own,) = listed("u", ("x y c", 0.4), ("a b z", 0.3), ("a b c d", 0.15), ("a w c", 0.15))
    assert decode(own).words == ("x", "y", "c")
    best = decode(own, "mbr", details=True)
    assert (best.words, best.confidences) == (("a", "b", "c"), pytest.approx([0.6, 0.45, 0.7]))


@given(st.lists(lattices(), min_size=2, max_size=3))
def test_a_combination_gives_each_system_its_share(systems):
    systems = [own.scaled(16, None) for own in systems]
    assume(all(len(own.graph) for own in systems))
    weights, expected = [1, 2, 5][: len(systems)], Counter()
    for own, weight in zip(systems, weights, strict=True):
        expected.update({words: weight / sum(weights) * p for words, p in posteriors(own).items()})
    found = posteriors(*combine_lattices([[own] for own in systems], weights))
    assert [found[words] for words in expected] == pytest.approx(list(expected.values()), abs=2e-3)


def test_combining_matches_by_id_and_loses_no_utterance():
    first = listed("u", ("a b", 1)) + listed("v", ("x", 0.6), ("y", 0.4))
    second = listed("w", ("c", 1)) + listed("v", ("y", 0.9), ("x", 0.1))
    results = (decode(own, "mbr") for own in combine_lattices([first, second]))
    assert [(best.key, *best.words) for best in results] == [
        ("u", "a", "b"),
        ("v", "y"),
        ("w", "c"),
    ]
    with pytest.raises(InputError, match="no utterance is in every system"):
        list(combine_lattices([first[:1], second]))
    with pytest.raises(InputError, match="upper and lower case"):
        list(combine_lattices([first[:1], listed("u", ("A B", 1))]))


@given(
    lattices(),
    st.sampled_from(
        [("@@", "a@@ b c@@ d"), ("▁", "▁a b ▁ d"), ("+", "a+ +b +c+ d"), ("<w>", "a b <w> d")]
    ),
)
def test_a_lattice_of_subwords_spells_the_same_words_at_the_same_scores(lattice, style):
    joiner = Joiner(style[0], frozenset(["[noise]"]))
    names = dict(zip(["a", "b", "c", "unknown"], style[1].split(), strict=True))
    marked = replace(lattice, words=tuple(names.get(w, w) for w in lattice.words), joiner=joiner)
    expected = {joiner.words(tokens): total for tokens, total in reversed(scored_paths(marked))}
    assert best_totals(in_words(marked)) == pytest.approx(expected)


def test_a_drawing_shows_words_as_text_with_the_best_in_red(cli):
    Path("lat").write_text("u\n0 1 $a^$ 1,0,\n0 1 <b&> 2,0,\n1\n\n")
    cli("lattice", "draw", "lat", "-o", "u.svg")
    texts = ElementTree.parse("u.svg").iter("{http://www.w3.org/2000/svg}text")
    assert {x.text: "#c0392b" in x.get("style") for x in texts} == {
        "u": False,
        "$a^$": True,
        "<b&>": False,
    }
    assert "no utterance v" in cli(
        "lattice", "draw", "lat", "--utterance", "v", "-o", "v.png", fails=True
    )


@pytest.mark.parametrize(("name", "oracle"), [("dev", "10.10"), ("test", "11.48")])
def test_mbr_and_the_oracle_agree_with_kaldi(data, cli, name, oracle):
    folder = data / "librispeech/kaldi"
    inputs = folder / name, "--words", folder / "words.txt"
    cli("lattice", "convert", *inputs, "--word-penalty", 0.5, "--decode", "mbr", "-o", "mbr")
    both = map(asrlm.read_transcripts, (folder / f"expected/{name}.first-pass-mbr.txt", "mbr"))
    assert asrlm.word_errors(*both).percent < 0.5
    cli("lattice", "oracle", *inputs, "--ref", folder / name / "text")
    assert f"%WER {oracle} " in cli.messages
    record = json.loads(cli("lattice", "convert", *inputs, "--to", "json").splitlines()[0])
    assert record["words"][0].keys() == {"word", "confidence"}


@pytest.mark.parametrize("decoder", ["best", "mbr"])
def test_sclite_accepts_the_ctm_and_counts_the_same_errors(data, program, cli, decoder):
    folder = data / "librispeech/slf"
    references = asrlm.read_transcripts(folder / "test.text")
    stm = (f"{key} 1 {key} 0 999 {' '.join(words)}\n" for key, words in references.items())
    Path("stm").write_text("".join(stm))
    for form in ("ctm", "text"):
        cli("lattice", "convert", folder / "test", "--decode", decoder, "--to", form, "-o", form)
    command = [
        program("sctk"),
        "sclite",
        "-r",
        "stm",
        "stm",
        "-h",
        "ctm",
        "ctm",
        "-o",
        "rsum",
        "stdout",
    ]
    total = next(x for x in subprocess.check_output(command, text=True).splitlines() if "Sum" in x)
    ours = asrlm.word_errors(references, asrlm.read_transcripts("text"))
    assert int(total.split("|")[3].split()[4]) == pytest.approx(ours.errors, rel=0.01)
