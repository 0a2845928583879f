import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm import InputError, read_corpus
from asrlm.text import reading
from tests.helpers import corpus_of, saved, sentences


def spelled(corpus):
    return " ".join(corpus.vocabulary.subset(corpus.tokens).words)


@given(sentences(["a", "b", "ää", "كتاب", "no\u00a0break", "<unk>"]))
def test_tokens_spell_the_text(lines):
    assert spelled(corpus_of(lines)) == " ".join(f"<s> {' '.join(line)} </s>" for line in lines)


@given(st.lists(st.lists(st.sampled_from(["a", "ä", "<s>", "</s>", "\n", "\r"]))))
def test_sentences_from_python_stay_one_each(lines):
    words = [[word for word in line if word.isalpha()] for line in lines]
    expected = " ".join(" ".join(["<s>", *line, "</s>"]) for line in words)
    assert spelled(reading.corpus_of(map(" ".join, lines))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a <unk>\nb",
        "\ufeffa <unk>\r\nb\r\n",
        "a <unk>\rb\r",
        "a <unk>\n\ufeffb\n",
        "\n\n  a\t<UNK> \n \nb\n\n",
        "<s> a <unk> </s>\n<s> </s>\nb </s>\n",
    ],
)
def test_files_as_people_save_them(text):
    with saved(text) as path:
        assert spelled(read_corpus(path)) == "<s> a <unk> </s> <s> b </s>"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "has no words"),
        (b" \n\n", "has no words"),
        (b"a\nb\ncaf\xe9\n", "line 3: this is not UTF-8"),
        ("a b\n".encode("utf-16"), "line 1: this is not UTF-8"),
        (b"\n\\data\\\nngram 1=3\n", "is an ARPA model"),
    ],
)
def test_bad_text_is_named(content, message):
    with saved(content) as path, pytest.raises(InputError, match=message):
        read_corpus(path)


def test_several_files_share_a_vocabulary():
    with saved("a b") as first, saved("b c") as second:
        corpus = read_corpus(first, second)
    assert spelled(corpus) == "<s> a b </s> <s> b c </s>"
