"""The commands that prepare text for a recogniser."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asrlm.cli.common import Output, RequiredOutput, Texts, Threads
from asrlm.cli.inputs import protect_inputs
from asrlm.parallel import use_threads
from asrlm.progress import say
from asrlm.text.normalize.options import NormalizeOptions


def normalize(
    text: Annotated[
        list[Path], Parameter(help="Text with a paragraph a line, or - for standard input.")
    ],
    /,
    *,
    options: Annotated[NormalizeOptions, Parameter(name="*")] = NormalizeOptions(),
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Turn written text into sentences as they are spoken, one a line."""
    from asrlm import normalize_files

    use_threads(threads)
    protect_inputs(output, *text)
    normalize_files(text, output, options)


def lexicon(
    text: Texts,
    /,
    *,
    output: RequiredOutput,
    units: str = "word",
    vocab_size: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write a Kaldi dictionary folder in which each letter is a phone.

    Parameters
    ----------
    output
        Folder for Kaldi's files.
    units
        `word`, which also suits text in marked subwords, `char`, or a sentencepiece model.
    vocab_size
        Most words to keep, by frequency.
    overwrite
        Replace a lexicon that is already in the folder.
    """
    from asrlm import grapheme_lexicon, read_corpus, units_named, write_dictionary
    from asrlm.text.forms import looks_written

    entries = grapheme_lexicon(read_corpus(*text, mapped=True), units_named(units), vocab_size)
    write_dictionary(entries, output, overwrite)
    if looks_written(entries):
        say("the text has capitals or punctuation, which became phones. See `asrlm normalize`.")
    say(f"wrote {len(entries):,} entries to {output}")
