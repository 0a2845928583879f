"""Output layers: P(word | history) = P(class | history) P(word | class, history).

One dense layer, ``head``, turns a hidden state into all that the output needs.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from asrlm.arrays import Floats, Ints, offsets
from asrlm.rnnlm.ragged import RaggedProduct
from asrlm.rnnlm.word_classes import WordClasses


class ClassUnigramSoftmax(nn.Module):
    """Words share their class's probability in proportion to their counts, as in TheanoLM.

    With a class for each word, this is a plain softmax.
    """

    def __init__(self, words: WordClasses, cells: int, query_width: int = 0) -> None:
        super().__init__()
        self.class_count = words.class_count
        self.head = nn.Parameter(torch.empty(self.class_count + query_width, cells))
        self.head_bias = nn.Parameter(torch.empty(self.class_count + query_width))
        self.class_of = _buffer(words.class_of)
        self.class_log_prior = _buffer(np.log(words.class_unigram, dtype=np.float32))
        self.log_share_of_class = _buffer(np.log(words.share_of_class, dtype=np.float32))

    @torch.no_grad()
    def initialise(self) -> None:
        """Draw small weights, and set the biases to predict the unigram distribution."""
        bound = self.head.shape[1] ** -0.5
        self.head.uniform_(-bound, bound)
        self.head_bias.zero_()[: self.class_count] = self.class_log_prior

    def word_tables(self) -> list[nn.Parameter]:
        return []

    def forward(self, hidden: Tensor, words: Tensor) -> Tensor:
        """The log-probability of one word for each row of ``hidden``."""
        head_output = functional.linear(hidden, self.head, self.head_bias)
        with torch.autocast(hidden.device.type, enabled=False):
            return self.log_prob(head_output, torch.arange(len(words), device=words.device), words)

    def log_prob(self, head_output: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        """The log-probability of each of ``words`` after the history in the matching row."""
        logits, queries = head_output.split_with_sizes(
            [self.class_count, len(self.head) - self.class_count], dim=1
        )
        of_class = logits.log_softmax(dim=1, dtype=torch.float32)[rows, self.class_of[words]]
        return of_class + self._within_class(queries, rows, words)

    def _within_class(self, queries: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        return self.log_share_of_class[words]


class ClassSoftmax(ClassUnigramSoftmax):
    """The history also chooses within the class, through a query to a table of words.

    The query is as narrow as the embeddings, which keeps the table small. Each of the table's rows
    ends with the word's bias.
    """

    def __init__(self, words: WordClasses, cells: int, query_width: int) -> None:
        super().__init__(words, cells, query_width)
        self.words = nn.Parameter(torch.empty(len(words.vocabulary), query_width + 1))
        members = words.predicted[np.argsort(words.class_of[words.predicted], kind="stable")]
        sizes = np.bincount(words.class_of[members])
        place = np.zeros(len(words.vocabulary), np.int64)
        place[members] = np.arange(len(members)) - np.repeat(offsets(sizes)[:-1], sizes)
        self.members, self.first_member = _buffer(members), _buffer(offsets(sizes))
        self.class_size, self.place_in_class = _buffer(sizes), _buffer(place)

    @torch.no_grad()
    def initialise(self) -> None:
        super().initialise()
        self.words.uniform_(-0.05, 0.05)
        self.words[:, -1] = self.log_share_of_class

    def word_tables(self) -> list[nn.Parameter]:
        return [self.words]

    def _within_class(self, queries: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        # Each class is scored once for a history, and for all of them while it is in the cache.
        pairs, pair_of = (self.class_of[words] * len(queries) + rows).unique(return_inverse=True)
        pair_class, pair_row = pairs // len(queries), pairs % len(queries)
        sizes = self.class_size[pair_class]
        first = functional.pad(sizes.cumsum(0), (1, 0))
        owner = torch.repeat_interleave(sizes)
        shift = self.first_member[pair_class] - first[:-1]
        members = self.members[shift[owner] + torch.arange(len(owner), device=owner.device)]
        queries = functional.pad(queries.float(), (0, 1), value=1.0).index_select(0, pair_row)
        logits = RaggedProduct.apply(queries, self.words, first, owner, members)

        peak = torch.segment_reduce(logits.detach(), "max", lengths=sizes, unsafe=True)
        total = torch.zeros_like(peak).index_add(0, owner, (logits - peak[owner]).exp())
        return logits[first[pair_of] + self.place_in_class[words]] - (peak + total.log())[pair_of]


def _buffer(array: Floats | Ints) -> Tensor:
    """A tensor that moves with its module. It follows from the vocabulary, so it is not saved."""
    return nn.Buffer(torch.from_numpy(array), persistent=False)
