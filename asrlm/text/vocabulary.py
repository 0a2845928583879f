"""Words and their ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bools, Ints, offsets
from asrlm.kernels import kernel
from asrlm.text.forms import Form, case_of
from asrlm.text.marks import WORD_START, Mark, find_mark
from asrlm.text.units import Units

UNK, BOS, EOS = 0, 1, 2
SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
UPPER_CASE_UNK = "<UNK>"


class Spelling(NamedTuple):
    """Word ``w`` of some list is spelled ``ids[first[w]:first[w + 1]]``."""

    first: Ints
    ids: Ints


@dataclass(frozen=True)
class Vocabulary:
    """An id is a place in ``words``, which start with ``SPECIAL_WORDS`` and are of ``units``."""

    words: tuple[str, ...]
    units: Units = field(default_factory=Units)

    @classmethod
    def of(cls, words: Iterable[str], units: Units | None = None) -> "Vocabulary":
        """The special words, then each other one of ``words`` where it first occurs."""
        return cls(tuple(dict.fromkeys(chain(SPECIAL_WORDS, words))), units or Units())

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def ids(self, words: Iterable[str]) -> Ints:
        """The id of each entry, with ``UNK`` for those that are not here."""
        id_of = self._ids.get
        return np.array([id_of(word, UNK) for word in words], np.int32)

    def subset(self, ids: Ints) -> "Vocabulary":
        return replace(self, words=tuple(self.words[index] for index in ids.tolist()))

    def spell(self, words: Sequence[str], written: bool = False) -> Spelling:
        """Whole words in this vocabulary's units, and ``written`` ones in its form too."""
        if written and (rewritten := self._rewritten(words)):
            first, ids = self.spell(rewritten[1])
            return Spelling(first[rewritten[0]], ids)
        if are_units(words, self.units):
            return Spelling(np.arange(len(words) + 1), self.ids(words))
        spelled = split_words(words, self.units)
        sizes = np.array([len(units) for units in spelled], np.int64)
        return Spelling(offsets(sizes), self.ids(chain.from_iterable(spelled)))

    def knows(self, words: Sequence[str], written: bool = False) -> Bools:
        """Which whole words are no OOVs. A literal ``<unk>`` is none."""
        if written and (rewritten := self._rewritten(words)):
            return np.logical_and.reduceat(self.knows(rewritten[1]), rewritten[0][:-1])
        if are_units(words, self.units):
            return np.array([word in self._ids for word in words], bool)
        spelled = split_words(words, self.units)
        return np.array([all(map(self.__contains__, units)) for units in spelled], bool)

    def rewrite(self, word: str) -> list[str]:
        """A written word in this vocabulary's case and punctuation."""
        return [word] if self.knows([word])[0] else self._form.rewrite(word)

    def shows_ends_late(self, words: Sequence[str]) -> bool:
        """Whether only the next unit shows that one of these distinct words has ended."""
        return self.units.mark == WORD_START and not are_units(words, self.units)

    @cached_property
    def mark(self) -> Mark | None:
        """The mark of its subwords, whether it splits words itself or was trained on split text."""
        return self.units.mark or find_mark(self.words)

    @cached_property
    def opens_word(self) -> Bools:
        """For sentencepiece's units: those that show that the word before has ended."""
        return np.array([w.startswith(WORD_START) or w in SPECIAL_WORDS for w in self.words])

    def _rewritten(self, words: Sequence[str]) -> tuple[Ints, list[str]] | None:
        """If that changes any: where each word starts, among the words that they become."""
        pairs = zip(words, self.knows(words).tolist(), strict=True)
        forms = [[word] if known else self._form.rewrite(word) or [word] for word, known in pairs]
        if (joined := list(chain.from_iterable(forms))) == list(words):
            return None
        return offsets(np.array(list(map(len, forms)))), joined

    @cached_property
    def _form(self) -> Form:
        return Form(lambda word: self.knows([word])[0], case_of(self.words))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {UPPER_CASE_UNK: UNK} | dict(zip(self.words, range(len(self)), strict=True))


def are_units(tokens: Sequence[str], units: Units) -> bool:
    """Whether these distinct tokens need no splitting, as they are words or already split."""
    return units.are_words or find_mark(tokens) == units.mark


def split_words(words: Sequence[str], units: Units) -> list[list[str]]:
    """Each word as one or more units. The special words are not split."""
    unknown = units.unknown_word()
    special = {"<unk>": unknown, UPPER_CASE_UNK: unknown, "<s>": ["<s>"], "</s>": ["</s>"]}
    pairs = zip(words, units.split(words), strict=True)
    return [special.get(word) or pieces or unknown for word, pieces in pairs]


@kernel
def respell(tokens: Ints, spelling: Spelling) -> Ints:
    """``tokens``, each replaced by its spelling."""
    size = 0
    for token in tokens:
        size += spelling.first[token + 1] - spelling.first[token]
    spelled = np.empty(size, np.int32)
    size = 0
    for token in tokens:
        for index in range(spelling.first[token], spelling.first[token + 1]):
            spelled[size] = spelling.ids[index]
            size += 1
    return spelled
