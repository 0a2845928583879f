"""A bidirectional LSTM that predicts the next sentence's vector from the last ones."""

import json
from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional

from asrlm.errors import InputError, require
from asrlm.files import PathLike, write_together
from asrlm.generate.selector.vectors import Encoder
from asrlm.rnnlm.folder import load_network, save_rnnlm
from asrlm.text.reading import corpus_of

HISTORY = 15
DESCRIPTION, _WEIGHTS, _ENCODER = "selector.json", "selector.safetensors", "encoder"
_VERSION, _DROPOUT = 1, 0.3


class Predictor(nn.Module):
    """It starts as a weighted mean of the history, to which the LSTM learns a correction."""

    def __init__(self, centre: Tensor, whitening: Tensor, cells: int = 64) -> None:
        super().__init__()
        self.centre, self.whitening = nn.Buffer(centre), nn.Buffer(whitening)
        self.lstm = nn.LSTM(whitening.shape[1], cells, batch_first=True, bidirectional=True)
        self.correction = nn.Linear(2 * cells, whitening.shape[1], bias=False)
        self.attention = nn.Linear(2 * cells, 1, bias=False)
        self.recency = nn.Parameter(-torch.arange(HISTORY, 0, -1).log())
        nn.init.zeros_(self.correction.weight), nn.init.zeros_(self.attention.weight)

    def whiten(self, pooled: Tensor) -> Tensor:
        return functional.normalize((pooled - self.centre) @ self.whitening)

    def forward(self, histories: Tensor) -> Tensor:
        """``histories`` has ``HISTORY`` vectors a row, with zeros before a text's start."""
        inputs = functional.dropout(histories, _DROPOUT, self.training) * histories.shape[2] ** 0.5
        states, (last, _) = self.lstm(inputs)
        shares = (self.attention(states)[..., 0] + self.recency).softmax(dim=1)
        mean = functional.normalize((shares[..., None] * histories).sum(dim=1))
        return functional.normalize(mean + 0.1 * self.correction(last.transpose(0, 1).flatten(1)))


def histories_of(vectors: Tensor) -> Tensor:
    """For each sentence, the history that ends with it."""
    return functional.pad(vectors, (0, 0, HISTORY - 1, 0)).unfold(0, HISTORY, 1).transpose(1, 2)


class Selector:
    history = HISTORY

    def __init__(self, encoder: Encoder, predictor: Predictor) -> None:
        self.encoder, self.predictor = encoder, predictor.eval()

    @torch.no_grad()
    def choose(self, before: Sequence[Sequence[str]], candidates: Sequence[Sequence[str]]) -> int:
        """Which of the candidates is nearest to the prediction. A repeat is the last choice."""
        before = before[-HISTORY:]
        corpus = corpus_of(map(" ".join, [*before, *candidates]))
        vectors = self.predictor.whiten(self.encoder(corpus))
        (predicted,) = self.predictor(histories_of(vectors[: len(before)])[-1:])
        repeats = torch.tensor([own in before for own in candidates])
        return int((vectors[len(before) :] @ predicted - 2 * repeats).argmax())

    def save(self, folder: Path, record: dict[str, float]) -> None:
        save_rnnlm(folder / _ENCODER, self.encoder.network, record["encoder_perplexity"], {})
        description = {"format": "asrlm-selector", "version": _VERSION} | record
        weights = {name: own.contiguous() for name, own in self.predictor.state_dict().items()}
        contents = {
            DESCRIPTION: (json.dumps(description, indent=2) + "\n").encode(),
            _WEIGHTS: safetensors.torch.save(weights),
        }
        write_together(folder, {name: [content] for name, content in contents.items()})


def load_selector(folder: PathLike) -> Selector:
    """Open a folder that ``train_selector`` wrote."""
    folder = Path(folder)
    require(
        (folder / DESCRIPTION).is_file(),
        f"{folder} has no {DESCRIPTION}. Give a folder that `asrlm selector` wrote.",
    )
    encoder = Encoder(load_network(folder / _ENCODER)[0])
    try:
        version = json.loads((folder / DESCRIPTION).read_bytes())["version"]
        require(version <= _VERSION, f"{folder} was written by a newer asrlm. Upgrade to open it.")
        weights = safetensors.torch.load_file(folder / _WEIGHTS)
        shape = encoder.network.lstm.hidden_size, weights["whitening"].shape[1]
        cells = weights["lstm.weight_hh_l0"].shape[1]
        predictor = Predictor(torch.empty(shape[0]), torch.empty(shape), cells)
        predictor.load_state_dict(weights)
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError):
        raise InputError(f"{folder} is damaged. Copy the whole folder again.") from None
    return Selector(encoder, predictor)
