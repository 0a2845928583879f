"""The weak first-pass language model."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping


def estimate_unigram(sentences: Iterable[str]) -> dict[str, float]:
    """Relative frequencies of the words and ``</s>``, with one count for ``<unk>``."""
    counts = Counter(word for sentence in sentences for word in (*sentence.split(), "</s>"))
    counts["<unk>"] = 1
    total = counts.total()
    return {word: count / total for word, count in sorted(counts.items())}


def format_arpa(unigram: Mapping[str, float]) -> str:
    entries = [f"{math.log10(probability):.6f}\t{word}" for word, probability in unigram.items()]
    header = ["\\data\\", f"ngram 1={len(entries) + 1}", "", "\\1-grams:", "-99\t<s>"]
    return "\n".join([*header, *entries, "", "\\end\\", ""])
