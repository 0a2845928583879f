"""Reading an ARPA file into a model."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from asrlm.arrays import Ints, offsets
from asrlm.errors import InputError, require
from asrlm.files import Block, PathLike, not_utf8
from asrlm.kernels import kernel
from asrlm.ngram.arpa.lines import Rows, join_rows, parse_lines, parse_rows
from asrlm.ngram.arpa.sections import read_sections
from asrlm.ngram.model import ABSENT, NgramModel
from asrlm.ngram.trie import Level, build_trie, find_word
from asrlm.parallel import ordered_map, slices
from asrlm.scanning import Interned, intern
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
        orders.append(join_rows([_contexts_only(np.empty((0, order))), *parts.pop(order)]))
        _check_size(path, order, len(orders[-1].words), size)
    while not len(orders[-1].words):
        orders.pop()
    return NgramModel(vocabulary, build_trie(_sort_levels(path, vocabulary, orders)))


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
    try:
        words = list(map(bytes.decode, listed.texts(block.data)))
    except UnicodeDecodeError as error:
        raise not_utf8(path, block.line_at(block.data.find(error.object))) from None
    if SPECIAL_WORDS[UNK] not in words and UPPER_CASE_UNK in words:
        words[words.index(UPPER_CASE_UNK)] = SPECIAL_WORDS[UNK]
    vocabulary = Vocabulary(tuple(dict.fromkeys([*SPECIAL_WORDS, *words])))
    ids = vocabulary.ids(words)

    rows = _contexts_only(np.arange(len(vocabulary))[:, None])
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


def _contexts_only(words: Ints) -> Rows:
    size = len(words)
    return Rows(words.astype(np.int32), np.full(size, np.nan, "f"), np.zeros(size, "f"))


def _sort_levels(path: PathLike, vocabulary: Vocabulary, orders: list[Rows]) -> list[Level]:
    """Sort each order under the one below, adding the contexts that the file leaves out."""
    size = len(vocabulary)
    levels = [Level(np.zeros(size, np.int32), orders[0].words[:, 0].copy(), *orders[0][1:])]
    while len(levels) < len(orders):
        rows = orders[len(levels)]
        context = _find_contexts(levels, rows.words)
        if (context < 0).any():
            absent = _contexts_only(np.unique(rows.words[context < 0, :-1], axis=0))
            levels.pop()
            orders[len(levels)] = join_rows([orders[len(levels)], absent])
            continue
        keys = context.astype(np.int64) * size + rows.words[:, -1]
        order: Ints | slice = slice(None)
        if (keys[1:] <= keys[:-1]).any():
            order = np.argsort(keys)
            if len(repeats := np.flatnonzero(np.diff(keys[order]) == 0)):
                ngram = " ".join(vocabulary.subset(rows.words[order[repeats[0]]]).words)
                raise InputError(f"{path} lists the n-gram '{ngram}' twice. Keep one.")
        columns = (context, rows.words[:, -1], rows.log_prob, rows.backoff)
        levels.append(Level(*(np.ascontiguousarray(column[order]) for column in columns)))
    return levels


def _find_contexts(levels: list[Level], ngrams: Ints) -> Ints:
    """Where the last level has all but the last word of each n-gram, or -1."""
    found = ngrams[:, 0].copy()
    for column, level in enumerate(levels[1:], 1):
        first = offsets(np.bincount(level.context, minlength=len(levels[column - 1].word)))
        jobs = [
            (found[part], ngrams[part], column, first, level.word) for part in slices(0, len(found))
        ]
        list(ordered_map(lambda job: _descend(*job), jobs))
    return found


@kernel
def _descend(nodes: Ints, ngrams: Ints, column: int, first_child: Ints, words: Ints) -> None:
    """Replace each node by its child for the word in ``column``."""
    last_node = last_word = child = -1
    for row, node in enumerate(nodes):
        if node < 0:
            continue
        if node != last_node or ngrams[row, column] != last_word:
            last_node, last_word = node, ngrams[row, column]
            child = find_word(words, first_child[node], first_child[node + 1], last_word)
        nodes[row] = child
