"""Parameters that several commands share."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from cyclopts import Parameter, Token, validators

from asrlm.errors import require
from asrlm.lattice.options import InputOptions
from asrlm.parallel import Device
from asrlm.progress import say

if TYPE_CHECKING:
    from asrlm.lattice.lattice import Lattice

FAULTS: list[str] = []  # Of lattices that a command has gone on without. It still fails at its end.
_MOST_FAULTS_SHOWN = 1000


def _output_path(_: Any, tokens: Sequence[Token]) -> Path:
    """A `Path` forgets the slash by which a name asks for a folder."""
    path = Path(name := tokens[-1].value)
    if name.endswith("/"):
        with suppress(OSError):  # Whoever writes there reports it.
            path.mkdir(parents=True, exist_ok=True)
    return path


Texts = Annotated[
    list[Path],
    Parameter(help="Text with a sentence a line, compressed or not, or - for standard input."),
]
Lattices = Annotated[
    list[str],
    Parameter(
        help="Kaldi or HTK lattices, or n-best lists: files, folders, Kaldi's specifiers, or -."
    ),
]
Output = Annotated[
    Path | None,
    Parameter(
        name=("--output", "-o"),
        help="File to write. By default, standard output.",
        converter=_output_path,
        n_tokens=1,
    ),
]
Threads = Annotated[
    int | None,
    Parameter(
        help="Most threads to use. By default, every core.", validator=validators.Number(gte=1)
    ),
]
Models = Annotated[
    list[Path],
    Parameter(help="An n-gram file, an RNNLM folder or `hf:NAME`. Repeat it for a linear mixture."),
]
Shares = Annotated[
    tuple[float, ...],
    Parameter(help="The share of each `--lm` in the mixture. By default they are equal."),
]
DeviceOption = Annotated[
    Device, Parameter(help="Where networks run. `auto` takes CUDA if there is one.")
]
AsJson = Annotated[bool, Parameter(name="--json", help="Write JSON.")]
KeepIds = Annotated[bool, Parameter(help="Each line starts with an utterance id, which is kept.")]


class Overrides:
    """Mixed into an options class, it keeps what was typed, to lay over a preset or a file."""

    typed: dict[str, Any]

    def __new__(cls, **typed: Any) -> Self:
        self = super().__new__(cls)
        object.__setattr__(self, "typed", typed)
        return self

    def __post_init__(self) -> None:
        """Options are checked once they are complete."""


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
