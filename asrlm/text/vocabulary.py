"""Words and their ids."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asrlm.arrays import Ints

UNK, BOS, EOS = 0, 1, 2
SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
UPPER_CASE_UNK = "<UNK>"


@dataclass(frozen=True)
class Vocabulary:
    """A word's id is its place in ``words``, which start with ``SPECIAL_WORDS``."""

    words: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def ids(self, words: Iterable[str]) -> Ints:
        """The id of each word, with ``UNK`` for those that are not here."""
        id_of = self._ids.get
        return np.array([id_of(word, UNK) for word in words], np.int32)

    def subset(self, ids: Ints) -> "Vocabulary":
        return Vocabulary(tuple(self.words[index] for index in ids.tolist()))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {UPPER_CASE_UNK: UNK} | dict(zip(self.words, range(len(self)), strict=True))
