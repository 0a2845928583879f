"""Output layers: P(word | history) = P(class | history) P(word | class, history).

One dense layer, ``head``, turns a hidden state into all that the output needs.
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from asrlm.arrays import Floats, Ints, draw
from asrlm.rnnlm.shelves import Shelves
from asrlm.rnnlm.within_class import draw_members, log_shares
from asrlm.rnnlm.word_classes import WordClasses
from asrlm.text.vocabulary import BOS

_MOST_SHELVED_LOGITS = 1 << 24


class ClassUnigramSoftmax(nn.Module):
    """Words share their class's probability in proportion to their counts, as in TheanoLM.

    With a class for each word, this is a plain softmax.
    """

    def __init__(self, words: WordClasses, cells: int, query_width: int = 0) -> None:
        super().__init__()
        self.class_count = words.class_count
        self.head = nn.Parameter(torch.empty(self.class_count + query_width, cells))
        self.head_bias = nn.Parameter(torch.empty(self.class_count + query_width))
        self._members = words.members
        self.class_of = _buffer(words.class_of)
        self.log_share_of_class = _buffer(np.log(words.share_of_class, dtype=np.float32))

    def log_prob(self, head_output: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        """The log-probability of each of ``words`` after the history in the matching row."""
        of_classes, queries = self._split(head_output)
        return of_classes[rows, self.class_of[words]] + self._within_class(queries, rows, words)

    def distribution(self, head_output: Tensor) -> Tensor:
        """The log-probability of every word, in a row for each history."""
        of_classes, queries = self._split(head_output)
        log_probs = of_classes[:, self.class_of] + self._within_every_class(queries)
        log_probs[:, BOS] = -torch.inf
        return log_probs

    def sample(self, head_output: Tensor, random: np.random.Generator) -> Ints:
        """Draw a class for each history, and then one of its words."""
        of_classes, queries = (part.cpu().contiguous() for part in self._split(head_output))
        classes, fractions = draw(of_classes.exp().numpy(), random), random.random(len(queries))
        return draw_members(self._members, self._table, queries.numpy(), classes, fractions)

    @cached_property
    def _table(self) -> Floats:
        """With no query, a word's row is only its bias."""
        return self.log_share_of_class.cpu().numpy()[:, None].copy()

    def _split(self, head_output: Tensor) -> tuple[Tensor, Tensor]:
        logits, queries = head_output.tensor_split([self.class_count], dim=1)
        return logits.log_softmax(dim=1), queries

    def _within_class(self, queries: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        return self.log_share_of_class[words]

    def _within_every_class(self, queries: Tensor) -> Tensor:
        return self.log_share_of_class


class ClassSoftmax(ClassUnigramSoftmax):
    """The history also chooses within the class, through a query to a table of words.

    The query is as narrow as the embeddings, which keeps the table small. Each of the table's rows
    ends with the word's bias.
    """

    def __init__(self, words: WordClasses, cells: int, query_width: int) -> None:
        super().__init__(words, cells, query_width)
        self.words = nn.Parameter(torch.empty(len(words.vocabulary), query_width + 1))

    @cached_property
    def _table(self) -> Floats:
        return self.words.cpu().numpy()

    @cached_property
    def _shelves(self) -> Shelves:
        return Shelves(self._members, self.words.device)

    def _within_class(self, queries: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        if queries.is_cpu:
            arrays = (tensor.numpy() for tensor in (self.words, queries.contiguous(), rows, words))
            return torch.from_numpy(log_shares(self._members, *arrays))
        size = 1 + _MOST_SHELVED_LOGITS // self._shelves.width
        parts = zip(queries[rows].split(size), words.split(size), strict=True)
        return torch.cat([self._shelves.log_shares(self.words, *part) for part in parts])

    def _within_every_class(self, queries: Tensor) -> Tensor:
        logits = torch.addmm(self.words[:, -1:], self.words[:, :-1], queries.T)
        group = self.class_of % (self.class_count + 1)  # `<s>` gets one of its own.
        peak = logits.new_full((self.class_count + 1, len(queries)), -torch.inf)
        logits -= peak.scatter_reduce_(0, group[:, None].expand_as(logits), logits, "amax")[group]
        return (logits - torch.zeros_like(peak).index_add_(0, group, logits.exp()).log_()[group]).T


def _buffer(array: Floats | Ints) -> Tensor:
    """A tensor that moves with its module. It follows from the vocabulary, so it is not saved."""
    return nn.Buffer(torch.from_numpy(array), persistent=False)
