import shutil
import subprocess

import numpy as np
import pytest

import asrlm
from tests.helpers import DEMO


def assert_same_scores(first, second, text):
    """Whole sentences, since Kaldi moves the weight of a state with no words onto its arcs."""
    totals = []
    for model in map(asrlm.read_ngram, (first, second)):
        tokens = text.in_vocabulary(model.vocabulary).tokens
        totals.append(np.cumsum(model.score_text(tokens))[tokens[tokens != 1] == 2])
    assert np.diff(totals[0]) == pytest.approx(np.diff(totals[1]), abs=1e-3)


def test_a_real_grammar_scores_as_its_arpa(data, tmp_path):
    folder = data / "kaldi-indonesian"
    lines = (line.split()[1:] for line in (folder / "text").read_text().splitlines())
    (text := tmp_path / "text").write_text("".join(" ".join(x[::-1] + x) + "\n" for x in lines))
    assert_same_scores(folder / "G.fst", folder / "lm.arpa", asrlm.read_corpus(text))
    shutil.copy(folder / "G.fst", tmp_path)
    with pytest.raises(asrlm.InputError, match=r"words\.txt"):
        asrlm.read_ngram(tmp_path)
    (tmp_path / "G.carpa").touch()
    with pytest.raises(asrlm.InputError, match="const-arpa"):
        asrlm.load_model(tmp_path)
    (tmp_path / "G.carpa").unlink()
    (tmp_path / "G.fst").unlink()
    (tmp_path / "G.fst").write_bytes((folder / "G.fst").read_bytes()[:-16])
    with pytest.raises(asrlm.InputError, match="truncated"):
        asrlm.read_ngram(tmp_path, folder / "words.txt")


@pytest.mark.parametrize("options", [{"order": 1}, {"order": 3}, {"order": 5, "max_ngrams": 9000}])
def test_what_arpa2fst_builds_scores_as_its_arpa(program, tmp_path, options):
    model = asrlm.train_ngram(
        asrlm.read_corpus(DEMO / "train.txt.gz"), asrlm.NgramOptions(**options)
    )
    asrlm.write_arpa(model, arpa := tmp_path / "lm.arpa")
    words = ["<eps>", *model.vocabulary.words, "#0"]
    (table := tmp_path / "words.txt").write_text("".join(f"{w} {n}\n" for n, w in enumerate(words)))
    flags = "--disambig-symbol=#0", f"--read-symbol-table={table}"
    subprocess.run([program("arpa2fst"), *flags, arpa, tmp_path / "G.fst"], check=True)
    assert_same_scores(tmp_path, arpa, asrlm.read_corpus(DEMO / "test.txt"))
