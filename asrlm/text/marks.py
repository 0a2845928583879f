"""Text that is already in subwords, with marks that tell how they join into words."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal, NamedTuple

Mark = Literal["▁", "@@", "+", "<w>"]

WORD_START: Mark = "▁"
WORD_END: Mark = "<w>"
LATIN = "@@LAT"  # In Buckwalter text, as in the MGB corpora, it opens a word that is not Arabic.
NOISES = (
    *("!SIL", "<sil>", "<SIL>", "<noise>", "<NOISE>", "<SPOKEN_NOISE>"),
    *("[noise]", "[NOISE]", "[laughter]", "[vocalized-noise]"),
)
_SPECIAL = frozenset({"<s>", "</s>", "<unk>", "<UNK>", "<eps>"})
# In a vocabulary of subwords about half have a mark. In one of words a few do, such as `A+`.
_LEAST_SHARE = 0.1
# Not `+` alone, and not the two of `C++` or of Sphinx's `++NOISE++`.
_PLUS = re.compile(r"\n\+(?=[^+\n])|(?<=[^+\n])\+(?=\n)")


def find_mark(tokens: Collection[str]) -> Mark | None:
    """The mark that these distinct tokens use, if they are subwords."""
    if WORD_END in tokens:
        return WORD_END
    least = _LEAST_SHARE * (len(tokens) - len(_SPECIAL))
    text = "\n".join(["", *tokens, ""])
    if text.count(f"\n{WORD_START}") >= max(least, 1):
        return WORD_START
    if text.count("@@\n") >= max(least, 1):
        return "@@"
    pluses = len(_PLUS.findall(text))
    return "+" if pluses >= max(least, 3) else None


class Piece(NamedTuple):
    """A token without its marks, and what they say. Each field may be an array of many."""

    text: Any
    joins_left: Any
    joins_right: Any
    may_join: Any


def joins(left: Piece, right: Piece) -> Any:
    """Whether two neighbours are of one word."""
    return left.may_join & right.may_join & (left.joins_right | right.joins_left)


@dataclass(frozen=True)
class Joiner:
    """Joins subwords with that ``mark``. Those in ``apart``, such as noises, join nothing."""

    mark: Mark
    apart: frozenset[str] = frozenset()

    def piece(self, token: str) -> Piece:
        return _piece(self.mark, token, token not in _SPECIAL and token not in self.apart)

    def words(self, tokens: Sequence[str]) -> tuple[str, ...]:
        pieces = list(map(self.piece, tokens))
        gaps = ("" if joins(left, right) else " " for left, right in pairwise(pieces))
        text = "".join(gap + piece.text for gap, piece in zip(["", *gaps], pieces, strict=False))
        return tuple(filter(None, text.split(" ")))


@lru_cache(1 << 16)
def _piece(mark: Mark, token: str, may_join: bool) -> Piece:
    if mark == WORD_END:
        return Piece("" if token == mark else token, True, True, may_join and token != mark)
    if mark == WORD_START:
        return Piece(token.removeprefix(mark), not token.startswith(mark), False, may_join)
    if mark == "@@":
        return Piece(token.removesuffix(mark), False, token.endswith(mark), may_join)
    left, right = (bool(_PLUS.search(end)) for end in (f"\n{token[:2]}", f"{token[-2:]}\n"))
    return Piece(token[left : len(token) - right], left, right, may_join)


def shared_mark(tokens: Collection[str], known: Iterable[Mark | None]) -> Mark | None:
    """The mark of a text or lattice with these tokens, for models with the ``known`` marks.

    A short text can look like subwords by chance, so the models' vocabularies decide. With `@@`
    and `+`, a token with no mark is a whole word, so the text needs to show none.
    """
    mark = next(filter(None, known), None)
    return mark if mark in ("@@", "+", None) or mark == find_mark(tokens) else None
