"""Choosing the vocabulary of a new model."""

from itertools import chain

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import InputError, require
from asrlm.files import PathLike, read_fields
from asrlm.text.units import Units
from asrlm.text.vocabulary import (
    SPECIAL_WORDS,
    UNK,
    UPPER_CASE_UNK,
    Spelling,
    Vocabulary,
    are_units,
    split_words,
)


def most_frequent(vocabulary: Vocabulary, counts: Ints, size: int) -> Vocabulary:
    """The special words, then at most ``size`` others by falling frequency."""
    special = len(SPECIAL_WORDS)
    ranked = special + np.argsort(-counts[special:], kind="stable")
    return vocabulary.subset(np.concatenate([np.arange(special), ranked[:size]]))


def read_vocabulary(path: PathLike) -> Vocabulary:
    """A word a line. A number after it, as in a symbol table or a list of counts, is ignored."""
    words = []
    for line, (word, *rest) in read_fields(path):
        if rest and not (len(rest) == 1 and rest[0].isdecimal()):
            raise InputError(f"{path}, line {line}: expected one word, and perhaps a number.")
        if not (rest and (word == "<eps>" or (word[0] == "#" and word[1:].isdecimal()))):
            words.append(SPECIAL_WORDS[UNK] if word == UPPER_CASE_UNK else word)
    require(bool(words), f"{path} has no words. Give a word a line.")
    return Vocabulary.of(words)


def choose_vocabulary(
    seen: Vocabulary, counts: Ints, listed: PathLike | None, size: int | None, units: Units
) -> tuple[Vocabulary, Spelling]:
    """A model's vocabulary for a text with these words, and how it spells each of them."""
    kept = read_vocabulary(listed) if listed else seen
    ids = kept.ids(seen.words)
    require(
        not listed or counts[ids >= len(SPECIAL_WORDS)].any(),
        f"{listed} has none of the text's words. Check their language and case.",
    )
    if size is not None:
        kept = most_frequent(kept, np.bincount(ids, counts, len(kept)), size)
        ids = kept.ids(seen.words)
    if units.are_words:
        return kept, Spelling(np.arange(len(seen) + 1), ids)
    split = [kept.words] if are_units(kept.words, units) else split_words(kept.words, units)
    used = chain.from_iterable(split)
    vocabulary = Vocabulary.of([*used, *units.inventory()], units)
    return vocabulary, vocabulary.spell(kept.subset(ids).words)
