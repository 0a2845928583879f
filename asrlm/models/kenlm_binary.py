"""KenLM's binary files, through its own Python module."""

import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import InputError, require
from asrlm.files import PathLike
from asrlm.ngram.model import LN_10, unknown_penalty
from asrlm.rnnlm.options import Direction
from asrlm.text.vocabulary import BOS, Vocabulary


class KenlmModel:
    direction: Direction = "forward"
    gives_probabilities = True

    def __init__(self, path: PathLike) -> None:
        try:
            import kenlm
        except ImportError:
            raise InputError(
                f"{path} is a KenLM binary, so run `pip install kenlm`, or give its ARPA file."
            ) from None
        try:
            self._model = kenlm.Model(str(path))
        except OSError as error:
            raise InputError(f"KenLM cannot open {path}: {error.__cause__ or error}") from None
        self._new_state = kenlm.State
        self.order = self._model.order
        self.vocabulary = _read_vocabulary(path)
        self._model.NullContextWrite(nothing := kenlm.State())
        every_word = np.arange(len(self.vocabulary))
        self.guesses = self.score([nothing], np.zeros_like(every_word), every_word)
        self.unknown_penalty = unknown_penalty(self.guesses)

    def start(self) -> list[Any]:
        self._model.BeginSentenceWrite(state := self._new_state())
        return [state]

    def score(self, states: list[Any], rows: Ints, words: Ints) -> Floats:
        return self._step(states, rows, words, [self._new_state()] * len(words))

    def distribution(self, states: list[Any]) -> Floats:
        rows, words = np.indices((len(states), len(self.vocabulary))).reshape(2, -1)
        return self.score(states, rows, words).reshape(len(states), -1)

    def advance(self, states: list[Any], rows: Ints, words: Ints) -> list[Any]:
        self._step(states, rows, words, after := [self._new_state() for _ in words])
        return after

    def take(self, states: list[Any], rows: Ints) -> list[Any]:
        return [states[row] for row in rows.tolist()]

    def join(self, batches: Sequence[list[Any]]) -> list[Any]:
        return [state for states in batches for state in states]

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        log10s, (state,) = [], self.start()
        for word in tokens.tolist():
            before, state = state, self.start()[0]
            if word != BOS:
                log10s.append(self._model.BaseScore(before, self.vocabulary.words[word], state))
        return LN_10 * np.array(log10s)

    def _step(self, states: list[Any], rows: Ints, words: Ints, after: list[Any]) -> Floats:
        score, spelled = self._model.BaseScore, self.vocabulary.words
        steps = zip(rows.tolist(), words.tolist(), after, strict=True)
        return LN_10 * np.array(
            [score(states[row], spelled[word], new) for row, word, new in steps]
        )


def _read_vocabulary(path: PathLike) -> Vocabulary:
    """The module cannot list its words, but the file ends with them, ``<unk>`` first."""
    with (
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        start = data.rfind(b"<unk>\0", 0, data.rfind(b"\0<s>\0") + 1)
        require(start >= 0, f"{path} has no words in it. Build it again, or give its ARPA file.")
        words = data[start:-1].decode(errors="replace").split("\0")
    return Vocabulary.of(words)
