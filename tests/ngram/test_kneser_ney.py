import gzip
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import NgramOptions, measure_perplexity, read_corpus, train_ngram, write_arpa
from tests.helpers import DEMO, corpus_of, next_word_probabilities, saved, sentences
from tests.ngram.reference import kneser_ney, parse_arpa

cutoffs = st.lists(st.sampled_from([0, 0, 0, 1, 2]), min_size=1, max_size=7).map(sorted)


def table_of(corpus, order, prune=()):
    with saved("") as path:
        write_arpa(train_ngram(corpus, NgramOptions(order=order, prune=tuple(prune))), path)
        return parse_arpa(path.read_text())


def assert_same(table, expected):
    assert table.keys() == expected.keys()
    ours, theirs = (np.array([scores[ngram] for ngram in table]) for scores in (table, expected))
    np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=0)


@given(sentences(), cutoffs)
def test_every_ngram_follows_the_definition(lines, prune):
    table = table_of(corpus_of(lines), len(prune), prune)
    assert_same(table, kneser_ney(lines, len(prune), prune))


@given(sentences(["a", "b", "c", "<unk>"]), cutoffs, st.lists(st.sampled_from("abcz"), max_size=5))
def test_every_distribution_sums_to_one(lines, prune, history):
    model = train_ngram(corpus_of(lines), NgramOptions(order=len(prune), prune=tuple(prune)))
    assert next_word_probabilities(model, history).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "lines"), [("toy0", ["aaba", "baab"]), ("toy1", ["aabbbbbbb", "c"])]
)
def test_equals_files_that_lmplz_wrote(data, name, lines):
    expected = (data / f"formats/arpa/kenlm_lmplz_{name}.arpa").read_text()
    assert_same(table_of(corpus_of(lines), 3), parse_arpa(expected))


@pytest.mark.parametrize("prune", [[0, 0, 0, 0, 0], [0, 0, 1, 2], [30, 30, 30]])
def test_equals_lmplz(program, prune):
    # lmplz miscounts the n-grams that end in the text's last new word, so that word occurs once.
    text = gzip.decompress((DEMO / "train.txt.gz").read_bytes()) + b"the newcomer\n"
    command = [program("lmplz"), "-S200M", f"-o{len(prune)}", "--discount_fallback", "--prune"]
    expected = subprocess.check_output([*command, *map(str, prune)], input=text).decode()
    with saved(text) as path:
        assert_same(table_of(read_corpus(path), len(prune), prune), parse_arpa(expected))


def test_penn_treebank_perplexity(data):
    model = train_ngram(read_corpus(data / "ptb/train.txt.gz"), NgramOptions(order=5))
    result, _ = measure_perplexity(read_corpus(data / "ptb/test.txt.gz"), [model])
    assert result.perplexity == pytest.approx(141.19, abs=0.01)
    assert result.oovs == 0
