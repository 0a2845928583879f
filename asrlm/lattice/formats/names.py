"""Utterance ids for formats that keep an utterance in each file."""

import re
from urllib.parse import quote

from asrlm.files import PathLike, plain_name
from asrlm.kaldi.transcripts import as_field

# Ids may have dots of their own, so only the usual endings are removed.
_ENDINGS = (".slf", ".lat", ".htk", ".lattice", ".nbest", ".score", ".txt")


def key_of_file(path: PathLike) -> str:
    name = plain_name(path)
    return as_field(name.stem if name.suffix.lower() in _ENDINGS else name.name) or "-"


def holds_one_utterance(path: PathLike) -> bool:
    return plain_name(path).suffix.lower() in (".slf", ".lat", ".htk", ".lattice", ".score")


def file_of_key(key: str, ending: str) -> str:
    """A name that cannot lead out of its folder, or hide in it."""
    return re.sub(r"^\.|[/\\%\0]", lambda m: quote(m[0], safe="").replace(".", "%2E"), key) + ending
