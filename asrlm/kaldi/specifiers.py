"""Kaldi's names for an input: ``ark:FILE``, ``ark:COMMAND|`` and ``scp:FILE``."""

import os
import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from asrlm.errors import require
from asrlm.files import OPENED_CHUNK_BYTES, Opened, PathLike

_PREFIX = re.compile(r"(?:\w{1,3},)*(ark|scp)(?:,\w{1,3})*:(.*)", re.DOTALL)


class Specifier(NamedTuple):
    """``kind`` is empty for a plain name."""

    kind: str
    name: str

    @property
    def is_pipe(self) -> bool:
        return self.name.rstrip().endswith("|") and not os.path.lexists(self.name)


def parse_specifier(given: PathLike) -> Specifier:
    match = _PREFIX.fullmatch(str(given))
    return Specifier(match[1], match[2]) if match else Specifier("", str(given))


def open_pipe(command: str) -> Opened:
    """Run a shell command that ends in ``|``."""

    def chunks() -> Iterator[bytes]:
        shell = ["bash", "-o", "pipefail", "-c", command.rstrip().removesuffix("|")]
        with subprocess.Popen(shell, stdout=subprocess.PIPE) as process:
            assert process.stdout
            while chunk := process.stdout.read(OPENED_CHUNK_BYTES):
                yield chunk
        require(not process.returncode, f"`{command}` failed with status {process.returncode}.")

    return Opened(f"`{command}`", chunks())
