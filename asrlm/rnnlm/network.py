"""The network as it is stored: word vectors, one LSTM layer and a softmax."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from asrlm.rnnlm.options import Softmax
from asrlm.rnnlm.softmax import ClassSoftmax, ClassUnigramSoftmax
from asrlm.rnnlm.word_classes import WordClasses


class Network(nn.Module):
    """Its sizes are those of ``weights``, which it uses without copying them."""

    def __init__(self, words: WordClasses, softmax: Softmax, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.words = words
        self.softmax = softmax
        width, cells = weights["embedding"].shape[1], weights["lstm.weight_hh_l0"].shape[1]
        self.embedding = nn.Parameter(torch.empty(len(words.vocabulary), width))
        self.lstm = nn.LSTM(width, cells, device="meta")
        self.output = (
            ClassSoftmax(words, cells, width)
            if softmax == "class"
            else ClassUnigramSoftmax(words, cells)
        )
        self.load_state_dict(weights, assign=True)
        self.requires_grad_(False).to(self.embedding.device)
