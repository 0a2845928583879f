"""Opening a command's inputs, and keeping them safe from its output."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from asrlm.errors import require
from asrlm.lattice.options import InputOptions
from asrlm.progress import say

if TYPE_CHECKING:
    from asrlm.lattice.lattice import Lattice

FAULTS: list[str] = []  # Of lattices that a command has gone on without. It still fails at its end.
_MOST_FAULTS_SHOWN = 1000


def read_input(paths: Sequence[str], options: InputOptions) -> Iterator["Lattice"]:
    """What was typed on the command line may be a command."""
    from asrlm import read_lattices

    return read_lattices(
        *paths,
        words=options.words,
        frame_shift=options.frame_shift,
        nbest_size=options.nbest_size,
        run_pipes=True,
        on_fault=_note_fault,
    )


def _note_fault(message: str) -> None:
    FAULTS.append(message)
    if len(FAULTS) <= _MOST_FAULTS_SHOWN:
        say(message)


def protect_inputs(output: Path | None, *inputs: Path | str | None) -> None:
    """Refuse an ``output`` that would replace one of ``inputs``, or a file that is read in one."""
    from asrlm.kaldi.specifiers import parse_specifier

    require(
        not (output and parse_specifier(output).kind),
        "-o takes a file's name, not a Kaldi specifier. Without it, results go to standard output.",
    )
    if output is None or not output.exists():
        return
    for specifier in (parse_specifier(given) for given in inputs if given):
        if specifier.is_pipe or not (path := Path(specifier.name)).exists():
            continue
        inside = (list(path.glob("lat.*")) or path.rglob("*")) if path.is_dir() else []
        if path.is_file() and (specifier.kind == "scp" or path.suffix == ".scp"):
            from asrlm.kaldi.script import script_archives

            inside = list(script_archives(path))
        require(
            not any(own.exists() and own.samefile(output) for own in [path, path.parent, *inside]),
            f"{output} is also an input, which writing it would destroy. Give -o another name.",
        )
