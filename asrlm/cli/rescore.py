"""The commands that rescore lattices."""

from itertools import chain
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asrlm.cli.common import Lattices, Output, Overrides, Threads
from asrlm.cli.inputs import protect_inputs, read_input
from asrlm.errors import require
from asrlm.lattice.options import OutputOptions
from asrlm.parallel import use_threads
from asrlm.progress import say
from asrlm.rescore.options import RescoreOptions

SETTINGS_FILE = Path("asrlm.toml")


class RescoreOverrides(Overrides, RescoreOptions):
    pass


def rescore(
    lattices: Lattices,
    /,
    *,
    options: Annotated[RescoreOverrides, Parameter(name="*")] = RescoreOverrides(),
    config: Path | None = None,
    out: Annotated[OutputOptions, Parameter(name="*")] = OutputOptions(),
    ref: Path | None = None,
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Rescore lattices or n-best lists, and write `utterance-id word word ...` for each.

    Parameters
    ----------
    config
        Settings that the options override. By default `./asrlm.toml`, if there is one.
    ref
        What was said. The run then ends with word error rates and each model's OOV rate.
    """
    from asrlm import Report, Rescorer, read_transcripts, write_results, write_transcripts
    from asrlm.rescore.settings import describe_settings

    use_threads(threads)
    to = out.format_for(output)
    config = config or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)
    settings = _settings(config, options)
    protect_inputs(output, *lattices, ref, config, out.segments, *_files(settings))
    references, stream = read_transcripts(ref) if ref else None, read_input(lattices, settings)
    rescorer, first = Rescorer(settings), next(stream)
    in_force = describe_settings(rescorer.options_for(first, settings, wide=to != "text"))
    say(f"settings{f' (with {config})' if config else ''}: {in_force}")
    report = None if references is None else Report(rescorer, references)
    stream = report.inputs(chain([first], stream)) if report else chain([first], stream)
    if to == "text":
        found = rescorer.rescore(stream)
        found = report.hypotheses(found) if report else found
        write_transcripts(((best.key, best.words) for best in found), output)
    else:
        rescored = rescorer.rescore_to_lattices(stream)
        rescored = report.lattices(rescored) if report else rescored
        write_results(rescored, output, out, decoder=settings.decode, words=settings.words)
    if report:
        say("\n".join(report.lines(str(ref))))


def tune(
    lattices: Lattices,
    /,
    *,
    ref: Path,
    options: Annotated[RescoreOverrides, Parameter(name="*")] = RescoreOverrides(),
    config: Path | None = None,
    output: Annotated[Path | None, Parameter(name=("--output", "-o"))] = None,
    threads: Threads = None,
) -> None:
    """Find the scale, penalty and weights with the lowest WER, and write them for `rescore`.

    Parameters
    ----------
    ref
        What was said, as lines of `utterance-id word word ...`.
    config
        Settings that the options override.
    output
        File to write. By default `asrlm.toml`, unless that exists.
    """
    import asrlm
    from asrlm.rescore.settings import describe_settings

    use_threads(threads)
    require(
        bool(output) or not SETTINGS_FILE.exists(),
        f"{SETTINGS_FILE} exists. Replace it with `-o {SETTINGS_FILE}`, or name another file.",
    )
    output, settings = output or SETTINGS_FILE, _settings(config, options)
    protect_inputs(output, *lattices, ref, *_files(settings))
    stream = read_input(lattices, settings)
    tuned = asrlm.tune(stream, asrlm.read_transcripts(ref), settings)
    asrlm.write_settings(tuned.options, output)
    say(f"wrote {output}: {describe_settings(tuned.options)}\n{tuned.errors}")


def _files(settings: RescoreOptions) -> tuple[Path | None, ...]:
    return *settings.lm, settings.old_lm, settings.words, settings.boost, settings.context


def _settings(config: Path | None, options: RescoreOverrides) -> RescoreOptions:
    from asrlm import read_settings

    return read_settings(config, **options.typed) if config else RescoreOptions(**options.typed)
