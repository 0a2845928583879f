"""Reading lattices from files, folders and Kaldi decode folders."""

import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.errors import examples, require
from asrlm.files import PathLike, read_fields
from asrlm.kaldi.symbols import read_symbols
from asrlm.lattice.formats.kaldi import read_kaldi_lattices
from asrlm.lattice.lattice import Lattice

_JOB_FILE = re.compile(r"lat\.(\d+)(\.gz)?")


def read_lattices(*paths: PathLike, words: PathLike | None = None) -> Iterator[Lattice]:
    """Every lattice in ``paths``, in order, read as it is needed. ``-`` is standard input.

    ``words`` is the symbol table for lattices that hold word ids.
    """
    require(bool(paths), "name the lattices: files, folders, or - for standard input.")
    files = [file for path in paths for file in _files_in(Path(path))]
    symbols = read_symbols(words) if words else None

    def lattices() -> Iterator[Lattice]:
        for file in files:
            found = False
            for lattice in read_kaldi_lattices(file, symbols):
                found = True
                yield lattice
            require(found, f"{file} is empty. The job that should have written it may have failed.")

    return lattices()


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        require(
            str(path) == "-" or path.exists(), f"cannot read {path}: No such file or directory."
        )
        return [path]
    files = sorted(f for f in path.iterdir() if f.is_file() and not f.name.startswith("."))
    # Where a job's file was also unpacked, the name with `.gz` sorts last and is kept.
    jobs = {int(match[1]): file for file in files if (match := _JOB_FILE.fullmatch(file.name))}
    if (path / "num_jobs").is_file():
        _check_jobs(path, jobs)
    require(bool(files), f"the folder {path} has no lattice files.")
    return [jobs[job] for job in sorted(jobs)] or files


def _check_jobs(folder: Path, jobs: dict[int, Path]) -> None:
    count = "".join("".join(fields) for _, fields in read_fields(folder / "num_jobs"))
    require(count.isdecimal() and len(count) < 7, f"{folder / 'num_jobs'} must hold one number.")
    expected = range(1, int(count) + 1)
    missing = [f"lat.{job}.gz" for job in expected if job not in jobs]
    require(not missing, f"{folder} lacks {examples(missing)}, of {count} jobs. Decode them again.")
    stale = [file.name for job, file in jobs.items() if job not in expected]
    require(
        not stale,
        f"{folder} has {examples(stale)}, but num_jobs says {count}. "
        "Remove what an earlier decode left, or correct num_jobs.",
    )
