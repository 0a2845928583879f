"""Text that is already in subwords, with marks that tell how they join into words."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Mark = Literal["▁", "@@", "+", "<w>"]

WORD_START: Mark = "▁"
WORD_END: Mark = "<w>"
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


@dataclass(frozen=True)
class Joiner:
    """Joins subwords with that ``mark``. Those in ``apart``, such as noises, join nothing."""

    mark: Mark
    apart: frozenset[str] = frozenset()

    def joins(self, left: str, right: str) -> bool:
        if any(token in _SPECIAL or token in self.apart for token in (left, right)):
            return False
        if self.mark == WORD_START:
            return not right.startswith(WORD_START)
        if self.mark == WORD_END:
            return WORD_END not in (left, right)
        if self.mark == "@@":
            return left.endswith("@@")
        return _PLUS.search(f"{left[-2:]}\n{right[:2]}") is not None

    def bare(self, token: str) -> str:
        if self.mark == "+":
            return _PLUS.sub("", f"\n{token}\n").strip("\n")
        return token.removesuffix("@@") if self.mark == "@@" else token.removeprefix(self.mark)

    def spans(self, tokens: Sequence[str]) -> list[tuple[str, slice]]:
        """Each word, and the tokens that it is made of."""
        cuts = [i for i in range(len(tokens)) if not i or not self.joins(tokens[i - 1], tokens[i])]
        parts = map(slice, cuts, [*cuts[1:], len(tokens)])
        return [(word, part) for part in parts if (word := "".join(map(self.bare, tokens[part])))]

    def words(self, tokens: Sequence[str]) -> tuple[str, ...]:
        return tuple(word for word, _ in self.spans(tokens))


def shared_mark(tokens: Collection[str], known: Iterable[Mark | None]) -> Mark | None:
    """The mark of a text or lattice with these tokens, for models with the ``known`` marks.

    A short text can look like subwords by chance, so the models' vocabularies decide. With `@@`
    and `+`, a token with no mark is a whole word, so the text needs to show none.
    """
    mark = next(filter(None, known), None)
    return mark if mark in ("@@", "+", None) or mark == find_mark(tokens) else None
