import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm import InputError, NgramOptions, Size, read_corpus, train_ngram
from asrlm.ngram.assembly import all_rows
from tests.helpers import DEMO, corpus_of, next_word_probabilities, sentences


@pytest.fixture(scope="module")
def corpus():
    return read_corpus(DEMO / "train.txt.gz")


def ngrams_of(model):
    return {
        tuple(model.vocabulary.subset(row).words)
        for rows in all_rows(model.trie)
        for row in rows.words
    }


def perplexity(model, path=DEMO / "test.txt"):
    return asrlm.measure_perplexity(read_corpus(path), [model])[0].perplexity


@pytest.mark.parametrize(
    "how", [{}, {"grow": True}, {"smoothing": "witten-bell"}, {"units": "char", "grow": True}]
)
@pytest.mark.parametrize(("name", "limit"), [("max_ngrams", 30_000), ("max_contexts", 2000)])
def test_a_size_is_met_in_one_run_with_every_prefix_and_suffix(corpus, how, name, limit):
    model = train_ngram(corpus, NgramOptions(**how, **{name: limit}))
    ngrams = ngrams_of(model)
    contexts = {ngram[:-1] for ngram in ngrams}
    assert 0.99 * limit <= len(ngrams if name == "max_ngrams" else contexts) <= limit
    assert len(contexts) == sum(model.context_counts)
    assert (contexts | {ngram[1:] for ngram in ngrams}) - ngrams == {()}


def test_training_to_a_size_beats_cut_offs_and_entropy_pruning(corpus):
    cut = train_ngram(corpus, NgramOptions(prune=(0, 1, 2)))
    size = sum(cut.sizes)
    by_entropy = asrlm.prune_ngram(train_ngram(corpus), Size(max_ngrams=size))
    ours = perplexity(train_ngram(corpus, NgramOptions(max_ngrams=size)))
    assert ours < min(perplexity(cut), perplexity(by_entropy))


def test_growing_goes_as_deep_as_pays(corpus):
    grown = train_ngram(corpus, NgramOptions(units="char", grow=True))
    fixed = train_ngram(corpus, NgramOptions(units="char", order=8, max_ngrams=sum(grown.sizes)))
    assert grown.order > 12
    assert perplexity(grown) < perplexity(fixed)


@given(sentences("abc"), st.sampled_from(["witten-bell", "kneser-ney"]))
def test_entropy_pruning_drops_the_bigram_that_matters_least(lines, smoothing):
    model = train_ngram(corpus_of(lines), NgramOptions(order=2, smoothing=smoothing))
    (dropped,) = ngrams_of(model) - ngrams_of(
        asrlm.prune_ngram(model, Size(max_ngrams=sum(model.sizes) - 1))
    )
    words = [word for word in model.vocabulary.words if word != "<s>"]
    unigram = np.exp(model.trie.log_prob[model.vocabulary.ids(words)])

    def divergence(history, word):
        before = next_word_probabilities(model, [] if history == "<s>" else [history])
        stays = np.array([(history, w) in ngrams_of(model) and w != word for w in words])
        after = np.where(stays, before, unigram * (1 - before[stays].sum()) / unigram[~stays].sum())
        return unigram[words.index(history.replace("<s>", "</s>"))] * (
            before @ np.log(before / after)
        )

    assert divergence(*dropped) <= 1e-6 + min(
        divergence(*g) for g in ngrams_of(model) if len(g) == 2
    )


def test_a_size_below_the_vocabulary_is_refused(corpus):
    with pytest.raises(InputError, match="--vocab-size"):
        train_ngram(corpus, NgramOptions(max_ngrams=100))


@pytest.mark.parametrize(("size", "best_peer"), [(422_390, 147.4), (41_375, 203.7)])
def test_beats_the_best_peer_on_penn_treebank(data, size, best_peer):
    model = train_ngram(
        read_corpus(data / "ptb/train.txt.gz"), NgramOptions(order=5, max_ngrams=size)
    )
    assert perplexity(model, data / "ptb/test.txt.gz") < best_peer


@pytest.mark.parametrize("share", [0.3, 0.6, 0.8, 0.95])
def test_growing_reaches_any_size_that_the_text_allows(share):
    text = read_corpus(DEMO / "dev.txt")
    size = int(share * sum(train_ngram(text, NgramOptions(order=6)).sizes))
    assert sum(train_ngram(text, NgramOptions(grow=True, order=6, max_ngrams=size)).sizes) == size
