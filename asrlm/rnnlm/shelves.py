"""log P(word | class, history) on a GPU, where no shape may depend on the words asked for.

Whole classes are packed into shelves of one width. Queries are seated in tiles by their words'
shelves, and each tile is multiplied by its shelf alone. Each shelf has at most one partly filled
tile, so a fixed number of tiles is enough for any words.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asrlm.rnnlm.word_classes import Members

_LEAST_WIDTH = 128
_SEATS_PER_MEAN_LOAD = 2  # Larger tiles copy fewer shelves, and leave more seats empty.


class Shelves:
    def __init__(self, members: Members, device: torch.device) -> None:
        first, size = members.first, len(members.words)
        self.width = width = min(size, max(_LEAST_WIDTH, int(np.diff(first).max())))
        starts = [0]
        while starts[-1] + width < size:
            starts.append(first[np.searchsorted(first, starts[-1] + width, "right") - 1])
        shelf_of = np.searchsorted(starts, np.arange(size), "right") - 1
        # A shelf is filled up with its neighbours' words, which are masked like any other class's.
        starts[-1] = size - width
        words = members.words[np.add.outer(starts, np.arange(width))]
        own, start = members.class_of[members.words], np.take(starts, shelf_of)
        on_shelf = np.array([np.arange(size), first[own], first[own + 1]]) - start
        # For each word: its shelf, its place there, and where its class starts and ends.
        places = np.zeros((4, len(members.class_of)), np.int64)
        places[:, members.words] = shelf_of, *on_shelf
        self._words, self._places = (torch.from_numpy(part).to(device) for part in (words, places))

    def log_shares(self, table: Tensor, queries: Tensor, words: Tensor) -> Tensor:
        """The log-share of each of ``words`` under the query in the same row."""
        shelves, places, firsts, ends = self._places[:, words]
        tile_size = min(len(words), -(-_SEATS_PER_MEAN_LOAD * len(words) // len(self._words)))
        seats, shelf_of_tile = self._seat(shelves, tile_size)
        tiles = table.new_zeros(len(shelf_of_tile) * tile_size, table.shape[1])
        tiles = tiles.index_copy(0, seats, functional.pad(queries.float(), (0, 1), value=1.0))
        vectors = functional.embedding(self._words[shelf_of_tile], table)
        logits = (vectors @ tiles.unflatten(0, (-1, tile_size)).mT).mT.flatten(0, 1)
        columns = torch.arange(self.width, device=words.device)
        elsewhere = (columns < firsts[:, None]) | (columns >= ends[:, None])
        logits = logits.index_select(0, seats).masked_fill(elsewhere, -torch.inf)
        return -functional.cross_entropy(logits, places, reduction="none")

    def _seat(self, shelves: Tensor, tile_size: int) -> tuple[Tensor, Tensor]:
        """Each query's row among all the tiles' rows, and each tile's shelf."""
        count = len(shelves)
        shelves, order = shelves.sort(stable=True)
        in_shelf = torch.arange(count, device=shelves.device) - torch.searchsorted(shelves, shelves)
        in_tile = in_shelf % tile_size
        tiles = (in_tile == 0).cumsum(0) - 1
        most_tiles = (count + min(count, len(self._words)) * (tile_size - 1)) // tile_size
        seats = torch.empty_like(order).scatter_(0, order, tiles * tile_size + in_tile)
        return seats, shelves.new_zeros(most_tiles).scatter_(0, tiles, shelves)
