import json
import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from asrlm import GenerateOptions, NgramOptions, generate_text
from asrlm.rnnlm.directions import as_model
from asrlm.text.vocabulary import SPECIAL_WORDS
from tests.helpers import DEMO, corpus_of, random_network, sentences

LINES = [*["abc", "abd", "cab", "b", "dd", "abca"] * 2, "e", ["a", "<unk>"]]
DRAWS = 20_000


def model_of(kind):
    corpus = corpus_of(LINES)
    if kind in ("class", "class-unigram"):
        return as_model(random_network(corpus, kind, seed=1), exact=True)
    return asrlm.train_ngram(
        corpus,
        NgramOptions(
            order=1 if kind == "unigram" else 3,
            smoothing=("modified-kneser-ney" if kind == "unigram" else kind),
        ),
    )


def probabilities(models, weights, history, words):
    """Of each word, by scoring the sentences that it would make."""
    texts = [" ".join([*history, word]) for word in words]
    found = asrlm.score_sentences(texts, models, weights)
    return np.exp([own.log_probs[len(history)] for own in found])


def assert_frequencies(drawn, expected):
    """Pearson's test, at a level of about 1e-4."""
    counts, size = Counter(drawn), len(drawn)
    shares = {word: p / sum(expected.values()) for word, p in expected.items() if p}
    assert set(counts) <= set(shares)
    statistic = sum((counts[word] - size * p) ** 2 / (size * p) for word, p in shares.items())
    assert statistic < len(shares) + 7 * math.sqrt(len(shares))


def next_words(models, history, weights=(), count=DRAWS, **chosen):
    options = GenerateOptions(prompt=" ".join(history), count=count, max_words=1, **chosen)
    return [
        [*line.split(), "</s>"][len(history)] for line in generate_text(models, options, weights)
    ]


@pytest.mark.parametrize("history", ["a", "ab", "ez"])
@pytest.mark.parametrize(
    "kinds", ["modified-kneser-ney", "katz", "unigram", "class", "class-unigram", "katz class"]
)
def test_frequencies_match_the_probabilities(kinds, history):
    models, words = list(map(model_of, kinds.split())), [*"abcde", "</s>"]
    weights = [0.2, 0.8] * (len(models) - 1)
    expected = probabilities(models, weights, history, words)
    assert_frequencies(
        next_words(models, history, weights), dict(zip(words, expected, strict=True))
    )
    ranked = asrlm.predict(" ".join(history), models, 9, weights)
    assert {w: math.exp(s) for w, s in ranked} == pytest.approx(
        {w: p for w, p in zip(words, expected, strict=True) if p}, abs=1e-5
    )


def test_temperature_top_k_and_top_p():
    models = [model_of("modified-kneser-ney")]
    ranked = {word: math.exp(score) for word, score in asrlm.predict("a b", models)}
    words, shares = list(ranked), np.array(list(ranked.values()))
    assert_frequencies(
        next_words(models, "ab", temperature=2), {w: p**0.5 for w, p in ranked.items()}
    )
    assert_frequencies(next_words(models, "ab", top_k=2), {w: ranked[w] for w in words[:2]})
    just_past_one = shares[0] / shares.sum() + 0.01
    assert set(next_words(models, "ab", top_p=just_past_one)) == set(words[:2])
    assert set(next_words(models, "ab", temperature=0)) == {words[0]}


@pytest.mark.parametrize("units", ["char", "pieces", "gpt2", "llama"])
def test_smaller_units_spell_whole_words_as_often_as_they_predict_them(tmp_path, request, units):
    corpus = asrlm.read_corpus(DEMO / "dev.txt")
    if units in ("gpt2", "llama"):
        model = asrlm.load_model(request.getfixturevalue("tiny_transformers") / units, "cpu")
    else:
        asrlm.write_units(
            asrlm.train_subwords(corpus, asrlm.SubwordOptions(size=150)), tmp_path / "u"
        )
        chosen = "char" if units == "char" else tmp_path / "u"
        model = asrlm.train_ngram(corpus, NgramOptions(order=5, units=chosen))
    drawn = Counter(next_words([model], ["the"], count=1500))
    assert not any(mark in word for word in drawn for mark in ("▁", "<w>", "<unk>", "Ġ"))
    for word, score in asrlm.predict("the", [model], 3):
        expected = 1500 * math.exp(score)
        assert abs(drawn[word] - expected) < 5 * math.sqrt(expected) + 0.05 * expected + 2


def test_marked_subwords_are_joined():
    model = asrlm.train_ngram(corpus_of([["ta@@", "lo", "o@@", "n"]] * 9))
    assert list(generate_text([model], GenerateOptions(count=1, temperature=0))) == ["talo on"]


@settings(max_examples=20)
@given(st.integers(0, 99), st.booleans(), st.integers(1, 4))
def test_a_seed_gives_one_text_within_the_limits(seed, context, fewest):
    models = [model_of("katz"), model_of("class")]
    options = GenerateOptions(
        seed=seed, context=context, min_words=fewest, max_words=5, batch_size=3
    )
    text = list(generate_text(models, options))
    with asrlm.parallel.at_most_threads(1):
        assert list(generate_text(models, options)) == text
    assert len(text) == 10
    assert all(fewest <= len(line.split()) <= 5 for line in text)
    assert not set(SPECIAL_WORDS).intersection(" ".join(text).split())


@settings(max_examples=15)
@given(sentences("abcdefgz", most=4), st.sampled_from(["forward", "backward", "both"]))
def test_accuracy_counts_the_words_that_score_highest_in_their_place(lines, direction):
    model = as_model(random_network(corpus_of(["abcdefg"]), direction=direction), exact=True)
    ranks = []
    for words in lines:
        for place, word in enumerate(words):
            texts = (" ".join([*words[:place], own, *words[place + 1 :]]) for own in "abcdefg")
            scores = [own.log_probs[place] for own in asrlm.score_sentences(texts, [model])]
            order = ["abcdefg"[index] for index in np.argsort(scores)[::-1]]
            ranks.append(order.index(word) if word in order else 99)
            if direction == "both":
                gapped = " ".join([*words[:place], "_", *words[place + 1 :]])
                assert [own for own, _ in asrlm.predict(gapped, [model])] == order
    found = asrlm.measure_accuracy(corpus_of(lines), [model])
    assert (found.top1, found.top5) == pytest.approx([np.mean(np.array(ranks) < n) for n in (1, 5)])


def test_commands(cli, demo_ngram, demo_rnnlm):
    lines = cli("generate", "--lm", demo_rnnlm, "--prompt", "The,", "--count", 3).splitlines()
    assert [line.split()[0] for line in lines] == ["the"] * 3
    rows = [row.split("\t") for row in cli("predict", "the", "--lm", demo_ngram).splitlines()]
    assert [float(p) for _, p in rows] == sorted((float(p) for _, p in rows), reverse=True)
    assert "--direction both" in cli("predict", "the _ is", "--lm", demo_ngram, fails=True)
    command = "ppl", DEMO / "dev.txt", "--lm", demo_ngram, "--accuracy", "--json"
    afresh, running = (json.loads(cli(*command, *more)) for more in ([], ["--context"]))
    assert 0.2 < afresh["top1"] == running["top1"] < afresh["top5"] < 1


def test_a_selector_keeps_to_the_topic(cli, tmp_path):
    random, topics = np.random.default_rng(0), [[f"{t}{n}" for n in range(6)] for t in "abcdefgh"]
    for number in range(24):
        lines = (" ".join(random.choice(topics[number % 8], 4)) for _ in range(25))
        (tmp_path / f"{number}.txt").write_text("\n".join(lines))
    train, dev = ([f"{n}.txt" for n in numbers] for numbers in (range(16), range(16, 24)))
    small = "--cells", 24, "--embedding", 16, "--passage", 1, "--dropout", 0, "--batch-size", 8
    cli("rnnlm", "train", *train, "--dev", dev[0], *small, "--learning-rate", 0.03, "-o", "lm")
    cli("selector", *train, "--dev", *dev, "--lm", "lm", "-o", "selector")
    texts = [asrlm.read_corpus(name) for name in dev]
    assert asrlm.measure_selector(asrlm.load_selector("selector"), texts).selector > 0.4

    def same_topic(*more):
        text = cli("generate", "--lm", "lm", "--prompt", "c1", "--count", 30, "--context", *more)
        return np.mean([a[0] == b[0] for a, b in pairwise(text.splitlines())])

    assert same_topic("--selector", "selector") > same_topic() + 0.2
