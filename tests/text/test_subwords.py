import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm.evaluate.word_scores import score_words
from asrlm.rnnlm.model import RnnModel
from asrlm.text.marks import Joiner, find_mark
from asrlm.text.vocabulary import BOS
from tests.helpers import DEMO, corpus_of, next_word_probabilities, random_network

STYLES = {
    "▁": lambda pieces: ["▁" + pieces[0], *pieces[1:]],
    "@@": lambda pieces: [*(piece + "@@" for piece in pieces[:-1]), pieces[-1]],
    "+ left": lambda pieces: [pieces[0], *("+" + piece for piece in pieces[1:])],
    "+ right": lambda pieces: [*(piece + "+" for piece in pieces[:-1]), pieces[-1]],
    "+ both": lambda pieces: "+ +".join(pieces).split(),
    "<w>": lambda pieces: [*pieces, "<w>"],
}


def split(line, style):
    halves = ([word[:2], word[2:]] if len(word) > 3 else [word] for word in line.split())
    return [token for pieces in halves for token in STYLES[style](pieces)]


@given(
    st.lists(st.lists(st.text("aä'", min_size=1), min_size=1, max_size=3)),
    st.sampled_from(list(STYLES)),
)
def test_joining_undoes_marking(words, style):
    tokens = [token for pieces in words for token in STYLES[style](pieces)]
    assert Joiner(style.split()[0]).words(tokens) == tuple(map("".join, words))


def test_ordinary_words_are_not_taken_for_subwords():
    assert find_mark({"C++", "A+", "+", "is", "++UM++", "++BREATH++"}) is None
    assert Joiner("+").words(["a+", "b", "++UM++", "c", "+"]) == ("ab", "++UM++", "c", "+")
    assert find_mark({"▁", "x@@", *map(str, range(100))}) is None


def test_subword_nmts_output_joins_into_its_input(data, cli):
    marked, plain = (data / f"formats/subword/bpe_{name}.txt" for name in ("atat", "plain"))
    assert cli("subword", "join", marked).split() == plain.read_text().split()


def test_applying_and_joining_give_the_text_back(cli):
    cli("subword", "train", DEMO / "dev.txt", "--size", 120, "-o", "units.model")
    cli("subword", "train", DEMO / "dev.txt", "--size", 120, "-o", "again.model")
    assert Path("again.model").read_bytes() == Path("units.model").read_bytes()
    Path("text").write_text(text := "id-1 the Ünknown ﬁsh <unk> swims\n\nid-2\n")
    cli("subword", "apply", "text", "--units", "units.model", "--keep-ids", "-o", "split")
    assert Path("split").read_text().startswith("id-1 ▁the ▁")
    assert cli("subword", "join", "split", "--keep-ids") == text
    cli("subword", "apply", "text", "--units", "char", "-o", "letters")
    assert cli("subword", "join", "letters") == text
    assert "not in subwords" in cli("subword", "join", "text", fails=True)
    assert "alone need" in cli("subword", "train", "text", "--size", 3, "-o", "x", fails=True)


@pytest.mark.parametrize("style", STYLES)
def test_marked_texts_and_lattices_are_scored_as_they_are_and_joined(cli, style):
    lines = (DEMO / "dev.txt").read_text().splitlines()
    Path("text").write_text("".join(" ".join(split(line, style)) + "\n" for line in lines))
    cli("ngram", "train", "text", "-o", "lm.arpa")
    text, models = asrlm.read_corpus("text"), [asrlm.load_model("lm.arpa")]
    by_word, by_token = (
        asrlm.measure_perplexity(text, models, keep_subwords=keep)[0] for keep in (False, True)
    )
    assert by_word.words == sum(len(line.split()) for line in lines)
    totals = [(r.words + r.sentences) * math.log(r.perplexity) for r in (by_word, by_token)]
    assert totals[0] == pytest.approx(totals[1])

    tokens = [*split(lines[0], style), "[noise]"]
    arcs = "".join(f"{n} {n + 1} {token} 1,1,\n" for n, token in enumerate(tokens))
    Path("lat").write_text(f"u\n{arcs}{len(tokens)}\n\n")
    assert cli("rescore", "lat", "--lm", "lm.arpa") == f"u {lines[0]} [noise]\n"
    assert cli("rescore", "lat", "--lm", "lm.arpa", "--keep-subwords").split()[1:] == tokens


def test_marked_lattices_are_refused_by_a_model_of_words(cli, demo_ngram):
    tokens = split(" ".join((DEMO / "dev.txt").read_text().split()[:60]), "@@")
    arcs = "".join(f"{n} {n + 1} {token} 1,1,\n" for n, token in enumerate(tokens))
    Path("lat").write_text(f"u\n{arcs}{len(tokens)}\n\n")
    assert "subwords marked by @@" in cli("rescore", "lat", "--lm", demo_ngram, fails=True)


@pytest.fixture(scope="module")
def piece_models(tmp_path_factory):
    text, path = asrlm.read_corpus(DEMO / "dev.txt"), tmp_path_factory.mktemp("units") / "u.model"
    asrlm.write_units(asrlm.train_subwords(text, asrlm.SubwordOptions(size=60)), path)
    ngram = asrlm.train_ngram(text, asrlm.NgramOptions(units=path))
    return ngram, RnnModel(random_network(text, units=path), exact=True)


def test_a_model_gives_a_text_one_perplexity_split_or_not(piece_models):
    lines = [line.split() for line in (DEMO / "test.txt").read_text().splitlines()[:20]]
    units = piece_models[0].vocabulary.units
    marked = [[unit for word in units.split(words) for unit in word] for words in lines]
    for model in piece_models:
        plain, split = (asrlm.measure_perplexity(corpus_of(x), [model])[0] for x in (lines, marked))
        assert (split.words, split.perplexity) == (plain.words, pytest.approx(plain.perplexity))


def test_a_words_probability_includes_its_end(piece_models):
    words = ["the", "cats", "swim"]
    (ours,) = score_words(corpus_of([words]), piece_models, lambda _, log_probs, __: log_probs)
    for model, scores in zip(piece_models, ours, strict=True):
        vocabulary, so_far, history = model.vocabulary, 0, []
        opens = np.delete(vocabulary.opens_word, BOS)
        for pieces, total in zip(vocabulary.units.split(words), np.cumsum(scores), strict=False):
            for piece in pieces:
                so_far += math.log(
                    next_word_probabilities(model, history)[vocabulary.ids([piece])[0] - 1]
                )
                history.append(piece)
            ends = math.log(next_word_probabilities(model, history)[opens].sum())
            assert total == pytest.approx(so_far + ends, abs=1e-3)
