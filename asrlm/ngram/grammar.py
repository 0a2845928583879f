"""Recovering a back-off model from Kaldi's ``G.fst``, whose states are its histories."""

from pathlib import Path

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import InputError, require
from asrlm.files import PathLike
from asrlm.kaldi.standard_fst import StandardFst, read_standard_fst
from asrlm.kaldi.symbols import read_symbols
from asrlm.ngram.assembly import assemble, join_rows
from asrlm.ngram.model import ABSENT, NgramModel
from asrlm.ngram.trie import Rows
from asrlm.text.vocabulary import BOS, EOS, UPPER_CASE_UNK, Vocabulary

_NONE = -1


def read_grammar(path: PathLike, words: PathLike | None) -> NgramModel:
    beside = Path(path).with_name("words.txt")
    if not (table := beside if beside.exists() else words):
        raise InputError(f"{path} holds word ids. Put its words.txt beside it.")
    fst = read_standard_fst(path)
    labels, label_of = np.unique(fst.output, return_inverse=True)
    spellings = read_symbols(table).words(labels.tolist(), str(path))
    backs_off = np.array([word in ("", "#0") for word in spellings], bool)[label_of]
    vocabulary = Vocabulary.of(w for w in spellings if w not in ("", "#0", UPPER_CASE_UNK))
    word = np.where(backs_off, _NONE, vocabulary.ids(spellings)[label_of])

    def refuse(_: object = None) -> None:
        raise InputError(f"{path} is not a back-off n-gram. Leave it out, or give its ARPA file.")

    lower, backoff = np.full(len(fst.final), _NONE), np.zeros(len(fst.final), np.float32)
    lower[fst.source[backs_off]], backoff[fst.source[backs_off]] = (
        fst.target[backs_off],
        -fst.cost[backs_off],
    )
    roots = np.flatnonzero(lower == _NONE)
    if len(roots) != 1 or np.count_nonzero(backs_off) != len(lower) - 1 or (word == BOS).any():
        refuse()
    orders = _ngrams(fst, word, backoff, int(roots[0]))
    orders[0] = _every_unigram(orders[0], len(vocabulary))
    return NgramModel(vocabulary, assemble(orders, refuse), has_suffixes=False)


def _ngrams(fst: StandardFst, word: Ints, backoff: Floats, root: int) -> list[Rows]:
    """Breadth first from the empty history, the first way into a state spells its history."""
    orders: list[Rows] = []
    seen = np.zeros(len(fst.final), bool)
    states, histories = np.array([root]), np.empty((1, 0), np.int32)
    seen[[root, fst.start]] = True
    while len(states):
        row_of = np.full(len(seen), _NONE)
        row_of[states] = np.arange(len(states))
        arcs = np.flatnonzero((row_of[fst.source] != _NONE) & (word != _NONE))
        ngrams = np.column_stack([histories[row_of[fst.source[arcs]]], word[arcs]]).astype(np.int32)
        targets, ends = fst.target[arcs], np.isfinite(fst.final[states])
        opens = ~seen[targets]
        ending = np.column_stack([histories[ends], np.full(ends.sum(), EOS, np.int32)])
        parts = [
            Rows(ngrams, -fst.cost[arcs], backoff[targets] * opens),
            Rows(ending, -fst.final[states[ends]], np.zeros(len(ending), np.float32)),
        ]
        states, histories = targets[opens], ngrams[opens]
        require(
            len(np.unique(states)) == len(states),
            "this G.fst was minimised or is no back-off n-gram. Give its ARPA file.",
        )
        if not orders and fst.start != root:
            start = np.array([[BOS]], np.int32)
            parts.append(Rows(start, np.zeros(1, np.float32), backoff[[fst.start]]))
            states, histories = np.append(states, fst.start), np.vstack([histories, start])
        seen[states] = True
        orders.append(join_rows(parts))
    return orders


def _every_unigram(found: Rows, size: int) -> Rows:
    log_prob, backoff = np.full(size, ABSENT, np.float32), np.zeros(size, np.float32)
    log_prob[found.words[:, 0]], backoff[found.words[:, 0]] = found.log_prob, found.backoff
    return Rows(np.arange(size, dtype=np.int32)[:, None], log_prob, backoff)
