"""The network as it is stored: word vectors, an LSTM layer and a softmax."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from asrlm.rnnlm.options import Direction, Softmax
from asrlm.rnnlm.softmax import ClassSoftmax, ClassUnigramSoftmax
from asrlm.rnnlm.word_classes import WordClasses


class Network(nn.Module):
    """Its sizes are those of ``weights``, which it uses without copying them.

    A backward network is a forward one that reads reversed sentences. One for ``both`` directions
    has a second LSTM for that, and its output layer reads the two states side by side.
    """

    def __init__(
        self,
        words: WordClasses,
        softmax: Softmax,
        weights: Mapping[str, Tensor],
        direction: Direction = "forward",
    ) -> None:
        super().__init__()
        self.words = words
        self.softmax = softmax
        self.direction = direction
        width, cells = weights["embedding"].shape[1], weights["lstm.weight_hh_l0"].shape[1]
        self.embedding = nn.Parameter(torch.empty(len(words.vocabulary), width))
        self.lstm = nn.LSTM(width, cells, device="meta")
        if direction == "both":
            self.reverse_lstm = nn.LSTM(width, cells, device="meta")
            cells *= 2
        self.output = (
            ClassSoftmax(words, cells, width)
            if softmax == "class"
            else ClassUnigramSoftmax(words, cells)
        )
        self.load_state_dict(weights, assign=True)
        self.requires_grad_(False).to(self.embedding.device)
