import json

import numpy as np
import pytest
import torch
from hypothesis import given, settings

import asrlm
from asrlm.rnnlm.directions import as_model
from asrlm.rnnlm.training.learner import Masks
from asrlm.text.vocabulary import BOS, EOS
from tests.helpers import (
    DEMO,
    corpus_of,
    plain_log_probs,
    random_learner,
    random_network,
    sentences,
    tokens_of,
)

SMALL = ["--cells", 48, "--embedding", 24, "--class-count", 40, "--learning-rate", 0.03]


def word_scores(model, lines):
    return [own.log_probs for own in asrlm.score_sentences(map(" ".join, lines), [model])]


@settings(max_examples=30)
@given(sentences(most=6))
def test_a_backward_model_reads_each_sentence_from_its_end(lines):
    network = random_network(corpus_of(lines), direction="backward")
    model = as_model(network, exact=True)
    for words, found in zip(lines, word_scores(model, lines), strict=True):
        tokens = torch.tensor(tokens_of(model, words[::-1])).long()
        *of_words, start = plain_log_probs(network, tokens[:-1])[0].gather(1, tokens[1:, None])
        assert found == pytest.approx(list(map(float, [*of_words[::-1], start])), abs=1e-4)


@settings(max_examples=30)
@given(sentences(most=6))
def test_a_bidirectional_model_predicts_a_word_from_all_the_others(lines):
    network = random_network(corpus_of(lines), "full", direction="both")
    model, output = as_model(network, exact=True), network.output
    for words, found in zip(lines, word_scores(model, lines), strict=True):
        tokens = torch.tensor(tokens_of(model, words)).long()
        vectors, expected = network.embedding[tokens], []
        for place in range(1, len(tokens) - 1):
            left = network.lstm(vectors[:place])[0][-1]
            right = network.reverse_lstm(vectors[place + 1 :].flip(0))[0][-1]
            logits = output.head @ torch.cat([left, right]) + output.head_bias
            expected.append(float(logits.log_softmax(0)[output.class_of[tokens[place]]]))
        assert found == pytest.approx([*expected, 0], abs=1e-4)


@pytest.mark.parametrize("tied", [False, True])
def test_training_gives_a_word_the_score_that_the_stored_model_does(tied):
    lines = ["abc", "d", "cabbed"]
    learner = random_learner(corpus := corpus_of(lines), direction="both", tied=tied)
    tokens = corpus.in_vocabulary(learner.words.vocabulary).tokens
    inputs, targets = tokens[tokens != EOS], tokens[tokens != BOS]
    batch = torch.tensor(np.array([inputs, targets, inputs != BOS])).long()[..., None]
    masks = Masks(torch.ones(1, 6), torch.ones(1, 10), torch.ones(1, learner.output_width))
    loss = learner.loss(learner.split(learner.flat), batch, torch.zeros(2, 1, 10), masks)

    network = learner.network()
    model = as_model(network, exact=True)
    total = model.score_text(tokens).sum()
    for words in lines:  # Training also predicts `</s>`, with nothing to its right.
        left = network.lstm(network.embedding[tokens_of(model, words)[:-1].tolist()])[0][-1:]
        head = torch.cat([left, 0 * left], 1) @ network.output.head.T + network.output.head_bias
        total += float(network.output.distribution(head)[0, EOS])
    assert loss.item() == pytest.approx(-total / len(targets), abs=1e-3)


def test_both_sides_predict_better_and_are_never_called_perplexity(cli, tmp_path):
    results = {}
    for direction in ("backward", "both"):
        texts = DEMO / "train.txt.gz", "--dev", DEMO / "dev.txt"
        cli(
            "rnnlm",
            "train",
            *texts,
            *SMALL,
            "--epochs",
            1,
            "--direction",
            direction,
            "-o",
            direction,
        )
        said = cli.messages.partition("training")[2] + cli(
            "ppl", DEMO / "dev.txt", "--lm", direction
        )
        said += (tmp_path / direction / "metrics.csv").read_text()
        said += (as_json := cli("ppl", DEMO / "dev.txt", "--lm", direction, "--json"))
        assert said.count("pseudo") == said.count("perplexity") * (direction == "both")
        results[direction] = json.loads(as_json)
    assert results["both"]["pseudo_perplexity"] < 0.7 * results["backward"]["perplexity"] < 20
    assert "alone" in cli("ppl", DEMO / "dev.txt", "--lm", "both", "--lm", "backward", fails=True)

    few = DEMO / "dev.txt", "--dev", DEMO / "dev.txt", "--epochs", 1
    cli("rnnlm", "train", *few, "--init-from", "both", "-o", "adapted")
    adapted = json.loads(cli("ppl", DEMO / "dev.txt", "--lm", "adapted", "--json"))
    assert adapted["pseudo_perplexity"] <= results["both"]["pseudo_perplexity"] * 1.001
