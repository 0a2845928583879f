"""The commands that rescore lattices."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from asrlm.cli.common import Output, Overrides, Threads, protect_inputs
from asrlm.errors import require
from asrlm.parallel import use_threads
from asrlm.progress import say
from asrlm.rescore.options import RescoreOptions

SETTINGS_FILE = Path("asrlm.toml")

Lattices = Annotated[
    list[Path],
    Parameter(help="Kaldi archives, text or binary; decode folders; or - for standard input."),
]


class RescoreOverrides(Overrides, RescoreOptions):
    pass


def rescore(
    lattices: Lattices,
    /,
    *,
    options: Annotated[RescoreOverrides, Parameter(name="*")] = RescoreOverrides(),
    config: Path | None = None,
    to: Literal["text", "kaldi", "kaldi-text"] = "text",
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Rescore lattices, and write `utterance-id word word ...` for each.

    Parameters
    ----------
    config
        Settings that the options override. By default `./asrlm.toml`, if there is one.
    to
        Write the best paths as `text`, or the rescored lattices as a binary or text archive.
    """
    from asrlm import Rescorer, read_lattices, write_lattices, write_transcripts
    from asrlm.rescore.settings import describe_settings

    use_threads(threads)
    config = config or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)
    settings = _settings(config, options)
    protect_inputs(output, *lattices, config, *settings.lm, settings.old_lm, settings.words)
    if settings.lm:
        say(f"settings{f' (with {config})' if config else ''}: {describe_settings(settings)}")
    stream = read_lattices(*lattices, words=settings.words)
    rescorer = Rescorer(settings)
    if to == "text":
        write_transcripts(((best.key, best.words) for best in rescorer.rescore(stream)), output)
    else:
        rescored = rescorer.rescore_to_lattices(stream)
        write_lattices(rescored, output, words=settings.words, binary=to == "kaldi")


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
    protect_inputs(output, *lattices, ref, *settings.lm, settings.old_lm, settings.words)
    stream = asrlm.read_lattices(*lattices, words=settings.words)
    tuned = asrlm.tune(stream, asrlm.read_transcripts(ref), settings)
    asrlm.write_settings(tuned.options, output)
    say(f"wrote {output}: {describe_settings(tuned.options)}\n{tuned.errors}")


def _settings(config: Path | None, options: RescoreOverrides) -> RescoreOptions:
    from asrlm import read_settings

    return read_settings(config, **options.typed) if config else RescoreOptions(**options.typed)
