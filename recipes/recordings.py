"""Sound files, for the recipes that run a recogniser."""

from pathlib import Path

import numpy as np
import soundfile
import soxr

from asrlm.errors import InputError, require

ENDINGS = (".flac", ".wav", ".ogg", ".mp3")
RATE = 16_000


def find_recordings(path: Path) -> dict[str, Path]:
    """A file or a folder's, by utterance id."""
    files = [path] if path.is_file() else [f for f in path.iterdir() if f.suffix.lower() in ENDINGS]
    found = {"_".join(file.stem.split()): file for file in sorted(files)}
    require(found, f"{path} has no {', '.join(ENDINGS)} files.")
    require(len(found) == len(files), f"two recordings in {path} differ only in their endings.")
    return found


def read_recording(file: Path) -> np.ndarray:
    """One channel at ``RATE``."""
    try:
        samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
    except soundfile.SoundFileError as error:
        raise InputError(str(error)) from None
    return soxr.resample(samples.mean(axis=1), rate, RATE)
