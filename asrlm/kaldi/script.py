"""Kaldi's script files, whose lines point into archives."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.errors import InputError, require
from asrlm.files import Opened, PathLike, read_fields
from asrlm.kaldi.archive import Entry, read_archive
from asrlm.kaldi.fst import MAGIC

_PLACE = re.compile(r"(.+):(\d{1,18})")


def opens_script(fields: list[str]) -> bool:
    return len(fields) == 2 and _PLACE.fullmatch(fields[1]) is not None


def read_script(script: PathLike) -> Iterator[Entry]:
    """The lattices that lines of ``key file:offset`` point to."""
    for key, path, offset, where in _places(script):
        yield next(read_archive(Opened(path, _entry_at(key, path, offset, where))))


def script_archives(script: PathLike) -> set[Path]:
    return {path for _, path, _, _ in _places(script)}


def _places(script: PathLike) -> Iterator[tuple[str, Path, int, str]]:
    for line, (key, *rest) in read_fields(script):
        where, place = f"{script}, line {line}", " ".join(rest)
        require(place, f"{where}: expected an utterance id and `file:offset`.")
        require(
            not place.endswith("|"),
            f"{where}: a command in a file is never run. Type it yourself, as "
            f"'ark:lattice-copy scp:{script} ark:-|'.",
        )
        match = _PLACE.fullmatch(place)
        name, offset = (match[1], int(match[2])) if match else (place, 0)
        # Kaldi starts from the working folder. A script that was moved starts from its own.
        path = Path(name) if os.path.lexists(name) else Path(script).parent / name
        yield key, path, offset, where


def _entry_at(key: str, path: Path, offset: int, where: str) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            file.seek(offset)
            chunk = file.read(size := 1 << 14)
            require(
                chunk.startswith(MAGIC) or chunk[:1].isspace(),
                f"{where}: {path} has no Kaldi lattice at byte {offset}. Write the script again.",
            )
            yield f"{key} ".encode() + chunk
            while chunk := file.read(size := 2 * size):
                yield chunk
    except OSError as error:
        raise InputError(f"{where}: cannot read {path}: {error.strerror}.") from None
