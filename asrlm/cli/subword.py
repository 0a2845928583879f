"""The commands that learn subwords, and split and join text."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asrlm.cli.common import KeepIds, Output, Texts, Threads
from asrlm.cli.inputs import protect_inputs
from asrlm.parallel import use_threads
from asrlm.progress import say
from asrlm.text.options import SubwordOptions


def train(
    text: Texts,
    /,
    *,
    options: Annotated[SubwordOptions, Parameter(name="*")] = SubwordOptions(),
    output: Annotated[Path, Parameter(name=("--output", "-o"), help="File for the units.")],
    threads: Threads = None,
) -> None:
    """Learn subword units, as a sentencepiece model."""
    from asrlm import read_corpus, train_subwords, write_units

    protect_inputs(output, *text)
    use_threads(threads)
    write_units(units := train_subwords(read_corpus(*text, mapped=True), options), output)
    say(f"wrote {len(units.inventory()):,} units to {output}")


def apply(text: Texts, /, *, units: Path, keep_ids: KeepIds = False, output: Output = None) -> None:
    """Split text into marked units. Models do this themselves, so it is for other tools.

    Parameters
    ----------
    units
        A file from `asrlm subword train`, or `char`.
    """
    from asrlm import split_text, units_named
    from asrlm.files import write_text

    protect_inputs(output, *text, units)
    loaded = units_named(units)
    write_text((line for path in text for line in split_text(path, loaded, keep_ids)), output)


def join(text: Texts, /, *, keep_ids: KeepIds = False, output: Output = None) -> None:
    """Join subwords that are marked by `▁`, `@@`, `+` or `<w>` into words."""
    from asrlm import join_text
    from asrlm.files import write_text

    protect_inputs(output, *text)
    write_text((line for path in text for line in join_text(path, keep_ids)), output)
