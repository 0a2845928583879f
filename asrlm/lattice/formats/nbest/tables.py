"""Lists in one text file, with a hypothesis a line."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, pairwise

from asrlm.errors import InputError, require
from asrlm.files import PathLike, is_count, read_fields
from asrlm.lattice.formats.names import key_of_file
from asrlm.lattice.formats.nbest.entries import Entry, as_lattice, grouped, parse_score
from asrlm.lattice.formats.nbest.spreadsheets import unquoted
from asrlm.lattice.lattice import Lattice

Reader = Callable[[PathLike, int | None], Iterator[Lattice]]

_SCORE = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?inf|nan)"
_PLAIN = re.compile(rf"\S+\s+\d+\s+{_SCORE}(\s.*)?")
_TABBED = re.compile(r"[^\t]+\t\d+\t.+")
_COLUMN_NAMES = re.compile(r"\S+\s+rank(\s+\S+){2,3}\s*", re.IGNORECASE)
_SRILM = re.compile(rf"\s*{_SCORE}\s+{_SCORE}\s+\d+(\s.*)?")
_NEMO = re.compile(rf"[^\t]*\t{_SCORE}\s*")
_TWO_SCORES = re.compile(rf"[^\t]+\t\d+\t{_SCORE}\t{_SCORE}\t.*")
_CTM = re.compile(rf"\S+ +\S+ +\d+\.\d+ +\d+\.\d+ +\S+( +{_SCORE})?\s*")
_INTEGERS = re.compile(r"\S+-\d+( +\d+)+\s*")
_BARRED = re.compile(rf"\S+-\d+(\s+{_SCORE}){{2,}}\s+\|(\s.*)?")


def find_table_reader(path: PathLike, lines: list[str]) -> Reader | None:
    """The reader for a file that starts with these lines, if they are a list's."""

    def every(pattern: re.Pattern[str]) -> bool:
        return all(map(pattern.fullmatch, lines))

    require(not every(_CTM), f"{path} is a CTM, which has one path. Give lattices or n-best lists.")
    require(
        not every(_INTEGERS),
        f"{path} holds only ids, as Kaldi's `ali` and `words` do. For a Kaldi n-best list, give "
        "the folder with its words_text, acwt and lmwt.withlm.",
    )
    if _BARRED.fullmatch(lines[0]):
        return _read_barred
    if _TABBED.fullmatch(lines[0]) or _COLUMN_NAMES.fullmatch(lines[0]):
        return partial(_read_plain, scores=2 if any(map(_TWO_SCORES.fullmatch, lines)) else 1)
    if _NEMO.fullmatch(lines[0]):
        return _read_nemo
    if _SRILM.fullmatch(lines[0]) and (lines[0].lstrip()[0] == "-" or every(_SRILM)):
        return _read_srilm
    return _read_plain if every(_PLAIN) else None


def split_rank(key: str, where: str) -> tuple[str, int]:
    """Kaldi's ``utterance-rank``."""
    utterance, _, rank = key.rpartition("-")
    require(utterance and is_count(rank), f"{where}: expected `utterance-rank`, not '{key}'.")
    return utterance, int(rank)


def _read_plain(path: PathLike, _: int | None, scores: int = 1) -> Iterator[Lattice]:
    entries: list[tuple[str, Entry]] = []
    for line, fields in read_fields(path):
        if not entries and (fields[0][0] == "#" or _COLUMN_NAMES.fullmatch(" ".join(fields))):
            continue
        if len(fields) < 2 + scores or not is_count(fields[1]):
            raise InputError(
                f"{path}, line {line}: expected `utterance rank {'score ' * scores}words`."
            )
        numbers = (parse_score(field, f"{path}, line {line}") for field in fields[2 : 2 + scores])
        text = unquoted(" ".join(fields[2 + scores :]))
        entries.append((fields[0], Entry(int(fields[1]), text, *numbers)))
    require(
        not _look_like_costs(entries),
        f"{path} has scores that rise with the rank, as costs do. Negate them: higher is better.",
    )
    return grouped(entries)


def _look_like_costs(entries: list[tuple[str, Entry]]) -> bool:
    if any(entry.acoustic < 0 for _, entry in entries):
        return False
    pairs = ((a, b) for (key, a), (other, b) in pairwise(entries) if key == other)
    changes = [
        (b.rank - a.rank) * (b.acoustic - a.acoustic + (b.lm or 0) - (a.lm or 0)) for a, b in pairs
    ]
    return sum(change > 0 for change in changes) > 3 * sum(change < 0 for change in changes)


def _read_barred(path: PathLike, _: int | None) -> Iterator[Lattice]:
    def entries() -> Iterator[tuple[str, Entry]]:
        for line, fields in read_fields(path):
            where = f"{path}, line {line}"
            require("|" in fields[3:], f"{where}: expected `utterance-rank acoustic lm | words`.")
            key, rank = split_rank(fields[0], where)
            text = " ".join(fields[fields.index("|") + 1 :])
            yield key, Entry(rank, text, *(parse_score(field, where) for field in fields[1:3]))

    return grouped(entries())


def _read_srilm(path: PathLike, _: int | None) -> Iterator[Lattice]:
    entries = []
    for line, fields in read_fields(path):
        where = f"{path}, line {line}"
        require(
            len(fields) >= 3 and fields[2].isdecimal(),
            f"{where}: expected SRILM's `acoustic lm word-count words`.",
        )
        scores = (math.log(10) * parse_score(field, where) for field in fields[:2])
        entries.append(Entry(line, " ".join(fields[3:]), *scores))
    yield as_lattice(key_of_file(path), entries)


def _read_nemo(path: PathLike, size: int | None) -> Iterator[Lattice]:
    require(
        size,
        f"{path} is a NeMo list, which has no utterance ids. Give the number of lines that each "
        "utterance has with --nbest-size.",
    )
    entries = (
        Entry(line, " ".join(fields[:-1]), parse_score(fields[-1], f"{path}, line {line}"))
        for line, fields in read_fields(path)
    )
    for number, own in enumerate(iter(lambda: list(islice(entries, size)), []), 1):
        require(
            len(own) == size,
            f"{path} ends with {len(own)} lines of an utterance, but --nbest-size is {size}.",
        )
        yield as_lattice(str(number), own)
