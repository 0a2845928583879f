import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import InputError, decode, read_lattices, write_lattices
from asrlm.kaldi import archive
from asrlm.kaldi.symbols import read_symbols
from asrlm.lattice.paths import best_path
from tests.helpers import saved
from tests.lattice.graphs import (
    WORDS,
    WORDS_TXT,
    Arc,
    all_paths,
    as_binary,
    as_text,
    paths_of,
    read,
    small_lattices,
)

CHAIN = [Arc(0, 1, 1, 1.5, 2, (7, 8)), Arc(1, 2, 2, 1, 2), Arc(2, None, 0, 0.5, 0)]


def best_words(lattice):
    path = best_path(lattice.arcs, lattice.graph + lattice.acoustic.astype(float) / 10)
    return " ".join(lattice.spell(lattice.arcs.word[path]))


@given(
    st.lists(
        st.tuples(small_lattices(), st.sampled_from([as_text, as_binary])), min_size=1, max_size=4
    )
)
def test_a_mixed_archive_keeps_every_path(entries):
    lattices = read(b"".join(form(f"u{n}", arcs) for n, (arcs, form) in enumerate(entries)))
    assert [lattice.key for lattice in lattices] == [f"u{n}" for n in range(len(entries))]
    for lattice, (arcs, _) in zip(lattices, entries, strict=True):
        assert sorted(paths_of(lattice)) == sorted(all_paths(arcs))
        assert (lattice.arcs.source < lattice.arcs.target).all()
        assert list(lattice.arcs.source) == sorted(lattice.arcs.source)


@given(small_lattices())
def test_text_with_words_from_windows(arcs):
    content = b"\xef\xbb\xbf" + as_text("u", arcs, WORDS.__getitem__).replace(b"\n", b"\r\n")
    assert sorted(paths_of(*read(content))) == sorted(all_paths(arcs))


@pytest.mark.parametrize(
    "text",
    [
        "u\n0 1 7 1 1.5,2\n1 2 8 0\n2 3 0 2 1,2\n3 0.5,0\n\n",
        "u \n0 1 7 a 1.5,2\n1 2 8 <eps>\n2 3 0 b 1,2\n3 0.5,0",
        "\n\nu\n9 2000000000 1 1.5,2,7_8\n2000000000 4 2 1,2,\n4 0.5,0,\n9 Infinity,Infinity\n\n\n",
    ],
)
def test_other_text_forms(text):
    assert list(paths_of(*read(text))) == list(all_paths(CHAIN))


def test_entries_may_straddle_what_is_read_at_once(monkeypatch):
    monkeypatch.setattr(archive, "_CHUNK_BYTES", 7)
    monkeypatch.setattr(archive, "_MAX_KEY_BYTES", 9)
    lattices = read((as_text("t", CHAIN) + as_binary("b", CHAIN)) * 9)
    assert list(map(best_words, lattices)) == ["a b"] * 18


def test_every_truncation_is_refused():
    forked = [Arc(0, 2, 3, 1, 1), *CHAIN]
    text = as_text("u", forked)
    for content in (as_binary("u", forked), text[: text.rindex(b"2\t0.5")]):
        for size in range(len(content)):
            with pytest.raises(InputError):
                read(content[:size])


@given(
    st.sampled_from([as_text, as_binary]), st.integers(0, 999), st.binary(min_size=1, max_size=4)
)
def test_damage_gives_a_message_or_a_sound_lattice(form, place, damage):
    content = bytearray(form("u", CHAIN))
    place %= len(content)
    content[place : place + len(damage)] = damage
    with suppress(InputError):
        for lattice in read(bytes(content)):
            assert (lattice.arcs.source < lattice.arcs.target).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u\n0 1 77 1,1,\n1\n\n", r"utterance u: word id 77 is not in \S*words.txt \(last id 5\)"),
        ("u\n0 1 1\n1 0 1\n1\n\n", "utterance u: the lattice has a cycle"),
        ("u\n0 1 1\n1\n\nv\n0 1 1 nan,1,\n1\n\n", "line 6, utterance v: expected an arc"),
        ("u\n0 1 1\n1\nv\n0 1 1\n1\n\n", "line 4, utterance u: expected an arc"),
        ("0 1 1 1,1,\n1\n\n", "not a Kaldi lattice archive"),
        ("", "is empty"),
    ],
)
def test_bad_lattices_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_word_ids_need_a_table_but_a_number_among_words_does_not(tmp_path):
    (path := tmp_path / "lat").write_text("u\n0 1 5\n1\n\n")
    with pytest.raises(InputError, match="--words"):
        list(read_lattices(path))
    path.write_text("t\n0 1 in\n1\n\nu\n0 1 1996\n1\n\n")
    assert list(map(best_words, read_lattices(path))) == ["in", "1996"]


def test_a_decode_folder_is_read_in_job_order_and_must_be_whole(tmp_path):
    (tmp_path / "num_jobs").write_text("11\n")
    (tmp_path / "wer_10_0.5").write_text("%WER 1")
    for job in range(1, 12):
        (tmp_path / f"lat.{job}.gz").write_bytes(gzip.compress(f"u{job}\n\n".encode()))
    assert [lattice.key for lattice in read_lattices(tmp_path)] == [f"u{n}" for n in range(1, 12)]
    (tmp_path / "lat.4.gz").unlink()
    with pytest.raises(InputError, match=r"lacks lat\.4\.gz"):
        read_lattices(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["handwritten.txt", "compact.txt", "compact.ark", "lattice.txt", "lattice.ark"],
)
def test_edge_cases_as_kaldi_writes_them(data, name):
    folder = data / "formats/kaldi_lattice/edge-cases"
    lattices = read_lattices(folder / name, words=folder / "words.txt")
    assert list(map(best_words, lattices)) == ["the cap", "the cat sat", "", "", "the cat", "the"]


@pytest.mark.parametrize("name", ["decode", "lattices-int.txt.gz", "lattices-words.txt.gz"])
def test_best_paths_of_a_real_decoder(data, name):
    folder = data / "kaldi-indonesian"
    lattices = read_lattices(folder / name, words=folder / "words.txt")
    lines = [f"{lattice.key} {best_words(lattice)}".split() for lattice in lattices]
    assert lines == list(map(str.split, (folder / "best-path-lmwt10.txt").read_text().splitlines()))


@given(
    st.lists(small_lattices(), min_size=1, max_size=3), st.sampled_from(["binary", "ids", "words"])
)
def test_what_is_written_reads_back_with_every_path(graphs, form):
    lattices = read(b"".join(as_text("u", arcs) for arcs in graphs))
    with saved("") as path, saved(WORDS_TXT) as table:
        write_lattices(
            lattices, path, words=None if form == "words" else table, binary=form == "binary"
        )
        again = read(path.read_bytes())
    for lattice, arcs in zip(again, graphs, strict=True):
        assert sorted(paths_of(lattice)) == sorted(all_paths(arcs))


def test_specifiers_and_scripts(cli, tmp_path):
    entries = [as_binary("b", CHAIN), as_text("t ", CHAIN)]
    (tmp_path / "x.ark").write_bytes(b"".join(entries))
    (tmp_path / "x.scp").write_text(f"second x.ark:{len(entries[0]) + 2}\nfirst x.ark:2\n")
    (tmp_path / "words.txt").write_text(WORDS_TXT)
    convert = "lattice", "convert", "--words", "words.txt"
    for name in ("ark:x.ark", "ark,s,cs:x.ark", "ark:gzip -c x.ark | gunzip -c |"):
        assert cli(*convert, name) == "b a b\nt a b\n"
    for name in ("scp:x.scp", "x.scp"):
        assert cli(*convert, name) == "second a b\nfirst a b\n"
    assert "failed with status 3" in cli(*convert, "ark:cat x.ark; exit 3|", fails=True)
    for name, output in (("ark:x.ark", "x.ark"), ("scp:x.scp", "x.ark"), ("x.ark", ".")):
        assert "also an input" in cli(*convert, name, "--to", "slf", "-o", output, fails=True)


def test_a_command_runs_only_when_it_is_typed(cli, tmp_path):
    (tmp_path / "x.scp").write_text("u touch ran |\n")
    assert "never run" in cli("lattice", "info", "scp:x.scp", fails=True)
    with pytest.raises(InputError, match="run_pipes"):
        read_lattices("ark:touch ran|")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["decode", "lattices-int.txt.gz", "lattices-words.txt.gz"])
def test_kaldis_grid_of_word_error_rates(data, cli, name):
    folder = data / "kaldi-indonesian"
    inputs = folder / name, "--words", folder / "words.txt"
    scales = "--min-lmwt", 10, "--max-lmwt", 20
    lines = cli("lattice", "grid", *inputs, *scales, "--ref", folder / "text").splitlines()
    assert sorted(lines) == sorted((folder / "wer-grid.txt").read_text().splitlines())
    assert "lattice-align-words" in cli("lattice", "convert", *inputs, "--to", "ctm", fails=True)


def test_times_follow_the_frame_rate_and_the_segments(cli, tmp_path):
    (folder := tmp_path / "chain/decode").mkdir(parents=True)
    lattice = "0 1 <eps> 0,0,1_2\n1 2 a 0,0,3_4_4\n2 3 b 0,0,5\n3\n\n"
    (folder / "lat.1.gz").write_bytes(gzip.compress(f"late\n{lattice}early\n{lattice}".encode()))
    ctm = "lattice", "convert", folder, "--to", "ctm"
    assert cli(*ctm).splitlines()[:2] == ["late 1 0.02 0.03 a 1.000", "late 1 0.05 0.01 b 1.000"]
    assert cli(*ctm, "--frame-shift", 0.02).startswith("late 1 0.04 0.06 a")
    (tmp_path / "chain/frame_subsampling_factor").write_text("3\n")
    (tmp_path / "segments").write_text("early rec 2 3\nlate rec 10 11\n")
    lines = map(str.split, cli(*ctm, "--segments", "segments").splitlines())
    assert [(x[0], x[2]) for x in lines] == [("rec", t) for t in ("2.06", "2.15", "10.06", "10.15")]


@pytest.mark.parametrize(
    "text",
    [
        "0 1 a 0,0,1_2\n1 2 b 0,0,\n2\n",
        "0 1 a 0,0,1_2\n1 0,0,3\n",
        "0 1 a 0,0,1_2_2\n1 2 b 0,0,2_2_3\n2\n",
        "0 1 a 0,0,1_2\n0 1 b 0,0,1\n1\n",
    ],
)
def test_one_unaligned_lattice_takes_the_times_from_its_archive(text):
    assert [own.times for own in read(f"u\n0 1 a 0,0,1\n1\n\nv\n{text}\n")] == [None, None]


def test_the_other_writers_samples(data, cli):
    folder = data / "formats/kaldi_lattice"

    def sample(name, file):
        return next(read_lattices(folder / name / file, words=folder / name / "words.txt"))

    best = decode(sample("puigcerver_word", "lattice.ark.txt").scaled(1, 0), "mbr", details=True)
    assert " ".join(best.words) == "the dog is the man's best friend"
    assert best.confidences == pytest.approx([0.8, 0.8, 1, 1, 1, 1, 1])
    assert [round(100 * end) for _, end in best.times] == [4, 8, 12, 16, 22, 27, 33]
    assert decode(sample("puigcerver_noncompact", "input.txt")).words
    assert best_words(sample("theanolm", "lattice.lat")) == "it didn't elaborate"
    edge_cases = folder / "edge-cases"
    scripted = read_lattices(edge_cases / "compact.scp", words=edge_cases / "words.txt")
    assert list(map(best_words, scripted)) == ["the cap", "the cat sat", "", "", "the cat", "the"]


def test_an_id_with_two_words_is_named_with_its_line():
    with saved("b 2\na 1\n\na 1\nb 1\n") as path, pytest.raises(InputError) as error:
        read_symbols(path)
    assert str(error.value) == f"{path}, line 5: id 1 is both 'a' and 'b'."
