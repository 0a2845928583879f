"""Parameters that several commands share."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from cyclopts import Parameter, Token, validators

from asrlm.parallel import Device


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
RequiredOutput = Annotated[Path, Parameter(name=("--output", "-o"))]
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
