"""Writing sentences, many side by side or one after another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

import numpy as np

from asrlm.arrays import Ints
from asrlm.generate.options import GenerateOptions
from asrlm.generate.shaping import share_out
from asrlm.generate.voices import ONE_ROW, has_whole_units, prompt_words, voices_of
from asrlm.models.protocol import Model, reads_trees
from asrlm.parallel import ordered_map
from asrlm.text.marks import Joiner

if TYPE_CHECKING:
    from asrlm.generate.selector.model import Selector

CANDIDATES = 10
_MOST_TRANSFORMER_ROWS = 64  # Each token of a sentence keeps its keys and values.


def generate_text(
    models: Sequence[Model],
    options: GenerateOptions | None = None,
    weights: Sequence[float] = (),
    selector: "Selector | None" = None,
) -> Iterator[str]:
    """Sentences from the models' linear mixture. A ``selector`` makes them one text on a topic."""
    options = options or GenerateOptions()
    if any(map(reads_trees, models)):
        options = replace(options, batch_size=min(options.batch_size, _MOST_TRANSFORMER_ROWS))
    writer = _Writer(models, weights, options)
    if options.context or selector:
        return map(writer.as_text, writer.running_text(selector))
    batches = ordered_map(writer.batch, range(0, options.count, options.batch_size))
    return map(writer.as_text, chain.from_iterable(batches))


class _Writer:
    """Its states are a list with each voice's."""

    def __init__(
        self, models: Sequence[Model], weights: Sequence[float], options: GenerateOptions
    ) -> None:
        self._voices, self._shares = voices_of(models, weights)
        self._options, self._prompt = options, prompt_words(options.prompt, models[0])
        mark = has_whole_units(models[0]) and models[0].vocabulary.mark
        self._joiner = Joiner(mark) if mark else None
        self._start = [voice.start() for voice in self._voices]

    def as_text(self, words: Sequence[str]) -> str:
        return " ".join(self._joiner.words(words) if self._joiner else words)

    def batch(self, first: int) -> list[list[str]]:
        options = self._options
        random = np.random.default_rng([options.seed, first])
        count = min(options.batch_size, options.count - first)
        return self._sentences(self._start, self._prompt, count, random)

    def running_text(self, selector: "Selector | None") -> Iterator[list[str]]:
        random, states = np.random.default_rng(self._options.seed), self._start
        before: list[list[str]] = []
        for _ in range(self._options.count):
            prompt, selects = [] if before else self._prompt, selector if before else None
            drawn = self._sentences(states, prompt, CANDIDATES if selects else 1, random)
            yield (words := drawn[selects.choose(before, drawn) if selects else 0])
            before = [*before, words][-(selector.history if selector else 1) :]
            states = self._read_text(states, [*words, "<s>"])

    def _sentences(
        self, states: list[Any], prompt: list[str], count: int, random: np.random.Generator
    ) -> list[list[str]]:
        """``count`` sentences, each after the one history in ``states``."""
        states, sentences = self._read_text(states, prompt), [prompt.copy() for _ in range(count)]
        growing, rows = sentences, np.zeros(count, np.int64)
        for length in range(len(prompt), len(prompt) + self._options.max_words):
            words = self._draw(states, rows, length >= self._options.min_words, random)
            goes_on = [word != "</s>" for word in words]
            growing, words = list(compress(growing, goes_on)), list(compress(words, goes_on))
            if not growing:
                break
            for sentence, word in zip(growing, words, strict=True):
                sentence.append(word)
            states, rows = self._read(states, rows[goes_on], words), np.arange(len(words))
        return sentences

    def _draw(
        self, states: list[Any], rows: Ints, may_end: bool, random: np.random.Generator
    ) -> list[str]:
        words = np.empty(len(rows), object)
        for index, own in share_out(self._shares, len(rows), random):
            voice = self._voices[index]
            words[own] = voice.draw(states[index], rows[own], may_end, self._options, random)
        return words.tolist()

    def _read(self, states: list[Any], rows: Ints, words: list[str]) -> list[Any]:
        return [
            voice.read(own, rows, words) for voice, own in zip(self._voices, states, strict=True)
        ]

    def _read_text(self, states: list[Any], words: list[str]) -> list[Any]:
        for word in words:
            states = self._read(states, ONE_ROW, [word])
        return states
