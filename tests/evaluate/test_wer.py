from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from asrlm import WordErrors, read_transcripts, word_errors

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
