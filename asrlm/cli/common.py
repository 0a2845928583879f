"""Parameters that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Self

from cyclopts import Parameter, validators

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
