import gzip
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import InputError, read_arpa, write_arpa
from tests.helpers import DEMO, saved, tokens_of
from tests.ngram.reference import backed_off

SMALL = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-1\t<unk>\t0
-99\t<s>\t-0.5
-0.7\t</s>\t0
-0.3\ta\t-0.25
-2\tb\t0

\\2-grams:
-0.1\t<s> a
-0.2\ta b

\\end\\
"""


def load(text):
    with saved(text) as path:
        return read_arpa(path)


def log10s(model, sentence):
    return list(model.score_text(tokens_of(model, sentence.split())) / math.log(10))


@st.composite
def ragged_tables(draw):
    """Any n-grams at all: contexts and suffixes may be absent."""
    scores = st.tuples(st.integers(-9, 0), st.integers(-3, 0))
    word = st.sampled_from("abc")
    longer = st.lists(word, min_size=2, max_size=5).map(tuple)
    table = {(w,): draw(scores) for w in ["<unk>", "<s>", "</s>", *"abc"]}
    table |= draw(st.dictionaries(longer | longer.map(lambda g: ("<s>", *g[1:])), scores))
    top = max(map(len, table))
    return {g: (p, b * (len(g) < top)) for g, (p, b) in table.items()}


def arpa_of(table):
    orders = range(1, max(map(len, table)) + 1)
    lines = ["\\data\\", *(f"ngram {n}={sum(len(g) == n for g in table)}" for n in orders)]
    for n in orders:
        lines.append(f"\\{n}-grams:")
        lines += [f"{p} {' '.join(g)} {b}" for g, (p, b) in table.items() if len(g) == n]
    return "\n".join([*lines, "\\end\\"])


@given(ragged_tables(), st.lists(st.sampled_from("abc"), max_size=9))
def test_scores_follow_the_back_off_rule_before_and_after_rewriting(table, words):
    line = ("<s>", *words, "</s>")
    expected = [backed_off(table, line[:end]) for end in range(2, len(line) + 1)]
    model = load(arpa_of(table))
    assert log10s(model, " ".join(words)) == pytest.approx(expected, abs=1e-4)
    with saved("") as path:
        write_arpa(model, path)
        assert log10s(read_arpa(path), " ".join(words)) == pytest.approx(expected, abs=1e-4)


def test_scores_equal_kenlm(demo_ngram, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    (plain := tmp_path / "lm.arpa").write_bytes(gzip.decompress(demo_ngram.read_bytes()))
    peer, model = kenlm.Model(str(plain)), read_arpa(demo_ngram)
    for line in (DEMO / "test.txt").read_text().splitlines():
        for sentence in (line, " ".join(["unseen", *line.split()[::-1]])):
            expected = [score for score, _, _ in peer.full_scores(sentence)]
            assert log10s(model, sentence) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        SMALL.replace("\n", "\r"),
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\t", "  ").replace("\n", " \n\n").replace("=", "=   "),
        SMALL.replace("<unk>", "<UNK>").replace("\t0\n", "\n").rstrip(),
        "Prose that mentions\n\\data\\ and \\end\\.\n" + SMALL + "And more.",
        SMALL.replace("ngram 2=2", "ngram 2=2\nngram 3=0").replace("\\end", "\\3-grams:\n\\end"),
        SMALL.replace("-99", "-inf").replace("-0.2\t", "-2E-1\t"),
    ],
)
def test_dialects(text):
    assert log10s(load(text), "a b a z") == pytest.approx([-0.1, -0.2, -0.3, -1.25, -0.7])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("just some text\n", "not an ARPA file"),
        ("iARPA\n" + SMALL, "marked 'iARPA'"),
        (SMALL.replace("-0.2\ta b\n", ""), "has 1 2-grams, but its header says 2"),
        (SMALL.replace("a b", "a c"), "line 14: 'c' is not among the 1-grams"),
        (SMALL.replace("-0.2\t", "-0,2\t"), "line 14: expected"),
        (SMALL.replace("-0.2\t", "nan\t"), "line 14: expected"),
        (SMALL.replace("a b", "<s> a"), "'<s> a' twice"),
        (SMALL.replace("\tb\t", "\ta\t"), "line 10: this word is listed twice"),
    ],
)
def test_bad_files_are_named(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_every_truncation_is_refused():
    for size in range(len(SMALL) - 1):
        with pytest.raises(InputError):
            load(SMALL[:size])


def test_an_unknown_word_is_never_dearer_or_cheaper_than_the_rarest():
    without_unk = SMALL.replace("-1\t<unk>\t0\n", "").replace("1=5", "1=4")
    for model in (load(SMALL), load(without_unk)):
        unknown = log10s(model, "z")[0] - model.unknown_penalty / math.log(10)
        assert unknown == pytest.approx(log10s(model, "b")[0], abs=1e-4)


def test_files_of_other_toolkits(data):
    folder = data / "formats/arpa"
    for path in folder.iterdir():
        model = read_arpa(path)
        assert np.isfinite(log10s(model, " ".join(model.vocabulary.words[3:]))).all()
    scores = log10s(
        read_arpa(folder / "kenlm_test.arpa"), "looking on a little the biarritz z more ."
    )
    expected = [-0.484652, -0.348837, -0.0155266, -0.00306122, -4.04005, -1.9889, -2.29666]
    assert scores == pytest.approx([*expected, -21.20632, -0.51363, -0.0191651], abs=1e-4)
    cost = -sum(log10s(read_arpa(folder / "kaldi_input.arpa"), "b b b a")) * math.log(10)
    assert cost == pytest.approx(59.2649, abs=1e-3)
