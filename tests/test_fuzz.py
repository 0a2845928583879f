"""Damaged files of every kind give a result or a message: never a crash, a hang or a traceback.

`test.sh` runs these with Numba's bounds checks on. FUZZ_ROUNDS asks for a longer run.
"""

import os
import random
import re
import shutil
import tracemalloc
from itertools import islice

import pytest

import asrlm
from asrlm.cli.main import app
from asrlm.rnnlm.training.checkpoint import load_checkpoint
from tests.helpers import DEMO
from tests.test_stored import STORED

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 10))
LIES = [
    b"0",
    b"-1",
    b"2147483647",
    b"4294967296",
    b"9" * 25,
    b"9" * 5000,
    b"1e39",
    b"1e308",
    b"nan",
]
LIES += [
    b"inf",
    b"-inf",
    b"-1e38",
    b"-9e11",
    b"9e11",
    b"",
    b"x",
    b"null",
    b"[]",
    b'"a"',
    b"true",
    b"0.5",
]
BYTES = [
    b"\0",
    b"\xff",
    b"\n",
    b" ",
    b"\t",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\x80",
    b"\0\0\xc0\x7f",
    b"=",
]


def damage(data, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, lines = chance.randrange(len(data) + 1), data.splitlines(True) or [b""]
        line, numbers = chance.randrange(len(lines)), list(re.finditer(rb"-?\d[\d.]*", data))
        match chance.randrange(7):
            case 0:
                data = data[:at]
            case 1:
                data = data[:at] + (junk := chance.choice(BYTES)) + data[at + len(junk) :]
            case 2:
                data = data[:at] + chance.randbytes(1) + data[at + 1 :]
            case 3:
                lines[line : line + 1] = chance.choice([[], [chance.choice(lines), lines[line]]])
                data = b"".join(lines)
            case _ if numbers:
                number = chance.choice(numbers)
                lie = chance.choice([chance.choice(LIES), chance.choice(numbers)[0]])
                data = data[: number.start()] + lie + data[number.end() :]
    return data


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("fuzz") / "files")
    text = asrlm.read_corpus(STORED / "text.txt")
    asrlm.write_arpa(asrlm.train_ngram(text, asrlm.NgramOptions(order=3)), folder / "lm.arpa")
    lattices = list(islice(asrlm.read_lattices(DEMO / "dev", words=DEMO / "words.txt"), 3))
    lattices = [asrlm.nbest_list(own, 3) for own in lattices]
    for to in ("kaldi", "kaldi-text", "slf", "nbest", "json"):
        options = asrlm.OutputOptions(to=to)
        asrlm.write_results(lattices, folder / f"{to}.in", options, words=DEMO / "words.txt")
    words, keys = (DEMO / "words.txt").read_bytes(), [own.key for own in lattices]
    asrlm.write_transcripts(
        ((own.key, asrlm.decode(own).words) for own in lattices), folder / "ref"
    )
    asrlm.write_classes(
        asrlm.cluster_words(text, asrlm.ClusterOptions(classes=3)), folder / "classes"
    )
    (folder / "words.txt").write_bytes(words)
    (folder / "scp").write_text(f"{keys[0]} kaldi.in:{len(keys[0]) + 1}\n")
    (folder / "segments").write_text("".join(f"{key} talk 1.5 2.5\n" for key in keys))
    (folder / "list.csv").write_text('u,1,-1.5,"a, b"\nu,2,-2,c\n')
    (folder / "srilm").write_text("-10.5 -3.25 2 the cat\n-11 -4 1 a\n")
    (folder / "settings.toml").write_text(
        "weight = [0.5]\nlm-scale = 9.5\nbeam = 4\nmerge-words = 2\n"
    )
    return folder


RESCORE = f"--words words.txt --lm {DEMO / 'old.arpa'}"
COMMANDS = {
    **{
        f"{to}.in": f"rescore {to}.in {RESCORE} --decode mbr --to json"
        for to in ("kaldi", "kaldi-text", "slf", "nbest", "json")
    },
    "scp": "lattice nbest scp --words words.txt",
    "list.csv": "lattice nbest list.csv",
    "srilm": "lattice prune srilm --beam 3",
    "words.txt": "lattice convert kaldi.in --words words.txt --to kaldi",
    "segments": "lattice convert slf.in --segments segments --to json",
    "ref": "lattice oracle slf.in --ref ref",
    "settings.toml": f"rescore slf.in --config settings.toml {RESCORE}",
    "text.txt": "ngram train text.txt",
    "lm.arpa": "ngram prune lm.arpa --max-ngrams 30 --dev text.txt",
    "ngram-1.arpa": "generate --lm ngram-1.arpa --count 2",
    "ngram-1.bin": "ngram mix ngram-1.bin ngram-1.bin --dev text.txt",
    "ngram-1.arpa.units": "ppl text.txt --lm ngram-1.arpa",
    **{
        f"{model}/{file}": f"ppl text.txt --lm {model} --accuracy"
        for model in ("rnnlm-1-class", "rnnlm-3-both")
        for file in ("model.json", "vocabulary.txt", "weights.safetensors")
    },
    "rnnlm-2-subword/subwords.model": "ppl text.txt --lm rnnlm-2-subword",
    **{
        f"selector-1/{file}": "generate --lm rnnlm-1-class --selector selector-1 --count 2"
        for file in ("selector.json", "selector.safetensors")
    },
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [*COMMANDS, "classes", "checkpoint-1/checkpoint.safetensors"])
def test_a_damaged_file_gives_a_result_or_a_message(samples, name, monkeypatch, capfd):
    def run():
        if name == "classes":
            asrlm.read_classes(name)
        elif name.startswith("checkpoint"):
            load_checkpoint(samples / "checkpoint-1")
        else:
            app([*COMMANDS[name].split(), "-o", "out"], exit_on_error=False)

    monkeypatch.chdir(samples)
    sound, chance = (samples / name).read_bytes(), random.Random(name)
    run()
    tracemalloc.start()
    try:
        for _ in range(ROUNDS):
            (samples / name).unlink()  # A model that was opened may still map the old file.
            (samples / name).write_bytes(damaged := damage(sound, chance))
            try:
                run()
            except asrlm.InputError as error:
                assert str(error).strip()
            except Exception as error:
                error.add_note(f"the file was {damaged[:3000]!r}")
                raise
        assert tracemalloc.get_traced_memory()[1] < 1 << 28
    finally:
        tracemalloc.stop()
        (samples / name).unlink()
        (samples / name).write_bytes(sound)
