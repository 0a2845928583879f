"""N-grams beside KenLM and VariKN: ``python -m benchmarks.ngrams``.

``lmplz`` must be on the PATH, and the ``kenlm`` and ``varikn`` modules installed.
"""

import filecmp
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

import cyclopts
import numpy as np
import sentencepiece

import asrlm
from asrlm.arrays import ranges
from asrlm.files import read_fields, write_text
from asrlm.ngram.arpa import units_file
from asrlm.ngram.arpa.sections import read_sections
from asrlm.text.units import units_named
from asrlm.text.vocabulary import BOS, EOS, split_words
from benchmarks.timing import ASRLM, print_table, processor, run, side_by_side
from benchmarks.workspace import DATA, Workspace

Part = Literal["training", "queries", "sizes", "growing", "memory", "large"]
TRAIN = (*ASRLM, "ngram", "train")


def training(space: Workspace, runs: int) -> None:
    rows, text, out = [], space.text(), space.work / "out.arpa"
    for order, prune in ((3, ()), (3, (0, 0, 1)), (5, ()), (5, (0, 0, 1))):
        cut = ("--prune", *prune) if prune else ()
        theirs, ours = side_by_side(
            [
                "lmplz",
                "-S",
                "8G",
                "-T",
                space.work,
                "-o",
                order,
                "--text",
                text,
                "--arpa",
                out,
                *cut,
            ],
            [*TRAIN, text, "--order", order, "-o", out, *cut],
            runs=runs,
        )
        times = theirs.wall, ours.wall, theirs.wall / ours.wall
        rows.append((order, " ".join(map(str, prune)), *times, round(ours.megabytes)))
    print_table(("order", "--prune", "lmplz wall s", "asrlm", "speed-up", "asrlm peak MB"), rows)


def queries(space: Workspace, runs: int) -> None:
    """In one process, with the 4-gram. Scoring goes from the text file to a perplexity."""
    import kenlm

    arpa, binary, text = space.ngram(), space.compiled(space.ngram()), space.text()
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    peer, model = kenlm.Model(str(arpa), quiet), asrlm.read_ngram(arpa)

    def peer_scores() -> float:
        with text.open("rb") as lines:
            return sum(map(peer.score, lines))

    jobs = {
        "read ARPA": (lambda: kenlm.Model(str(arpa), quiet), lambda: asrlm.read_ngram(arpa)),
        "score text": (
            peer_scores,
            lambda: asrlm.measure_perplexity(asrlm.read_corpus(text), [model]),
        ),
    }
    rows = []
    for name, pair in jobs.items():
        rounds = [list(map(_seconds, pair)) for _ in range(runs + 1)][1:]
        theirs, ours = map(median, zip(*rounds, strict=True))
        rows.append((name, theirs, ours, theirs / ours))
    print_table(("job", "kenlm wall s", "asrlm", "speed-up"), rows)
    opening = min(_seconds(lambda: asrlm.read_ngram(binary)) for _ in range(2))
    size = binary.stat().st_size / sum(model.sizes)
    print(f"The binary file opens in {opening:.3f} s and has {size:.1f} bytes an n-gram.\n")


def sizes(space: Workspace, runs: int) -> None:
    train, test = (asrlm.read_corpus(DATA / f"ptb/{part}.txt.gz") for part in ("train", "test"))
    rows = []
    for size in (927_643, 422_390, 257_397, 160_987, 86_283, 41_375):
        models = [
            asrlm.train_ngram(train, asrlm.NgramOptions(max_ngrams=size, **how))
            for how in ({"order": 5}, {"grow": True})
        ]
        rows.append(
            (size, *(each.perplexity for each in asrlm.measure_perplexity(test, models)[1]))
        )
    print_table(("PTB n-grams", "--order 5", "--grow"), rows)


def growing(space: Workspace, runs: int) -> None:
    """VariKN grows by its two thresholds, and asrlm to the size that VariKN reached."""
    finnish = space.text(DATA / "finnish/train.txt.gz")
    if not (pieces := space.work / "finnish.model").exists():
        settings = {"vocab_size": 8000, "character_coverage": 1, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(
            input=finnish, model_prefix=pieces.with_suffix(""), **settings
        )
    rows = []
    for corpus, units, thresholds in (
        ("ptb", "word", (0.002, 0.03, 0, 0, 1)),
        ("ptb", "char", (0.02, 0.04)),
        ("finnish", pieces, (0.02, 0.04)),
        ("finnish", pieces, (0.002, 0.03, 0, 0, 1)),
    ):
        text, marked = space.text(DATA / corpus / "train.txt.gz"), space.work / "marked.txt"
        theirs, ours, splitter = (
            space.work / "varikn.arpa",
            space.work / "grown.arpa",
            units_named(units),
        )
        spelled = (split_words(["<s>", *words, "</s>"], splitter) for _, words in read_fields(text))
        write_text((" ".join(map(" ".join, words)) for words in spelled), marked)
        peer = run([sys.executable, "-m", "benchmarks.varikn_peer", marked, theirs, *thresholds])
        units_file(theirs).unlink(missing_ok=True)
        if not splitter.are_words:
            units_file(theirs).write_bytes(splitter.stored)
        size = _declared_size(theirs)
        (own,) = side_by_side(
            [*TRAIN, text, "--units", units, "--grow", "--max-ngrams", size, "-o", ours], runs=runs
        )
        test = asrlm.read_corpus(DATA / corpus / "test.txt.gz")
        _, each = asrlm.measure_perplexity(test, list(map(asrlm.read_ngram, (theirs, ours))))
        perplexities = (result.perplexity_without_oovs for result in each)
        rows.append(
            (corpus, splitter, size, *perplexities, peer.wall, own.wall, peer.wall / own.wall)
        )
    header = (
        "text",
        "units",
        "n-grams",
        "VariKN perplexity",
        "asrlm",
        "VariKN wall s",
        "asrlm",
        "speed-up",
    )
    print_table(header, rows)


def memory(space: Workspace, runs: int) -> None:
    whole, parted = space.work / "out.arpa", space.work / "parted.arpa"
    command = [*TRAIN, space.text(), "--order", 5]
    usages = side_by_side(
        [*command, "-o", whole], [*command, "--memory", "500M", "-o", parted], runs=1
    )
    rows = [
        (name, u.wall, round(u.megabytes)) for name, u in zip(("none", "500M"), usages, strict=True)
    ]
    print_table(("--memory", "wall s", "peak MB"), rows)
    print(
        f"The files are {'equal' if filecmp.cmp(whole, parted, shallow=False) else 'DIFFERENT'}.\n"
    )


def large(space: Workspace, runs: int) -> None:
    if not (text := space.work / "large.txt").exists():
        write_text(_recombined(asrlm.read_corpus(space.text()), 250_000_000), text)
    rows, out = [], space.work / "out.arpa"
    on_disk = ("--order", 5, "--prune", 0, 0, 1, "--memory", "2G")
    for source, options in (
        (space.text(), on_disk),
        (text, on_disk),
        (space.text(), ("--grow", "--max-contexts", 8_000_000)),
    ):
        usage = run([*TRAIN, source, *options, "-o", out])
        figures = _declared_size(out), usage.wall, round(usage.megabytes)
        rows.append((source.name, " ".join(map(str, options)), *figures))
    print_table(("text", "options", "n-grams", "wall s", "peak MB"), rows)


def _recombined(corpus: asrlm.Corpus, words: int) -> Iterator[str]:
    """New sentences, as copies add no n-grams: runs of about three words, joined at random."""
    random, spelled = np.random.default_rng(0), np.array(corpus.vocabulary.words, object)
    spelled[[BOS, EOS]] = "", "\n"
    while words > 0:
        starts = random.integers(len(corpus.tokens) - 5, size=300_000)
        tokens = corpus.tokens[ranges(starts, random.integers(1, 6, len(starts)))]
        words -= np.count_nonzero(tokens > EOS)
        yield " ".join(spelled[tokens].tolist())


def _declared_size(arpa: Path) -> int:
    return sum(read_sections(arpa)[0])


def _seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def main(
    *parts: Part,
    space: Annotated[Workspace, cyclopts.Parameter(name="*")] = Workspace(),
    runs: int = 3,
) -> None:
    """Print the tables for `parts`, or all of them."""
    tables = {table.__name__: table for table in (training, queries, sizes, growing, memory, large)}
    print(f"{processor()}\n")
    for part in parts or tables:
        tables[part](space, runs)


if __name__ == "__main__":
    cyclopts.run(main)
