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
    [("a 1\nb x\n", "line 2"), ("a 1\na 2\n", "two classes"), ("", "no classes")],
)
def test_bad_class_files_are_named(text, message):
    with saved(text) as path, pytest.raises(InputError, match=message):
        read_classes(path)
