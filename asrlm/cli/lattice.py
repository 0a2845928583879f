"""The commands that work on lattices as they are, with no new model."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from asrlm.cli.common import Lattices, Output, RequiredOutput, Threads
from asrlm.cli.inputs import protect_inputs, read_input
from asrlm.errors import InputError, require
from asrlm.lattice.options import (
    Decoder,
    Format,
    InputOptions,
    OutputOptions,
    ScaledInputOptions,
    Scales,
)
from asrlm.parallel import use_threads
from asrlm.progress import say

if TYPE_CHECKING:
    from asrlm.lattice.lattice import Lattice

Input = Annotated[InputOptions, Parameter(name="*")]
ScaledInput = Annotated[ScaledInputOptions, Parameter(name="*")]
Results = Annotated[OutputOptions, Parameter(name="*")]
Decode = Annotated[
    Decoder,
    Parameter(help="The `best` path, or by `mbr` the words with the fewest expected errors."),
]
Reference = Annotated[Path, Parameter(help="What was said, as lines of `utterance-id words`.")]
Count = Annotated[
    int,
    Parameter(
        name=("--nbest", "-n"),
        help="Most word sequences for each utterance.",
        validator=validators.Number(gte=1, lt=2**31),
    ),
]


def convert(
    lattices: Lattices,
    /,
    *,
    options: ScaledInput = ScaledInputOptions(),
    out: Results = OutputOptions(),
    decode: Decode = "best",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Write lattices or lists in another format. By default, write their best paths."""
    from asrlm import write_results

    protect_inputs(output, out.segments)
    stream = _read(lattices, options, output, threads)
    write_results(stream, output, out, decoder=decode, words=options.words)


def nbest(
    lattices: Lattices,
    /,
    *,
    count: Count = OutputOptions.nbest,
    options: ScaledInput = ScaledInputOptions(),
    to: Annotated[Format | None, Parameter(help="The format to write. By default `nbest`.")] = None,
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Write the best distinct word sequences, as a list or as lattices that hold only them."""
    from asrlm import nbest_list, write_results

    stream = _read(lattices, options, output, threads)
    to = OutputOptions(to=to).format_for(output, "nbest")
    if to not in ("nbest", "json"):
        stream = (nbest_list(lattice, count) for lattice in stream)
    write_results(stream, output, OutputOptions(to=to, nbest=count), words=options.words)


def prune(
    lattices: Lattices,
    /,
    *,
    beam: Annotated[float, Parameter(validator=validators.Number(gte=0))],
    options: ScaledInput = ScaledInputOptions(),
    to: Format | None = None,
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Remove the arcs that lie on no good path.

    Parameters
    ----------
    beam
        How far a path may be behind the best, in units of the LM score, as in Kaldi.
    to
        The format to write. By default `kaldi-text`, or `slf` where only that keeps everything.
    """
    from asrlm import prune_lattice, write_results

    pruned = (prune_lattice(own, beam) for own in _read(lattices, options, output, threads))
    first = next(pruned)
    kaldi_loses = first.is_list or first.graph_kind != "path" or first.scales != Scales()
    kaldi_loses |= first.times is not None
    default: Format = "slf" if kaldi_loses and not len(first.alignments.ids) else "kaldi-text"
    out = OutputOptions(to=OutputOptions(to=to).format_for(output, default))
    write_results(chain([first], pruned), output, out, words=options.words)


def oracle(
    lattices: Lattices,
    /,
    *,
    ref: Reference,
    options: Input = InputOptions(),
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Write the paths that are closest to the references, and report their word error rate."""
    from asrlm import oracle_words, read_transcripts, word_errors, write_transcripts
    from asrlm.evaluate.matching import check_match
    from asrlm.lattice.batching import map_lattices

    protect_inputs(output, ref)
    references, stream = read_transcripts(ref), _read(lattices, options, output, threads)
    found = list(
        map_lattices(lambda x: (x.key, oracle_words(x, references.get(x.key, ()))), stream)
    )
    check_match(references, by_key := dict(found), str(ref))
    write_transcripts(found, output)
    say(f"oracle: {word_errors(references, by_key)}")


def grid(
    lattices: Lattices,
    /,
    *,
    ref: Reference,
    min_lmwt: Annotated[int, Parameter(help="The lowest scale.")] = 7,
    max_lmwt: Annotated[int, Parameter(help="The highest scale.")] = 17,
    options: Input = InputOptions(),
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Measure word error rate as Kaldi's scoring does: at whole scales and three penalties."""
    from asrlm import error_grid, read_transcripts
    from asrlm.files import write_text

    protect_inputs(output, ref)
    require(0 < min_lmwt <= max_lmwt < 1000, "the scales must rise, from 1 to at most 999.")
    stream, scales = _read(lattices, options, output, threads), range(min_lmwt, max_lmwt + 1)
    errors = error_grid(stream, read_transcripts(ref), scales)
    write_text((f"wer_{at[0]}_{at[1]}:{own}" for at, own in errors.items()), output)


def info(lattices: Lattices, /, *, options: Input = InputOptions(), output: Output = None) -> None:
    """Write a table of each lattice's size, and whether it has word times and LM scores."""
    from asrlm import summarise
    from asrlm.files import write_text

    rows = list(map(summarise, _read(lattices, options, output)))
    table = [rows[0]._fields, *rows]
    write_text(("\t".join("-" if x is None else str(x) for x in row) for row in table), output)
    empty, timed = sum(not row.nodes for row in rows), sum(row.seconds is not None for row in rows)
    arcs = sum(row.arcs for row in rows)
    say(f"{len(rows):,} lattices, {arcs:,} arcs; {empty} with no path, {timed} with word times")


def draw(
    lattices: Lattices,
    /,
    *,
    output: RequiredOutput,
    utterance: str | None = None,
    count: Count = 20,
    options: ScaledInput = ScaledInputOptions(),
) -> None:
    """Draw a lattice's best paths, with the best of all marked in red.

    Parameters
    ----------
    output
        The picture: a name that ends in `.svg`, `.png` or `.pdf`.
    utterance
        The id of the one to draw. By default, the first.
    """
    from asrlm import draw_lattice

    for lattice in _read(lattices, options, output):
        if utterance in (None, lattice.key):
            draw_lattice(lattice, output, count)
            return
    raise InputError(f"there is no utterance {utterance}. `asrlm lattice info` lists them.")


def combine(
    systems: list[str],
    /,
    *,
    weight: tuple[float, ...] = (),
    lm_scale: tuple[float, ...] = (),
    word_penalty: tuple[float, ...] = (),
    options: Input = InputOptions(),
    out: Results = OutputOptions(),
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Combine several systems into the words with the fewest expected errors.

    Parameters
    ----------
    systems
        A file, folder or Kaldi specifier for each system, with lattices or n-best lists.
    weight
        The share of each system. By default they are equal.
    lm_scale
        Kaldi's LMWT, once for all or once for each. By default each file's own, or else 10.
    word_penalty
        Kaldi's WIP, once for all or once for each. By default each file's own, or else 0.
    """
    from asrlm import combine_lattices, write_results

    require(len(systems) > 1, "name two systems or more. For one, use `asrlm lattice convert`.")
    protect_inputs(output, out.segments)
    scales = _for_each("--lm-scale", lm_scale, len(systems))
    penalties = _for_each("--word-penalty", word_penalty, len(systems))
    streams = [
        _read(
            [path],
            ScaledInputOptions(lm_scale=s, word_penalty=p, **asdict(options)),
            output,
            threads,
        )
        for path, s, p in zip(systems, scales, penalties, strict=True)
    ]
    write_results(
        combine_lattices(streams, weight), output, out, decoder="mbr", words=options.words
    )


def _for_each(name: str, given: Sequence[float], systems: int) -> Sequence[float | None]:
    require(len(given) in (0, 1, systems), f"give {name} once, or once for each system.")
    return given if len(given) == systems else [given[0] if given else None] * systems


def _read(
    paths: Sequence[str], options: InputOptions, output: Path | None, threads: int | None = None
) -> Iterator["Lattice"]:
    from asrlm import with_joiners

    use_threads(threads)
    protect_inputs(output, *paths, options.words)
    lattices = read_input(paths, options)
    if isinstance(options, ScaledInputOptions):
        lattices = (own.scaled(options.lm_scale, options.word_penalty) for own in lattices)
    return lattices if options.keep_subwords else with_joiners(lattices)
