"""One bad lattice costs none of the others."""

import struct

import pytest

import asrlm
from asrlm.kaldi.fst import MAGIC
from tests.helpers import DEMO

WORDS = DEMO / "words.txt"
GOOD = "0 1 the 1,2,\n1 0,0,\n"
SLF = "VERSION=1.0\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 W=the a=-1\n"


def rescored(cli, tmp_path, source, *more):
    """The lines that a run with a fault still writes, and its messages."""
    summary = cli("rescore", source, "--lm", DEMO / "old.arpa", *more, "-o", "out", fails=True)
    assert summary.startswith("1 of the lattices")
    return (tmp_path / "out").read_text().splitlines(), cli.messages


@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("0 1 the 1,2,\n1 0 the 1,2,\n1 0,0,\n", "cycle"),
        ("0 1 the nan,2,\n1 0,0,\n", "line"),
        ("0 1 the -1e30,2,\n1 0,0,\n", "below -1e12"),
        ("0 1 the 1,2,3 4 5\n", "expected an arc"),
    ],
)
def test_a_text_lattice(cli, tmp_path, body, cause, place):
    entries = [f"u{n}\n{GOOD}\n" for n in range(3)]
    entries.insert(place, f"bad\n{body}\n")
    (tmp_path / "in").write_text("".join(entries))
    lines, messages = rescored(cli, tmp_path, "in")
    assert lines.pop(place) == "bad"
    assert lines == ["u0 the", "u1 the", "u2 the"]
    assert "utterance bad" in messages
    assert cause in messages
    with pytest.raises(asrlm.InputError, match="utterance bad"):
        list(asrlm.read_lattices(tmp_path / "in"))


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (58, 2**31 - 1, "corrupt"),
        (86, 10**8, "corrupt"),
        (14, 7, "not a Kaldi"),
        (98, 10**6, "word id"),
    ],
)
def test_a_binary_lattice(cli, tmp_path, offset, value, cause):
    (tmp_path / "text").write_text("".join(f"u{n}\n{GOOD}\n" for n in range(3)))
    asrlm.write_lattices(asrlm.read_lattices(tmp_path / "text"), tmp_path / "in", words=WORDS)
    data = bytearray((tmp_path / "in").read_bytes())
    struct.pack_into("<i", data, data.index(b"u1 " + MAGIC) + 3 + offset, value)
    (tmp_path / "in").write_bytes(data)
    lines, messages = rescored(cli, tmp_path, "in", "--words", WORDS)
    assert lines == ["u0 the", "u1", "u2 the"]
    assert "utterance u1: " in messages
    assert cause in messages


@pytest.mark.parametrize("content", [b"", SLF[:-16].encode(), b"\x1f\x8b\x08cut"])
def test_a_file_in_a_folder(cli, tmp_path, content):
    (folder := tmp_path / "lattices").mkdir()
    for name, own in (("a", SLF.encode()), ("b", content), ("c", SLF.encode())):
        (folder / f"{name}.lat").write_bytes(own)
    lines, messages = rescored(cli, tmp_path, folder)
    assert lines == ["a the", "b", "c the"]
    assert "b.lat" in messages


def test_a_repeated_id_is_named_and_both_are_kept(cli, tmp_path):
    (tmp_path / "in").write_text("".join(f"{key}\n{GOOD}\n" for key in "aba"))
    lines, messages = rescored(cli, tmp_path, "in")
    assert lines == ["a the", "b the", "a the"]
    assert "utterance a is there twice" in messages


def test_a_fault_that_most_lattices_share_stops_the_run(cli, tmp_path):
    (tmp_path / "in").write_text("".join(f"u{n}\n0 1 999999\n1\n\n" for n in range(3)))
    assert "word id 999999" in cli(
        "lattice", "convert", "in", "--words", WORDS, "-o", "out", fails=True
    )
    assert not (tmp_path / "out").exists()
