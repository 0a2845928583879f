"""Names and phrases to favour. Their bonus is a back-off model, so the first pass is exact."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from asrlm.errors import require
from asrlm.files import PathLike, read_fields
from asrlm.lattice.lattice import END
from asrlm.ngram.assembly import assemble, with_suffixes
from asrlm.ngram.model import NgramModel
from asrlm.ngram.trie import Rows
from asrlm.text.forms import NOT_ARABIC, bare, case_is_spelling
from asrlm.text.vocabulary import EOS, Spelling, Vocabulary

MOST_PHRASE_WORDS = 20


class _PhraseWords(Vocabulary):
    """Matches words whatever their case and punctuation, unless those are letters."""

    @cached_property
    def _may_be_arabic(self) -> bool:
        return case_is_spelling([word for word in self.words if word[0] != " "])

    def spell(self, words: Sequence[str], written: bool = False) -> Spelling:
        if case_is_spelling(words) or (
            self._may_be_arabic and not any(map(NOT_ARABIC.search, words[END + 1 :]))
        ):
            return super().spell(words)
        return Spelling(np.arange(len(words) + 1), self.ids(map(_loose, words)))


def _loose(word: str) -> str:
    """The space keeps it apart from the words that must match exactly."""
    return f" {bare(word)}"


def read_boost(path: PathLike) -> NgramModel:
    """A model in which a listed phrase scores 1 for each of its words, and all else 0."""
    listed = set()
    for line, words in read_fields(path):
        require(
            len(words) <= MOST_PHRASE_WORDS,
            f"{path}, line {line}: a phrase has at most {MOST_PHRASE_WORDS} words. "
            "Give one name or phrase a line.",
        )
        listed.add(tuple(words))
    listed |= {tuple(_loose(word) for word in phrase if bare(word)) for phrase in listed}
    vocabulary = _PhraseWords.of(sorted({word for phrase in listed for word in phrase}))
    ids = (tuple(vocabulary.ids(phrase).tolist()) for phrase in listed if phrase)
    phrases = {phrase for phrase in ids if min(phrase) > EOS}
    require(phrases, f"{path} has no words. Give one name or phrase a line.")

    def rows(ngrams: list[tuple[int, ...]], order: int) -> Rows:
        # A phrase that ends a longer one counts once, as that one.
        bonus = [order * (ngram in phrases) for ngram in ngrams]
        words = np.array(ngrams, np.int32).reshape(-1, order)
        return Rows(words, np.array(bonus, np.float32), np.zeros(len(words), np.float32))

    orders = [rows([(word,) for word in range(len(vocabulary))], 1)]
    for order in range(2, max(map(len, phrases)) + 1):
        orders.append(rows([phrase for phrase in phrases if len(phrase) == order], order))
    return with_suffixes(NgramModel(vocabulary, assemble(orders), has_suffixes=False))
