"""Cased, punctuated words in the form that a vocabulary has them."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from asrlm.text.marks import LATIN

Case = Callable[[str], str]

# Buckwalter's Arabic has letters such as ' > $ * and |, but none of these.
_PUNCTUATION = '.,;:!?"()…“”„«»¿¡،؛؟\u2013\u2014\u2018'
_PIECE = re.compile(rf"[{_PUNCTUATION}]|[^{_PUNCTUATION}]+")
_BRACKETS = "<[!+"  # These open the names of noises and marks, which keep their own case.
_INNER_CAPITAL = re.compile(r"[a-z][A-Z]")
NOT_ARABIC = re.compile("[ceBCILMOQRUWX]")
_STOP = re.compile(r".*[,?!]|[^.]*[^.]{2}\.")
_MOST_STRAYS = 0.01
_LEAST_INNER_CAPITALS = 0.1


def case_of(words: Iterable[str]) -> Case | None:
    """``str.lower`` or ``str.upper``, if nearly all of these words are so."""
    cased = [word for word in words if word[:1] not in _BRACKETS and word.lower() != word.upper()]
    for case, fits in ((str.lower, str.islower), (str.upper, str.isupper)):
        if sum(map(fits, cased)) >= (1 - _MOST_STRAYS) * len(cased):
            return case
    return None


def case_is_spelling(words: Collection[str]) -> bool:
    """Whether capitals are letters of their own, as in Buckwalter's Arabic."""
    own = [word for word in words if word[:1] not in _BRACKETS and not word.startswith(LATIN)]
    inner, foreign = (len(list(filter(sign.search, own))) for sign in (_INNER_CAPITAL, NOT_ARABIC))
    return inner >= max(2, _LEAST_INNER_CAPITALS * len(own)) and foreign <= _MOST_STRAYS * len(own)


def looks_written(words: Collection[str]) -> bool:
    """Whether these distinct words have the capitals or punctuation of written text."""
    shown = sum(bool(_STOP.fullmatch(w)) or (w[1:].islower() and w.istitle()) for w in words)
    return shown > _MOST_STRAYS * len(words) and not case_is_spelling(words)


def in_capitals(words: Iterable[str]) -> bool:
    return "".join(word for word in words if word[:1] not in _BRACKETS).isupper()


def unpunctuated(word: str) -> str:
    return word.strip(_PUNCTUATION)


def is_punctuation(word: str) -> bool:
    return not word.strip(_PUNCTUATION + "-")


def bare(word: str) -> str:
    """``word`` with no capitals, and no punctuation around it."""
    return unpunctuated(word).replace("\u2019", "'").casefold()


@dataclass(frozen=True)
class Form:
    """How some text is written: its ``case``, if it has just one, and the words that it ``has``."""

    has: Callable[[str], bool]
    case: Case | None

    @classmethod
    def of(cls, words: Iterable[str]) -> "Form":
        distinct = frozenset(words)
        return cls(distinct.__contains__, case_of(distinct))

    def rewrite(self, word: str) -> list[str]:
        """``word`` in this case. Punctuation is set apart, or dropped if the text lacks it."""
        if not self.has(word) and word[:1] not in _BRACKETS:
            word = (self.case or str)(word).replace("\u2019", "'")
        if self.has(word) or (word[:1] in _BRACKETS and word[-1:] not in _PUNCTUATION):
            return [word]
        pieces = [part for piece in _PIECE.findall(word) for part in self._parts(piece)]
        spoken = (piece for piece in pieces if piece.lower() not in ("<s>", "</s>"))
        return [piece for piece in spoken if self.has(piece) or not is_punctuation(piece)]

    def rewrite_all(self, words: Sequence[str]) -> list[str]:
        return [piece for word in words for piece in self.rewrite(word)]

    def _parts(self, word: str) -> list[str]:
        return [word] if self.has(word) else list(filter(None, word.split("-")))
