"""Write PocketSphinx's lattice for each recording: decode.py AUDIO FOLDER."""

import sys
from pathlib import Path

import numpy as np
import pocketsphinx
from recordings import RATE, find_recordings, read_recording

from asrlm.errors import InputError, require


def main(audio: Path, folder: Path) -> None:
    recordings, decoder = find_recordings(audio), pocketsphinx.Decoder(samprate=RATE)
    folder.mkdir(parents=True, exist_ok=True)
    for earlier in folder.glob("*.slf"):
        earlier.unlink()
    for key, file in recordings.items():
        samples = (read_recording(file).clip(-1, 1) * 32767).astype(np.int16)
        require(len(samples), f"{file} has no sound in it.")
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()
        lattice = decoder.hyp() and decoder.get_lattice()
        require(lattice, f"PocketSphinx hears nothing in {file}.")
        lattice.write_htk(str(folder / f"{key}.slf"))


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:]))
    except InputError as error:
        sys.exit(f"error: {error}")
