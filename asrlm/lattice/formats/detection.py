"""Telling a file's format from its first lines."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

from asrlm.errors import require
from asrlm.files import Opened, not_utf8
from asrlm.kaldi.archive import opens_archive, read_archive
from asrlm.kaldi.fst import MAGIC
from asrlm.kaldi.script import opens_script, read_script
from asrlm.kaldi.symbols import SymbolTable
from asrlm.lattice.formats.kaldi import read_kaldi_lattices
from asrlm.lattice.formats.nbest.json_lists import read_json_lists
from asrlm.lattice.formats.nbest.spreadsheets import with_tabs
from asrlm.lattice.formats.nbest.tables import find_table_reader
from asrlm.lattice.formats.slf.reader import read_slf
from asrlm.lattice.lattice import Lattice

_LINE = re.compile(rb"^(?![ \t]*#)[^\r\n]*?\S[^\r\n]*", re.MULTILINE)
_JSON = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
_SLF = re.compile(r"\s*(VERSION|UTTERANCE|[VUNIJ]|NODES|base|lmscale|lmname|start)=")


def read_any(
    file: Opened, kind: str, symbols: SymbolTable | None, frame_shift: float, nbest_size: int | None
) -> Iterator[Lattice]:
    """``kind`` is Kaldi's ``ark`` or ``scp``, if the user named one."""
    if file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise not_utf8(file, 1)
    if b"\r" in file.head and b"\n" not in file.head and MAGIC not in file.head:
        file = Opened(file, (chunk.replace(b"\r", b"\n") for chunk in file.chunks))
    file = with_tabs(file)
    head = file.head[: 1 << 16].lstrip(b"\r\n")
    lines = [m[0].decode(errors="replace") for m in islice(_LINE.finditer(head), 3)] or [""]
    if kind == "scp" or (not kind and opens_script(lines[0].split())):
        return read_kaldi_lattices(read_script(file), file, symbols, frame_shift)
    if _JSON.match(head):
        return read_json_lists(file)
    if _SLF.match(lines[0]):
        return read_slf(file)
    require(
        not lines[0].startswith("NBestList"),
        f"{file} is in Decipher's layout. Give lines of `acoustic lm word-count words`.",
    )
    if not opens_archive(head) and (reader := find_table_reader(file, lines)):
        return reader(file, nbest_size)
    return read_kaldi_lattices(read_archive(file), file, symbols, frame_shift)
