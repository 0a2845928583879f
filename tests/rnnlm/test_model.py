import os
import subprocess
import sys

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from asrlm import measure_perplexity, read_corpus
from asrlm.rnnlm.folder import load_rnnlm
from asrlm.rnnlm.model import RnnModel
from tests.helpers import DEMO, corpus_of, next_word_probabilities, random_network, sentences

softmaxes = st.sampled_from(["class", "class-unigram", "full"])


@given(
    sentences("abcdefgh"), softmaxes, st.booleans(), st.lists(st.sampled_from("abz"), max_size=4)
)
def test_the_softmax_sums_to_one(lines, softmax, exact, history):
    model = RnnModel(random_network(corpus_of(lines), softmax), exact=exact)
    assert next_word_probabilities(model, history).sum() == pytest.approx(1, abs=1e-5)


@settings(max_examples=30)
@given(sentences(most=6), softmaxes)
def test_stepping_equals_the_training_pass(lines, softmax):
    corpus = corpus_of(lines)
    network, expected = random_network(corpus, softmax), []
    for words in lines:
        ids = torch.from_numpy(corpus.vocabulary.ids(["<s>", *words, "</s>"])).long()[:, None]
        expected += network(ids[:-1], ids[1:])[0].flatten().tolist()
    scores = RnnModel(network, exact=True).score_text(corpus.tokens)
    assert list(scores) == pytest.approx(expected, abs=1e-4)


def test_sparse_gradients_equal_those_of_a_dense_masked_softmax():
    output = random_network(corpus_of(["abcdefghij"])).output
    hidden = torch.randn(40, 10, requires_grad=True)
    words = torch.randint(2, len(output.words), (40,))
    wanted = [hidden, output.head, output.words]

    logits, query = (hidden @ output.head.T + output.head_bias).split([output.class_count, 6], 1)
    of_words = query @ output.words[:, :-1].T + output.words[:, -1]
    of_words[output.class_of[words, None] != output.class_of] = -torch.inf
    rows = torch.arange(40)
    plain = (
        logits.log_softmax(1)[rows, output.class_of[words]] + of_words.log_softmax(1)[rows, words]
    )

    fast = output(hidden, words)
    torch.testing.assert_close(fast, plain)
    gradients = (torch.autograd.grad(scores.sum(), wanted) for scores in (fast, plain))
    for ours, expected in zip(*gradients, strict=True):
        torch.testing.assert_close(ours.to_dense(), expected, atol=1e-4, rtol=1e-4)


def test_reduced_precision_keeps_perplexity(demo_rnnlm):
    models = [load_rnnlm(demo_rnnlm, exact=exact) for exact in (False, True)]
    _, (fast, exact) = measure_perplexity(read_corpus(DEMO / "test.txt"), models)
    assert fast.perplexity == pytest.approx(exact.perplexity, rel=0.005)


def test_int8_cannot_overflow_on_a_processor_with_only_avx2():
    script = """
import torch
from asrlm.rnnlm.precision import linear_map
torch.cpu.get_capabilities = lambda real=torch.cpu.get_capabilities(): {"avx2": real.get("avx2")}
print(linear_map(torch.ones(64, 64), None, exact=False)(torch.ones(64, 64)).mean().item())
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    result = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert float(result) == pytest.approx(64, rel=1e-4)


def test_a_score_does_not_depend_on_its_batch(demo_rnnlm):
    model = load_rnnlm(demo_rnnlm)
    tokens = read_corpus(DEMO / "test.txt").in_vocabulary(model.vocabulary).tokens
    alone = model.score_text(tokens[: list(tokens).index(1, 1)])
    assert alone == pytest.approx(model.score_text(tokens)[: len(alone)], abs=0.02)
