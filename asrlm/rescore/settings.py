"""``asrlm.toml``: the options of rescoring, with paths relative to the file."""

import os
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_type_hints

import tomli_w

from asrlm.files import HUB, PathLike, write_atomically
from asrlm.rescore.options import RescoreOptions
from asrlm.settings import read_table

_SHOWN_IF_CHANGED = (
    *("lm", "weight", "mix", "boost_weight", "decode"),
    *("silence", "merge_words", "keep_subwords", "device"),
)


def read_settings(path: PathLike, **overrides: Any) -> RescoreOptions:
    """The options in the file at ``path``, where ``overrides`` do not replace them."""
    stored = read_table(path, get_type_hints(RescoreOptions))
    if "lm" in overrides and _real(overrides["lm"]) != _real(stored.get("lm", ())):
        stored.pop("weight", None)  # They were tuned for other models.
    return RescoreOptions(**stored | overrides)


def _real(paths: tuple[PathLike, ...]) -> list[str]:
    return [os.path.realpath(path) for path in paths]


def _relative(path: Path, folder: Path) -> str:
    is_elsewhere = path.is_absolute() and not path.is_relative_to(folder.resolve())
    if is_elsewhere or str(path).startswith(HUB):
        return str(path)
    # The system follows a folder's links before `..`, so the way must be between real folders.
    return os.path.relpath(path.parent.resolve() / path.name, folder.resolve())


def write_settings(options: RescoreOptions, path: PathLike) -> None:
    with write_atomically(path) as stream:
        tomli_w.dump(_table(options, Path(path).resolve().parent), stream)


def describe_settings(options: RescoreOptions) -> str:
    """The settings as a command line would give them."""
    arguments = []
    for key, value in _table(options, Path()).items():
        for item in value if isinstance(value, list) else [value]:
            shown = f"{item:g}" if isinstance(item, float) else str(item)
            arguments += [f"--{key}"] if item is True else [f"--{key}", shown]
    return shlex.join(arguments)


def _table(options: RescoreOptions, folder: Path) -> dict[str, Any]:
    """The settings for a file in ``folder``, without the defaults that tuning never changes."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return [plain(item) for item in value]
        return _relative(Path(value), folder) if isinstance(value, os.PathLike) else value

    settings = asdict(options)
    for name in _SHOWN_IF_CHANGED:
        if getattr(options, name) == getattr(RescoreOptions, name):
            del settings[name]
    return {
        key.replace("_", "-"): plain(value) for key, value in settings.items() if value is not None
    }
