"""Training a selector to tell the true next sentence from others."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from asrlm.errors import require
from asrlm.files import PathLike
from asrlm.generate.selector.model import DESCRIPTION, HISTORY, Predictor, Selector
from asrlm.generate.selector.vectors import Encoder
from asrlm.generate.writing import CANDIDATES
from asrlm.progress import say
from asrlm.rnnlm.folder import load_network
from asrlm.text.corpus import Corpus

_WIDTH, _BATCH, _EPOCHS, _RATE, _SHARPNESS = 256, 128, 8, 2e-3, 15.0
_MOST_SENTENCES, _MOST_STEPS_AN_EPOCH = 2_000_000, 500
_DRAWS = 10


class SelectorAccuracy(NamedTuple):
    """How often the true next sentence is chosen among ten, and by nearness to the last one."""

    selector: float
    last_sentence: float

    def __str__(self) -> str:
        return (
            f"the true next sentence of {CANDIDATES}: {self.selector:.1%} by the selector, "
            f"{self.last_sentence:.1%} by nearness to the last sentence"
        )


class _Examples:
    """Each sentence but a text's first, with those before it."""

    def __init__(self, texts: Sequence[Tensor]) -> None:
        padded = [functional.pad(vectors, (0, 0, HISTORY, 0)) for vectors in texts]
        self._vectors = torch.cat(padded)
        is_sentence = self._vectors.any(dim=1)
        self.places = (is_sentence & is_sentence.roll(1)).nonzero()[:, 0]
        require(
            len(self.places) > CANDIDATES,
            "a selector needs running text: files of many sentences, in their order.",
        )

    def __getitem__(self, places: Tensor) -> tuple[Tensor, Tensor]:
        return self._vectors[places[:, None] + torch.arange(-HISTORY, 0)], self._vectors[places]

    @torch.no_grad()
    def accuracy(self, predictor: Predictor) -> SelectorAccuracy:
        """The other nine are drawn from all these texts, so some are of the same one."""
        random, count, hits = torch.Generator().manual_seed(0), len(self.places), torch.zeros(2)
        for own in torch.arange(count).split(_BATCH):
            histories, true = self[self.places[own]]
            guesses = torch.stack([predictor.eval()(histories), histories[:, -1]], dim=2)
            shifts = torch.randint(
                1, count, (len(own), _DRAWS * (CANDIDATES - 1)), generator=random
            )
            others = self._vectors[self.places[(own[:, None] + shifts) % count]] @ guesses
            rivals = others.unflatten(1, (_DRAWS, -1)).amax(dim=2)
            hits += (true[:, None] @ guesses > rivals).sum(dim=(0, 1))
        return SelectorAccuracy(*(hits / (count * _DRAWS)).tolist())


def train_selector(
    texts: Sequence[Corpus],
    dev: Sequence[Corpus],
    rnnlm: PathLike,
    folder: PathLike,
    overwrite: bool = False,
) -> SelectorAccuracy:
    """Keep in ``folder`` the selector that does best on ``dev``. Each corpus is a running text."""
    folder = Path(folder)
    require(
        overwrite or not (folder / DESCRIPTION).exists(),
        f"{folder} already holds a selector. --overwrite replaces it.",
    )
    require(
        sum(text.sentence_count for text in texts) <= _MOST_SENTENCES,
        f"the texts pass the limit of {_MOST_SENTENCES:,} sentences. Give a part of them.",
    )
    network, perplexity = load_network(Path(rnnlm))
    encoder = Encoder(network)
    pooled = list(map(encoder, texts))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        predictor = Predictor(*_whitening(torch.cat(pooled)))
        examples = _Examples(list(map(predictor.whiten, pooled)))
        best, accuracy = _fit(predictor, examples, _examples(encoder, predictor, dev))
    record = {"encoder_perplexity": perplexity, "dev_accuracy": accuracy.selector}
    Selector(encoder, best).save(folder, record)
    return accuracy


def measure_selector(selector: Selector, texts: Sequence[Corpus]) -> SelectorAccuracy:
    return _examples(selector.encoder, selector.predictor, texts).accuracy(selector.predictor)


def _examples(encoder: Encoder, predictor: Predictor, texts: Sequence[Corpus]) -> _Examples:
    return _Examples([predictor.whiten(encoder(text)) for text in texts])


def _whitening(pooled: Tensor) -> tuple[Tensor, Tensor]:
    """A few directions of syntax hold most of the variance, and would drown the topic."""
    centre = pooled.mean(dim=0)
    variances, directions = torch.linalg.eigh((pooled - centre).T.cov(correction=0).double())
    scales = (variances[-_WIDTH:] + 1e-3 * variances.mean() + 1e-12).rsqrt()
    return centre, (directions[:, -_WIDTH:] * scales).float()


def _fit(
    predictor: Predictor, examples: _Examples, dev: _Examples
) -> tuple[Predictor, SelectorAccuracy]:
    optimizer = torch.optim.AdamW(predictor.parameters(), _RATE, weight_decay=0.1)
    results = []
    for epoch in range(1, _EPOCHS + 1):
        shuffled = examples.places[torch.randperm(len(examples.places))]
        for places in shuffled.split(_BATCH)[:_MOST_STEPS_AN_EPOCH]:
            histories, true = examples[places]
            logits = _SHARPNESS * predictor.train()(histories) @ true.T
            functional.cross_entropy(logits, torch.arange(len(places))).backward()
            optimizer.step()
            optimizer.zero_grad()
        results.append((deepcopy(predictor), dev.accuracy(predictor)))
        say(f"epoch {epoch}: {results[-1][1]}")
    return max(results, key=lambda result: result[1].selector)
