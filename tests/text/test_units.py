import json
import math
from pathlib import Path

import pytest
import sentencepiece

import asrlm
from asrlm import NgramOptions, train_ngram
from tests.helpers import DEMO, corpus_of, saved


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("units") / "units"
    sentencepiece.SentencePieceTrainer.train(
        input=DEMO / "test.txt", model_prefix=prefix, vocab_size=150, minloglevel=2
    )
    return prefix.with_suffix(".model")


def test_a_model_on_smaller_units_equals_one_on_text_that_was_split(pieces):
    lines = [line.split() for line in (DEMO / "test.txt").read_text().splitlines()]
    processor = sentencepiece.SentencePieceProcessor(str(pieces))
    splits = {
        "char": [[unit for word in line for unit in [*word, "<w>"]] for line in lines],
        pieces: [processor.encode(" ".join(line), out_type=str) for line in lines],
    }
    for units, split in splits.items():
        words, split = corpus_of(lines), corpus_of(split)
        per_word, _ = asrlm.measure_perplexity(
            words, [train_ngram(words, NgramOptions(units=units))]
        )
        total = train_ngram(split).score_text(split.tokens).sum()
        expected = math.exp(-total / (words.word_count + words.sentence_count))
        assert per_word.perplexity == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["lm.arpa.gz", "lm.bin"])
def test_a_model_remembers_its_units_and_rescores_words(cli, pieces, name):
    Path("new.txt").write_text("the theeter ¿\n")
    for units, oovs in (("char", 1), (pieces, 1), ("word", 2)):
        cli("ngram", "train", DEMO / "train.txt.gz", "--units", units, "--order", 7, "-o", name)
        assert json.loads(cli("ppl", "new.txt", "--lm", name, "--json"))["oovs"] == oovs
        cli(
            "rescore",
            DEMO / "dev",
            "--words",
            DEMO / "words.txt",
            "--lm",
            name,
            "--weight",
            1,
            "-o",
            "hyp",
        )
        assert float(cli("wer", DEMO / "dev/text", "hyp").split()[1]) < 20


@pytest.mark.parametrize("listed", ["a\nz\n", "\ufeff<eps> 0\r\na 1\r\nz 2\r\n#0 3\r\n<s> 4\r\n"])
def test_a_closed_vocabulary_counts_other_words_as_unknown(listed):
    with saved(listed) as path:
        model = train_ngram(corpus_of(["abc", "bca"]), NgramOptions(vocab=path, order=1))
    assert model.vocabulary.words[3:] == ("a", "z")
    unknown, _, _, a, z = model.trie.log_prob
    assert unknown > a > z > -5


def test_vocab_size_keeps_the_most_frequent_words():
    model = train_ngram(corpus_of(["abbccc"]), NgramOptions(vocab_size=2))
    assert model.vocabulary.words[3:] == ("c", "b")
