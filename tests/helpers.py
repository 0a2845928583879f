import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import strategies as st

import asrlm
from asrlm.rnnlm.training.learner import Learner, random_weights
from asrlm.rnnlm.word_classes import assign_classes
from asrlm.text.selection import choose_vocabulary
from asrlm.text.units import units_named
from asrlm.text.vocabulary import BOS

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "egs" / "demo" / "data"
NEEDS_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_CUDA)]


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


def random_learner(corpus, softmax="class", seed=0, units="word", device="cpu", **more):
    """A small network whose weights are large enough for the history to matter."""
    torch.manual_seed(seed)
    spelled = corpus.in_vocabulary(
        choose_vocabulary(corpus.vocabulary, corpus.counts, None, None, units_named(units))[0]
    )
    vocabulary = spelled.vocabulary
    classes = {word: i if softmax == "full" else i % 3 for i, word in enumerate(vocabulary.words)}
    words = assign_classes(vocabulary, spelled.counts, classes)
    options = asrlm.RnnlmOptions(embedding=6, cells=10, softmax=softmax, **{"tied": False} | more)
    weights = random_weights(words, options)
    weights = {name: 0.8 * torch.randn_like(tensor) for name, tensor in weights.items()}
    return Learner(words, options, weights, torch.device(device))


def random_network(*arguments, **options):
    return random_learner(*arguments, **options).network()


def plain_log_probs(network, inputs, state=None):
    """Every word's log-probability after each input, by textbook PyTorch, and the last state."""
    output, words = network.output, network.words
    hidden, state = network.lstm(network.embedding[inputs], state)
    head = hidden @ output.head.T + output.head_bias
    logits, queries = head[:, : words.class_count], head[:, words.class_count :]
    within = output.log_share_of_class
    if network.softmax == "class":
        scores = queries @ output.words[:, :-1].T + output.words[:, -1]
        same_class = output.class_of[:, None] == output.class_of
        within = scores - scores[:, None].masked_fill(~same_class, -torch.inf).logsumexp(2)
    return logits.log_softmax(1)[:, output.class_of] + within, state
