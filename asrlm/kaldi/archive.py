"""Kaldi lattice archives: a key before each lattice, which may be text or binary."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asrlm.errors import InputError, require
from asrlm.files import Block, PathLike, not_utf8, read_chunks
from asrlm.kaldi.fst import CORRUPT, FINAL, MAGIC, Fst, parse_fst
from asrlm.kaldi.fst_text import parse_text_fst

MAX_LATTICE_BYTES = 1 << 30
_CHUNK_BYTES = 1 << 20
_MAX_KEY_BYTES = 1 << 12
_BLANK = re.compile(rb"\s*")
# TheanoLM's keys may hold a space, which is taken only before a compact arc.
_KEY = re.compile(
    rb"([^\s\0]+|[^\s\0]+ [^\s\0]+(?=\s*\n\d+\s\d+\s\S+\s\S+,\S+,))(?: (?=(%s))|[ \t\r]*(?=\n))"
    % re.escape(MAGIC)
)
_NO_KEY_BYTE = re.compile(rb"[\0- ]")
_KEY_LINE = re.compile(rb"^\d*[^\s\d]\S* ?\r?$", re.MULTILINE)
_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")


class Entry(NamedTuple):
    key: str
    fst: Fst | InputError  # The error, where the entries after this one can still be read.
    spellings: list[str] | None  # What a text lattice's labels index. Binary labels are word ids.


def opens_archive(head: bytes) -> bool:
    return _KEY.match(head.lstrip()) is not None


def read_archive(path: PathLike) -> Iterator[Entry]:
    archive = _Archive(path)
    while opening := archive.next_key():
        key, binary = opening
        yield archive.binary_entry(key) if binary else archive.text_entry(key)


class _Archive:
    """A window on the file that grows until it holds the next entry."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        self._chunks = read_chunks(path, _CHUNK_BYTES)
        self._data = b""
        self._position = 0
        self._line = 1
        self._last_key: str | None = None

    def next_key(self) -> tuple[str, bool] | None:
        """The next entry's key and whether it is binary, or ``None`` at the end."""
        while True:
            blank = _BLANK.match(self._data, self._position)
            self._pass_text(blank.end() if blank else self._position)
            if len(self._data) - self._position > _MAX_KEY_BYTES or not self._read_more():
                break
        if self._position == len(self._data):
            return None
        match = _KEY.match(self._data, self._position)
        if match is None:
            raise InputError(
                f"{self._path} is truncated or damaged after utterance {self._last_key}."
                if self._last_key
                else f"{self._path} is not a Kaldi lattice archive, which starts with an "
                "utterance id, alone on its line. Nor is it an HTK lattice, or an n-best list "
                "such as lines of utterance, rank, score and words with tabs between them."
            )
        try:
            self._last_key = match[1].decode("utf-8-sig")
        except UnicodeDecodeError:
            raise not_utf8(self._path, self._line) from None
        self._position = match.end()
        return self._last_key, match[2] is not None

    def binary_entry(self, key: str) -> Entry:
        where = f"{self._path}, utterance {key}"
        while True:
            try:
                parsed = parse_fst(self._data, self._position, where)
            except InputError as error:
                self._pass_to_next_binary_entry()
                return Entry(key, error, None)
            if parsed:
                fst, self._position = parsed
                return Entry(key, fst, None)
            if not self._read_more():  # The file is cut short, or a size in it lies.
                truncated = f"{where}: the file is truncated. Copy or make it again."
                require(self._pass_to_next_binary_entry(), truncated)
                return Entry(key, InputError(f"{where}: {CORRUPT}"), None)

    def _pass_to_next_binary_entry(self) -> bool:
        while (at := self._data.find(b" " + MAGIC, self._position)) < 0:
            if not self._read_more():
                self._position = len(self._data)
                return False
        before = self._data[max(self._position, at - _MAX_KEY_BYTES) : at]
        self._position = at - len(_NO_KEY_BYTE.split(before)[-1])
        return True

    def text_entry(self, key: str) -> Entry:
        while not (blank := _BLANK_LINE.search(self._data, self._position)) and self._read_more():
            pass
        if blank:
            lines = self._data[self._position + 1 : blank.start() + 1]
        else:
            lines = (self._data[self._position :].rstrip() + b"\n")[1:]
        try:
            fst, spellings = parse_text_fst(self._path, key, Block(lines, self._line + 1))
        except InputError as error:
            if not blank or _KEY_LINE.search(lines):  # A later utterance may be lost with it.
                raise
            self._pass_text(blank.end())
            return Entry(key, error, None)
        if not blank and _looks_cut(fst):
            raise InputError(
                f"{self._path}, utterance {key}: the file is truncated. Copy or make it again, "
                "or if this last lattice is whole, end it with a blank line."
            )
        self._pass_text(blank.end() if blank else len(self._data))
        return Entry(key, fst, spellings)

    def _pass_text(self, end: int) -> None:
        self._line += self._data.count(b"\n", self._position, end)
        self._position = end

    def _read_more(self) -> bool:
        """At least double what is unread, so that retrying a huge entry takes linear time."""
        unread = self._data[self._position :]
        if len(unread) > MAX_LATTICE_BYTES:
            raise InputError(
                f"{self._path}, utterance {self._last_key}: the lattice passes the limit of 1 GiB."
            )
        more = [next(self._chunks, b"") for _ in range(1 + len(unread) // _CHUNK_BYTES)]
        self._data, self._position = b"".join([unread, *more]), 0
        return any(more)


def _looks_cut(fst: Fst) -> bool:
    """A cut leaves no arc, no final state, or arcs to states that have no line."""
    final = fst.rows["target"] == FINAL
    reached = np.isin(fst.rows["target"][~final], fst.rows["source"])
    return not (final.any() and len(reached) and reached.all())
