"""Ctrl-C, closed pipes, full disks, and many jobs at once."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest

from tests.helpers import DEMO

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def start(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "asrlm", *map(str, arguments)], **PIPES | options
    )


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_old_file_and_leaves_no_other(tmp_path, interruption):
    def as_in_a_terminal():
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.

    (out := tmp_path / "out").write_text("old")
    with start(
        "normalize", "-", "-o", out, stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal
    ) as job:
        job.stdin.write(b"Some 12 words.\n" * 100_000)  # Enough to start the workers.
        job.stdin.flush()
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        os.killpg(job.pid, interruption)
        assert b"Traceback" not in job.communicate()[1]
    assert job.returncode == 128 + signal.SIGINT
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("command", [["normalize"], ["ngram", "train"]])
def test_a_closed_pipe_ends_quietly(command):
    with start(*command, DEMO / "train.txt.gz") as job:
        job.stdout.close()
        assert b"Traceback" not in job.stderr.read()
    assert job.returncode == 128 + signal.SIGPIPE


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_a_full_disk_keeps_the_old_file_and_leaves_no_other(tmp_path, name):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (tmp_path / name).write_text("old")
    job = start("normalize", DEMO / "train.txt.gz", "-o", tmp_path / name, preexec_fn=limit_files)
    assert job.communicate()[1].startswith(b"error: cannot write")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_jobs_that_start_together_on_a_cold_cache_all_succeed(tmp_path):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = "lattice", "convert", DEMO / "dev", "--words", DEMO / "words.txt"
    jobs = [start(*command, env=cold) for _ in range(3)]
    results = [job.communicate()[0] for job in jobs]
    results.append(start(*command, env=cold).communicate()[0])
    assert len(set(results)) == 1
    assert len(results[0].splitlines()) == 200
