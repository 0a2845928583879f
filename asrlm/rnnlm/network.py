"""The network: word vectors, one LSTM layer and a softmax."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from asrlm.rnnlm.options import Softmax
from asrlm.rnnlm.softmax import ClassSoftmax, ClassUnigramSoftmax
from asrlm.rnnlm.word_classes import WordClasses

LstmState = tuple[Tensor, Tensor]


class Network(nn.Module):
    """Its weights are unset until ``initialise`` draws them or a checkpoint supplies them."""

    def __init__(self, words: WordClasses, embedding: int, cells: int, softmax: Softmax) -> None:
        super().__init__()
        self.words = words
        self.softmax = softmax
        self.embedding = nn.Parameter(torch.empty(len(words.vocabulary), embedding))
        self.lstm = nn.LSTM(embedding, cells, device="meta")
        self.output = (
            ClassSoftmax(words, cells, embedding)
            if softmax == "class"
            else ClassUnigramSoftmax(words, cells)
        )

    def initialise(self) -> "Network":
        nn.init.uniform_(self.embedding, -0.1, 0.1)
        self.lstm.to_empty(device="cpu").reset_parameters()
        self.output.initialise()
        return self

    def word_tables(self) -> list[nn.Parameter]:
        """The weights with a row for each word, whose gradients are sparse."""
        return [self.embedding, *self.output.word_tables()]

    def dense_weights(self) -> list[nn.Parameter]:
        return [*self.lstm.parameters(), self.output.head, self.output.head_bias]

    def forward(
        self, inputs: Tensor, targets: Tensor, state: LstmState | None = None, dropout: float = 0.0
    ) -> tuple[Tensor, LstmState]:
        """The log-probability of each target, and the last state. Both inputs are time by batch."""
        vectors = functional.embedding(inputs, self.embedding, sparse=True)
        hidden, last = self.lstm(_drop(vectors, dropout), state)
        log_probs = self.output(_drop(hidden, dropout).flatten(0, 1), targets.flatten())
        return log_probs.view_as(targets), last


def _drop(sequences: Tensor, share: float) -> Tensor:
    """Dropout with one mask for all the steps of a sequence (Gal and Ghahramani 2016)."""
    if share == 0:
        return sequences
    return sequences * functional.dropout(torch.ones_like(sequences[0]), share)
