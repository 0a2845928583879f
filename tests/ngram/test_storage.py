import gzip
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm import InputError, NgramOptions, read_ngram, write_ngram
from tests.helpers import DEMO, corpus_of, saved, tokens_of
from tests.ngram.reference import parse_arpa
from tests.ngram.test_arpa import arpa_of, load, ragged_tables

VARIANTS = [
    {"order": 3, "smoothing": "katz", "prune": (0, 0, 1)},
    {"order": 3, "smoothing": "stupid-backoff"},
    {"order": 3, "smoothing": "witten-bell", "max_contexts": 300},
    {"order": 5, "grow": True, "max_ngrams": 3000},
]


@pytest.fixture(scope="module", params=VARIANTS)
def written(request, tmp_path_factory):
    model = asrlm.train_ngram(asrlm.read_corpus(DEMO / "test.txt"), NgramOptions(**request.param))
    write_ngram(model, path := tmp_path_factory.mktemp("written") / "lm.arpa")
    return model, path


def test_conversion_both_ways_loses_nothing(cli, demo_ngram):
    cli("ngram", "convert", demo_ngram, "-o", "lm.bin")
    assert cli("ngram", "convert", "lm.bin") == gzip.decompress(demo_ngram.read_bytes()).decode()
    assert Path("lm.bin").stat().st_size < 16 * sum(read_ngram("lm.bin").sizes)
    figures = [
        cli("ppl", DEMO / "test.txt", "--lm", lm).partition(": ")[2]
        for lm in (demo_ngram, "lm.bin")
    ]
    assert figures[0] == figures[1]


@given(ragged_tables())
def test_what_we_write_has_every_prefix_and_suffix(table):
    with saved("") as path:
        write_ngram(load(arpa_of(table)), path)
        ngrams = parse_arpa(path.read_text()).keys()
    assert {part for ngram in ngrams for part in (ngram[1:], ngram[:-1])} - ngrams <= {()}


@given(st.integers(12, 999), st.binary(min_size=1, max_size=4), st.booleans())
def test_a_damaged_binary_file_is_refused_or_safe_to_use(place, damage, cut):
    corpus = corpus_of(["abc", "cab"])
    with saved("", "lm.bin") as path:
        write_ngram(asrlm.train_ngram(corpus), path)
        content = bytearray(path.read_bytes())
        place = 12 + place % (len(content) - 12)
        content[place : None if cut else place + len(damage)] = b"" if cut else damage
        path.write_bytes(content)
        with pytest.raises(InputError) if cut else suppress(InputError):
            assert len(read_ngram(path).score_text(corpus.tokens)) == 8


def test_kenlm_loads_what_we_write(written):
    model, path = written
    sentence = (DEMO / "dev.txt").read_text().splitlines()[0]
    score = pytest.importorskip("kenlm").Model(str(path)).score(sentence)
    assert score * np.log(10) == pytest.approx(
        model.score_text(tokens_of(model, sentence.split())).sum(), abs=1e-3
    )


def test_kaldi_loads_what_we_write(written, program):
    done = subprocess.run([program("arpa2fst"), written[1], "-"], capture_output=True, check=True)
    assert b"WARNING" not in done.stderr


def test_pocketsphinx_loads_what_we_write(written):
    sphinx, (model, path) = pytest.importorskip("pocketsphinx"), written
    math = sphinx.LogMath()
    words = (DEMO / "test.txt").read_text().split()[:2]
    score = sphinx.NGramModel(sphinx.Config(), math, str(path)).prob([*words[::-1], "<s>"])
    assert math.log_to_ln(score) == pytest.approx(
        model.score_text(tokens_of(model, words))[1], abs=0.01
    )


@pytest.mark.parametrize("layout", ["probing", "trie"])
def test_a_kenlm_binary_scores_and_rescores_like_its_arpa(cli, program, demo_ngram, layout):
    pytest.importorskip("kenlm")
    cli("ngram", "convert", demo_ngram, "-o", "lm.arpa")
    subprocess.run([program("build_binary"), layout, "lm.arpa", "lm.klm"], check=True)
    for command in (
        ("ppl", DEMO / "test.txt"),
        ("rescore", DEMO / "dev", "--words", DEMO / "words.txt"),
    ):
        assert cli(*command, "--lm", "lm.klm").replace(".klm", ".arpa") == cli(
            *command, "--lm", "lm.arpa"
        )
