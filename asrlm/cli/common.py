"""Parameters that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Self

from cyclopts import Parameter, validators

from asrlm.errors import require

Texts = Annotated[
    list[Path],
    Parameter(help="Text with a sentence a line, compressed or not, or - for standard input."),
]
Output = Annotated[
    Path | None,
    Parameter(name=("--output", "-o"), help="File to write. By default, standard output."),
]
Threads = Annotated[
    int | None,
    Parameter(
        help="Most threads to use. By default, every core.", validator=validators.Number(gte=1)
    ),
]


class Overrides:
    """Mixed into an options class, it keeps what was typed, to lay over a preset or a file."""

    typed: dict[str, Any]

    def __new__(cls, **typed: Any) -> Self:
        self = super().__new__(cls)
        object.__setattr__(self, "typed", typed)
        return self

    def __post_init__(self) -> None:
        """Options are checked once they are complete."""


def protect_inputs(output: Path | None, *inputs: Path | str | None) -> None:
    """Refuse an ``output`` that would replace one of ``inputs``, or a lattice in one of them."""
    if output is None or not output.is_file():
        return
    for given in map(Path, filter(None, inputs)):
        for path in given.glob("lat.*") if given.is_dir() else [given]:
            require(
                not (path.exists() and path.samefile(output)),
                f"{output} is also an input, which writing it would destroy. Give -o another name.",
            )
