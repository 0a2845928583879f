"""Make the demo's text, first-pass language model and lattices."""

import argparse
import gzip
from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from determinise import determinise
from grammar import sentence
from lattice import END, EPSILON, Lattice, format_kaldi, prune, read_slf
from recognise import VOICES, decode, make_decoder, synthesise, write_dictionary
from unigram import estimate_unigram, format_arpa

SEED = 1
TRAIN_SENTENCES = 17_000
HELD_OUT_SENTENCES = 500
UTTERANCES = 200
BEAM = 15.0
MAX_STATES = 1000
MAX_ARCS = 400


def make_data(folder: Path) -> None:
    sentences = distinct_sentences(Random(SEED))
    # Held-out text comes first, before the short sentences are used up.
    held_out = {name: list(islice(sentences, HELD_OUT_SENTENCES)) for name in ("dev", "test")}
    train = list(islice(sentences, TRAIN_SENTENCES))
    unigram = estimate_unigram(train)
    symbols = [EPSILON, *(word for word in unigram if word != END), "#0", "<s>", END]
    word_ids = {word: index for index, word in enumerate(symbols)}

    folder.mkdir(parents=True, exist_ok=True)
    write_gzip(folder / "train.txt.gz", as_lines(train))
    (folder / "old.arpa").write_text(format_arpa(unigram))
    (folder / "words.txt").write_text(as_lines(f"{word} {i}" for word, i in word_ids.items()))
    for name, text in held_out.items():
        (folder / f"{name}.txt").write_text(as_lines(text))
        spoken = {f"{name}-{index:03d}": line for index, line in enumerate(text[:UTTERANCES], 1)}
        lattices = make_lattices(spoken.values(), folder / "old.arpa", unigram)
        write_decode_folder(folder / name, spoken, lattices, word_ids)


def distinct_sentences(random: Random) -> Iterator[str]:
    seen = set()
    while True:
        if (line := sentence(random)) not in seen:
            seen.add(line)
            yield line


def make_lattices(
    sentences: Iterable[str], arpa: Path, unigram: Mapping[str, float]
) -> Iterator[Lattice]:
    with TemporaryDirectory() as scratch:
        dictionary, slf = Path(scratch, "dictionary"), Path(scratch, "lattice.slf")
        write_dictionary(unigram.keys() - {END, "<unk>"}, dictionary)
        decoder = make_decoder(arpa, dictionary)
        for line, voice in zip(sentences, cycle(VOICES)):
            decode(decoder, synthesise(line, voice), slf)
            aligned = read_slf(slf.read_text(), unigram)
            yield prune(determinise(aligned, BEAM, MAX_STATES), MAX_ARCS)


def write_decode_folder(
    folder: Path, text: Mapping[str, str], lattices: Iterable[Lattice], word_ids: Mapping[str, int]
) -> None:
    folder.mkdir(exist_ok=True)
    pairs = zip(text, lattices, strict=True)
    archive = "".join(format_kaldi(key, lattice, word_ids) for key, lattice in pairs)
    write_gzip(folder / "lat.1.gz", archive)
    (folder / "num_jobs").write_text("1\n")
    (folder / "text").write_text(as_lines(f"{key} {line}" for key, line in text.items()))


def as_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def write_gzip(path: Path, text: str) -> None:
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the data")
    make_data(parser.parse_args().folder)
