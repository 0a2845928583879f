"""Utterance ids for formats that keep an utterance in each file."""

import re
from pathlib import Path
from urllib.parse import quote

from asrlm.files import PathLike
from asrlm.kaldi.transcripts import as_field

# Ids may have dots of their own, so only the usual endings are removed.
_ENDINGS = re.compile(r"(\.(slf|lat|htk|lattice|nbest|score|txt))?(\.(gz|bz2|xz|zst))?$", re.I)


def key_of_file(path: PathLike) -> str:
    return as_field(_ENDINGS.sub("", Path(path).name)) or "-"


def file_of_key(key: str, ending: str) -> str:
    """A name that cannot lead out of its folder, or hide in it."""
    return re.sub(r"^\.|[/\\%\0]", lambda m: quote(m[0], safe="").replace(".", "%2E"), key) + ending
