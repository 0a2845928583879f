"""``asrlm.toml``: the options of rescoring, with paths relative to the file."""

import os
import shlex
import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import tomli_w

from asrlm.errors import InputError, require
from asrlm.files import PathLike, read_chunks, write_atomically
from asrlm.rescore.options import RescoreOptions

_TOML_TYPES: dict[type, tuple[type, ...]] = {Path: (str,), float: (float, int)}
_TYPE_NAMES = {Path: "a path in quotes", str: "a word in quotes", int: "a whole number"}


def read_settings(path: PathLike, **overrides: Any) -> RescoreOptions:
    """The options in the file at ``path``, where ``overrides`` do not replace them."""
    try:
        table = tomllib.loads(b"".join(read_chunks(path, 1 << 16)).decode())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    types = get_type_hints(RescoreOptions)
    stored = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in types:
            known = ", ".join(types).replace("_", "-")
            raise InputError(f"{path}: '{key}' is not a setting. The settings are {known}.")
        stored[name] = _convert(Path(path), key, value, types[name])

    if "lm" in overrides and _real(overrides["lm"]) != _real(stored.get("lm", ())):
        stored.pop("weight", None)  # They were tuned for other models.
    return RescoreOptions(**stored | overrides)


def _real(paths: tuple[PathLike, ...]) -> list[str]:
    return [os.path.realpath(path) for path in paths]


def _convert(path: Path, key: str, value: Any, hint: Any) -> Any:
    if get_origin(hint) is Literal:
        require(value in get_args(hint), f"{path}: '{key}' must be one of {get_args(hint)}.")
        return value
    kind = next(iter(get_args(hint)), hint)
    if get_origin(hint) is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(path, key, item, kind) for item in items)
    if type(value) not in _TOML_TYPES.get(kind, (kind,)):
        raise InputError(f"{path}: '{key}' must be {_TYPE_NAMES.get(kind, 'a number')}.")
    if kind is Path:
        return (path.resolve() if path.is_symlink() else path).parent / Path(value).expanduser()
    return kind(value)


def _relative(path: Path, folder: Path) -> str:
    if path.is_absolute() and not path.is_relative_to(folder.resolve()):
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
            arguments += [f"--{key}", f"{item:g}" if isinstance(item, float) else str(item)]
    return shlex.join(arguments)


def _table(options: RescoreOptions, folder: Path) -> dict[str, Any]:
    """The settings for a file in ``folder``, without the defaults that tuning never changes."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return [plain(item) for item in value]
        return _relative(Path(value), folder) if isinstance(value, os.PathLike) else value

    settings = asdict(options) | {"weight": options.model_weights}
    for name in ("silence", "merge_words", "device"):
        if getattr(options, name) == getattr(RescoreOptions, name):
            del settings[name]
    return {
        key.replace("_", "-"): plain(value) for key, value in settings.items() if value is not None
    }
