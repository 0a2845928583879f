"""Reading options from a TOML file, whose keys are their names and whose paths start from it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from asrlm.errors import InputError
from asrlm.files import HUB, PathLike, read_bytes

_TOML_TYPES: dict[type, tuple[type, ...]] = {Path: (str,), float: (float, int)}
_TYPE_NAMES = {
    Path: "a path in quotes",
    str: "a word in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
}


def read_table(path: PathLike, types: Mapping[str, Any]) -> dict[str, Any]:
    """The file's settings by field name, each checked against its type hint in ``types``."""
    try:
        table = tomllib.loads(read_bytes(path).decode())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}.") from None
    settings = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in types:
            known = ", ".join(types).replace("_", "-")
            raise InputError(f"{path}: '{key}' is not a setting. The settings are {known}.")
        settings[name] = _convert(Path(path), key, value, types[name])
    return settings


def _convert(path: Path, key: str, value: Any, hint: Any) -> Any:
    if get_origin(hint) is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(path, key, item, get_args(hint)[0]) for item in items)
    expected = []
    for kind in get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]:
        if get_origin(kind) is Literal:
            if value in get_args(kind):
                return value
            expected.append(f"one of {get_args(kind)}")
        elif type(value) in _TOML_TYPES.get(kind, (kind,)):
            folder = (path.resolve() if path.is_symlink() else path).parent
            is_path = kind is Path and not value.startswith(HUB)
            return folder / Path(value).expanduser() if is_path else kind(value)
        elif kind is not NoneType:
            expected.append(_TYPE_NAMES[kind])
    raise InputError(f"{path}: '{key}' must be {' or '.join(expected)}.")
