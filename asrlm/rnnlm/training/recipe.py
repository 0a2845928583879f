"""What makes a run the same one. It may go on elsewhere, where files have other names."""

import json
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from asrlm.errors import require
from asrlm.files import read_bytes
from asrlm.rnnlm.folder import WEIGHTS
from asrlm.rnnlm.options import RnnlmOptions, flag
from asrlm.rnnlm.training.texts import Texts
from asrlm.text.corpus import Corpus

Recipe = dict[str, Any]

_FILE_OPTIONS = ("--classes", "--init-from")


def recipe_of(text: Texts, dev: Corpus, options: RnnlmOptions, processes: int) -> Recipe:
    chosen = {flag(name): value for name, value in asdict(options).items() if name != "device"}
    chosen |= {option: bool(chosen[option]) for option in _FILE_OPTIONS}
    chosen["--units"] = options.units if options.units in ("word", "char", "subword") else "file"
    files = {
        "file of units": chosen["--units"] == "file" and options.units,
        "class file": options.classes,
        "model to adapt": options.init_from and Path(options.init_from) / WEIGHTS,
    }
    inputs = {"text": text.checksum(), "dev text": Texts([dev]).checksum()}
    for name, path in files.items():
        # A checkpoint no longer needs these files, and a pipe can be read only once.
        if path and Path(path).is_file():
            inputs[name] = zlib.crc32(read_bytes(path))
    return json.loads(json.dumps(chosen | inputs | {"number of processes": processes}))


def is_same_run(folder: Path, before: Recipe, now: Recipe, or_refuse: bool) -> bool:
    # Older runs do not record these.
    before = {flag("direction"): "forward", flag("word_dropout"): 0} | before
    changed = [
        f"{name} was {_as_typed(name, value)}" if name.startswith("--") else f"the {name} differed"
        for name, value in before.items()
        if now.get(name, value) != value
    ]
    require(
        not (changed and or_refuse),
        f"when the run in {folder} began, {', '.join(changed)}. Resume with the same ones, "
        "start again with --overwrite, or adapt its model in a new folder with --init-from.",
    )
    return not changed


def _as_typed(option: str, value: Any) -> str:
    if option in _FILE_OPTIONS:
        return "given" if value else "not given"
    if value is None or value == []:
        return "not given"
    return " and ".join(map(str, value if isinstance(value, list) else [value])).lower()
