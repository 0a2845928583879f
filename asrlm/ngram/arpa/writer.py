"""Writing ARPA files."""

from functools import partial

import numpy as np

from asrlm.arrays import Bytes, Ints, offsets
from asrlm.files import PathLike, write_atomically
from asrlm.kernels import inner, kernel
from asrlm.ngram.model import LN_10, NgramModel
from asrlm.ngram.trie import Trie
from asrlm.parallel import ordered_map, slices
from asrlm.scanning import MINUS, NEWLINE, POINT, SPACE, TAB, ZERO, Spans, as_array

_DECIMALS = 6
_LARGEST = 999.0  # For the log of zero, which not every reader takes.
_NUMBER_BYTES = len("\t-999.") + _DECIMALS


def write_arpa(model: NgramModel, path: PathLike | None) -> None:
    """Write ``model`` to ``path``, compressed as the name says, or to standard output."""
    spelled = [word.encode() for word in model.vocabulary.words]
    bounds = offsets(np.array([len(word) for word in spelled]))
    words = Spans(as_array(b"".join(spelled)), bounds[:-1], bounds[1:])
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
    size = len(ngrams) * 2 * _NUMBER_BYTES
    for word in ngrams.ravel():
        size += words.end[word] - words.start[word] + 1
    out = np.empty(size, np.uint8)
    end = 0
    for row in range(len(ngrams)):
        node = first_node + row
        end = _put_log10(out, end, trie.log_prob[node])
        for column in range(ngrams.shape[1]):
            out[end] = SPACE if column else TAB
            end += 1
            word = ngrams[row, column]
            for position in range(words.start[word], words.end[word]):
                out[end] = words.data[position]
                end += 1
        if node < len(trie.backoff):
            out[end] = TAB
            end = _put_log10(out, end + 1, trie.backoff[node])
        out[end] = NEWLINE
        end += 1
    return out[:end]


@inner
def _put_log10(out: Bytes, end: int, natural_log: float) -> int:
    """Write the number at ``end``, and return the new end."""
    digits = int(min(abs(natural_log) / LN_10, _LARGEST) * 10**_DECIMALS + 0.5)
    if digits == 0:
        out[end] = ZERO
        return end + 1
    out[end] = MINUS
    end += natural_log < 0
    point = end + 1 + (digits >= 10 * 10**_DECIMALS) + (digits >= 100 * 10**_DECIMALS)
    for position in range(point + _DECIMALS, end - 1, -1):
        if position == point:
            out[position] = POINT
        else:
            out[position] = ZERO + digits % 10
            digits //= 10
    return point + _DECIMALS + 1
