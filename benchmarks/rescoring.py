"""Rescoring beside Kaldi, with the same lattices and models: ``python -m benchmarks.rescoring``."""

import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

import cyclopts

import asrlm
from benchmarks.kaldi import LM_SCALE, WORD_PENALTY, Kaldi
from benchmarks.quality import exact_total, wer
from benchmarks.timing import ASRLM, Command, print_table, processor, side_by_side
from benchmarks.workspace import DECODES, OLD_LM, WORDS, Workspace

Part = Literal["networks", "ngrams", "latency", "scaling"]


def rescore(
    model: Path,
    lattices: Path,
    out: Path,
    *options: object,
    threads: int = 1,
    old_lm: Path = OLD_LM,
) -> Command:
    numbers = ("--lm-scale", LM_SCALE, "--word-penalty", WORD_PENALTY, "--threads", threads)
    models = ("--words", WORDS, "--old-lm", old_lm, "--lm", model, "--device", "cpu")
    return [*ASRLM, "rescore", lattices, *models, *numbers, *options, "-o", out]


def networks(space: Workspace, kaldi: Kaldi, runs: int) -> None:
    rows = []
    theirs, text, ours = (space.work / name for name in ("kaldi.ark", "best.txt", "ours.ark"))
    for name in ("aalto-unigram", "small-unigram"):
        network, lattices = space.network(name), space.lattices()
        commands = {
            "Kaldi": kaldi.rescore_with_rnnlm(network, lattices, theirs),
            "asrlm to best paths": rescore(network, lattices, text),
            "asrlm to lattices": rescore(network, lattices, ours, "--to", "kaldi"),
        }
        usages = side_by_side(*commands.values(), runs=runs)
        paths = kaldi.best_paths(theirs), asrlm.read_transcripts(text), kaldi.best_paths(ours)
        oracles = wer(kaldi.oracle_paths(theirs)), "", wer(kaldi.oracle_paths(ours))
        for tool, usage, best, oracle in zip(commands, usages, paths, oracles, strict=True):
            quality = wer(best), exact_total(best, network), oracle
            rows.append((name, tool, usage.cpu, usages[0].cpu / usage.cpu, *quality))
    print_table(("network", "tool", "CPU s", "speed-up", "WER", "exact total", "oracle WER"), rows)


def ngrams(space: Workspace, kaldi: Kaldi, runs: int) -> None:
    lattices, out = space.lattices(copies=10), space.work / "out"
    ours = partial(rescore, space.compiled(space.ngram()), old_lm=space.compiled(OLD_LM))
    commands = {
        "Kaldi": kaldi.rescore_with_ngram(space.ngram(), lattices, out),
        "asrlm to best paths": ours(lattices, out, "--weight", 1),
        "asrlm to lattices": ours(lattices, out, "--weight", 1, "--to", "kaldi"),
    }
    usages = side_by_side(*commands.values(), runs=runs)
    rows = [(tool, u.cpu, usages[0].cpu / u.cpu) for tool, u in zip(commands, usages, strict=True)]
    print_table(("4-gram, ten copies", "CPU s", "speed-up"), rows)


def latency(space: Workspace, kaldi: Kaldi, runs: int) -> None:
    """The 21 lattices around the median size, one at a time, with the model loaded."""
    network = space.network("aalto-unigram")
    by_size = sorted(asrlm.read_lattices(space.lattices(), words=WORDS), key=lambda x: len(x.graph))
    typical = by_size[len(by_size) // 2 - 10 :][:21]
    commands = []
    for name, lattices in (("once.ark", typical), ("twice.ark", 2 * typical)):
        asrlm.write_lattices(lattices, space.work / name, words=WORDS)
        commands.append(kaldi.rescore_with_rnnlm(network, space.work / name, space.work / "out"))
    once, twice = side_by_side(*commands, runs=runs)  # The difference leaves out the loading.

    rescorer, seconds = _rescorer(network), []
    for _ in range(runs + 1):
        started = time.process_time()
        for lattice in typical:
            rescorer.rescore_one(lattice)
        seconds.append(time.process_time() - started)
    theirs, ours = (1000 * s / len(typical) for s in (twice.cpu - once.cpu, median(seconds[1:])))
    print_table(("Kaldi, ms a lattice", "asrlm", "speed-up"), [(theirs, ours, theirs / ours)])


def scaling(space: Workspace, kaldi: Kaldi | None, runs: int) -> None:
    cases = [("aalto-unigram", 1, 1), ("aalto-class", 1, 1), ("aalto-unigram", 10, 1)]
    cases += [("aalto-class", 10, 1), ("aalto-unigram", 10, 2), ("aalto-class", 10, 2)]
    cases += [("small-unigram", 1, 1), ("small-unigram", 100, 1)]
    commands = [
        rescore(space.network(name), space.lattices(copies), space.work / "out", threads=threads)
        for name, copies, threads in cases
    ]
    usages = side_by_side(*commands, runs=runs)
    rows = [
        (*case, u.cpu, u.wall, round(u.megabytes)) for case, u in zip(cases, usages, strict=True)
    ]
    print_table(("network", "copies", "threads", "CPU s", "wall s", "peak MB"), rows)

    words = sum(map(len, asrlm.read_transcripts(DECODES / "test/text").values()))
    rescorer = _rescorer(space.network("aalto-class"))
    list(rescorer.rescore(asrlm.read_lattices(space.lattices(), words=WORDS)))
    print(f"LM states a reference word: {rescorer.states_evaluated / words:.2f}\n")


def _rescorer(network: Path) -> asrlm.Rescorer:
    asrlm.use_threads(1)
    numbers = {"lm_scale": LM_SCALE, "word_penalty": WORD_PENALTY}
    return asrlm.Rescorer(
        asrlm.RescoreOptions(lm=(network,), old_lm=OLD_LM, device="cpu", **numbers)
    )


def main(
    *parts: Part,
    space: Annotated[Workspace, cyclopts.Parameter(name="*")] = Workspace(),
    install_kaldi: bool = False,
    runs: int = 3,
) -> None:
    """Print the tables for `parts`, or all of them. Only `scaling` runs without Kaldi."""
    tables = {"networks": networks, "ngrams": ngrams, "latency": latency, "scaling": scaling}
    kaldi = None if parts == ("scaling",) else Kaldi(space, install_kaldi)
    print(f"{processor()}\n")
    for part in parts or tables:
        tables[part](space, kaldi, runs)


if __name__ == "__main__":
    cyclopts.run(main)
