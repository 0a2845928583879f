"""A vocabulary of every word, as a tokenizer can spell anything."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from asrlm.arrays import Bools, Ints
from asrlm.text.forms import in_capitals
from asrlm.text.vocabulary import BOS, SPECIAL_WORDS, UPPER_CASE_UNK, Spelling, Vocabulary

_MARKS = frozenset((*SPECIAL_WORDS, UPPER_CASE_UNK))


class OpenVocabulary(Vocabulary):
    """Numbers words as it meets them. ``tokens`` has each one's: at a text's start, and later."""

    mark = None

    def __init__(self, tokenizer: Any) -> None:
        super().__init__(SPECIAL_WORDS)
        self._tokenizer, self._lock = tokenizer, threading.Lock()
        self._spellings = list(SPECIAL_WORDS)
        self._lead = len(self._encode(["a"])[0])
        end = [tokenizer.eos_token_id]
        self.tokens = [*self._both_forms(SPECIAL_WORDS[:1]), ([], []), (end, end)]

    def spell(self, words: Sequence[str], written: bool = False) -> Spelling:
        """Words that are all in capitals are read in lower case, which is far more usual."""
        if in_capitals(words):
            words = [word if word in _MARKS else word.lower() for word in words]
        with self._lock:
            new = [word for word in dict.fromkeys(words) if word not in self._ids]
            self._ids.update((word, index) for index, word in enumerate(new, len(self.tokens)))
            self._spellings += new
            self.tokens += self._both_forms(new) if new else []
        return Spelling(np.arange(len(words) + 1), self.ids(words))

    def sentences(self, tokens: Ints) -> Iterator[list[int]]:
        """The ids of each sentence. Its own case decides, whatever the rest of its text has."""
        for sentence in np.split(tokens, np.flatnonzero(tokens == BOS))[1:]:
            yield self.spell([self._spellings[word] for word in sentence.tolist()]).ids.tolist()

    def knows(self, words: Sequence[str], written: bool = False) -> Bools:
        return np.ones(len(words), bool)

    def shows_ends_late(self, words: Sequence[str]) -> bool:
        return True

    def _both_forms(self, words: Sequence[str]) -> list[tuple[list[int], list[int]]]:
        later = (tokens[self._lead :] for tokens in self._encode([f"a {word}" for word in words]))
        return list(zip(self._encode(words), later, strict=True))

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        # A word that reads like one of the tokenizer's control tokens stays text.
        return self._tokenizer(list(texts), add_special_tokens=False, split_special_tokens=True)[
            "input_ids"
        ]
