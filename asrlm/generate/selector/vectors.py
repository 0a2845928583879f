"""A vector for each sentence: an RNNLM's states, pooled."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asrlm.rnnlm.layers import LstmStepper
from asrlm.rnnlm.network import Network
from asrlm.text.corpus import Corpus, sentence_spans

_SENTENCES_AT_ONCE = 2048
# A word weighs a / (a + its frequency), so the rare ones set the topic (Arora et al. 2017).
_SMOOTHING = 1e-3


class Encoder:
    def __init__(self, network: Network) -> None:
        self.network, self._lstm = network, LstmStepper(network.embedding, network.lstm, True)
        self._weights = torch.from_numpy(_SMOOTHING / (_SMOOTHING + network.words.unigram)).float()

    @torch.no_grad()
    def __call__(self, corpus: Corpus) -> Tensor:
        tokens = corpus.in_vocabulary(self.network.words.vocabulary).tokens
        starts, lengths = sentence_spans(tokens)
        sums = torch.zeros(len(starts), self.network.lstm.hidden_size)
        for batch in np.array_split(np.arange(len(starts)), 1 + len(starts) // _SENTENCES_AT_ONCE):
            for read, places, hidden in self._lstm.read(tokens, starts[batch], lengths[batch], 1):
                sums[batch[read]] += self._weights[tokens[places], None] * hidden
        return functional.normalize(sums)
