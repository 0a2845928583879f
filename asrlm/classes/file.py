"""Class files: lines of ``word class-id``."""

from collections.abc import Mapping

from asrlm.errors import InputError, require
from asrlm.files import PathLike, read_fields, write_text


def read_classes(path: PathLike) -> dict[str, int]:
    """The class of each word that the file lists."""
    classes: dict[str, int] = {}
    for line, fields in read_fields(path):
        if len(fields) != 2 or not fields[1].isdecimal():
            raise InputError(f"{path}, line {line}: expected a word and a class number.")
        word, number = fields[0], int(fields[1])
        if classes.setdefault(word, number) != number:
            raise InputError(f"{path}, line {line}: '{word}' is in two classes. Keep one.")
    require(bool(classes), f"{path} lists no classes. Make them with `asrlm cluster`.")
    return classes


def write_classes(classes: Mapping[str, int], path: PathLike | None) -> None:
    write_text((f"{word} {number}" for word, number in classes.items()), path)
