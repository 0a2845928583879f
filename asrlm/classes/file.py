"""Class files. We write ``word id``, and also read Aalto's and SRILM's lines."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from asrlm.errors import InputError, require
from asrlm.files import PathLike, read_fields, write_text

_NUMBER = r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


class _Dialect(NamedTuple):
    name: str
    line: re.Pattern[str]


_DIALECTS = [
    _Dialect(name, re.compile(pattern, re.ASCII))
    for name, pattern in (
        ("a word and a class number", r"(?P<word>\S+) (?P<label>\d{1,18})"),
        (
            "a word, a class number and a log-probability",
            rf"(?P<word>\S+) (?P<label>\d{{1,18}}) (-{_NUMBER}|0\.?0*|-inf)",
        ),
        ("a class, a probability and a word", rf"(?P<label>\S+) {_NUMBER} (?P<word>\S+)"),
    )
]


def read_classes(path: PathLike) -> dict[str, int]:
    """The class of each word that the file lists. Its probabilities are not used."""
    dialects, lines = _DIALECTS, list[tuple[int, str]]()
    for number, fields in read_fields(path):
        require(
            lines or fields[0] != "LMCLASS",
            f"{path} holds a Sphinx LM's class expansions, which are no classes of its words. "
            "Make those with `asrlm cluster`.",
        )
        lines.append((number, line := " ".join(fields)))
        if not (fitting := [dialect for dialect in dialects if dialect.line.fullmatch(line)]):
            expected = ", or ".join(dialect.name for dialect in dialects)
            raise InputError(f"{path}, line {number}: expected {expected}.")
        dialects = fitting
    require(bool(lines), f"{path} lists no classes. Make them with `asrlm cluster`.")

    classes: dict[str, int] = {}
    named: dict[str, int] = {}
    for number, line in lines:
        match = dialects[0].line.fullmatch(line)
        assert match
        word, label = match["word"], match["label"]
        own = named.setdefault(label, len(named)) if dialects[0] is _DIALECTS[-1] else int(label)
        if classes.setdefault(word, own) != own:
            raise InputError(f"{path}, line {number}: '{word}' is in two classes. Keep one.")
    return classes


def write_classes(classes: Mapping[str, int], path: PathLike | None) -> None:
    write_text((f"{word} {number}" for word, number in classes.items()), path)
