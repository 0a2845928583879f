"""Timing whole processes, start-up included."""

import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

Command = Sequence[object]

ASRLM = (sys.executable, "-m", "asrlm")


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(command: Command) -> Usage:
    """Run quietly, unless it fails. Peers are held to one thread unless told otherwise."""
    environment = os.environ | {"MKL_NUM_THREADS": "1"} if command[0] != ASRLM[0] else None
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=environment)
        _, status, used = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(f"{shlex.join(map(str, command))} failed:\n{log.read()[-2000:].decode()}")
    return Usage(used.ru_utime + used.ru_stime, wall, used.ru_maxrss / 1024)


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
