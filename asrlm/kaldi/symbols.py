"""Symbol tables such as ``words.txt``: lines of ``word id``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from asrlm.errors import InputError, require
from asrlm.files import PathLike, is_count, read_fields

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
    word_of: dict[int, str] = {}
    for line, fields in read_fields(path):
        if len(fields) != 2 or not is_count(fields[1]):
            raise InputError(f"{path}, line {line}: expected a word and its id.\n{_REMEDY}")
        word, word_id = fields[0], int(fields[1])
        if (earlier := word_of.setdefault(word_id, word)) != word:
            raise InputError(f"{path}, line {line}: id {word_id} is both '{earlier}' and '{word}'.")
    require(word_of, f"{path} is empty.\n{_REMEDY}")
    return SymbolTable(path, word_of)
