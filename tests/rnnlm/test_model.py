import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asrlm import measure_perplexity, read_corpus
from asrlm.rnnlm.folder import load_rnnlm
from asrlm.rnnlm.model import RnnModel
from tests.helpers import (
    DEMO,
    DEVICES,
    corpus_of,
    next_word_probabilities,
    plain_log_probs,
    random_network,
    sentences,
)

softmaxes = st.sampled_from(["class", "class-unigram", "full"])


@given(
    sentences("abcdefgh"), softmaxes, st.booleans(), st.lists(st.sampled_from("abz"), max_size=4)
)
def test_the_softmax_sums_to_one(lines, softmax, exact, history):
    model = RnnModel(random_network(corpus_of(lines), softmax), exact=exact)
    assert next_word_probabilities(model, history).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("device", DEVICES)
@settings(max_examples=30)
@given(sentences(most=6), softmaxes, st.booleans())
def test_text_scores_equal_plain_pytorch(device, lines, softmax, context):
    corpus = corpus_of(lines)
    network, expected, state = random_network(corpus, softmax), [], None
    for words in lines:
        ids = corpus.vocabulary.ids(["<s>", *words, "</s>"]).tolist()
        log_probs, state = plain_log_probs(network, ids[:-1], state if context else None)
        expected += log_probs[range(len(ids) - 1), ids[1:]].tolist()
    scores = RnnModel(network.to(device), exact=True).score_text(corpus.tokens, context)
    assert list(scores) == pytest.approx(expected, abs=1e-4 if device == "cpu" else 1e-2)


def test_reduced_precision_keeps_perplexity(demo_rnnlm):
    models = [load_rnnlm(demo_rnnlm, "cpu", exact) for exact in (False, True)]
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
