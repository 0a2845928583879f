"""The next word under a mixture of models of words."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, cast

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.generate.options import GenerateOptions
from asrlm.generate.shaping import draw_shaped, likeliest, share_out
from asrlm.models.protocol import LanguageModel, SamplingModel
from asrlm.parallel import slices
from asrlm.text.vocabulary import BOS, EOS, UNK, Vocabulary

Ranking = list[tuple[str, float]]

MOST_LOGITS = 1 << 23
_MOST_TRIES = 10


class WordVoice:
    """Its states are a list with each model's."""

    def __init__(self, models: Sequence[LanguageModel[Any]], shares: Floats) -> None:
        self._models, self._shares = models, shares / shares.sum()
        self._vocabulary = Vocabulary.of(chain.from_iterable(m.vocabulary.words for m in models))
        self._columns = [self._vocabulary.ids(model.vocabulary.words) for model in models]
        self._samples = all(hasattr(m, "sample") for m in models)

    def start(self) -> list[Any]:
        return [model.start() for model in self._models]

    def take(self, states: list[Any], rows: Ints) -> list[Any]:
        return [model.take(own, rows) for model, own in zip(self._models, states, strict=True)]

    def read(self, states: list[Any], rows: Ints, words: Sequence[str]) -> list[Any]:
        pairs = zip(self._models, states, strict=True)
        return [model.advance(own, rows, model.vocabulary.ids(words)) for model, own in pairs]

    def draw(
        self,
        states: list[Any],
        rows: Ints,
        may_end: bool,
        options: GenerateOptions,
        random: np.random.Generator,
    ) -> list[str]:
        """A model's own sampler looks at few words. The whole distribution is the last resort."""
        words, lacking = np.full(len(rows), UNK), np.arange(len(rows))
        for _ in range(_MOST_TRIES if self._samples and not options.reshapes else 0):
            words[lacking] = self._sample(states, rows[lacking], random)
            if not len(lacking := np.flatnonzero(words < EOS + (not may_end))):
                break
        for part, log_probs in self._distributions(states, rows[lacking], may_end):
            words[lacking[part]] = draw_shaped(log_probs, options, random)
        return [self._vocabulary.words[word] for word in words.tolist()]

    def rank(self, states: list[Any], rows: Ints, may_end: bool, count: int) -> list[Ranking]:
        parts = self._distributions(states, rows, may_end)
        return [own for _, part in parts for own in rankings(part, self._vocabulary, count)]

    def _sample(self, states: list[Any], rows: Ints, random: np.random.Generator) -> Ints:
        words = np.empty_like(rows)
        for index, own in share_out(self._shares, len(rows), random):
            model = cast(SamplingModel[Any], self._models[index])
            drawn = model.sample(model.take(states[index], rows[own]), random)
            words[own] = self._columns[index][drawn]
        return words

    def _distributions(
        self, states: list[Any], rows: Ints, may_end: bool
    ) -> Iterator[tuple[slice, Floats]]:
        for part in slices(0, len(rows), 1 + MOST_LOGITS // len(self._vocabulary)):
            pairs = zip(self._models, self.take(states, rows[part]), strict=True)
            each = [model.distribution(own) for model, own in pairs]
            log_probs = each[0] if len(each) == 1 else self._mixed(each)
            log_probs[:, [UNK, BOS] if may_end else [UNK, BOS, EOS]] = -np.inf
            yield part, log_probs

    def _mixed(self, each: list[Floats]) -> Floats:
        mixed = np.zeros((len(each[0]), len(self._vocabulary)), np.float32)
        for log_probs, columns, share in zip(each, self._columns, self._shares, strict=True):
            mixed[:, columns] += np.float32(share) * np.exp(log_probs)
        with np.errstate(divide="ignore"):
            return np.log(mixed)


def rankings(log_probs: Floats, vocabulary: Vocabulary, count: int) -> Iterator[Ranking]:
    """Each row's likeliest words, with their log-probabilities."""
    for row, words in zip(log_probs, likeliest(log_probs, count), strict=True):
        pairs = zip(words.tolist(), row[words].tolist(), strict=True)
        yield [(vocabulary.words[word], score) for word, score in pairs if score > -np.inf]
