"""Reading text into a corpus."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse, islice

import numpy as np

from asrlm.arrays import Bytes, Ints
from asrlm.errors import InputError, require
from asrlm.files import Block, PathLike, check_no_nul, read_blocks
from asrlm.kaldi.fst import MAGIC as FST_MAGIC
from asrlm.kernels import kernel
from asrlm.parallel import ordered_map
from asrlm.scanning import NEWLINE, Spans, as_array, decode_spans, intern, is_space
from asrlm.text.corpus import Corpus
from asrlm.text.utterance_ids import without_ids
from asrlm.text.vocabulary import BOS, EOS, SPECIAL_WORDS, UNK, UPPER_CASE_UNK, Vocabulary

MAX_TOKENS = 2**31 - 1
_SENTENCES_AT_ONCE = 1 << 16
_ALIASES = {UPPER_CASE_UNK: UNK, "": EOS}  # A line's end is an empty word.
_BINARY_MODELS = (b"asrlm ngram\0", b"mmap lm http", FST_MAGIC)
_ARPA_HEADER = re.compile(rb"\\data\\\s+ngram\s+1\s*=")


def check_token_count(count: float) -> None:
    require(
        count <= MAX_TOKENS,
        "the text passes the limit of 2 billion tokens. `ngram train --memory` has none.",
    )


def read_corpus(*paths: PathLike, mapped: bool = False) -> Corpus:
    """Read text files that have a sentence a line.

    With ``mapped`` the ids stay in a temporary file, so the text may be larger than the memory.
    """
    reader, pieces, size = TokenReader(), [], 0
    if mapped:
        return Corpus(_map_tokens(reader.read(paths)), reader.vocabulary)
    for tokens in reader.read(paths):
        pieces.append(tokens)
        size += len(tokens)
        check_token_count(size)
    return Corpus(np.concatenate(pieces), reader.vocabulary)


def corpus_of(sentences: Iterable[str]) -> Corpus:
    """These sentences, empty ones too. Any ``<s>`` and ``</s>`` in them are dropped."""
    reader, pieces = TokenReader(), [np.empty(0, np.int32)]
    lines = (sentence.replace("\n", " ") for sentence in sentences)
    while batch := list(islice(lines, _SENTENCES_AT_ONCE)):
        text = "\n".join([*batch, ""]).encode(errors="replace")
        local_ids, words = _number_words("the sentences", Block(text, 1))
        ids = reader.number(words)[local_ids]
        ids = ids[(local_ids == words.index("")) | ((ids != BOS) & (ids != EOS))]
        pieces.append(np.insert(ids, np.flatnonzero(np.roll(ids, 1) == EOS), BOS))
    return Corpus(np.concatenate(pieces), reader.vocabulary)


def _map_tokens(pieces: Iterator[Ints]) -> Ints:
    try:
        with tempfile.TemporaryFile() as file:
            file.writelines(tokens.data for tokens in pieces)
            file.flush()
            return np.asarray(np.memmap(file, np.int32))
    except OSError as error:
        raise InputError(
            f"cannot write word ids in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with room for 4 bytes a word."
        ) from None


class TokenReader:
    """Numbers words as it meets them."""

    def __init__(self) -> None:
        self._words = list(SPECIAL_WORDS)
        self._ids = {word: index for index, word in enumerate(SPECIAL_WORDS)} | _ALIASES

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(tuple(self._words))

    def read(self, paths: Sequence[PathLike], block_bytes: int = 1 << 23) -> Iterator[Ints]:
        """The tokens of whole sentences, a block of text at a time."""
        require(bool(paths), "name the text: files, or - for standard input.")
        for path in paths:
            found = False
            blocks = without_ids(read_blocks(path, block_bytes), path)
            for local_ids, words in ordered_map(partial(_tokenise, path), blocks):
                if len(tokens := _mark_sentences(local_ids, self.number(words))):
                    found = True
                    yield tokens
            require(found, f"{path} has no words. Give text with a sentence a line.")

    def number(self, words: list[str]) -> Ints:
        new = list(dict.fromkeys(filterfalse(self._ids.__contains__, words)))
        self._ids.update((word, index) for index, word in enumerate(new, len(self._words)))
        self._words += new
        return np.fromiter(map(self._ids.__getitem__, words), np.int32, len(words))


def _tokenise(path: PathLike, block: Block) -> tuple[Ints, list[str]]:
    if block.first_line == 1 and _ARPA_HEADER.search(block.data, 0, 1 << 14):
        raise InputError(f"{path} is an ARPA model, not text. Give text with a sentence a line.")
    if block.first_line == 1 and block.data.startswith(_BINARY_MODELS):
        raise InputError(f"{path} is a binary model, not text. Give text with a sentence a line.")
    check_no_nul(path, block)
    return _number_words(path, block)


def _number_words(path: PathLike, block: Block) -> tuple[Ints, list[str]]:
    """The block's tokens as indices into a list of its distinct words."""
    data = as_array(block.data)
    interned = intern(Spans(data, *_split_words(data)))
    return interned.ids, decode_spans(interned.distinct, path, block)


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
            if data[position] == NEWLINE:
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
