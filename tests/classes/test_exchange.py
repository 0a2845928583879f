import math
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import ClusterOptions, InputError, cluster_words, read_classes
from tests.helpers import corpus_of, saved, sentences


def log_likelihood(lines, classes):
    bigrams = [pair for words in lines for pair in pairwise(["<s>", *words, "</s>"])]
    of_classes = [(classes.get(a, a), classes.get(b, b)) for a, b in bigrams]
    together, words = Counter(of_classes), Counter(b for _, b in bigrams)
    before, after = (Counter(pair[side] for pair in of_classes) for side in (0, 1))
    return sum(
        math.log(together[c, d] / before[c] * words[word] / after[d])
        for (_, word), (c, d) in zip(bigrams, of_classes, strict=True)
    )


@given(sentences("abcdefg", most=12), st.integers(1, 4))
def test_no_single_move_raises_the_likelihood(lines, count):
    classes = cluster_words(corpus_of(lines), ClusterOptions(classes=count, passes=100))
    assert set(classes.values()) == set(range(min(count, len(classes))))
    reached = log_likelihood(lines, classes)
    for word in classes:
        for other in range(count):
            assert log_likelihood(lines, classes | {word: other}) <= reached + 1e-5


def test_finds_the_classes_that_made_the_text():
    lines = [[a, b, c] for a in "ab" for b in "cd" for c in "ef"]
    classes = cluster_words(corpus_of(lines), ClusterOptions(classes=3))
    assert [classes[word] for word in "ace"] == [classes[word] for word in "bdf"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1\nb x\n", "line 2"),
        ("a 1\na 2\n", "two classes"),
        ("", "no classes"),
        ("a 1 -2\nb 1\n", "line 2"),
        ("LMCLASS x\n", "Sphinx"),
    ],
)
def test_bad_class_files_are_named(text, message):
    with saved(text) as path, pytest.raises(InputError, match=message):
        read_classes(path)


@pytest.mark.parametrize(
    "text",
    [
        "a\t4\n7\t4\nc\t0\n",
        "a\t4 -0.69\n7\t4 -6.9e-01\nc\t0 0\n",
        "CLASS-04 0.5 a\nCLASS-04 5e-1 7\nCLASS-00 1 c\n",
        "4 1 7\n4 1 a\n0 1 c\n",
    ],
)
def test_each_dialect_gives_the_same_classes(text):
    with saved(text) as path:
        classes = read_classes(path)
    assert classes.keys() == {"a", "7", "c"}
    assert classes["a"] == classes["7"] != classes["c"]


def test_theanolms_class_file(data):
    classes = read_classes(data / "formats/classes/theanolm_srilm_classes.txt")
    assert (len(classes), len(set(classes.values()))) == (11, 6)
    assert classes["kaksi"] == classes["</s>"]
