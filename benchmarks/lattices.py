"""Reading, best path, n-best and MBR beside Kaldi's programs, which must be on the PATH."""

import shlex
from typing import Annotated

from cyclopts import App, Parameter

from benchmarks.timing import ASRLM, print_table, processor, side_by_side
from benchmarks.workspace import WORDS, Workspace

WORKSPACE = Workspace()

app = App(help=__doc__)


@app.default
def main(
    copies: int = 100,
    runs: int = 3,
    workspace: Annotated[Workspace, Parameter(name="*")] = WORKSPACE,
) -> None:
    """On that many copies of the LibriSpeech test lattices, in one binary archive."""
    archive, out = workspace.lattices(copies), workspace.work / "out"
    given, text, scale = f"ark:{archive}", f"ark,t:{out}", "--acoustic-scale=0.1"
    lists = ["lattice-to-nbest", scale, "--n=10", given, "ark:-"]
    lines = ["nbest-to-linear", "ark:-", "ark:/dev/null", text]
    jobs = {
        "read and write": (["lattice-copy", given, f"ark:{out}"], ["convert", "--to", "kaldi"]),
        "best path": (["lattice-best-path", scale, given, text], ["convert"]),
        "10-best": (["sh", "-c", f"{shlex.join(lists)} | {shlex.join(lines)}"], ["nbest"]),
        "MBR": (["lattice-mbr-decode", scale, given, text], ["convert", "--decode", "mbr"]),
    }
    print(processor())
    rows = []
    for name, (peer, ours) in jobs.items():
        command = [*ASRLM, "lattice", *ours, archive, "--words", WORDS, "-o", out]
        kaldi, one, every = side_by_side(peer, [*command, "--threads", 1], command, runs=runs)
        rows.append((name, kaldi.cpu, one.cpu, kaldi.cpu / one.cpu, kaldi.wall, every.wall))
    print_table(
        ("job", "Kaldi CPU s", "asrlm CPU s", "speed-up", "Kaldi wall s", "asrlm wall s"), rows
    )


if __name__ == "__main__":
    app()
