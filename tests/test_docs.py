"""The docs' examples, run on the demo's data. As a program, this writes docs/commands.md."""

import gzip
import re
import shlex
import shutil
from dataclasses import replace

import pytest

import asrlm
from asrlm.cli.main import app
from asrlm.rnnlm.training import run, validation
from tests.helpers import DEMO, ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TINY = {"embedding": 8, "cells": 8, "class_count": 20, "epochs": 1, "subword_count": 200}


def command_reference():
    text = app.generate_docs(output_format="markdown").replace("# asrlm\n", "# Commands\n", 1)
    return text.rstrip() + "\n"


def examples(page):
    text = PAGES[page].read_text().replace("\\\n", " ")
    for kind, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield from [block] if kind == "python" else re.findall("^asrlm .*", block, re.MULTILINE)
    yield from re.findall(r"^\|.*\| `(asrlm .*?)` \|$", text, re.MULTILINE)


@pytest.fixture(scope="module")
def files(tmp_path_factory, demo_ngram, demo_rnnlm):
    """What the pages take for granted."""
    folder = tmp_path_factory.mktemp("docs")
    lines = gzip.decompress((DEMO / "train.txt.gz").read_bytes()).decode().splitlines()[:1500]
    texts = dict.fromkeys(
        ["train.txt", "a.txt", "b.txt", "b.txt.gz", "big.txt.gz", "web.txt"], lines
    )
    texts |= dict.fromkeys(["dev.txt", "test.txt", "calls.txt"], lines[:60])
    texts |= {"raw.txt": ["It is 5 km."], "arabic.txt": ["بيت"], "names.txt": ["Baker"]}
    texts["rnnlm.toml"] = re.findall(
        r"```toml\n(.*?)```", PAGES["rnnlms.md"].read_text(), re.DOTALL
    )
    for part in ("dev", "test"):
        lattices = list(asrlm.read_lattices(DEMO / part, words=DEMO / "words.txt"))[:20]
        for name in (f"decode_{part}/lat.1.gz", "lattice.txt"):
            asrlm.write_lattices(lattices, folder / name, words=DEMO / "words.txt", binary=False)
        references = (DEMO / part / "text").read_text().splitlines()[:20]
        texts |= dict.fromkeys([f"{part}/text", f"decode_{part}/text", "hyp.txt"], references)
    texts["data/test/segments"] = [f"{own.key} talk {n} {n + 1}" for n, own in enumerate(lattices)]
    for name, own in texts.items():
        asrlm.files.write_text(own, folder / name)
    for name in ("lists.tsv", "word.slf.gz", "subword.slf.gz"):
        asrlm.write_results(
            lattices, folder / name, asrlm.OutputOptions(to="slf" if "slf" in name else "nbest")
        )
    for name in ("old.arpa", "old.arpa.gz", "a.arpa", "b.arpa"):
        asrlm.files.write_text((DEMO / "old.arpa").read_text().splitlines(), folder / name)
    for name in ("words.txt", "data/lang/words.txt"):
        asrlm.files.write_text((DEMO / "words.txt").read_text().splitlines(), folder / name)
    shutil.copy(demo_ngram, folder)
    for name in ("rnnlm", "web"):
        shutil.copytree(demo_rnnlm, folder / "exp" / name)
    shutil.copytree(ROOT / "tests/stored/rnnlm-3-both", folder / "exp/both")
    settings = asrlm.RescoreOptions(lm=folder / "lm.arpa.gz", words=folder / "words.txt")
    for name in ("asrlm.toml", "word.toml", "subword.toml"):
        asrlm.write_settings(settings, folder / name)
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if p != "commands.md" and any(examples(p))])
def test_the_examples_run(page, files, cli, tmp_path, monkeypatch, request):
    def tiny(text, options, prepare=run.prepare):
        return prepare(text, replace(options, **TINY))

    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(run, "prepare", tiny)
    monkeypatch.setattr(
        run, "as_built", lambda o, s, real=run.as_built: real(replace(o, **TINY), s)
    )
    monkeypatch.setattr(validation, "draw_curve", lambda *_: None)
    for example in examples(page):
        if not example.startswith("asrlm "):
            exec(example, {})
            continue
        if "hf:" in example:
            stand_in = request.getfixturevalue("tiny_transformers") / "gpt2"
            example = re.sub(r"hf:\S+", str(stand_in), example)
        arguments = shlex.split(example, comments=True)[1:]
        if "ctm" in arguments:  # The demo's lattices have no times.
            assert "lattice-align-words" in cli(*arguments, fails=True)
        else:
            cli(*arguments, *["--overwrite"] * (arguments[:2] == ["rnnlm", "train"]))


def test_the_english_readings_are_as_shown():
    table = PAGES["text.md"].read_text().partition("| written | spoken |\n|---|---|\n")[2]
    rows = [row.strip("| ").split(" | ") for row in table.partition("\n\n")[0].splitlines()]
    assert rows
    assert [[written, *asrlm.normalize(written)] for written, _ in rows] == rows


def test_the_command_reference_is_current():
    assert PAGES["commands.md"].read_text() == command_reference(), "run python -m tests.test_docs"


def test_every_public_name_is_listed():
    listed = set(re.findall(r"`(\w+)", PAGES["python.md"].read_text()))
    assert set(asrlm.__all__) <= listed


@pytest.mark.parametrize("page", [page for page in PAGES if page != "commands.md"])
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        headings = re.findall("^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own.lower()).replace(" ", "-") for own in headings]


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(command_reference())
