import math
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from asrlm import InputError, NgramOptions, Size, train_ngram
from asrlm.ngram.options import Smoothing
from asrlm.ngram.smoothing import rule_for
from tests.helpers import corpus_of, next_word_probabilities, saved, sentences

normalised = st.sampled_from([name for name in get_args(Smoothing) if name != "stupid-backoff"])
histories = st.lists(st.lists(st.sampled_from("abcfz"), max_size=4), min_size=3, max_size=3)


@st.composite
def models(draw):
    words = draw(st.sampled_from([["a", "b", "c", "<unk>"], "abcde", "cdf", "a"]))
    prune = draw(st.lists(st.sampled_from([0, 0, 0, 1]), min_size=1, max_size=4).map(sorted))
    options = NgramOptions(order=len(prune), prune=tuple(prune), smoothing=draw(normalised))
    return train_ngram(corpus_of(draw(sentences(words))), options)


def assert_sums_to_one(model, histories):
    with saved("") as path:
        asrlm.write_arpa(model, path)
        reread = asrlm.read_arpa(path)
    for history in histories:
        assert next_word_probabilities(reread, history).sum() == pytest.approx(1, abs=2e-4)
    assert asrlm.normalisation_error(model) < 1e-4


@settings(max_examples=300)
@given(models(), histories)
def test_every_smoothing_sums_to_one(model, histories):
    assert_sums_to_one(model, histories)


@settings(max_examples=200)
@given(models(), st.integers(8, 40), st.sampled_from(["max_ngrams", "max_contexts"]), histories)
def test_and_still_does_after_pruning(model, limit, name, histories):
    assert_sums_to_one(asrlm.prune_ngram(model, Size(**{name: limit})), histories)


@settings(max_examples=200)
@given(models(), models(), st.sampled_from([0, 0.3, 0.5]), histories)
def test_and_after_mixing(first, second, share, histories):
    assert_sums_to_one(asrlm.mix_ngrams([first, second], [share, 1 - share]), histories)


@given(sentences(), st.integers(8, 60), st.booleans(), histories)
def test_and_when_trained_to_a_size(lines, limit, grow, histories):
    model = train_ngram(corpus_of(lines), NgramOptions(max_ngrams=limit, grow=grow))
    assert sum(model.sizes) <= limit
    assert_sums_to_one(model, histories)


# The text is "a b", "a b", "a c": 9 predicted tokens of 4 kinds, and 5 words with `<unk>`.
# After "a" come b twice and c once. Bigram counts are 3, 2, 2, 1, 1, and unigram counts 3, 3, 2, 1.
@pytest.mark.parametrize(
    ("smoothing", "b_after_a", "a_after_a"),
    [
        ("witten-bell", (2 + 2 * (2 + 4 / 5) / 13) / 5, 2 / 5 * (3 + 4 / 5) / 13),
        (
            "absolute-discounting",
            (5 / 3 + 2 / 3 * (5 / 3 + 4 / 15) / 9) / 3,
            2 / 9 * (8 / 3 + 4 / 15) / 9,
        ),
        ("kneser-ney", (5 / 3 + 2 / 3 * (0.4 + 2.4 / 5) / 5) / 3, 2 / 9 * (0.4 + 2.4 / 5) / 5),
        ("lidstone", 3 / 8, 3 / 8 * (4 / 14) / (1 - 5 / 14)),
        ("stupid-backoff", 2 / 3, 0.4 * 3 / 10),
    ],
)
def test_on_paper(smoothing, b_after_a, a_after_a):
    options = NgramOptions(order=2, smoothing=smoothing, pseudo_count=1)
    model = train_ngram(corpus_of(["ab", "ab", "ac"]), options)
    _, _, a, b, _ = next_word_probabilities(model, ["a"])
    assert (b, a) == pytest.approx((b_after_a, a_after_a))


def test_katz_frees_the_mass_that_good_turing_gives_the_unseen():
    t = np.array([0, 2_018_046, 449_721, 188_933, 105_668, 68_379, 48_190, 35_709, 27_710, 0])
    discounts = rule_for(NgramOptions(smoothing="katz"), t, 2, 1000).discounts
    assert discounts[:8] @ t[:8] == pytest.approx(t[1])
    assert discounts[-1] == 0


def test_stupid_backoff_claims_no_perplexity_even_from_its_file():
    corpus = corpus_of(["ab", "ac"])
    with saved("") as path:
        asrlm.write_arpa(train_ngram(corpus, NgramOptions(smoothing="stupid-backoff")), path)
        model = asrlm.read_arpa(path)
    with pytest.raises(InputError, match="no perplexity"):
        asrlm.measure_perplexity(corpus, [model])


@pytest.mark.parametrize("smoothing", get_args(Smoothing))
@pytest.mark.parametrize("lines", [["a"], ["ab", "ba"], ["0120120", "1111"]])
def test_tiny_corpora_need_no_flag(smoothing, lines):
    corpus = corpus_of(lines)
    model = train_ngram(corpus, NgramOptions(order=6, smoothing=smoothing))
    assert model.score_text(corpus.tokens).min() > math.log(0.01)


def test_a_normalised_model_is_not_taken_for_stupid_backoff():
    options = NgramOptions(order=2, smoothing="witten-bell")
    assert train_ngram(corpus_of(["ab", "ab", "ba"]), options).gives_probabilities


@pytest.mark.parametrize("words", [100, 20_000])
def test_unseen_words_get_the_freed_mass_in_any_size_of_vocabulary(words):
    corpus = corpus_of([[f"w{n}" for n in range(words)]])
    for smoothing, expected in (("katz", 0.5), ("stupid-backoff", 1 / (words + 2))):
        model = train_ngram(corpus, NgramOptions(order=1, smoothing=smoothing))
        assert next_word_probabilities(model, [])[0] == pytest.approx(expected, rel=1e-4)
