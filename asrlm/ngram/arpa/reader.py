"""Reading an ARPA file into a model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import InputError, require
from asrlm.files import Block, PathLike
from asrlm.ngram.arpa import units_file
from asrlm.ngram.arpa.lines import parse_lines, parse_rows
from asrlm.ngram.arpa.sections import read_sections
from asrlm.ngram.assembly import assemble, join_rows, unscored
from asrlm.ngram.model import ABSENT, NgramModel
from asrlm.ngram.trie import Rows
from asrlm.parallel import ordered_map
from asrlm.scanning import Interned, decode_spans, intern
from asrlm.text.units import units_named
from asrlm.text.vocabulary import BOS, SPECIAL_WORDS, UNK, UPPER_CASE_UNK, Vocabulary


def read_arpa(path: PathLike) -> NgramModel:
    """Load an ARPA file, whichever toolkit wrote it."""
    sizes, sections = read_sections(path)
    block, sections = _take_unigrams(path, sections)
    vocabulary, spellings, unigrams = _read_unigrams(path, block, sizes[0])

    parts: dict[int, list[Rows]] = {order: [] for order in range(2, len(sizes) + 1)}
    for rows in ordered_map(lambda section: parse_rows(path, spellings, *section), sections):
        parts[rows.words.shape[1]].append(rows)
    orders = [unigrams]
    for order, size in enumerate(sizes[1:], 2):
        orders.append(join_rows([unscored(np.empty((0, order))), *parts.pop(order)]))
        _check_size(path, order, len(orders[-1].words), size)

    def refuse(ngram: Ints) -> None:
        words = " ".join(vocabulary.subset(ngram).words)
        raise InputError(f"{path} lists the n-gram '{words}' twice. Keep one.")

    if (beside := units_file(path)).is_file():
        vocabulary = replace(vocabulary, units=units_named(beside))
    return NgramModel(vocabulary, assemble(orders, refuse), has_suffixes=False)


def _take_unigrams(
    path: PathLike, sections: Iterator[tuple[int, Block]]
) -> tuple[Block, Iterator[tuple[int, Block]]]:
    blocks = []
    for order, block in sections:
        if order > 1:
            sections = chain([(order, block)], sections)
            break
        blocks.append(block)
    require(bool(blocks), f"{path} has no \\1-grams: section.")
    return Block(b"".join(block.data for block in blocks), blocks[0].first_line), sections


def _read_unigrams(path: PathLike, block: Block, size: int) -> tuple[Vocabulary, Interned, Rows]:
    """The vocabulary, a table from spellings to its ids, and a row for each of its words."""
    spans, log_prob, backoff = parse_lines(path, 1, block)
    _check_size(path, 1, len(log_prob), size)
    listed = intern(spans)
    if len(repeats := np.flatnonzero(listed.ids != np.arange(size))):
        line = block.line_at(spans.start[repeats[0]])
        raise InputError(f"{path}, line {line}: this word is listed twice. Keep one.")
    words = decode_spans(listed.distinct, path, block)
    if SPECIAL_WORDS[UNK] not in words and UPPER_CASE_UNK in words:
        words[words.index(UPPER_CASE_UNK)] = SPECIAL_WORDS[UNK]
    vocabulary = Vocabulary.of(words)
    ids = vocabulary.ids(words)

    rows = unscored(np.arange(len(vocabulary))[:, None])
    rows.log_prob[:], rows.log_prob[BOS] = ABSENT, 0
    rows.log_prob[ids], rows.backoff[ids] = log_prob, backoff
    return vocabulary, listed.renumbered(ids, len(vocabulary)), rows


def _check_size(path: PathLike, order: int, found: int, declared: int) -> None:
    require(found > 0 or order > 1, f"{path} has no words.")
    require(
        found == declared,
        f"{path} has {found:,} {order}-grams, but its header says {declared:,}. "
        "Copy the file again, or if you edited it, correct the header.",
    )
