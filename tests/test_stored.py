"""Files that earlier versions wrote. Never write them again: add a new one for a new version."""

from pathlib import Path

import pytest

import asrlm
from asrlm.rnnlm.folder import load_rnnlm

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    ("name", "perplexity"),
    [
        ("ngram-1.bin", 5.75303),
        ("ngram-1.arpa", 5.75303),
        ("rnnlm-1-class", 5.36846),
        ("rnnlm-1-class-unigram", 5.05286),
        ("rnnlm-2-char", 1410.61756),
        ("rnnlm-2-subword", 1402.15912),
    ],
)
def test_a_stored_model_scores_as_it_did(name, perplexity):
    path = STORED / name
    model = load_rnnlm(path, exact=True) if path.is_dir() else asrlm.load_model(path)
    result, _ = asrlm.measure_perplexity(asrlm.read_corpus(STORED / "text.txt"), [model])
    assert result.perplexity == pytest.approx(perplexity, rel=2e-5)
