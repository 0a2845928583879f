"""Every command on a small, a usual and a tenfold input: ``python -m benchmarks.commands``.

Each is timed as a whole process, and as its Python functions in a process that is already warm.
"""

import gzip
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import cyclopts

import asrlm
from asrlm.files import read_lines, write_text
from asrlm.kaldi.fst import MAGIC
from benchmarks.timing import ASRLM, print_table, processor, run
from benchmarks.workspace import DATA, DECODES, OLD_LM, TEXT, WORDS

# Lines of training text, lines of raw text, and lattices.
SIZES = {
    "small": (500, 100, 10),
    "usual": (30_000, 10_000, 311),
    "tenfold": (300_000, 100_000, 3110),
}

LATTICES = "lat.ark --words words.txt"
MODELS = "--old-lm old.bin --lm ../lm.bin"
NETWORK = "--dev dev.txt --epochs 1 --cells 64 --embedding 32 --class-count 200 --overwrite"
# Later commands read what earlier ones wrote.
COMMANDS = {
    "normalize": "normalize raw.txt -o out",
    "lexicon": "lexicon text.txt -o dict --overwrite",
    "subword train": "subword train text.txt --size 2000 -o units",
    "subword apply": "subword apply text.txt --units units -o pieces.txt",
    "subword join": "subword join pieces.txt -o out",
    "ngram train": "ngram train text.txt -o lm.arpa",
    "ngram train --grow": "ngram train text.txt --grow -o grown.arpa",
    "ngram train --memory": "ngram train text.txt --memory 600M -o disk.arpa",
    "ngram convert": "ngram convert lm.arpa -o lm.bin",
    "ngram info": "ngram info lm.bin -o out",
    "ngram prune": "ngram prune lm.bin --max-contexts {lines} -o small.arpa",
    "ngram mix": "ngram mix lm.bin small.arpa --dev dev.txt -o mixed.bin",
    "cluster": "cluster text.txt --classes 200 --passes 5 -o out",
    "rnnlm train": f"rnnlm train text.txt {NETWORK} --softmax class-unigram -o rnnlm",
    "rnnlm export": "rnnlm export rnnlm --words words.txt -o kaldi --overwrite",
    "ppl, n-gram": "ppl text.txt --lm ../lm.bin -o out",
    "ppl, RNNLM": "ppl text.txt --lm ../rnnlm -o out",
    "ppl --accuracy": "ppl some.txt --lm ../lm.bin --accuracy -o out",
    "score": "score text.txt --lm ../lm.bin -o out",
    "generate, n-gram": "generate --lm ../lm.bin --count {lines} -o out",
    "generate, RNNLM": "generate --lm ../rnnlm --count {raw_lines} -o out",
    "predict": "predict the --lm lm.bin -o out",
    "selector": "selector text.txt --dev dev.txt --lm ../rnnlm -o selector --overwrite",
    "tune": f"tune {LATTICES} --ref ref.txt {MODELS} -o tuned.toml",
    "rescore, n-gram": f"rescore {LATTICES} {MODELS} -o hyp.txt",
    "rescore, RNNLM too": f"rescore {LATTICES} {MODELS} --lm ../rnnlm -o out",
    "wer": "wer ref.txt hyp.txt -o out",
    "lattice convert": f"lattice convert {LATTICES} -o lat.slf",
    "lattice nbest": f"lattice nbest {LATTICES} -o lists.nbest",
    "rescore, lists": "rescore lists.nbest --lm ../lm.bin -o out",
    "lattice prune": f"lattice prune {LATTICES} --beam 4 -o out",
    "lattice oracle": f"lattice oracle {LATTICES} --ref ref.txt -o out",
    "lattice grid": f"lattice grid {LATTICES} --ref ref.txt -o out",
    "lattice info": f"lattice info {LATTICES} -o out",
    "lattice draw": f"lattice draw {LATTICES} -o out.svg",
    "combine": f"combine lat.slf {LATTICES} -o out",
}

# A command's function only calls the public ones. Its second call has all that they import.
_WARM = """
import os, sys, time
from asrlm.cli.main import app
function, arguments, _ = app.parse_args(sys.argv[2:])
here = os.getcwd()
os.chdir("../small")
app(sys.argv[1].split())
os.chdir(here)
started = time.perf_counter()
function(*arguments.args, **arguments.kwargs)
print(time.perf_counter() - started)
"""


def prepare(folder: Path, lines: int, raw_lines: int, lattices: int) -> None:
    """Text from the middle of the novels, raw speeches, and dev lattices under new ids."""
    folder.mkdir(parents=True)
    text = list(islice(read_lines(TEXT), 600_000, 600_000 + lines + 500))
    raw = [line for file in sorted((DATA / "speeches").glob("*.txt")) for line in read_lines(file)]
    references = asrlm.read_transcripts(DECODES / "dev/text")
    once = b"".join(gzip.decompress(file.read_bytes()) for file in (DECODES / "dev").glob("lat.*"))
    copies = range(-(-lattices // len(references)))
    archive = b"".join(once.replace(b" " + MAGIC, b".%d " % copy + MAGIC) for copy in copies)
    (folder / "all.ark").write_bytes(archive)
    chosen = list(islice(asrlm.read_lattices(folder / "all.ark", words=WORDS), lattices))
    asrlm.write_lattices(chosen, folder / "lat.ark", words=WORDS)
    said = ((own.key, references[own.key.rpartition(".")[0]]) for own in chosen)
    asrlm.write_transcripts(said, folder / "ref.txt")
    texts = {"text": text[500:], "dev": text[:500], "some": text[: 10 + lines // 100]}
    for name, own in (texts | {"raw": (raw * 10)[:raw_lines]}).items():
        write_text(own, folder / f"{name}.txt")
    shutil.copy(WORDS, folder)
    asrlm.convert_ngram(OLD_LM, folder / "old.bin")


def arguments(name: str, size: str) -> list[str]:
    lines, raw_lines, _ = SIZES[size]
    return shlex.split(COMMANDS[name].format(lines=lines, raw_lines=raw_lines))


def main(*names: str, work: Path = Path("build/commands"), cold: bool = False) -> None:
    """Print the table, for all commands or those named. ``--cold`` times first runs instead."""
    work = work.resolve()
    for size, counts in SIZES.items():
        if not (work / size).exists():
            prepare(work / size, *counts)
    os.chdir(work / "usual")
    if not (work / "rnnlm").exists():
        run([*ASRLM, "ngram", "train", "text.txt", "-o", work / "lm.bin"])
        run([*ASRLM, "rnnlm", "train", "text.txt", *NETWORK.split(), "-o", work / "rnnlm"])
    rows = []
    for name in names or COMMANDS:
        os.chdir(work / "small")
        if cold:
            with tempfile.TemporaryDirectory() as cache:
                command = ["env", f"NUMBA_CACHE_DIR={cache}", *ASRLM, *arguments(name, "small")]
                rows.append((name, run(command).wall))
            continue
        run([*ASRLM, *(small := arguments(name, "small"))])  # It may compile.
        cells = []
        for size in SIZES:
            os.chdir(work / size)
            used = run([*ASRLM, *(own := arguments(name, size))])
            warm = [sys.executable, "-c", _WARM, " ".join(small), *own]
            seconds = float(subprocess.check_output(warm, stderr=subprocess.DEVNULL))
            cells.append(f"{used.wall:.2f} ({seconds:.2f}), {used.megabytes:.0f}")
        rows.append((name, *cells))
        print(*rows[-1], sep="   ", file=sys.stderr)
    print(f"{processor()}\n--help: {min(run([*ASRLM, '--help']).wall for _ in range(3)):.2f} s\n")
    sizes = (f"{size}: s (Python s), MB" for size in SIZES)
    print_table(("command", "first run s") if cold else ("command", *sizes), rows)


if __name__ == "__main__":
    cyclopts.run(main)
