"""Building a model from n-grams in any sequence, with whatever shorter ones they lack."""

from collections.abc import Callable

import numpy as np

from asrlm.arrays import Ints
from asrlm.kernels import find_firsts, kernel
from asrlm.ngram.model import NgramModel
from asrlm.ngram.queries import descend, score_rows
from asrlm.ngram.trie import (
    NO_NODE,
    Level,
    Rows,
    Trie,
    build_trie,
    child_counts,
    nodes_of,
    rows_of,
)
from asrlm.parallel import ordered_map, slices


def join_rows(parts: list[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def unscored(words: Ints) -> Rows:
    """N-grams that get the score that backing off gives them."""
    size = len(words)
    return Rows(words.astype(np.int32), np.full(size, np.nan, "f"), np.zeros(size, "f"))


def all_rows(trie: Trie) -> list[Rows]:
    return [rows_of(trie, n, nodes_of(trie, n)) for n in range(1, len(trie.first_of_order))]


def assemble(orders: list[Rows], on_repeat: Callable[[Ints], None] | None = None) -> Trie:
    """The trie of ``orders``, whose first has a row for each word in turn.

    Of an n-gram that is listed twice one copy is kept, after a call to ``on_repeat``.
    """
    words, log_prob, backoff = orders[0]
    levels = [Level(np.zeros(len(words), np.int32), words[:, 0].copy(), log_prob, backoff)]
    while len(levels) < len(orders):
        rows = orders[len(levels)]
        prefix = _find_prefixes(levels, rows.words)
        if (prefix == NO_NODE).any():
            absent = unscored(np.unique(rows.words[prefix == NO_NODE, :-1], axis=0))
            levels.pop()
            orders[len(levels)] = join_rows([orders[len(levels)], absent])
        else:
            levels.append(_sorted_level(prefix, rows, on_repeat))
    trie = build_trie(levels)
    for order, level in enumerate(levels, 1):
        if len(blank := np.flatnonzero(np.isnan(level.log_prob))):
            nodes = nodes_of(trie, order)
            trie.log_prob[nodes][blank] = score_rows(trie, rows_of(trie, order, nodes).words[blank])
    return trie


def with_suffixes(model: NgramModel) -> NgramModel:
    """The same model with every n-gram's suffix stored, which KenLM and pruning need."""
    if model.has_suffixes:
        return model
    trie = model.trie
    while absent := [(n, links) for n, links in enumerate(suffix_links(trie)) if (links < 0).any()]:
        (n, links), orders = absent[0], all_rows(trie)
        lacking = orders[n].words[links < 0]
        added = unscored(np.unique(lacking[:, 1:], axis=0))
        orders[n - 1] = join_rows([orders[n - 1], added])
        trie = assemble(orders)
    return NgramModel(model.vocabulary, trie)


def suffix_links(trie: Trie) -> list[Ints]:
    """For each order, each n-gram's index one order down without its first word, or below 0."""
    links = [np.zeros(trie.first_of_order[1], np.int32)]
    for order in range(2, len(trie.first_of_order)):
        found = words = trie.word[nodes_of(trie, order)]
        if order > 2:
            starts = trie.first_of_order[order - 3 : order - 1].tolist()
            found = np.repeat(
                np.where(links[-1] < 0, NO_NODE, links[-1] + starts[0]),
                child_counts(trie, order - 1),
            )
            _descend_all(trie.word, trie.first_child, found, words)
            found -= starts[1]
        links.append(found)
    return links


def _find_prefixes(levels: list[Level], ngrams: Ints) -> Ints:
    """Where the last level has all but the last word of each n-gram, or ``NO_NODE``."""
    if len(levels) == 1:
        return ngrams[:, 0].copy()
    # In a sorted file most n-grams share their prefix with the one before.
    firsts, run_of = _runs(ngrams)
    found = ngrams[firsts, 0]
    for column, level in enumerate(levels[1:], 1):
        first_child = np.empty(len(levels[column - 1].word) + 1, np.int32)
        find_firsts(level.prefix, 0, first_child)
        if not len(level.word):
            return np.full(len(ngrams), NO_NODE, np.int32)
        _descend_all(level.word, first_child, found, ngrams[firsts, column])
    return found[run_of]


@kernel
def _runs(ngrams: Ints) -> tuple[Ints, Ints]:
    """The first row of each run with one prefix, and each row's run."""
    firsts, run_of = np.empty(len(ngrams), np.int64), np.empty(len(ngrams), np.int32)
    count = 0
    for row in range(len(ngrams)):
        differs = row == 0
        for column in range(ngrams.shape[1] - 1):
            differs |= ngrams[row, column] != ngrams[row - 1, column]
        firsts[count] = row
        count += differs
        run_of[row] = count - 1
    return firsts[:count], run_of


def _descend_all(words: Ints, first_child: Ints, nodes: Ints, wanted: Ints) -> None:
    parts = slices(0, len(nodes))
    list(ordered_map(lambda part: descend(words, first_child, nodes[part], wanted[part]), parts))


def _sorted_level(prefix: Ints, rows: Rows, on_repeat: Callable[[Ints], None] | None) -> Level:
    level = Level(prefix, rows.words[:, -1].copy(), rows.log_prob, rows.backoff)
    keys = prefix.astype(np.int64) << 32 | level.word
    if (keys[1:] > keys[:-1]).all():
        return level
    order = np.argsort(keys)
    if len(repeats := np.flatnonzero(np.diff(keys[order]) == 0)):
        if on_repeat:
            on_repeat(rows.words[order[repeats[0]]])
        order = np.delete(order, repeats)
    return Level(*(column[order] for column in level))
