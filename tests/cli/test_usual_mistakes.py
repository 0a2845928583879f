"""What most often goes wrong with other toolkits. `.ci/wheel` installs with no compiler."""

import json

import pytest

import asrlm
from tests.helpers import DEMO, corpus_of

DECODE = DEMO / "dev", "--words", DEMO / "words.txt"
SPHINX = "prose that mentions \\data\\\n\\data\\\nngram 1=3\n"
SPHINX += "\\1-grams:\n-0.3 <UNK> 0\n-0.6 a 0\n-0.6 </s>\n\\end\\\n"


def changed_text(tmp_path, change):
    (tmp_path / "text").write_text(change((DEMO / "dev.txt").read_text()))
    return "text"


def test_another_tools_arpa_is_read_and_written_for_all(cli, tmp_path):
    (tmp_path / "in.lm").write_text(SPHINX)
    written = cli("ngram", "convert", "in.lm")
    assert written.startswith("\\data\\\nngram 1=4\n")
    assert "-0.300000\t<unk>" in written


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (str.upper, "upper and lower case"),
        (lambda text: text.replace("e", "ä").replace("t", "kk"), "language"),
    ],
)
def test_a_model_that_does_not_fit_stops_with_the_cause(cli, tmp_path, change, cause):
    cli("ngram", "train", changed_text(tmp_path, change), "-o", "lm.arpa")
    assert cause in cli("rescore", *DECODE, "--lm", "lm.arpa", fails=True)
    cli("lattice", "nbest", *DECODE, "-o", "lists")
    assert cause in cli("rescore", "lists", "--lm", "lm.arpa", fails=True)


def test_subwords_are_not_scored_by_a_model_of_words(cli, tmp_path):
    (tmp_path / "lists").write_text("u\t1\t0\t▁the ▁ba ker ▁sli ces\n")
    assert "subwords" in cli("rescore", "lists", "--lm", DEMO / "old.arpa", fails=True)


@pytest.mark.parametrize("lines", [["a"], ["ab"] * 50, ["01", "10", "0110"]])
def test_kneser_ney_carries_on_with_tiny_texts(lines):
    for units in ("word", "char"):
        model = asrlm.train_ngram(corpus_of(lines), asrlm.NgramOptions(order=6, units=units))
        assert asrlm.normalisation_error(model) < 1e-4


def test_finished_models_are_mixed_and_pruned(cli, tmp_path):
    (tmp_path / "in.lm").write_text(SPHINX)
    cli("ngram", "mix", "in.lm", DEMO / "old.arpa", "-o", "mixed.arpa")
    assert "normalised: " in cli("ngram", "info", "mixed.arpa")
    cli("ngram", "train", DEMO / "dev.txt", "-o", "big.arpa")
    cli("ngram", "prune", "big.arpa", "--max-ngrams", 2000, "-o", "small.arpa")
    assert 1900 < sum(asrlm.read_ngram(tmp_path / "small.arpa").sizes) <= 2000


def test_empty_and_dead_ended_lattices_count_in_the_wer(cli, tmp_path):
    (tmp_path / "in").write_text("empty\n\ndead\n0 1 the\n\nfine\n0 1 the\n0 2 a\n1\n\n")
    (tmp_path / "ref").write_text("empty the\ndead the\nfine the\n")
    cli("rescore", "in", "--lm", DEMO / "old.arpa", "-o", "out")
    assert cli("wer", "ref", "out").startswith("%WER 66.67 [ 2 / 3, 0 ins, 2 del")


def test_perplexity_is_given_with_and_without_oovs(cli, tmp_path):
    (tmp_path / "in.lm").write_text(SPHINX)
    (tmp_path / "text").write_text("a zebra\n")
    found = json.loads(cli("ppl", "text", "--lm", "in.lm", "--json"))
    figures = found["perplexity"], found["perplexity_without_oovs"], found["oovs"]
    assert figures == pytest.approx((10**0.5, 10**0.6, 1))


@pytest.mark.parametrize("name", ["lm.arpa", "lm.bin"])
def test_a_model_is_not_taken_for_text(cli, name):
    cli("ngram", "train", DEMO / "dev.txt", "-o", name)
    assert "model, not text" in cli("ngram", "train", name, fails=True)


@pytest.mark.parametrize(("count", "form"), [(2, "spk-{:04}"), (20, "utt{:02}")])
def test_the_ids_of_kaldis_text_are_no_words(cli, tmp_path, count, form):
    lines = (DEMO / "dev.txt").read_text().splitlines(True)[:count]
    (tmp_path / "plain").write_text("".join(lines))
    (tmp_path / "ids").write_text("".join(f"{form.format(n)} {own}" for n, own in enumerate(lines)))
    assert cli("ngram", "train", "plain") == cli("ngram", "train", "ids")
    assert "start with ids" in cli.messages


def test_an_order_past_the_limit_is_refused(cli):
    assert "1 to 1000" in cli("ngram", "train", DEMO / "dev.txt", "--order", 1001, fails=True)


def test_words_and_years_at_the_start_of_lines_are_no_ids(tmp_path):
    with_ids = "".join(f"spk-{n:04} a b\n" for n in range(6000))
    for text, words in (
        (with_ids + "hello world\n", 12002),
        ("".join(f"199{n} a\n" for n in range(10)), 20),
    ):
        (tmp_path / "text").write_text(text)
        assert asrlm.read_corpus(tmp_path / "text").word_count == words
