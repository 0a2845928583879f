"""Kaldi's lattices."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from asrlm.arrays import Floats, Ints, Records
from asrlm.errors import InputError, require
from asrlm.files import PathLike, is_count
from asrlm.kaldi.archive import Entry
from asrlm.kaldi.fst import FINAL, ROW, Fst, encode_fst
from asrlm.kaldi.fst_text import format_text_fst
from asrlm.kaldi.symbols import SymbolTable
from asrlm.kaldi.transcripts import as_field
from asrlm.kernels import kernel
from asrlm.lattice.faults import damaged
from asrlm.lattice.formats.frames import word_frames
from asrlm.lattice.lattice import END, Alignments, Arcs, Lattice, number_words
from asrlm.lattice.options import MAX_SCORE
from asrlm.lattice.sorting import CYCLE, sort_and_trim

_NO_FAULT, _NOT_A_NUMBER, _CYCLE = range(3)
_LATTICES_TO_JUDGE = 20


def read_kaldi_lattices(
    entries: Iterable[Entry], path: PathLike, symbols: SymbolTable | None, frame_shift: float
) -> Iterator[Lattice]:
    """The entries of one archive, with times if it is word-aligned."""
    lattices = _lattices(entries, path, symbols)
    # By chance one small lattice can look aligned, or cost nothing, so a few are judged together.
    opening = list(islice(lattices, _LATTICES_TO_JUDGE))
    aligned = all(word_frames(lattice) is not None for lattice in opening)
    has_lm = any(lattice.graph.any() for lattice in opening)
    for lattice in chain(opening, lattices):
        if not (has_lm := has_lm or bool(lattice.graph.any())):
            lattice = replace(lattice, graph_kind="none")
        frames = word_frames(lattice) if aligned else None
        yield lattice if frames is None else replace(lattice, times=frames * frame_shift)


def _lattices(
    entries: Iterable[Entry], path: PathLike, symbols: SymbolTable | None
) -> Iterator[Lattice]:
    # Once an archive has shown words, a lattice whose only word is "1996" holds no ids.
    has_words = False
    for key, fst, spellings in entries:
        where = f"{path}, utterance {key}"
        if isinstance(fst, InputError):
            yield damaged(key, fst)
            continue
        if spellings is None:
            numbered, labels = _number_labels(fst.rows)
            ids = numbered.tolist()
        else:
            labels = fst.rows["label"].copy()
            has_words = has_words or not all(map(is_count, spellings[1:]))
            ids = [] if has_words else [0, *map(int, spellings[1:])]
        require(
            symbols or not any(ids),
            f"{where}: the lattice holds word ids. Name their table with --words.",
        )
        try:
            if ids:
                spellings = symbols.words(ids, where) if symbols else [""] * len(ids)
            yield _from_fst(key, fst, labels, spellings or [], where)
        except InputError as error:
            yield damaged(key, error)


@kernel
def _number_labels(rows: Records) -> tuple[Ints, Ints]:
    """The distinct labels after 0, as they first appear, and each row's index among them."""
    size = 4
    while size < 2 * len(rows) + 2:
        size *= 2
    slots, ids = np.zeros(size, np.int32), np.zeros(len(rows) + 1, np.int32)
    labels, count = np.zeros(len(rows), np.int32), 1
    for index, row in enumerate(rows):
        if row["label"]:
            slot = (row["label"] * 0x2545F4914F6CDD1D >> 32) & (size - 1)
            while slots[slot] and ids[slots[slot]] != row["label"]:
                slot = (slot + 1) & (size - 1)
            if not slots[slot]:
                slots[slot], ids[count], count = count, row["label"], count + 1
            labels[index] = slots[slot]
    return ids[:count], labels


def _from_fst(key: str, fst: Fst, labels: Ints, spellings: Sequence[str], where: str) -> Lattice:
    words, word_of_label = number_words(spellings)
    fault, arcs, costs, spans = _convert(fst.rows, fst.start, labels, word_of_label)
    require(fault != _NOT_A_NUMBER, f"{where}: a cost is NaN, or below -1e12. Decode it again.")
    require(fault != _CYCLE, f"{where}: {CYCLE}")
    return Lattice(key, words, arcs, *costs, Alignments(fst.transition_ids, *spans))


@kernel
def _convert(
    rows: Records, start: int, labels: Ints, word_of_label: Ints
) -> tuple[int, Arcs, tuple[Floats, Floats], tuple[Ints, Ints]]:
    """Any fault, then the arcs on whole paths, their two scores and their transition ids."""
    source, target, row_of = np.empty((3, len(rows)), np.int32)
    fault, count, end = _NO_FAULT, 0, max(start, 0) + 1
    for index, row in enumerate(rows):
        if not (row["graph"] >= -MAX_SCORE and row["acoustic"] >= -MAX_SCORE):
            fault = _NOT_A_NUMBER
        elif start >= 0 and max(row["graph"], row["acoustic"]) <= MAX_SCORE:
            source[count], target[count], row_of[count] = row["source"], row["target"], index
            count, end = count + 1, max(end, row["source"] + 1, row["target"] + 1)
    for arc in range(count):
        target[arc] = end if target[arc] == FINAL else target[arc]
    kept, number, acyclic = sort_and_trim(source[:count], target[:count], max(start, 0), end)

    size = len(kept) if acyclic else 0
    arcs = Arcs(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32))
    graph, acoustic = np.empty(size, np.float32), np.empty(size, np.float32)
    ids_start, ids_end = np.empty(size, np.int32), np.empty(size, np.int32)
    for new, arc in enumerate(kept[:size]):
        row = rows[row_of[arc]]
        arcs.source[new], arcs.target[new] = number[source[arc]], number[target[arc]]
        arcs.word[new] = END if target[arc] == end else word_of_label[labels[row_of[arc]]]
        graph[new], acoustic[new] = -row["graph"], -row["acoustic"]
        ids_start[new], ids_end[new] = row["ids_start"], row["ids_end"]
    return fault if acyclic else _CYCLE, arcs, (graph, acoustic), (ids_start, ids_end)


def kaldi_entry(lattice: Lattice, symbols: SymbolTable | None, binary: bool) -> bytes:
    """The lattice as one entry of an archive. A binary one needs ``symbols``."""
    key, words = as_field(lattice.key), lattice.words
    ids = [0, 0, *symbols.ids(words[END + 1 :], f"utterance {key}")] if symbols else None
    labels = np.array(ids, np.int32) if binary else np.arange(len(words), dtype=np.int32)
    rows = _to_rows(lattice.arcs, lattice.graph, lattice.acoustic, lattice.alignments, labels)
    fst = Fst(0 if len(rows) else -1, rows, lattice.alignments.ids)
    if binary:
        return f"{key} ".encode() + encode_fst(fst)
    return f"{key} \n".encode() + format_text_fst(fst, list(map(str, ids or words))) + b"\n"


@kernel
def _to_rows(
    arcs: Arcs, graph: Floats, acoustic: Floats, alignments: Alignments, labels: Ints
) -> Records:
    rows, first = np.empty(len(graph), ROW), 0
    for arc in range(len(graph)):
        first = first if arcs.source[arc] == arcs.source[first] else arc
        place, ends = arc, arcs.word[arc] == END
        while ends and place > first:  # A state's final weight comes before its arcs.
            rows[place], place = rows[place - 1], place - 1
        row = rows[place]
        row["source"], row["target"] = arcs.source[arc], FINAL if ends else arcs.target[arc]
        row["label"], row["graph"], row["acoustic"] = (
            labels[arcs.word[arc]],
            -graph[arc],
            -acoustic[arc],
        )
        row["ids_start"], row["ids_end"] = alignments.start[arc], alignments.end[arc]
    return rows
