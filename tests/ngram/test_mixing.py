import numpy as np
import pytest
from hypothesis import given

import asrlm
from asrlm import NgramOptions, mix_ngrams, train_ngram
from tests.helpers import corpus_of, next_word_probabilities, sentences
from tests.ngram.test_pruning import ngrams_of


def probability(model, ngram):
    """Of an n-gram that opens a sentence. A model gives nothing to a word that it lacks."""
    words = [word for word in model.vocabulary.words if word != "<s>"]
    return dict(zip(words, next_word_probabilities(model, ngram[1:-1]), strict=True)).get(
        ngram[-1], 0
    )


@given(sentences("abc", most=8), sentences("bcd", most=8))
def test_stored_ngrams_have_the_mixtures_probability(first, second):
    a, b = train_ngram(corpus_of(first), NgramOptions(order=2)), train_ngram(corpus_of(second))
    mixed = mix_ngrams([a, b], [0.25, 0.75])
    assert ngrams_of(mixed) == ngrams_of(a) | ngrams_of(b)
    for ngram in ngrams_of(mixed):
        if ngram[0] == "<s>" and len(ngram) > 1:
            expected = 0.25 * probability(a, ngram) + 0.75 * probability(b, ngram)
            assert probability(mixed, ngram) == pytest.approx(expected, rel=1e-4)


@given(sentences("abc"), sentences("bcd"), sentences("abcd"))
def test_fitted_weights_beat_a_grid(first, second, held_out):
    models, dev = [train_ngram(corpus_of(lines)) for lines in (first, second)], corpus_of(held_out)

    def perplexity(weights):
        return asrlm.measure_perplexity(dev, models, weights)[0].perplexity_without_oovs

    fitted = np.clip(asrlm.fit_mixture(dev, models), 1e-9, 1)
    assert perplexity(fitted) <= 1.001 * min(perplexity([w, 1 - w]) for w in np.arange(0.1, 1, 0.1))
