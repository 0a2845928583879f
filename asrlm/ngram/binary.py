"""Our own model file, which is memory-mapped. docs/formats.md gives its layout."""

import mmap
import struct
from pathlib import Path

import numpy as np

from asrlm.errors import InputError, require
from asrlm.files import PathLike, write_atomically
from asrlm.kernels import kernel
from asrlm.ngram.model import NgramModel
from asrlm.ngram.trie import Trie
from asrlm.text.units import checked_units
from asrlm.text.vocabulary import SPECIAL_WORDS, Vocabulary

MAGIC = b"asrlm ngram\0"
FORMAT_VERSION = 1
_HEADER = struct.Struct("<12sIQQQ")  # Magic, version, order, bytes of words, bytes of units.
_TYPES = ("<i8", "<i4", "<f4", "<f4", "<i4")


def write_binary(model: NgramModel, path: PathLike) -> None:
    words, units = "\n".join(model.vocabulary.words).encode(), model.vocabulary.units.stored
    with write_atomically(path) as stream:
        stream.write(_HEADER.pack(MAGIC, FORMAT_VERSION, model.order, len(words), len(units)))
        for array, kind in zip(model.trie, _TYPES, strict=True):
            stream.write(np.ascontiguousarray(array, kind).data)
        stream.write(words + units)


def read_binary(path: PathLike) -> NgramModel:
    with Path(path).open("rb") as file:
        # Private and writable only so that the arrays have the type that the kernels know.
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    try:
        return _parse(content, path)
    except (ValueError, OverflowError, struct.error):
        raise InputError(f"{path} is truncated or corrupt. Copy or convert it again.") from None


def _parse(content: mmap.mmap, path: PathLike) -> NgramModel:
    _, version, order, word_bytes, unit_bytes = _HEADER.unpack_from(content)
    require(version <= FORMAT_VERSION, f"{path} was written by a newer asrlm. Upgrade to open it.")
    first_of_order = np.frombuffer(content, _TYPES[0], order + 1, _HEADER.size)
    if not order or first_of_order[0] or (np.diff(first_of_order) <= 0).any():
        raise ValueError
    contexts, nodes = first_of_order[-2:].tolist()
    arrays, position = [first_of_order], _HEADER.size + first_of_order.nbytes
    for kind, size in zip(_TYPES[1:], (nodes, nodes, contexts, contexts + 1), strict=True):
        arrays.append(np.frombuffer(content, kind, size, position))
        position += arrays[-1].nbytes
    trie = Trie(*arrays)
    words = tuple(content[position : position + word_bytes].decode().split("\n"))
    is_whole = position + word_bytes + unit_bytes == len(content)
    has_its_words = len(words) == first_of_order[1] and words[:3] == SPECIAL_WORDS
    if not (is_whole and has_its_words and _is_sound(trie)):
        raise ValueError
    units = checked_units(content[position + word_bytes :], path)
    return NgramModel(Vocabulary(words, units), trie, has_suffixes=False)


@kernel
def _is_sound(trie: Trie) -> bool:
    """Whether every index stays within its array, which no other kernel checks."""
    sound = True
    for order in range(len(trie.first_of_order) - 1):
        sound &= trie.first_child[trie.first_of_order[order]] == trie.first_of_order[order + 1]
    for node in range(len(trie.backoff)):
        sound &= trie.first_child[node] <= trie.first_child[node + 1]
    words = trie.first_of_order[1]
    for node in range(len(trie.word)):
        sound &= (trie.word[node] >= 0) & (trie.word[node] < words)
    return sound
