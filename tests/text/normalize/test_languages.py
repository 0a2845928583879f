import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

import asrlm
from asrlm import NormalizeOptions, normalize
from asrlm.text.normalize import stream
from tests.helpers import saved

PARTS = [
    *"0123459 \n.,:/-$%'\"()§@½²İßǅ\u0301\u00ad",
    " ",
    " ",
    "St. ",
    "II",
    "May ",
    "km",
    "a",
    "Mr",
]
PARTS += ["etc", "www.", ".com", "<unk>", "[noise]", "é", "كِتَاب", "أ", "ة", "٣", "ـ", "؟"]
TEXTS = st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8"), max_size=25).map("".join)


def spoken(text, language, **options):
    return normalize(text, NormalizeOptions(language=language, **options))


@settings(max_examples=600)
@given(TEXTS, st.sampled_from([("en", None), ("fi", None), ("ar", "arabic"), ("ar", "buckwalter")]))
def test_no_digit_is_left_and_normalising_twice_changes_nothing(text, kind):
    language, script = kind
    once = spoken(f"{'بيت' * (language == 'ar')}\n{text}", language, script=script)
    assert not any(map(str.isdecimal, "".join(once)))
    assert all(unicodedata.is_normalized("NFC", line) for line in once)
    if script != "buckwalter" or "".join(once).isascii():
        assert spoken("\n".join(once), language, script=script) == once


def test_arabic():
    assert spoken("أَهْـــلاً إلى مدينة ٣ و 3٪ وGoogle؟ نعم", "ar") == [
        "اهلا الي مدينه ثلاثه و ثلاثه في المائه و google",
        "نعم",
    ]


def test_arabic_hundreds_and_prefixes_are_one_word():
    assert spoken("و500 ب800", "ar") == ["وخمسمائه بثمانمائه"]


def test_buckwalter_goes_both_ways_and_its_letters_are_left_alone():
    arabic, latin = "أَهْلاً شَيْءٌ ذَهَبَ ظ ز web", ">aholAF $ayo'N *ahaba Z z @@LATweb"
    assert spoken(arabic, "ar", script="buckwalter", keep_spelling=True) == [latin]
    assert spoken(latin, "ar", script="arabic", keep_spelling=True) == [arabic]
    assert spoken("$y' *hb Z z. 'S }", "ar") == ["$y' *hb Z z 'S }"]


def test_english_is_not_forced_on_other_scripts():
    with pytest.raises(asrlm.InputError, match="Give --language"):
        normalize("ذهب الولد 3")
    with pytest.raises(asrlm.InputError, match="Buckwalter"):
        normalize(" ".join(f"{start}tAb" for start in "btvjHxdrzsSDTZEgfqklmn"))


def test_finnish():
    text = (
        "Laki tuli 1.2.2018 voimaan. Esim. EU:n 3 §:n mukaan 12:lle 10 000 € eli 2,5 % , 5. kerta."
    )
    assert spoken(text.replace("Esim", "Se on esim"), "fi") == [
        "laki tuli ensimmäinen helmikuuta kaksituhattakahdeksantoista voimaan",
        "se on esimerkiksi eun kolme pykälän mukaan kahdelletoista kymmenentuhatta euroa eli "
        "kaksi pilkku viisi prosenttia viides kerta",
    ]


def test_finnish_times_are_no_decimals_and_finnish_is_not_taken_for_english():
    assert spoken("klo 14.30", "fi") == ["kello neljätoista kolmekymmentä"]
    with pytest.raises(asrlm.InputError, match="English"):
        normalize("Tämä päivä on hyvä mutta yö näyttää vielä 5 kertaa paremmalta")


def test_vowel_signs_are_parts_of_words():
    assert spoken("हिन्दी, भाषा", "hi") == ["हिन्दी भाषा"]


def test_every_language_with_number_words_leaves_no_digit():
    for code in RbnfEngine.get_supported_languages():
        if "_" not in code and len(code) < 4:
            assert not any(map(str.isdecimal, "".join(spoken("-1 2,5 1996 123456", code)))), code


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(["One two.", "u", "three", "—", "\n", "\n", "\r\n", "é!"]), max_size=60
    ),
    st.sampled_from([{}, {"keep_lines": True}, {"keep_ids": True}, {"unwrap": True}]),
)
def test_a_file_in_pieces_gives_what_it_gives_whole(parts, chosen):
    text, options = (
        " ".join(parts).replace("! ", "! A ").replace(". ", ". A "),
        NormalizeOptions(**chosen),
    )
    text = text.replace("\n ", "\n")
    with saved(text) as path, pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "_PIECE", 24)
        patch.setattr("asrlm.parallel._limit", 1)
        asrlm.normalize_files([path], path.with_name("out"), options)
        lines = path.with_name("out").read_text().splitlines()
    assert lines == (normalize(text, options) if text else [])


def test_processes_keep_the_order_and_bad_bytes_are_placed(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "_PIECE", 64)
    (tmp_path / "raw").write_text(text := "".join(f"Line {n}.\n" for n in range(200)))
    assert cli("normalize", "raw", "--threads", 2).splitlines() == normalize(text)
    (tmp_path / "raw").write_bytes(text.encode() + b"caf\xe9\n")
    assert "raw, line 201" in cli("normalize", "raw", "-o", "out", fails=True)
    assert not (tmp_path / "out").exists()
