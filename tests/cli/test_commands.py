import gzip
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import DEMO

WORDS, OLD_LM = ("--words", DEMO / "words.txt"), ("--old-lm", DEMO / "old.arpa")


def test_a_bare_rescore_gives_the_wer_that_tune_reported(cli, demo_ngram, demo_rnnlm):
    tune = ("tune", DEMO / "dev", "--ref", DEMO / "dev/text", *WORDS, *OLD_LM, "--lm", demo_ngram)
    cli(*tune, "--lm", demo_rnnlm)
    reported = cli.messages.splitlines()[-1]
    Path("hyp.txt").write_text(cli("rescore", DEMO / "dev/lat.1.gz"))
    assert cli("wer", DEMO / "dev/text", "hyp.txt").strip() == reported
    assert float(reported.split()[1]) < 11
    assert "asrlm.toml exists" in cli(*tune, fails=True)
    assert (
        cli("rescore", DEMO / "dev", "--weight", 0, "--weight", -0.1) != Path("hyp.txt").read_text()
    )


def test_train_cluster_and_measure(cli):
    text, dev = DEMO / "test.txt", DEMO / "dev.txt"
    cli("ngram", "train", text, "--order", 3, "--prune", 0, 1, "-o", "new/lm.arpa.gz")
    cli("cluster", text, "--classes", 9, "-o", "classes.txt")
    sizes = ("--embedding", 8, "--cells", 8, "--epochs", 1, "--classes", "classes.txt")
    cli("rnnlm", "train", text, "--dev", dev, "-o", "rnn", "--preset", "aalto-word", *sizes)
    training = json.loads(Path("rnn/model.json").read_text())["training"]
    assert (training["optimizer"], training["cells"], training["batch_size"]) == ("adagrad", 8, 32)

    result = json.loads(cli("ppl", dev, "--lm", "new/lm.arpa.gz", "--lm", "rnn", "--json"))
    assert (result["words"], result["sentences"]) == (len(dev.read_text().split()), 500)
    assert [model["lm"] for model in result["models"]] == ["new/lm.arpa.gz", "rnn"]


def test_an_empty_lattice_still_gets_its_line(cli, demo_ngram, demo_rnnlm):
    Path("lat.txt").write_text(
        "empty\n\nfull\n0 1 the 1,1,\n1\n\ndead\n0 1 the 1,1,\n\nsilent\n0\n\n"
    )
    for model in (demo_ngram, demo_rnnlm):
        assert cli("rescore", "lat.txt", "--lm", model) == "empty\nfull the\ndead\nsilent\n"


def test_a_truncated_archive_leaves_no_output(cli, demo_ngram):
    whole = gzip.decompress((DEMO / "dev/lat.1.gz").read_bytes())
    Path("lat.txt").write_bytes(whole[:-2000])
    message = cli("rescore", "lat.txt", *WORDS, "--lm", demo_ngram, "-o", "out.txt", fails=True)
    assert "lat.txt" in message
    assert list(Path().iterdir()) == [Path("lat.txt")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda words: words[:100], "is not in words.txt (last id 99)"),
        (lambda words: [word.upper() for word in words], "upper and lower case"),
        (lambda words: [f"{word}x" for word in words], "Check that --words"),
        (lambda words: random.Random(0).sample(words, len(words)), "Pass the words.txt"),
    ],
)
def test_a_wrong_words_txt_is_noticed(cli, demo_ngram, change, message):
    words = change((DEMO / "words.txt").read_text().split()[::2])
    Path("words.txt").write_text("".join(f"{word} {n}\n" for n, word in enumerate(words)))
    arguments = (DEMO / "dev", "--words", "words.txt", *OLD_LM, "--lm", demo_ngram)
    assert message in cli("rescore", *arguments, fails=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ngram train absent.txt", "cannot read absent.txt"),
        ("ngram train empty.txt", "empty.txt has no words"),
        ("ngram train text.txt --prune 1 0", "never fall"),
        ("ngram train text.txt --order many", "--order"),
        ("ngram train text.txt -o text.txt/lm.arpa", "cannot write"),
        ("ngram train text.txt --units text.txt", "not a sentencepiece model"),
        ("ngram train text.txt --units char", "with -o"),
        ("ngram train text.txt --memory lots", "such as 500M"),
        ("ngram train text.txt --vocab text.txt", "line 1: expected one word"),
        ("ngram train text.txt -o ./text.txt", "also an input"),
        ("wer text.txt empty.txt -o text.txt", "also an input"),
        ("rescore text.txt --lm lm.arpa -o text.txt", "also an input"),
        ("rnnlm train text.txt --dev text.txt -o rnn --classes 100", "--class-count"),
        ("cluster empty.txt", "empty.txt has no words"),
        ("rnnlm train empty.txt --dev text.txt -o rnn", "empty.txt has no words"),
        ("rnnlm train text.txt --dev text.txt -o rnn --cells 0", "--cells"),
        ("ppl text.txt --lm text.txt", "not an ARPA file"),
        ("ppl text.txt --lm lstm/weights.safetensors", "Give its folder, lstm."),
        ("ppl text.txt --lm text.txt --weight 1 3", "no option takes 3. Repeat an option"),
        ("ppl text.txt --lm .", "no model.json"),
        ("rescore text.txt", "--lm"),
        ("rescore absent.txt --lm lm.arpa", "cannot read absent.txt"),
        ("wer empty.txt text.txt", "empty.txt has no words"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, message):
    Path("empty.txt").touch()
    Path("text.txt").write_text("a b\n")
    assert message in cli(*arguments.split(), fails=True)


def test_ngram_commands_read_pipes_and_never_import_torch(demo_ngram):
    command = [sys.executable, "-X", "importtime", "-m", "asrlm", "rescore", "-", *WORDS]
    lattices = (DEMO / "dev/lat.1.gz").read_bytes()
    done = subprocess.run([*command, "--lm", demo_ngram], input=lattices, capture_output=True)
    assert len(done.stdout.splitlines()) == 200
    assert b"numba" in done.stderr
    assert b" torch" not in done.stderr


def test_references_in_another_case_stop_tuning(cli, demo_ngram):
    lines = (line.partition(" ") for line in (DEMO / "dev/text").read_text().splitlines())
    Path("ref").write_text("".join(f"{key} {words.upper()}\n" for key, _, words in lines))
    assert "case" in cli(
        "tune", DEMO / "dev", "--ref", "ref", *WORDS, "--lm", demo_ngram, fails=True
    )


def test_mix_prune_and_inspect(cli, demo_ngram):
    cli("ngram", "train", DEMO / "test.txt", "--order", 2, "-o", "small.bin")
    cli("ngram", "mix", demo_ngram, "small.bin", "--dev", DEMO / "dev.txt", "-o", "mixed.arpa")
    assert float(cli.messages.split("weight ")[1].partition(":")[0]) > 0.8
    cli("ngram", "prune", "mixed.arpa", "--max-ngrams", 5000, "-o", "pruned.arpa")
    *_, total, _, verdict = cli("ngram", "info", "pruned.arpa").splitlines()
    assert total.split()[:2] == ["total", "5000"]
    assert verdict.startswith("normalised")
    Path("broken.arpa").write_text(Path("pruned.arpa").read_text().replace("\t-0.", "\t-1."))
    assert "not normalised" in cli("ngram", "info", "broken.arpa")


@pytest.mark.parametrize("extra", [(), ("--decode", "mbr"), ("--mix", "linear")])
def test_the_report_ends_on_the_wer_that_tune_found(cli, demo_ngram, extra):
    inputs = DEMO / "dev", "--ref", DEMO / "dev/text"
    cli("tune", *inputs, *WORDS, *OLD_LM, "--lm", demo_ngram, *extra)
    tuned = cli.messages.splitlines()[-1]
    for form in ("text", "json"):
        cli("rescore", *inputs, "--to", form)
        first, rescored, oracle, oovs = cli.messages.splitlines()[-4:]
        assert rescored == f"rescored: {tuned}"
        assert float(first.split()[3]) > float(tuned.split()[1]) > float(oracle.split()[2])
        assert "% OOVs" in oovs


def test_lists_are_tuned_and_rescored_and_have_no_old_lm(cli, demo_ngram):
    cli("lattice", "nbest", DEMO / "dev", *WORDS, "-n", 20, "-o", "dev.tsv")
    cli("tune", "dev.tsv", "--ref", DEMO / "dev/text", "--lm", demo_ngram, "--lm-scale", 5)
    first, *_, last = (
        float(x.split("%WER ")[1][:5]) for x in cli.messages.splitlines() if "%" in x
    )
    assert last < 0.8 * first
    assert "Leave out --old-lm" in cli("rescore", "dev.tsv", *OLD_LM, fails=True)
