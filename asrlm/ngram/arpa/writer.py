"""Writing ARPA files."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np

from asrlm.arrays import Bytes
from asrlm.errors import require
from asrlm.files import PathLike, is_stream, write_atomically
from asrlm.kernels import kernel
from asrlm.ngram.arpa import units_file
from asrlm.ngram.assembly import with_suffixes
from asrlm.ngram.model import LN_10, NgramModel
from asrlm.ngram.trie import Rows, nodes_of, rows_of
from asrlm.parallel import ordered_map, slices
from asrlm.printing import MOST_NUMBER_BYTES, put_byte, put_float, put_span
from asrlm.scanning import NEWLINE, SPACE, TAB, Spans, spans_of
from asrlm.text.vocabulary import Vocabulary

ROWS_AT_ONCE = 1 << 16
# Rows are made by the thread that formats them.
RowMaker = Callable[[], Rows]


def write_arpa(model: NgramModel, path: PathLike | None) -> None:
    """Write ``model`` to ``path``, compressed as the name says, or to standard output."""
    model = with_suffixes(model)

    def section(order: int) -> list[RowMaker]:
        nodes = nodes_of(model.trie, order)
        parts = slices(nodes.start, nodes.stop, ROWS_AT_ONCE)
        return [partial(rows_of, model.trie, order, part) for part in parts]

    write_sections(model.vocabulary, model.sizes, section, path)


def write_sections(
    vocabulary: Vocabulary,
    sizes: Sequence[int],
    section: Callable[[int], Iterable[RowMaker]],
    path: PathLike | None,
) -> None:
    """Write a model whose n-grams of each order come from ``section``."""
    units, words = vocabulary.units, spans_of(vocabulary.words)
    require(
        units.are_words or not is_stream(path),
        "a model on smaller units keeps them in a second file. Name the model with -o.",
    )
    with ExitStack() as drafts:
        if path and not units.are_words:
            drafts.enter_context(write_atomically(units_file(path))).write(units.stored)
        stream = drafts.enter_context(write_atomically(path))
        counts = "".join(f"ngram {order}={size}\n" for order, size in enumerate(sizes, 1))
        stream.write(f"\\data\\\n{counts}".encode())
        for order in range(1, len(sizes) + 1):
            stream.write(f"\n\\{order}-grams:\n".encode())
            for lines in ordered_map(partial(_lines, words, order < len(sizes)), section(order)):
                stream.write(lines.data)
        stream.write(b"\n\\end\\\n")
    if path and units.are_words:
        units_file(path).unlink(missing_ok=True)  # It would describe the model that was replaced.


def _lines(words: Spans, with_backoffs: bool, make_rows: RowMaker) -> Bytes:
    return _format(make_rows(), words, with_backoffs)


@kernel
def _format(rows: Rows, words: Spans, with_backoffs: bool) -> Bytes:
    size = len(rows.words) * 2 * (MOST_NUMBER_BYTES + 1)
    for word in rows.words.ravel():
        size += words.end[word] - words.start[word] + 1
    out = np.empty(size, np.uint8)
    end = 0
    for row in range(len(rows.words)):
        end = put_float(out, end, rows.log_prob[row] / LN_10)
        for column in range(rows.words.shape[1]):
            end = put_byte(out, end, SPACE if column else TAB)
            end = put_span(out, end, words, rows.words[row, column])
        if with_backoffs:
            end = put_float(out, put_byte(out, end, TAB), rows.backoff[row] / LN_10)
        end = put_byte(out, end, NEWLINE)
    return out[:end]
