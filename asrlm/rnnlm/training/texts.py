"""The training texts, in the shares that they should have."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import require
from asrlm.text.corpus import Corpus
from asrlm.text.vocabulary import Spelling, Vocabulary, respell

_BLOCK_TOKENS = 1 << 11
_BLOCKS_IN_MEMORY = 1 << 9


class Texts:
    """An epoch is as long as the texts together. It repeats or samples each to reach its share."""

    def __init__(self, corpora: Sequence[Corpus], weights: Sequence[float] = ()) -> None:
        require(
            corpora and len(weights) in (0, len(corpora)),
            f"there are {len(corpora)} texts and {len(weights)} --weight. "
            "Give one weight for each text, or none.",
        )
        self._blocks = [list(corpus.pieces(_BLOCK_TOKENS)) for corpus in corpora]
        sizes = np.array([corpus.word_count for corpus in corpora])
        shares = np.array(weights or sizes) / sum(weights or sizes)
        self._repeats = shares * sizes.sum() / sizes
        self.word_count = int(sizes.sum())
        self.vocabulary = Vocabulary.of(chain.from_iterable(c.vocabulary.words for c in corpora))
        self._ids = [self.vocabulary.ids(corpus.vocabulary.words) for corpus in corpora]
        self.counts = np.zeros(len(self.vocabulary), np.int64)
        for corpus, ids, repeats in zip(corpora, self._ids, self._repeats, strict=True):
            self.counts[ids] += np.ceil(np.round(corpus.counts * repeats, 3)).astype(np.int64)

    def checksum(self) -> int:
        checksum = zlib.crc32("\n".join(self.vocabulary.words).encode())
        for block in chain.from_iterable(self._blocks):
            checksum = zlib.crc32(block.data, checksum)
        return checksum

    def epoch(self, random: np.random.Generator) -> list[Ints]:
        """Groups of blocks from all over the texts. A block is a row of its text and its number."""
        chosen = []
        for text, (blocks, repeats) in enumerate(zip(self._blocks, self._repeats, strict=True)):
            count = int(len(blocks) * repeats + random.uniform(1e-6, 1 - 1e-6))
            numbers = np.resize(random.permutation(len(blocks)), count)
            chosen.append(np.column_stack([np.full(count, text), numbers]))
        shuffled = random.permutation(np.concatenate(chosen))
        return np.array_split(shuffled, -(-len(shuffled) // _BLOCKS_IN_MEMORY))

    def read(self, group: Ints, spelling: Spelling) -> Iterator[Ints]:
        """The blocks of a group, in the units that ``spelling`` gives for ``vocabulary``."""
        for text, number in group.tolist():
            yield respell(self._ids[text][self._blocks[text][number]], spelling)
