"""Training batches: shuffled passages, joined into parallel streams and cut into windows.

A passage is a few sentences in their order, and starts from a zero state. So the network learns
both to start afresh, as rescoring needs, and to use the sentences before.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asrlm.arrays import Ints, offsets, ranges
from asrlm.rnnlm.options import RnnlmOptions
from asrlm.rnnlm.training.team import Team
from asrlm.rnnlm.training.texts import Texts
from asrlm.rnnlm.word_classes import WordClasses
from asrlm.text.corpus import reverse_text
from asrlm.text.vocabulary import BOS, EOS, UNK

_FEWEST_BATCHES = 50


class Place(NamedTuple):
    """A batch's place in the run. With the seed, it decides the batch."""

    epoch: int = 0
    group: int = 0
    batch: int = 0


class Batches:
    """Each row goes on where the same row of the last batch ended, so nothing is padded."""

    def __init__(self, text: Texts, words: WordClasses, options: RnnlmOptions, team: Team) -> None:
        self._text, self._options = text, options
        self._spelling = spelling = words.vocabulary.spell(text.vocabulary.words)
        self._hidden_share, self._device = words.hidden_share.astype(np.float32), team.device
        self.units_per_epoch = int(text.counts @ np.diff(spelling.first) - text.counts[BOS])
        most_rows = self.units_per_epoch // (options.sequence_length * _FEWEST_BATCHES * team.size)
        self.rows = max(1, min(options.batch_size, most_rows)) * team.size
        self.units_per_batch = self.rows * options.sequence_length
        self.per_epoch = self.units_per_epoch / self.units_per_batch
        self.words_per_epoch = text.word_count + int(text.counts[EOS])

    def starting_at(self, start: Place) -> Iterator[tuple[Place, Tensor]]:
        """Endless batches, each with the place of the next.

        A batch holds the inputs, the targets, and whether the state is carried, each time by row.
        """
        for epoch in count(start.epoch):
            groups = self._text.epoch(np.random.default_rng([self._options.seed, epoch]))
            for group in range(start.group, len(groups)):
                random = np.random.default_rng([self._options.seed, epoch, group + 1])
                batches = self._lay_out(groups[group], random)
                for batch in range(start.batch, len(batches)):
                    yield Place(epoch, group, batch + 1), batches[batch]
                start = Place()

    def _lay_out(self, group: Ints, random: np.random.Generator) -> Tensor:
        blocks = list(self._text.read(group, self._spelling))
        if self._options.direction == "backward":
            blocks = list(map(reverse_text, blocks))
        tokens = np.concatenate(blocks)
        sentences = np.flatnonzero(tokens == BOS)
        opens = random.random(len(sentences)) * self._options.passage < 1
        opens[np.searchsorted(sentences, offsets(np.array(list(map(len, blocks))))[:-1])] = True
        starts, order = sentences[opens], random.permutation(np.count_nonzero(opens))
        sizes = np.diff(starts, append=len(tokens))[order]
        tokens = tokens[ranges(starts[order], sizes)]
        tokens[random.random(len(tokens), np.float32) < self._hidden_share[tokens]] = UNK
        carried = np.ones(len(tokens), np.int32)
        carried[offsets(sizes)[:-1]] = 0

        read = tokens != EOS
        streams = tokens[read], tokens[tokens != BOS], carried[read]
        size = -(-len(streams[0]) // self.units_per_batch) * self.units_per_batch
        filled = torch.from_numpy(np.array([np.resize(stream, size) for stream in streams]))
        windows = filled.to(self._device).view(3, self.rows, -1, self._options.sequence_length)
        windows[2, :, 0, 0] = 0
        return windows.permute(2, 0, 3, 1)
