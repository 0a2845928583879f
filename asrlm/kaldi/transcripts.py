"""Kaldi's ``text`` files: lines of ``utterance-id word word ...``."""

from collections.abc import Iterable, Sequence

from asrlm.errors import InputError
from asrlm.files import PathLike, read_fields, write_text


def read_transcripts(path: PathLike) -> dict[str, list[str]]:
    """A file in sclite's ``trn`` form, whose lines all end in ``(utterance-id)``, serves too."""
    lines = list(read_fields(path))
    ends = {fields[-1] for _, fields in lines}
    if len(ends) == len(lines) > 1 and all(end[0] + end[-1] == "()" for end in ends):
        lines = [(line, [fields[-1][1:-1], *fields[:-1]]) for line, fields in lines]
    transcripts: dict[str, list[str]] = {}
    for line, (key, *words) in lines:
        if key in transcripts:
            raise InputError(
                f"{path}, line {line}: utterance '{key}' is listed twice. "
                "Each line must start with an id of its own."
            )
        transcripts[key] = words
    return transcripts


def as_field(key: str) -> str:
    """An id for a format in which spaces separate fields."""
    return key.replace(" ", "_").replace("\t", "_")


def transcript_line(key: str, words: Sequence[str]) -> str:
    return " ".join([as_field(key), *words])


def write_transcripts(lines: Iterable[tuple[str, Sequence[str]]], path: PathLike | None) -> None:
    write_text((transcript_line(key, words) for key, words in lines), path)
