import pytest

import asrlm
from tests.helpers import corpus_of


def lexicon(text, **options):
    entries = asrlm.grapheme_lexicon(corpus_of([text.split()]), **options)
    return {word: " ".join(phones) for word, phones in entries.items()}


def test_each_letter_is_a_phone_and_buckwalters_stay_apart():
    assert lexicon("äiti Sbr sbr $y' [noise] <unk>") == {
        **{"!SIL": "SIL", "<unk>": "SPN", "[noise]": "SPN", "äiti": "ä i t i"},
        **{"Sbr": "S b r", "sbr": "s b r", "$y'": "U0024 y U0027"},
    }


@pytest.mark.parametrize("text", ["▁ta lo ▁on", "ta@@ lo on", "ta+ +lo o+ +n", "<w> ta lo <w>"])
def test_marks_are_not_spoken(text):
    assert {"t a", "l o"} <= set(lexicon(text).values())


def test_the_folder_is_whole_and_is_replaced_only_if_asked(cli, tmp_path):
    (tmp_path / "text").write_text("ab ab c\n")
    cli("lexicon", "text", "-o", "dict")
    assert "--overwrite" in cli("lexicon", "text", "-o", "dict", fails=True)
    (tmp_path / "dict/lexiconp.txt").write_text("stale 1 a\n")
    cli("lexicon", "text", "-o", "dict", "--overwrite", "--vocab-size", 1)
    assert {file.name: file.read_text() for file in (tmp_path / "dict").iterdir()} == {
        "lexicon.txt": "!SIL SIL\n<unk> SPN\nab a b\n",
        "nonsilence_phones.txt": "a\nb\n",
        "silence_phones.txt": "SIL\nSPN\n",
        "optional_silence.txt": "SIL\n",
        "extra_questions.txt": "SIL SPN\na b\n",
    }
    (tmp_path / "text").write_text("a #0 b\u00a0c\n")
    assert "'#0'" in cli("lexicon", "text", "-o", "other", fails=True)
