"""Reading lattices and lists from files, folders and pipes."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from asrlm.errors import InputError, examples, require
from asrlm.files import Opened, PathLike, open_file, read_fields
from asrlm.kaldi.specifiers import open_pipe, parse_specifier
from asrlm.kaldi.symbols import read_symbols
from asrlm.lattice.faults import damaged, raising, reporting
from asrlm.lattice.formats.detection import read_any
from asrlm.lattice.formats.names import holds_one_utterance, key_of_file
from asrlm.lattice.formats.nbest.folders import read_list_folder
from asrlm.lattice.lattice import Lattice

_JOB_FILE = re.compile(r"lat\.(\d+)(\.gz)?")
_FRAME_SECONDS = 0.01


def read_lattices(
    *paths: PathLike,
    words: PathLike | None = None,
    frame_shift: float | None = None,
    nbest_size: int | None = None,
    run_pipes: bool = False,
    on_fault: Callable[[str], None] | None = None,
) -> Iterator[Lattice]:
    """Every lattice or n-best list in ``paths``, in order. Lattices are read as they are needed.

    A path is a file, a folder, ``-`` for standard input, or one of Kaldi's specifiers, whose
    commands are run only with ``run_pipes``. The other arguments are those of ``InputOptions``.

    A damaged lattice raises ``InputError``. Given ``on_fault``, that gets the message instead, and
    the lattice comes with no path. It also hears of repeated ids.
    """
    require(bool(paths), "name the lattices: files, folders, or - for standard input.")
    symbols = read_symbols(words) if words else None

    def from_file(path: PathLike, kind: str) -> Iterator[Lattice]:
        try:
            file = path if isinstance(path, Opened) else open_file(path)
            shift = frame_shift or _frame_shift_of(Path(file))
            return _at_least_one(read_any(file, kind, symbols, shift, nbest_size), file)
        except InputError as error:
            if not holds_one_utterance(path):  # Nothing tells which utterances would be lost.
                raise
            return iter([damaged(key_of_file(path), error)])

    def from_path(path: PathLike) -> Iterator[Lattice]:
        """Checks what it can at once, and reads later."""
        kind, name = specifier = parse_specifier(path)
        if specifier.is_pipe:
            require(run_pipes, f"{path} is a command. Pass run_pipes=True to have it run.")
            files: Iterable[PathLike] = map(open_pipe, [name])
        elif Path(name).is_dir() and (lists := read_list_folder(Path(name))):
            return _at_least_one(lists, name)
        else:
            files = _files_in(Path(name))
        return (lattice for file in files for lattice in from_file(file, kind))

    lattices = chain.from_iterable(list(map(from_path, paths)))
    return reporting(lattices, on_fault) if on_fault else raising(lattices)


def _at_least_one(lattices: Iterator[Lattice], source: PathLike) -> Iterator[Lattice]:
    first = list(islice(lattices, 1))
    require(first, f"{source} is empty. The job that should have written it may have failed.")
    return chain(first, lattices)


def _frame_shift_of(file: Path) -> float:
    """Kaldi keeps a chain model's slower frame rate in the folder above its decode folders."""
    path = file.parent / ".." / "frame_subsampling_factor"
    if not (_JOB_FILE.fullmatch(file.name) and path.is_file()):
        return _FRAME_SECONDS
    return _FRAME_SECONDS * _read_count(path)


def _read_count(path: Path) -> int:
    count = "".join("".join(fields) for _, fields in read_fields(path))
    require(count.isdecimal() and len(count) < 7, f"{path} must hold one number.")
    return int(count)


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
    count = _read_count(folder / "num_jobs")
    expected = range(1, count + 1)
    missing = [f"lat.{job}.gz" for job in expected if job not in jobs]
    require(not missing, f"{folder} lacks {examples(missing)}, of {count} jobs. Decode them again.")
    stale = [file.name for job, file in jobs.items() if job not in expected]
    require(
        not stale,
        f"{folder} has {examples(stale)}, but num_jobs says {count}. "
        "Remove what an earlier decode left, or correct num_jobs.",
    )
