"""Speak a sentence with espeak-ng and decode it to an HTK lattice with PocketSphinx."""

import subprocess
from collections.abc import Collection
from pathlib import Path

from pocketsphinx import Decoder, get_model_path

# espeak-ng voices that the acoustic model understands, each with its playback speed.
VOICES = {"en-us+klatt": 1.0, "en-us+f5": 0.9}
WORDS_PER_MINUTE = 150


def synthesise(sentence: str, voice: str) -> bytes:
    """16 kHz, 16-bit mono samples, with silence at both ends."""
    speak = ["espeak-ng", "-v", voice, "-s", str(WORDS_PER_MINUTE), "--stdout", sentence]
    wave = subprocess.check_output(speak)
    # The acoustic model expects a noise floor, which coarse dither supplies. -R seeds it.
    effects = f"gain -6 pad 0.2 0.2 speed {VOICES[voice]} rate 16k dither -p 11"
    convert = f"sox -R -V1 -t wav - -t raw -e signed -b 16 - {effects}"
    return subprocess.check_output(convert.split(), input=wave)


def write_dictionary(vocabulary: Collection[str], path: Path) -> None:
    """Copy the pronunciations of ``vocabulary`` from PocketSphinx's dictionary."""
    entries = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text().splitlines()
    kept = [(word, line) for line in entries if (word := headword(line)) in vocabulary]
    if missing := set(vocabulary) - {word for word, _ in kept}:
        raise ValueError(f"no pronunciation for {sorted(missing)}; reword the grammar")
    path.write_text("".join(f"{line}\n" for _, line in kept))


def headword(entry: str) -> str:
    return entry.split()[0].partition("(")[0]


def make_decoder(arpa: Path, dictionary: Path) -> Decoder:
    return Decoder(lm=str(arpa), dict=str(dictionary), loglevel="ERROR")


def decode(decoder: Decoder, samples: bytes, slf: Path) -> None:
    """Write the lattice of one utterance to ``slf``."""
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()
    decoder.get_lattice().write_htk(str(slf))
