"""Opening files: compression, ``-`` for the standard streams, and atomic writes."""

import codecs
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import IncrementalNewlineDecoder
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xopen import xopen

from asrlm.errors import InputError, require

PathLike = str | os.PathLike[str]

HUB = "hf:"  # Starts the name of a Hugging Face model, wherever a path may stand.
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
MAX_LINE_BYTES = 1 << 30
OPENED_CHUNK_BYTES = 1 << 20
_KEEP_BYTES, _NOT_TEXT = "surrogateescape", re.compile(r"[\0\udc80-\udcff]")


class Block(NamedTuple):
    """Whole lines of a file, each with its newline."""

    data: bytes
    first_line: int

    def line_at(self, position: int) -> int:
        return self.first_line + self.data.count(b"\n", 0, position)


class Opened:
    """Stands in for a path, once, with content that is already being read. ``head`` starts it."""

    def __init__(self, name: PathLike, chunks: Iterator[bytes]) -> None:
        self._name = os.fspath(name)
        self.head = next(chunks, b"")
        self.chunks = chain([self.head] * bool(self.head), chunks)

    def __fspath__(self) -> str:
        return self._name

    __str__ = __fspath__


def open_file(path: PathLike) -> Opened:
    return Opened(path, read_chunks(path, OPENED_CHUNK_BYTES))


def read_chunks(path: PathLike, size: int) -> Iterator[bytes]:
    """The content of ``path``, decompressed and without a byte-order mark."""
    if isinstance(path, Opened):
        yield from path.chunks
        return
    try:
        with xopen(os.fspath(path), "rb", threads=0) as stream:
            chunk = stream.read(size).removeprefix(codecs.BOM_UTF8)
            while chunk:
                yield chunk
                chunk = stream.read(size)
    except Exception as error:  # Every decompressor has an exception type of its own.
        if isinstance(error, OSError) and error.errno:
            raise InputError(f"cannot read {path}: {error.strerror}.") from None
        raise InputError(
            f"{path} is truncated or corrupt ({error}). Copy or make it again."
        ) from None


def read_bytes(path: PathLike) -> bytes:
    return b"".join(read_chunks(path, OPENED_CHUNK_BYTES))


def plain_name(path: PathLike | None) -> Path:
    """A file's name without the ending of its compression."""
    name = Path(Path(path or "").name)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSED else name


def starts_with(path: PathLike, magic: bytes) -> bool:
    """Whether ``path`` is a plain file with these first bytes. A pipe is left unread."""
    with suppress(OSError):  # Whoever reads the file next reports it.
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return file.read(len(magic)) == magic
    return False


def is_stream(path: PathLike | None) -> bool:
    """Whether ``path`` is standard output, a device or a pipe."""
    return path is None or str(path) == "-" or (Path(path).exists() and not Path(path).is_file())


def read_blocks(path: PathLike, size: int = 1 << 23) -> Iterator[Block]:
    """The lines of a text file, about ``size`` bytes at a time, all ending in a plain newline."""
    line = 1
    for data in _whole_lines(path, size):
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        # Files that were joined with `cat` have byte-order marks in the middle.
        yield Block(data if data.isascii() else data.replace(codecs.BOM_UTF8, b""), line)
        line += data.count(b"\n")


def _whole_lines(path: PathLike, size: int) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for chunk in read_chunks(path, size):
        if end := chunk.rfind(b"\n") + 1:
            yield b"".join([*unfinished, memoryview(chunk)[:end]])
            unfinished = []
        unfinished.append(chunk[end:])
        require(
            sum(map(len, unfinished)) < MAX_LINE_BYTES,
            f"{path} has a line past the limit of 1 GiB.",
        )
    if last := b"".join(unfinished).removesuffix(codecs.BOM_UTF8):
        yield last + b"\n"


def check_no_nul(path: PathLike, block: Block) -> None:
    """Zero bytes are valid UTF-8, but mean UTF-16 or a binary file."""
    if (position := block.data.find(b"\0")) >= 0:
        raise not_utf8(path, block.line_at(position))


def not_utf8(path: PathLike, line: int) -> InputError:
    return InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")


def read_fields(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of each line that is not blank. Only ASCII white space separates."""
    return filter(itemgetter(1), enumerate(map(fields_of, read_lines(path)), 1))


def fields_of(line: str) -> list[str]:
    """Only ASCII white space separates."""
    if line.isprintable():  # Then it has no white space but blanks.
        return line.split()
    return list(map(bytes.decode, line.encode(errors="replace").split()))


def is_count(field: str) -> bool:
    """Whether ``field`` is a whole number that fits in 64 bits."""
    return field.isdecimal() and len(field) < 19


def read_text(path: PathLike, size: int) -> Iterator[str]:
    """The characters of a text file in chunks, however long its lines are."""
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")(_KEEP_BYTES), True)
    line = 1
    for chunk in chain(read_chunks(path, size), [b""]):
        text = decoder.decode(chunk, final=not chunk)
        if bad := _NOT_TEXT.search(text):
            raise not_utf8(path, line + text.count("\n", 0, bad.start()))
        line += text.count("\n")
        yield text.replace("\ufeff", "")


def read_lines(path: PathLike) -> Iterator[str]:
    """Every line, blank ones too."""
    for block in read_blocks(path, 1 << 20):
        check_no_nul(path, block)
        try:
            yield from block.data.decode().split("\n")[:-1]
        except UnicodeDecodeError as error:
            raise not_utf8(path, block.line_at(error.start)) from None


@contextmanager
def write_atomically(path: PathLike | None) -> Iterator[BinaryIO]:
    """A stream that replaces ``path`` only once it is complete, compressed as its name says.

    ``None`` and ``-`` are standard output.
    """
    try:
        if path is None or str(path) == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            with _draft_of(Path(path)) as draft, xopen(draft, "wb", threads=0) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path or 'the output'}: {error.strerror}.") from None


def write_text(lines: Iterable[str], path: PathLike | None) -> None:
    with write_atomically(path) as stream:
        stream.writelines(f"{line}\n".encode() for line in lines)


def write_together(folder: Path, files: Mapping[str, Iterable[bytes]]) -> None:
    """Replace several files, and none of them until all are written."""
    with ExitStack() as drafts:
        for name, pieces in files.items():
            stream = drafts.enter_context(write_atomically(folder / name))
            stream.writelines(pieces)
            stream.flush()


def remove_drafts(folder: Path, names: Iterable[str]) -> None:
    """Remove the unfinished copies of these files that a killed process left."""
    for name in names:
        for draft in folder.glob(f".{'[0-9a-f]' * 8}.{name}"):
            draft.unlink(missing_ok=True)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    if is_stream(path):  # A rename would destroy a device or a named pipe.
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
