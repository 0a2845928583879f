"""Files that earlier versions wrote. Never write them again: add a new one for a new version."""

import shutil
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
        ("rnnlm-3-backward", 7.67227),
        ("rnnlm-3-both", 9.48821),
    ],
)
def test_a_stored_model_scores_as_it_did(name, perplexity):
    path = STORED / name
    model = load_rnnlm(path, exact=True) if path.is_dir() else asrlm.load_model(path)
    result, _ = asrlm.measure_perplexity(asrlm.read_corpus(STORED / "text.txt"), [model])
    assert result.perplexity == pytest.approx(perplexity, rel=2e-5)


def test_a_stored_selector_predicts_as_it_did():
    selector = asrlm.load_selector(STORED / "selector-1")
    vectors = selector.predictor.whiten(selector.encoder(asrlm.read_corpus(STORED / "text.txt")))
    (predicted,) = selector.predictor(vectors.repeat(5, 1)[None]).tolist()
    assert predicted == pytest.approx([0, 0, 0.2727, 0.9621], abs=2e-3)


def test_a_stored_checkpoint_goes_on_to_the_model_that_it_would_have(tmp_path, capsys):
    folder = shutil.copytree(STORED / "checkpoint-1", tmp_path / "run")
    text = asrlm.read_corpus(STORED / "text.txt")
    options = asrlm.RnnlmOptions(
        cells=4, embedding=3, class_count=3, epochs=20, sequence_length=3, device="cpu"
    )
    asrlm.train_rnnlm(text, text, folder, options, resume=True)
    last_perplexity = float((folder / "metrics.csv").read_text().rpartition(",")[2])
    assert last_perplexity == pytest.approx(8.13108, rel=0.02)
    assert "resuming at" in capsys.readouterr().err


def test_stored_settings_and_lists_rescore_as_they_did():
    options = asrlm.read_settings(STORED / "settings-1.toml")
    assert (options.lm, options.weight, options.scales) == (
        (STORED / "ngram-1.bin",),
        (0.75,),
        (8, 0.5),
    )
    (lattice,) = asrlm.read_lattices(STORED / "lists-1.json")
    assert asrlm.decode(lattice).words == ("the", "sat", "cat")
    assert asrlm.Rescorer(options).rescore_one(lattice).words == ("the", "cat", "sat")
