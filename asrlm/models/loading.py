"""Loading a model of any kind."""

from pathlib import Path
from typing import Any

from asrlm.files import PathLike
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.arpa.reader import read_arpa
from asrlm.rnnlm.options import Device


def load_model(path: PathLike, device: Device = "auto") -> LanguageModel[Any]:
    """Open an ARPA file or an RNNLM folder. ``auto`` runs a network on CUDA if there is one."""
    if Path(path).is_dir():
        from asrlm.rnnlm.folder import load_rnnlm  # Importing torch takes a second.

        return load_rnnlm(Path(path), device)
    return read_arpa(path)
