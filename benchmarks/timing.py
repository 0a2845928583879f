"""Timing whole processes, start-up included."""

import os
import platform
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[object]

ASRLM = (sys.executable, "-m", "asrlm")

# A process's peak memory starts at its parent's, so a small parent does the measuring.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)
print(used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(command: Command) -> Usage:
    """Run quietly, unless it fails. Peers are held to one thread unless told otherwise."""
    environment = os.environ | {"MKL_NUM_THREADS": "1"} if command[0] != ASRLM[0] else None
    words = list(map(str, command))
    done = subprocess.run(
        [sys.executable, "-Sc", _LAUNCHER, *words], capture_output=True, env=environment
    )
    if done.returncode:
        sys.exit(f"{shlex.join(words)} failed:\n{done.stderr[-2000:].decode(errors='replace')}")
    return Usage(*map(float, done.stdout.split()))


def side_by_side(*commands: Command, runs: int) -> list[Usage]:
    """Each command's medians. They take turns, so that a drifting machine favours none."""
    for command in commands:
        if command[0] == ASRLM[0]:
            run(command)  # The first run may compile.
    rounds = [[run(command) for command in commands] for _ in range(runs)]
    return [Usage(*map(median, zip(*usages, strict=True))) for usages in zip(*rounds, strict=True)]


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    fast = {"avx2", "avx512_vnni", "avx512_bf16", "amx_int8"} & set(facts.get("flags", "").split())
    name = facts.get("model name", platform.machine())
    return f"{name}, family {facts.get('cpu family')} ({', '.join(sorted(fast))})"


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, with fractions to two decimals."""
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
