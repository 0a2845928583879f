import math

import pytest

from asrlm import InputError, measure_perplexity, read_arpa
from tests.helpers import corpus_of, saved


def unigram(**probabilities):
    table = {"</s>": 0.25, "<unk>": 0.125} | probabilities
    lines = "".join(f"{math.log10(p)} {word}\n" for word, p in table.items())
    with saved(f"\\data\\\nngram 1={len(table)}\n\\1-grams:\n{lines}\\end\\\n") as path:
        return read_arpa(path)


def test_on_paper():
    result, _ = measure_perplexity(corpus_of([["a", "z", "<unk>"]]), [unigram(a=0.5)])
    assert (result.words, result.sentences, result.oovs) == (3, 1, 1)
    assert result.perplexity == pytest.approx((2 * 8 * 8 * 4) ** (1 / 4))
    assert result.perplexity_without_oovs == pytest.approx((2 * 8 * 4) ** (1 / 3))


def test_a_mixture_gives_a_word_only_the_share_of_the_models_that_know_it():
    models = [unigram(a=0.5, b=0.125), unigram(a=0.625)]
    mixture, each = measure_perplexity(corpus_of(["abz"]), models, [0.2, 0.8])
    assert mixture.perplexity == pytest.approx((0.6 * 0.025 * 0.125 * 0.25) ** (-1 / 4))
    assert [result.oovs for result in (mixture, *each)] == [1, 1, 2]


def test_mixture_weights_must_sum_to_one():
    with pytest.raises(InputError, match="sum of 1"):
        measure_perplexity(corpus_of(["a"]), [unigram(a=0.5)], [0.5])
