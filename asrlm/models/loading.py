"""Loading a model of any kind."""

import re
from importlib.util import find_spec
from pathlib import Path

from asrlm.errors import require
from asrlm.files import HUB, PathLike, starts_with
from asrlm.models.kenlm_binary import KenlmModel
from asrlm.models.protocol import Model
from asrlm.ngram.storage import KENLM_MAGIC, read_ngram
from asrlm.parallel import Device
from asrlm.rnnlm.description import DESCRIPTION, is_pretrained


def load_model(path: PathLike, device: Device = "auto") -> Model:
    """Open an n-gram file of any kind, an RNNLM, or a Hugging Face folder or ``hf:NAME``.

    ``auto`` runs networks on CUDA if it can. They are imported late, as PyTorch takes a second.
    """
    if str(path).startswith(HUB) or is_pretrained(path):
        require(
            find_spec("transformers"),
            f"{path} is a Hugging Face model, so run `pip install 'transformers>=5.27,<6'`, "
            "which is asrlm's extra `hf`.",
        )
        from asrlm.models.huggingface.model import HuggingFaceModel

        return HuggingFaceModel(str(path), device)
    require(
        Path(path).exists() or not re.fullmatch(r"[\w-]+/[\w-]+", str(path)),
        f"cannot read {path}: No such file or directory. A model on Hugging Face is {HUB}NAME.",
    )
    if Path(path).is_dir() and not any(Path(path).glob("G.*")):
        from asrlm.rnnlm.folder import load_rnnlm

        return load_rnnlm(Path(path), device)
    require(
        Path(path).name != DESCRIPTION and Path(path).suffix != ".safetensors",
        f"{path} is part of a network. Give its folder, {Path(path).parent}.",
    )
    return KenlmModel(path) if starts_with(path, KENLM_MAGIC) else read_ngram(path)
