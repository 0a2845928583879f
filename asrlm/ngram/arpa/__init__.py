"""ARPA files: read in every dialect, written in the one that all tools accept."""

from pathlib import Path

from asrlm.files import PathLike


def units_file(arpa: PathLike) -> Path:
    """Where a model on smaller units keeps them, since ARPA has no place for that."""
    return Path(f"{Path(arpa).resolve()}.units")
