"""Writing ARPA files."""

from functools import partial

import numpy as np

from asrlm.arrays import Bytes, Ints
from asrlm.files import PathLike, write_atomically
from asrlm.kernels import kernel
from asrlm.ngram.model import LN_10, NgramModel
from asrlm.ngram.trie import Trie
from asrlm.parallel import ordered_map, slices
from asrlm.printing import MOST_NUMBER_BYTES, put_byte, put_float, put_span
from asrlm.scanning import NEWLINE, SPACE, TAB, Spans, spans_of


def write_arpa(model: NgramModel, path: PathLike | None) -> None:
    """Write ``model`` to ``path``, compressed as the name says, or to standard output."""
    words = spans_of(model.vocabulary.words)
    with write_atomically(path) as stream:
        counts = "".join(f"ngram {order}={size}\n" for order, size in enumerate(model.sizes, 1))
        stream.write(f"\\data\\\n{counts}".encode())
        for order in range(1, len(model.sizes) + 1):
            stream.write(f"\n\\{order}-grams:\n".encode())
            nodes = slices(*model.trie.first_of_order[order - 1 : order + 1])
            for lines in ordered_map(partial(_lines, model.trie, words, order), nodes):
                stream.write(lines.data)
        stream.write(b"\n\\end\\\n")


def _lines(trie: Trie, words: Spans, order: int, part: slice) -> Bytes:
    ngrams = np.empty((part.stop - part.start, order), np.int32)
    _spell(trie, part.start, ngrams)
    return _format(trie, words, part.start, ngrams)


@kernel
def _spell(trie: Trie, first_node: int, ngrams: Ints) -> None:
    """Fill each row with the words of one node, from ``first_node`` on."""
    nodes = np.arange(first_node, first_node + len(ngrams))
    for column in range(ngrams.shape[1] - 1, -1, -1):
        parent = np.searchsorted(trie.first_child, nodes[0], side="right") - 1
        for row, node in enumerate(nodes):
            ngrams[row, column] = trie.word[node]
            while column > 0 and trie.first_child[parent + 1] <= node:
                parent += 1
            nodes[row] = parent


@kernel
def _format(trie: Trie, words: Spans, first_node: int, ngrams: Ints) -> Bytes:
    size = len(ngrams) * 2 * (MOST_NUMBER_BYTES + 1)
    for word in ngrams.ravel():
        size += words.end[word] - words.start[word] + 1
    out = np.empty(size, np.uint8)
    end = 0
    for row in range(len(ngrams)):
        node = first_node + row
        end = put_float(out, end, trie.log_prob[node] / LN_10)
        for column in range(ngrams.shape[1]):
            end = put_span(
                out, put_byte(out, end, SPACE if column else TAB), words, ngrams[row, column]
            )
        if node < len(trie.backoff):
            end = put_float(out, put_byte(out, end, TAB), trie.backoff[node] / LN_10)
        end = put_byte(out, end, NEWLINE)
    return out[:end]
