"""Loading a model of any kind."""

from pathlib import Path
from typing import Any

from asrlm.files import PathLike
from asrlm.models.protocol import LanguageModel
from asrlm.ngram.arpa.reader import read_arpa


def load_model(path: PathLike) -> LanguageModel[Any]:
    """Open an ARPA file or an RNNLM folder."""
    if Path(path).is_dir():
        from asrlm.rnnlm.folder import load_rnnlm  # Importing torch takes a second.

        return load_rnnlm(Path(path))
    return read_arpa(path)
