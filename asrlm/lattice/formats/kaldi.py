"""Kaldi's lattices."""

from collections.abc import Iterator, Sequence

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import InputError, require
from asrlm.files import PathLike
from asrlm.kaldi.archive import read_archive
from asrlm.kaldi.fst import FINAL, ROW, Fst, encode_fst
from asrlm.kaldi.fst_text import format_text_fst
from asrlm.kaldi.symbols import SymbolTable
from asrlm.lattice.lattice import END, EPSILON, NON_WORDS, Alignments, Arcs, Lattice
from asrlm.lattice.sorting import sort_and_trim

_NOT_SPOKEN = frozenset(("", "<eps>", "<s>", "</s>"))


def read_kaldi_lattices(path: PathLike, symbols: SymbolTable | None) -> Iterator[Lattice]:
    # Once an archive has shown words, a lattice whose only word is "1996" holds no ids.
    has_words = False
    for key, fst, spellings in read_archive(path):
        where = f"{path}, utterance {key}"
        if spellings is None:
            ids, labels = np.unique(fst.rows["label"], return_inverse=True)
            spellings = _look_up(ids.tolist(), symbols, where)
        else:
            labels = fst.rows["label"]
            has_words = has_words or not all(map(str.isdecimal, spellings[1:]))
            if not has_words:
                spellings = _look_up([0, *map(int, spellings[1:])], symbols, where)
        yield _from_fst(key, fst, labels, spellings, where)


def _look_up(ids: list[int], symbols: SymbolTable | None, where: str) -> list[str]:
    spoken = [word_id for word_id in ids if word_id]
    if spoken and symbols is None:
        raise InputError(f"{where}: the lattice holds word ids. Name their table with --words.")
    words = iter(symbols.words(spoken, where) if symbols else ())
    return [next(words) if word_id else "" for word_id in ids]


def _from_fst(key: str, fst: Fst, labels: Ints, spellings: Sequence[str], where: str) -> Lattice:
    spoken = np.array([word not in _NOT_SPOKEN for word in spellings], bool)
    words = (*NON_WORDS, *(word for word in spellings if word not in _NOT_SPOKEN))
    word_of_label = np.where(spoken, END + spoken.cumsum(), EPSILON).astype(np.int32)

    rows = fst.rows
    lower, higher = (
        np.minimum(rows["graph"], rows["acoustic"]),
        np.maximum(rows["graph"], rows["acoustic"]),
    )
    require((lower > -np.inf).all(), f"{where}: a cost is NaN or -Infinity. Decode it again.")
    possible = np.flatnonzero(higher < np.inf) if fst.start >= 0 else np.empty(0, np.int64)
    source, target, start, end = _number_states(
        rows["source"][possible], rows["target"][possible], fst.start
    )
    kept, number, acyclic = sort_and_trim(source, target, start, end)
    require(acyclic, f"{where}: the lattice has a cycle, so it is no decoder's output.")

    chosen = possible[kept]
    word = np.where(target[kept] == end, np.int32(END), word_of_label[labels[chosen]])
    return Lattice(
        key,
        words,
        Arcs(number[source[kept]], number[target[kept]], word),
        -rows["graph"][chosen],
        -rows["acoustic"][chosen],
        Alignments(fst.transition_ids, rows["ids_start"][chosen], rows["ids_end"][chosen]),
    )


def _number_states(source: Ints, target: Ints, start: int) -> tuple[Ints, Ints, int, int]:
    """Sources, targets, start and end, where final weights lead to an end above all states."""
    states = np.concatenate([source, target, [max(start, 0)]], dtype=np.int32)
    final = states == FINAL
    if states.max() > len(states):  # Text may skip numbers, which must not cost memory.
        states = np.unique(states, return_inverse=True)[1].astype(np.int32)
    end = int(states.max()) + 1
    states[final] = end
    return states[: len(source)], states[len(source) : -1], int(states[-1]), end


def kaldi_entry(lattice: Lattice, symbols: SymbolTable | None, binary: bool) -> bytes:
    """The lattice as one entry of an archive. A binary one needs ``symbols``."""
    fst, spellings = _to_fst(lattice), lattice.words
    if symbols:
        ids = [0, 0, *symbols.ids(lattice.words[END + 1 :], f"utterance {lattice.key}")]
        if binary:
            fst.rows["label"] = np.array(ids)[fst.rows["label"]]
            return f"{lattice.key} ".encode() + encode_fst(fst)
        spellings = tuple(map(str, ids))
    return f"{lattice.key} \n".encode() + format_text_fst(fst, spellings) + b"\n"


def _to_fst(lattice: Lattice) -> Fst:
    source, target, word = lattice.arcs
    rows = np.empty(len(word), ROW)
    rows["source"], rows["target"], rows["label"] = (
        source,
        np.where(word == END, FINAL, target),
        word,
    )
    rows["graph"], rows["acoustic"] = -lattice.graph, -lattice.acoustic
    ids, rows["ids_start"], rows["ids_end"] = lattice.alignments
    return Fst(
        0 if len(word) else -1, rows[np.argsort(2 * source + (word != END), kind="stable")], ids
    )
