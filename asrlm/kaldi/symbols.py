"""Symbol tables such as ``words.txt``: lines of ``word id``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from asrlm.errors import InputError, require
from asrlm.files import PathLike, fields_of, read_text

_ENTRIES = re.compile(r"(?:\s*+\S++[ \t]++\d{1,18}+[ \t]*+\n)*+\s*+", re.ASCII)
_REMEDY = "Pass the words.txt of the graph that made these lattices."


@dataclass(frozen=True)
class SymbolTable:
    path: PathLike
    word_of: Mapping[int, str]

    def words(self, ids: Sequence[int], where: str) -> list[str]:
        """The words for ``ids``, which come from the place that ``where`` names. 0 is empty."""
        word_of = self.word_of
        try:
            return [word_of[word_id] if word_id else "" for word_id in ids]
        except KeyError as error:
            raise InputError(
                f"{where}: word id {error.args[0]} is not in {self.path} "
                f"(last id {max(self.word_of)}).\n{_REMEDY}"
            ) from None

    def ids(self, words: Sequence[str], where: str) -> list[int]:
        try:
            return list(map(self._id_of.__getitem__, words))
        except KeyError as error:
            raise InputError(f"{where}: {error} is not in {self.path}.\n{_REMEDY}") from None

    @cached_property
    def _id_of(self) -> dict[str, int]:
        return {word: word_id for word_id, word in self.word_of.items()}


def read_symbols(path: PathLike) -> SymbolTable:
    """Nearly every command on lattices waits for this, so it takes no Python step for each line."""
    text = "".join(read_text(path, 1 << 23)) + "\n"
    sound = _ENTRIES.match(text)
    if (end := sound.end() if sound else 0) < len(text):
        line = text.count("\n", 0, end) + 1
        raise InputError(f"{path}, line {line}: expected a word and its id.\n{_REMEDY}")
    fields = fields_of(text)
    words, ids = fields[::2], list(map(int, fields[1::2]))
    word_of = dict(zip(ids, words, strict=True))
    require(word_of, f"{path} is empty.\n{_REMEDY}")
    for word_id, word in zip(ids, words, strict=True) if len(word_of) < len(ids) else ():
        if (other := word_of[word_id]) != word:
            lines = [number for number, own in enumerate(text.split("\n"), 1) if fields_of(own)]
            line = lines[list(zip(ids, words, strict=True)).index((word_id, other))]
            raise InputError(f"{path}, line {line}: id {word_id} is both '{word}' and '{other}'.")
    return SymbolTable(path, word_of)
