import gzip
import os
import re
import threading
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import files
from asrlm.errors import InputError
from asrlm.files import (
    fields_of,
    read_blocks,
    read_fields,
    read_lines,
    read_text,
    write_atomically,
    write_text,
)
from tests.helpers import saved


@given(st.text("ab \n"), st.integers(1, 9))
def test_blocks_are_whole_numbered_lines(text, size):
    with saved(text) as path:
        blocks = list(read_blocks(path, size))
    lines = [
        numbered
        for block in blocks
        for numbered in enumerate(block.data.decode().splitlines(), block.first_line)
    ]
    assert lines == list(enumerate(text.splitlines(), 1))


@given(st.text())
def test_only_ascii_white_space_separates_fields(line):
    assert fields_of(line) == re.findall(r"[^ \t-\r]+", line)


@pytest.mark.parametrize("reader", [read_blocks, read_lines, read_fields])
def test_a_line_past_the_limit_is_refused(monkeypatch, reader):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 9)
    with saved("a\n" + "b" * 9) as path, pytest.raises(InputError, match="past the limit"):
        list(reader(path))


@pytest.mark.parametrize("reader", [read_lines, partial(read_text, size=3)])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("bad", [b"\xff", b"\0", b"\xc3"])
def test_the_line_of_a_bad_byte_is_named(reader, end, bad):
    content = end.join(["ä".encode(), b"", bad])
    with saved(content) as path, pytest.raises(InputError, match="line 3: this is not UTF-8"):
        list(reader(path))


def test_an_empty_file_joined_on_adds_no_line():
    with saved("a\n\ufeff") as path:
        assert list(read_lines(path)) == ["a"]


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_compression_round_trips_and_damage_is_named(tmp_path, suffix):
    path = tmp_path / f"text{suffix}"
    write_text(map(str, range(9999)), path)
    assert list(read_fields(path))[-1] == (9999, ["9998"])
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"\xff" * 40 + whole[40:]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="truncated or corrupt"):
            list(read_fields(path))


@pytest.mark.parametrize("text", ["a b\r\nc", "a b\rc\r", "\ufeffa b\n\ufeffc\n"])
def test_line_ends_and_byte_order_marks(text):
    with saved(text) as path:
        assert list(read_fields(path)) == [(1, ["a", "b"]), (2, ["c"])]


def test_compression_is_told_by_content():
    with saved(gzip.compress(b"a b\n"), "no-suffix") as path:
        assert list(read_fields(path)) == [(1, ["a", "b"])]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_writing_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(["new"], link)
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new\n", 0o600)


def test_a_named_pipe_is_written_and_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_text, args=(["a b"], pipe), daemon=True)
    writer.start()
    assert list(read_fields(pipe)) == [(1, ["a", "b"])]
    assert pipe.is_fifo()
