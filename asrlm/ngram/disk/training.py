"""Training within a memory budget, through partitions on disk.

An n-gram of order 2 or more belongs to the partition of its last word but one. So do its suffix,
its left extensions and the other followers of its context, which is all that smoothing reads. Only
the unigrams and the discounts are shared. The results are then sorted by first word for writing.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asrlm.arrays import Floats, Ints
from asrlm.errors import InputError, require
from asrlm.files import PathLike, is_stream
from asrlm.ngram.arpa.writer import write_sections
from asrlm.ngram.counts import Counts, count_ngrams, unigram_counts
from asrlm.ngram.disk.buckets import PIECE, Buckets, Sorter
from asrlm.ngram.disk.budget import partition_words, threads_within
from asrlm.ngram.estimation import passing_cutoff, smooth_unigrams, smoothing_counts
from asrlm.ngram.options import NgramOptions
from asrlm.ngram.smoothing import Rule, counts_of_counts, rule_for, smooth
from asrlm.ngram.storage import BINARY_SUFFIX
from asrlm.parallel import at_most_threads, slices
from asrlm.text.corpus import count_tokens
from asrlm.text.reading import TokenReader
from asrlm.text.selection import choose_vocabulary
from asrlm.text.units import units_named
from asrlm.text.vocabulary import BOS, EOS, Spelling, Vocabulary, respell


def train_ngram_on_disk(
    texts: Sequence[PathLike], path: PathLike | None, options: NgramOptions, memory: int
) -> list[tuple[int, int]]:
    """Write the ARPA file that ``train_ngram`` would give, in at most ``memory`` bytes.

    Returns the number of n-grams and of contexts of each order.
    """
    require(
        not (options.grow or options.limit),
        "--memory cannot be combined with --grow or a size, which rank all n-grams at once. "
        "Use --prune with --memory.",
    )
    require(
        not (path and Path(path).suffix == BINARY_SUFFIX),
        "--memory writes ARPA. `asrlm ngram convert` makes a binary file of it.",
    )
    # Beside the output, because the usual temporary folder may itself be memory.
    parent = None if path is None or is_stream(path) else Path(path).resolve().parent
    try:
        if parent:
            parent.mkdir(parents=True, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix=".asrlm.", dir=parent) as folder,
            at_most_threads(threads_within(memory)),
        ):
            return _train(texts, path, options, memory, Path(folder))
    except BrokenPipeError:
        raise
    except OSError as error:
        where = parent or tempfile.gettempdir()
        raise InputError(f"cannot write working files in {where}: {error.strerror}.") from None


def _train(
    texts: Sequence[PathLike],
    path: PathLike | None,
    options: NgramOptions,
    memory: int,
    folder: Path,
) -> list[tuple[int, int]]:
    partition_words(np.zeros(0), options.longest, memory)  # Refuse a hopeless budget at once.
    vocabulary, spelling, times = _store_tokens(texts, options, folder / "tokens")
    partition_of = partition_words(times, options.longest, memory)
    windows = Buckets(folder / "windows", options.longest)
    if options.longest > 1:
        _cut_windows(folder / "tokens", spelling, partition_of, windows)

    unigrams = unigram_counts(times)
    known = passing_cutoff(unigrams, 1, options)
    adjusted, tallies = _survey(windows, len(vocabulary), options)
    counts = adjusted if tallies else unigrams.times
    probability, predicted = smooth_unigrams(unigrams, counts, known, options)
    rules = [rule_for(options, t, order, predicted) for order, t in enumerate(tallies, 2)]

    sorter = Sorter(folder, partition_of, known)
    words = np.flatnonzero(known).astype(np.int32)
    sorter.add_ngrams(words[:, None], probability[words])
    for bucket in windows.numbers():
        _estimate(
            _count(windows.take(bucket), len(vocabulary)), probability, rules, options, sorter
        )
    sizes = sorter.sizes()
    write_sections(vocabulary.subset(words), [size for size, _ in sizes], sorter.section, path)
    return sizes


def _store_tokens(
    texts: Sequence[PathLike], options: NgramOptions, path: Path
) -> tuple[Vocabulary, Spelling, Ints]:
    """Save the text's ids. Give the model's vocabulary, its spelling of them, and its counts."""
    reader, counts, units = TokenReader(), np.zeros(0, np.int64), units_named(options.units)
    with path.open("wb") as file:
        for tokens in reader.read(texts, block_bytes=1 << 21):
            file.write(tokens.data)
            earlier, counts = counts, count_tokens(tokens, max(len(counts), int(tokens.max()) + 1))
            counts[: len(earlier)] += earlier
    vocabulary, spelling = choose_vocabulary(
        reader.vocabulary, counts, options.vocab, options.vocab_size, units
    )
    times = np.bincount(spelling.ids, np.repeat(counts, np.diff(spelling.first)), len(vocabulary))
    return vocabulary, spelling, times.astype(np.int64)


def _cut_windows(path: Path, spelling: Spelling, partition_of: Ints, windows: Buckets) -> None:
    """File each predicted token, with the tokens before it, under the one just before."""
    tokens = np.full(windows.width - 1, EOS, np.int32)
    with path.open("rb") as file:
        while len(ids := np.fromfile(file, np.int32, PIECE)):
            tokens = np.concatenate([tokens[1 - windows.width :], respell(ids, spelling)])
            rows = sliding_window_view(tokens, windows.width)
            rows = rows[rows[:, -1] != BOS]
            windows.add(rows, partition_of[rows[:, -2]])
    path.unlink()


def _count(windows: Ints, words: int) -> list[Counts]:
    """The n-grams that end the windows. Their prefixes are elsewhere, and are only numbered."""
    orders = count_ngrams(windows.ravel(), words, windows.shape[1], stride=windows.shape[1])
    levels = [next(orders)]
    for level in orders:
        middle = levels[-1].prefix[level.suffix]
        level.prefix[0] = 0
        np.cumsum(
            (level.first_word[1:] != level.first_word[:-1]) | (middle[1:] != middle[:-1]),
            out=level.prefix[1:],
        )
        levels.append(level)
    return levels


def _survey(windows: Buckets, words: int, options: NgramOptions) -> tuple[Ints, list[Ints]]:
    """The unigrams' counts for smoothing, and each higher order's counts of counts."""
    of_unigrams = np.zeros(words, np.int32)
    tallies: dict[int, Ints] = {}
    for bucket in windows.numbers():
        first, *longer = smoothing_counts(_count(windows.read(bucket), words), options)
        of_unigrams += first
        for index, counts in enumerate(longer):
            tallies[index] = counts_of_counts(counts) + tallies.get(index, 0)
    return of_unigrams, list(tallies.values())


def _estimate(
    levels: list[Counts], lower: Floats, rules: list[Rule], options: NgramOptions, sorter: Sorter
) -> None:
    counts = smoothing_counts(levels, options)
    for order, level in enumerate(levels[1:], 2):
        keep = passing_cutoff(level, order, options)
        rule, contexts = rules[order - 2], int(level.prefix[-1]) + 1
        lower, backoff = smooth(level, counts[order - 1], keep, rule, lower, contexts)
        kept, last_context = np.flatnonzero(keep), -1
        for part in slices(0, len(kept), PIECE):
            chosen = kept[part]
            words, context = _spell(levels[:order], chosen), level.prefix[chosen]
            opens = np.flatnonzero(np.diff(context, prepend=last_context))
            sorter.add_ngrams(words, lower[chosen])
            sorter.add_contexts(words[opens, :-1], backoff[context[opens]])
            last_context = context[-1]


def _spell(levels: list[Counts], chosen: Ints) -> Ints:
    words = np.empty((len(chosen), len(levels)), np.int32)
    for column, level in enumerate(reversed(levels)):
        words[:, column], chosen = level.first_word[chosen], level.suffix[chosen]
    return words
