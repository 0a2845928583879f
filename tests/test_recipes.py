import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import DEMO, ROOT


@pytest.fixture
def checkout(tmp_path):
    """The recipes, in a folder with a space in its name."""
    leftovers = shutil.ignore_patterns("exp", "asrlm.toml", "lattice.txt")
    for name in ("egs", "recipes"):
        shutil.copytree(ROOT / name, tmp_path / "my work" / name, ignore=leftovers)
    return tmp_path / "my work"


def run(*command, **options):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True, **options)


def test_each_step_of_the_demo_helps_and_it_leaves_something_to_try(checkout):
    demo = checkout / "egs/demo"
    rows = [line.split() for line in run(demo / "run.sh").splitlines()[1:]]
    perplexity, wer = ({row[0]: float(row[column]) for row in rows} for column in (1, -1))
    for figures in (perplexity, wer):
        assert figures["first-pass"] > figures["n-gram"] > figures["RNNLM"]
    expected = (demo / "exp/results/n-gram+RNNLM/test.txt").read_text()
    assert run("asrlm", "rescore", "lattice.txt", cwd=demo) == expected


def test_the_librispeech_recipe_takes_other_data_and_runs_only_the_stages_asked(checkout):
    files = {"text": "train.txt.gz", "dev-text": "dev.txt", "words": "words.txt"}
    files |= {"old-lm": "old.arpa", "dev-decode": "dev", "test-decode": "test"}
    options = [part for name, file in files.items() for part in (f"--{name}", DEMO / file)]
    for stage in "14":
        run(checkout / "egs/librispeech/run.sh", *options, "--stage", stage, "--stop-stage", stage)
    exp = checkout / "egs/librispeech/exp"
    assert not (exp / "rnnlm").exists()
    assert float((exp / "results/n-gram/test.wer").read_text().split()[1]) < 20


def test_the_ptb_recipe_ranks_smoothings_and_draws_its_plot(checkout):
    (data := checkout / "data").mkdir()
    for name, source in (("train", "test.txt"), ("test", "dev.txt")):
        (data / f"{name}.txt.gz").write_bytes(gzip.compress((DEMO / source).read_bytes()))
    output = run(checkout / "egs/ptb/run.sh", "--data", data, "--order", "3", "--sizes", "2000")
    figures = {row[0]: row[-1] for row in map(str.split, output.splitlines())}
    assert float(figures["modified-kneser-ney"]) < float(figures["lidstone"])
    assert (checkout / "egs/ptb/exp/sizes.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("step", [["lmrescore.sh"], ["lmrescore_nbest.sh", "--N", "300", "1"]])
def test_a_step_gives_a_scored_decode_folder_with_or_without_a_runner(checkout, demo_ngram, step):
    (runner := checkout / "run.pl").write_text(
        '#!/bin/sh\nexec "$3" "$4" 1 2>"${2%JOB.log}1.log"\n'
    )
    runner.chmod(0o755)
    script, inputs = checkout / "recipes" / step[0], (DEMO, demo_ngram, DEMO / "dev", DEMO / "dev")
    results = []
    for out, cmd in ((checkout / "here", ""), (checkout / "queued", "./run.pl")):
        options = "--cmd", cmd, "--old-lm", DEMO / "old.arpa"
        best = run(script, *options, *step[1:], *inputs, out, cwd=checkout)
        assert float(best.split()[1]) < 18
        assert len(list(out.glob("wer_*"))) == 33
        assert "settings" in (out / "log/rescore.1.log").read_text()
        results.append(gzip.decompress((out / "lat.1.gz").read_bytes()))
    assert results[0] == results[1]


def test_the_mgb_recipe_takes_its_sizes_from_a_file_and_its_text_from_options(checkout):
    config = checkout / "my.conf"
    config.write_text('normalize_options="--language en"\r\nsubwords=200\r\ncontexts=2000\r\n')
    files = {"text": "test.txt", "dev-text": "dev.txt", "test-text": "dev.txt"}
    options = [part for name, file in files.items() for part in (f"--{name}", DEMO / file)]
    script = checkout / "egs/mgb/run.sh"
    run(script, "--config", config, *options, "--stop-stage", "4")
    exp = checkout / "egs/mgb/exp"
    assert "the t h e" in (exp / "dict/word/lexicon.txt").read_text().splitlines()
    assert (exp / "ngram/subword/lm.arpa.gz.units").exists()
