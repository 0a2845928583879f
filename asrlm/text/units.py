"""The units that a model counts: words, characters or sentencepiece's pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from asrlm.errors import InputError
from asrlm.files import PathLike, read_bytes, write_atomically
from asrlm.text.marks import WORD_END, WORD_START, Mark

_CHARACTERS = b"char\n"


@dataclass(frozen=True)
class Units:
    """``stored`` is what a model's files keep: nothing for words, else enough to split them."""

    stored: bytes = b""

    @property
    def are_words(self) -> bool:
        return not self.stored

    @property
    def mark(self) -> Mark | None:
        """What tells where a word starts or ends."""
        return None if self.are_words else WORD_END if self.stored == _CHARACTERS else WORD_START

    def __str__(self) -> str:
        return {b"": "word", _CHARACTERS: "char"}.get(self.stored, "sentencepiece")

    def split(self, words: Sequence[str]) -> list[list[str]]:
        """Characters are followed by ``WORD_END``, and pieces mark a word's start themselves."""
        if self.are_words:
            return [[word] for word in words]
        if self.stored == _CHARACTERS:
            return [[*word, WORD_END] for word in words]
        return self._sentencepiece.encode(list(words), out_type=str, num_threads=1)

    def inventory(self) -> list[str]:
        """Units that a model should know even if its text lacks them."""
        if self.are_words or self.stored == _CHARACTERS:
            return []
        return self._sentencepiece.id_to_piece(list(range(self._sentencepiece.get_piece_size())))

    def unknown_word(self) -> list[str]:
        """How a literal ``<unk>`` is spelled."""
        return ["<unk>", WORD_END] if self.stored == _CHARACTERS else ["<unk>"]

    @cached_property
    def _sentencepiece(self) -> Any:
        import sentencepiece

        return sentencepiece.SentencePieceProcessor(model_proto=self.stored)


def units_named(name: PathLike) -> Units:
    """``word``, ``char``, or the path of a sentencepiece model."""
    if str(name) in ("word", "char"):
        return Units(_CHARACTERS if str(name) == "char" else b"")
    stored = read_bytes(name)
    return checked_units(stored or b"?", name)


def write_units(units: Units, path: PathLike) -> None:
    with write_atomically(path) as stream:
        stream.write(units.stored)


def checked_units(stored: bytes, source: PathLike) -> Units:
    units = Units(_CHARACTERS if stored.split() == _CHARACTERS.split() else stored)
    try:
        units.inventory()
    except RuntimeError:
        raise InputError(
            f"{source} is not a sentencepiece model. The units are `word`, `char`, or the .model "
            "file that sentencepiece wrote."
        ) from None
    return units
