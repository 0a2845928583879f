import subprocess
from pathlib import Path

import pytest

from asrlm.rnnlm.folder import load_rnnlm, save_rnnlm
from asrlm.text.vocabulary import UNK
from tests.helpers import corpus_of, random_network, tokens_of

WORDS = ["<eps>", "c", "b", "a", "unseen", "#0", "<s>", "</s>"]


def export(cli, softmax, **options):
    corpus = corpus_of([["a", "b", "<unk>", "c", "d", "<unk>", "<unk>"], "abba"])
    save_rnnlm(Path("rnn"), random_network(corpus, softmax), 5.0, {})
    Path("words.txt").write_text("".join(f"{word} {n}\n" for n, word in enumerate(WORDS)))
    return cli(
        "rnnlm", "export", "rnn", "--to", "kaldi", "--words", "words.txt", "-o", "k", **options
    )


@pytest.mark.parametrize("softmax", ["class-unigram", "full"])
def test_kaldi_gives_our_log_probabilities(cli, program, softmax):
    export(cli, softmax)
    words = ["a", "c", "unseen", "b", "b"]
    Path("text").write_text(f"u {' '.join(str(WORDS.index(word)) for word in words)}\n")
    options = Path("k/special_symbol_opts.txt").read_text().split()
    files = ["k/final.raw", "k/word_embedding.final.mat", "text"]
    scores = subprocess.check_output([program("rnnlm-sentence-probs"), *options, *files]).split()[
        1:
    ]

    model = load_rnnlm(Path("rnn"), exact=True)
    tokens = tokens_of(model, words)
    expected = model.score_text(tokens) - model.unknown_penalty * (tokens[1:] == UNK)
    assert list(map(float, scores)) == pytest.approx(expected, abs=1e-3)


def test_the_folder_is_what_kaldis_script_expects_and_is_not_overwritten(cli):
    export(cli, "full")
    assert Path("k/config/words.txt").read_text() == Path("words.txt").read_text() + "<brk> 8\n"
    assert Path("k/special_symbol_opts.txt").read_text().startswith("--bos-symbol=6 --eos-symbol=7")
    assert "--overwrite" in export(cli, "full", fails=True)


def test_a_class_softmax_is_refused_with_the_remedy(cli):
    assert "--softmax class-unigram" in export(cli, "class", fails=True)
