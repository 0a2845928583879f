"""Loading a model of any kind."""

from pathlib import Path
from typing import Any

from asrlm.files import PathLike, starts_with
from asrlm.models.kenlm_binary import KenlmModel
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.storage import KENLM_MAGIC, read_ngram
from asrlm.parallel import Device


def load_model(path: PathLike, device: Device = "auto") -> LanguageModel[Any]:
    """Open an n-gram file of any kind or an RNNLM folder, which ``auto`` runs on CUDA if it can."""
    if Path(path).is_dir() and not any(Path(path).glob("G.*")):
        from asrlm.rnnlm.folder import load_rnnlm  # Importing torch takes a second.

        return load_rnnlm(Path(path), device)
    return KenlmModel(path) if starts_with(path, KENLM_MAGIC) else read_ngram(path)
