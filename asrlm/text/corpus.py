"""Text as one array of word ids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from asrlm.arrays import Bytes, Ints
from asrlm.errors import InputError, require
from asrlm.files import Block, PathLike, not_utf8, read_blocks
from asrlm.kernels import kernel
from asrlm.parallel import ordered_map
from asrlm.scanning import NEWLINE, RETURN, Spans, as_array, intern, is_space
from asrlm.text.vocabulary import BOS, EOS, SPECIAL_WORDS, UNK, UPPER_CASE_UNK, Vocabulary

MAX_TOKENS = 2**31 - 1
_LINE_END = ""
_ARPA_HEADER = re.compile(rb"\\data\\\s+ngram\s+1\s*=")


@dataclass(frozen=True)
class Corpus:
    """Sentences end to end, each as ``<s> words </s>``."""

    tokens: Ints
    vocabulary: Vocabulary

    @cached_property
    def counts(self) -> Ints:
        """How often each word of the vocabulary occurs."""
        return _count(self.tokens, len(self.vocabulary))

    @property
    def sentence_count(self) -> int:
        return int(self.counts[EOS])

    @property
    def word_count(self) -> int:
        return len(self.tokens) - 2 * self.sentence_count

    def in_vocabulary(self, vocabulary: Vocabulary) -> "Corpus":
        """The same text under other ids, with ``<unk>`` for the words that those lack."""
        return Corpus(vocabulary.ids(self.vocabulary.words)[self.tokens], vocabulary)

    def most_frequent(self, size: int) -> Vocabulary:
        """The special words, then at most ``size`` others by falling frequency."""
        special = len(SPECIAL_WORDS)
        ranked = special + np.argsort(-self.counts[special:], kind="stable")
        return self.vocabulary.subset(np.concatenate([np.arange(special), ranked[:size]]))


def sentence_spans(tokens: Ints) -> tuple[Ints, Ints]:
    """Where each sentence's ``<s>`` is, and how many words and ``</s>`` follow it."""
    starts = np.flatnonzero(tokens == BOS)
    return starts, np.diff(starts, append=len(tokens)) - 1


def read_corpus(*paths: PathLike) -> Corpus:
    """Read text files that have a sentence a line."""
    ids = {word: index for index, word in enumerate(SPECIAL_WORDS)}
    aliases = {UPPER_CASE_UNK: UNK, _LINE_END: EOS}
    pieces: list[Ints] = []
    for path in paths:
        size_before = size = sum(map(len, pieces))
        for local_ids, words in ordered_map(partial(_tokenise, path), read_blocks(path)):
            known = _number_words(words, ids, aliases)
            pieces.append(_mark_sentences(local_ids, known))
            size += len(pieces[-1])
            require(size <= MAX_TOKENS, f"{path}: the text passes the limit of 2 billion tokens.")
        require(size > size_before, f"{path} has no words. Give text with a sentence a line.")
    return Corpus(np.concatenate(pieces), Vocabulary(tuple(ids)))


def _number_words(words: Iterable[str], ids: dict[str, int], aliases: dict[str, int]) -> Ints:
    numbers = [aliases[w] if w in aliases else ids.setdefault(w, len(ids)) for w in words]
    return np.array(numbers, np.int32)


def _tokenise(path: PathLike, block: Block) -> tuple[Ints, list[str]]:
    """The block's tokens as indices into a list of its distinct words."""
    if block.first_line == 1 and _ARPA_HEADER.search(block.data, 0, 1 << 14):
        raise InputError(f"{path} is an ARPA model, not text. Give text with a sentence a line.")
    if (position := block.data.find(b"\0")) >= 0:
        raise not_utf8(path, block.line_at(position))
    data = as_array(block.data)
    interned = intern(Spans(data, *_split_words(data)))
    try:
        # Files that were joined with `cat` have byte-order marks in the middle.
        return interned.ids, [word.decode("utf-8-sig") for word in interned.texts(block.data)]
    except UnicodeDecodeError as error:
        raise not_utf8(path, block.line_at(block.data.find(error.object))) from None


@kernel
def _split_words(data: Bytes) -> tuple[Ints, Ints]:
    """The span of each word, and an empty one for each line end."""
    starts, ends = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
    count = start = 0
    for position in range(len(data)):
        if is_space(data[position]):
            if start < position:
                starts[count], ends[count] = start, position
                count += 1
            if data[position] == NEWLINE or data[position] == RETURN:
                starts[count] = ends[count] = position
                count += 1
            start = position + 1
    return starts[:count], ends[:count]


@kernel
def _mark_sentences(local_ids: Ints, ids: Ints) -> Ints:
    """Put exactly one ``<s>`` and ``</s>`` around each run of words, whatever marks it had."""
    tokens = np.empty(2 * len(local_ids), np.int32)
    count = 0
    inside = False
    for local_id in local_ids:
        word = ids[local_id]
        is_word = word != BOS and word != EOS
        if is_word != inside:
            tokens[count] = BOS if is_word else EOS
            count += 1
            inside = is_word
        if is_word:
            tokens[count] = word
            count += 1
    return tokens[:count].copy()


@kernel
def _count(tokens: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for token in tokens:
        counts[token] += 1
    return counts
