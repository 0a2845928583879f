"""Plain lists as spreadsheets and data frames save them: with quotes, commas or semicolons."""

import csv
import re
from collections.abc import Iterator

from asrlm.errors import InputError
from asrlm.files import Opened, fields_of, read_lines

_OPENING = re.compile(rb'\s*(?:"[^"\n]+"(\t)|"?[^\s",;]+"?([,;]))"?(?:\d+|rank)"?(?:\1|\2)', re.I)
_QUOTED = re.compile(r'"(?=.*"")((?:[^"]|"")*)"')


def with_tabs(file: Opened) -> Opened:
    """``file``, with plain fields between tabs if it is such a list."""
    if not (opening := _OPENING.match(file.head)):
        return file
    separator = (opening[1] or opening[2]).decode()

    def lines() -> Iterator[bytes]:
        rows = csv.reader((f"{line}\n" for line in read_lines(file)), delimiter=separator)
        try:
            for row in rows:
                yield "\t".join(" ".join(fields_of(cell)) for cell in row).encode() + b"\n"
        except csv.Error as error:
            raise InputError(f"{file}, line {rows.line_num}: {error}.") from None

    return Opened(file, iter([b"".join(lines())]))


def unquoted(text: str) -> str:
    """Between tabs, only a text with quotes of its own gets quoted."""
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(text)) else text
