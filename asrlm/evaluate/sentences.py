"""The log-probability of each sentence of a text, and of each of its words."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.evaluate.word_scores import score_words, with_mixture
from asrlm.models.protocol import Model
from asrlm.text.reading import corpus_of
from asrlm.text.vocabulary import BOS, EOS


@dataclass(frozen=True)
class SentenceScore:
    """``words`` end with ``</s>``. Scores are natural logs. Bidirectional ones are ``pseudo``."""

    words: tuple[str, ...]
    log_probs: tuple[float, ...]
    known: tuple[bool, ...]
    pseudo: bool

    @property
    def log_prob(self) -> float:
        return sum(self.log_probs)

    def as_tsv(self, key: str, per_word: bool) -> str:
        if per_word:
            rows = zip(self.log_probs, self.known, self.words, strict=True)
            return "\n".join(f"{key}\t{s:.4f}\t{1 - known}\t{word}" for s, known, word in rows)
        counts = f"{len(self.words) - 1}\t{self.known.count(False)}"
        return f"{key}\t{self.log_prob:.4f}\t{counts}\t{' '.join(self.words[:-1])}"

    def as_json(self, key: str, per_word: bool) -> str:
        name, text = "pseudo_" * self.pseudo + "log_prob", " ".join(self.words[:-1])
        fields: dict[str, object] = {"id": key, "text": text, name: round(self.log_prob, 4)}
        fields |= {"words": len(self.words) - 1, "oovs": self.known.count(False)}
        if per_word:
            rows = zip(self.words, self.log_probs, self.known, strict=True)
            fields["per_word"] = [{"word": w, name: round(s, 4), "oov": not k} for w, s, k in rows]
        return json.dumps(fields, ensure_ascii=False)


def score_sentences(
    sentences: Iterable[str],
    models: Sequence[Model],
    weights: Sequence[float] = (),
    *,
    context: bool = False,
) -> Iterator[SentenceScore]:
    """A score for each sentence, empty ones too, under the models' linear mixture."""
    corpus = corpus_of(sentences)
    spelled, pseudo = corpus.vocabulary.words, models[0].direction == "both"

    def by_sentence(tokens: Ints, log_probs: Floats, known: Bools) -> list[SentenceScore]:
        predicted = tokens[tokens != BOS]
        words = tuple(map(spelled.__getitem__, predicted.tolist()))
        scores, are_known = tuple(log_probs[-1].tolist()), tuple(known[-1].tolist())
        bounds = pairwise([0, *(np.flatnonzero(predicted == EOS) + 1).tolist()])
        return [SentenceScore(words[a:b], scores[a:b], are_known[a:b], pseudo) for a, b in bounds]

    reduce = with_mixture(by_sentence, corpus, models, weights, keep_subwords=True)
    for scores in score_words(corpus, models, reduce, context) if len(corpus.tokens) else ():
        yield from scores
