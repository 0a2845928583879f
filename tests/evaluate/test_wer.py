from functools import cache
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import WordErrors, compare_systems, read_transcripts, word_errors

words = st.lists(st.sampled_from("abc"), max_size=7).map(tuple)


@cache
def distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(
        distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0])
    )


@given(words, words)
def test_errors_are_the_edit_distance(reference, hypothesis):
    result = word_errors({"u": reference}, {"u": hypothesis})
    assert result.errors == distance(reference, hypothesis)
    assert result.insertions - result.deletions == len(hypothesis) - len(reference)


def test_a_missing_hypothesis_counts_as_deletions():
    result = word_errors({"u": ["a", "b"], "v": ["c"]}, {"v": ["d"]})
    assert result == WordErrors(words=3, deletions=2, substitutions=1)
    assert str(result) == "%WER 100.00 [ 3 / 3, 0 ins, 2 del, 1 sub ]"


def test_equals_kaldis_figure(data):
    folder = data / "librispeech/kaldi"
    files = folder / "test/text", folder / "expected/test.first-pass.txt"
    assert round(word_errors(*map(read_transcripts, files)).percent, 2) == 27.14


def test_characters_details_and_several_references(cli):
    Path("ref").write_text("u the grey cat sat\nv a dog\n")
    Path("ref2").write_text("u the gray cat\n")
    Path("hyp").write_text("u the gray cat\nv a big dog\n")
    assert cli("wer", "ref", "hyp", "--cer") == "%CER 41.18 [ 7 / 17, 3 ins, 3 del, 1 sub ]\n"
    assert cli("wer", "ref", "hyp", "--ref", "ref2").startswith("%WER 20.00 [ 1 / 5, 1 ins")
    assert cli("wer", "ref", "hyp", "--details").splitlines()[:4] == [
        "u ref the grey cat sat",
        "u hyp the gray cat ***",
        "u op  C   S    C   D",
        "u #csid 2 1 0 1",
    ]
    Path("trn").write_text("a big dog (v)\nthe gray cat (u)\n")
    assert cli("wer", "ref", "trn") == cli("wer", "ref", "hyp")
    assert "p = 1.0000: not significant" in cli("wer", "ref", "hyp", "--compare", "hyp")


def test_the_bootstrap_agrees_with_the_normal_approximation():
    random = np.random.default_rng(1)
    wrong = random.random((2, 2000)) < [[0.2], [0.155]]
    references = {str(n): ["a"] for n in range(2000)}
    systems = ({str(n): ["ab"[int(x)]] for n, x in enumerate(own)} for own in wrong)
    result = compare_systems(references, *systems)
    differences = 100 * (wrong[1].astype(int) - wrong[0])
    normal = NormalDist(differences.mean(), differences.std() / 2000**0.5)
    assert result.difference == pytest.approx(normal.mean)
    assert (result.low, result.high) == pytest.approx(
        [normal.inv_cdf(p) for p in (0.025, 0.975)], abs=0.15
    )
    assert result.p_value == pytest.approx(2 * min(normal.cdf(0), 1 - normal.cdf(0)), abs=0.02)
