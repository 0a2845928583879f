import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from hypothesis import strategies as st

import asrlm
from asrlm.rnnlm.network import Network
from asrlm.rnnlm.word_classes import assign_classes
from asrlm.text.vocabulary import BOS

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "egs" / "demo" / "data"


def sentences(words="abcde", most=30):
    sentence = st.lists(st.sampled_from(words), min_size=1, max_size=7)
    return st.lists(sentence, min_size=1, max_size=most)


@contextmanager
def saved(content, name="input.txt"):
    """A file that holds ``content``. Fixtures cannot serve, as Hypothesis reruns a test's body."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        yield path


def corpus_of(lines):
    with saved("".join(" ".join(words) + "\n" for words in lines)) as path:
        return asrlm.read_corpus(path)


def tokens_of(model, words):
    return model.vocabulary.spell(["<s>", *words, "</s>"]).ids


def next_word_probabilities(model, history):
    """The probability of every word but ``<s>``."""
    states, row = model.start(), np.zeros(1, np.int64)
    for word in model.vocabulary.ids(history):
        states = model.advance(states, row, np.array([word], np.int32))
    words = np.delete(np.arange(len(model.vocabulary), dtype=np.int32), BOS)
    return np.exp(model.score(states, np.zeros(len(words), np.int64), words))


def random_network(corpus, softmax="class", seed=0):
    """A small network whose weights are large enough for the history to matter."""
    torch.manual_seed(seed)
    words = corpus.vocabulary.words
    classes = {word: i if softmax == "full" else i % 3 for i, word in enumerate(words)}
    network = Network(assign_classes(corpus, classes), 6, 10, softmax).initialise()
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.8)
    return network
