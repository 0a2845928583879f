import csv
import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm import InputError, OutputOptions, decode, read_lattices, write_results
from tests.helpers import saved
from tests.lattice.graphs import best_totals, lattices, paths_of, read

EXPECTED = {"u-1": {("a", "ä"): -1.5, (): -2}, "v": {("c",): -3}}
PLAIN = "u-1\t1\t-1.5\ta ä\nu-1\t2\t-2\t\nv\t1\t-3\tc\n"
ENTRIES = [{"text": "a ä", "score": -1.5}, {"text": "", "score": -2}, {"text": "c", "score": -3}]
MLM = {"u-1": {"hyp_2": ENTRIES[1], "ref": "a", "hyp_1": ENTRIES[0]}, "v": {"hyp_1": ENTRIES[2]}}


def totals(lists):
    return {own.key: pytest.approx(best_totals(own), abs=1e-3) for own in lists}


def write_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeffutterance\trank\tscore\twords\r\n" + PLAIN.replace("\n", "\r\n"),
        "# from model A\n" + PLAIN,
        "u-1 1 -1.5 a ä\nv 1 -3 c\nu-1 2 -2",
        json.dumps(MLM, indent=2),
        "\n".join(
            json.dumps({"id": k} | e) for k, e in zip(["u-1", "u-1", "v"], ENTRIES, strict=True)
        ),
        json.dumps({"id": "u-1", "hypotheses": ENTRIES[:2]})
        + "\n"
        + json.dumps({"id": "v"} | ENTRIES[2]),
    ],
)
def test_each_layout_in_one_file(text):
    lists = read(text)
    assert totals(lists) == EXPECTED
    assert {(own.scales.lm_scale, own.graph_kind) for own in lists} == {(0.3, "none")}


def test_a_second_score_column_is_the_lm_and_a_number_among_the_words_is_not():
    assert totals(read("u\t1\t-4\t-2\t7 a\n")) == {"u": {("7", "a"): -24}}
    assert totals(read("u\t1\t-4\t-2 a\n")) == {"u": {("-2", "a"): -4}}


def test_espnets_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(
        {
            "logdir/output.2/1best_recog/text": "u-1 a ä\n",
            "logdir/output.2/1best_recog/score": "u-1 tensor(-1.5, device='cuda:0')\n",
            "logdir/output.2/3best_recog/text": "u-1\n",
            "logdir/output.2/3best_recog/score": "u-1 tensor(-2.)\n",
            "logdir/output.10/1best_recog/text": "v c\n",
            "logdir/output.10/1best_recog/score": "v -3\n",
        }
    )
    assert list(totals(read_lattices(".")).items()) == list(EXPECTED.items())


def test_kaldis_files_are_joined_by_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"words_text": "u-1-1 a ä\nu-1-2\nv-1 c\n", "acwt": "v-1 1\nu-1-2 2\nu-1-1 0.5\n"}
    write_files(files | {"lmwt.withlm": "u-1-1 .1\nu-1-2 0\nv-1 .2\n", "lmwt.nolm": ""})
    assert totals(read_lattices(".")) == EXPECTED
    Path("acwt").write_text("v-1 1\n")
    with pytest.raises(InputError, match="differ in u-1-1, u-1-2"):
        read_lattices(".")


def test_srilms_file_is_in_log10_and_named_after_its_utterance():
    (own,) = read("-100 -2 2 <s> a b </s>\n-90 -4 1 c\n", name="sw.1.score")
    assert totals([own]) == {"sw.1": {("a", "b"): -120 * math.log(10), ("c",): -130 * math.log(10)}}


def test_nemos_lines_need_their_count_and_no_utterance_is_lost_to_nan():
    text = "a b\t-1\n\t-2\nc\tnan\nd 7\t-4\ne\tnan\nf\tnan\n"
    lists = read(text, nbest_size=2)
    assert [(own.key, *decode(own).words) for own in lists] == [
        ("1", "a", "b"),
        ("2", "d", "7"),
        ("3", "e"),
    ]
    for size, message in ((None, "--nbest-size"), (4, "ends with 2 lines")):
        with pytest.raises(InputError, match=message):
            read(text, nbest_size=size)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "w\t1\t-1,5\ta\n", "line 4: expected a score"),
        (PLAIN + "w\n", "line 4: expected `utterance rank"),
        (
            '{"id": "u", "text": "a", "score": 1}\n\n{"id": "v", "text": "a"}',
            "line 3: expected a score",
        ),
        ('{"id": "u", "text": "a", "score": 1}\n{"id": "v', "line 2: this is not JSON"),
        ("u\t1\t4.2\ta\nu\t2\t9.1\tb\n", "as costs do"),
        ("u-1 5 4 \nu-2 2 4 7 \n", "holds only ids"),
        ("NBestList1.0\n(-5) a\n", "Decipher"),
        ("u these are references\n", "Nor is it an HTK lattice, or an n-best list"),
    ],
)
def test_bad_lists_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@given(lattices(), st.sampled_from(["nbest", "json"]))
def test_what_is_written_reads_back_with_every_sequences_score(lattice, form):
    with saved("") as path:
        write_results([lattice], path, OutputOptions(to=form, nbest=10**6))
        (again,) = read_lattices(path)
    if expected := best_totals(lattice):
        assert totals([again]) == {"u": expected}
    else:
        assert (again.key, decode(again).words) == ("u", ())


def test_the_samples_of_kaldi_and_mlm_scoring(data):
    (listed,) = read_lattices(data / "formats/kaldi_lattice/edge-cases/nbest")
    assert decode(listed).words == ("the", "cap")
    assert decode(listed).score == pytest.approx(5.75 - 68.25)
    lists = read_lattices(data / "formats/nbest/mlm_scoring_dev_other_3.lm.json")
    assert [len(list(paths_of(own))) for own in lists] == [100] * 3


@pytest.mark.parametrize("header", [[], [("id", "rank", "score", "text")]])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("delimiter", "\t,;")
def test_lists_as_spreadsheets_save_them(tmp_path, delimiter, quoting, header):
    rows = [("u1", 1, -1.5, 'He said, "no"; twice'), ("u1", 2, -2.5, "he"), ("u2", 1, -3, "")]
    with (tmp_path / "lists").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([*header, *rows])
    found = map(asrlm.decode, asrlm.read_lattices(tmp_path / "lists"))
    assert [(best.key, 1, best.score, " ".join(best.words)) for best in found] == [rows[0], rows[2]]
