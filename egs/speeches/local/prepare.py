"""Normalise a folder's texts into train, dev and test: prepare.py TEXTS HEADER-LINES DATA."""

import sys
from pathlib import Path

import asrlm
from asrlm.errors import require
from asrlm.files import read_lines, write_text

PART_OF_TEN = {4: "dev", 9: "test"}


def main(texts: Path, header_lines: int, data: Path) -> None:
    files = sorted(texts.glob("*.txt"))
    require(len(files) >= 10, f"{texts} needs ten .txt files or more, and has {len(files)}.")
    parts: dict[str, list[list[str]]] = {"train": [], "dev": [], "test": []}
    for number, file in enumerate(files):
        sentences = asrlm.normalize("\n".join(list(read_lines(file))[header_lines:]))
        require(sentences, f"{file} has no words.")
        parts[PART_OF_TEN.get(number % 10, "train")].append(sentences)
    for part, own in parts.items():
        for earlier in (data / part).glob("[0-9]*.txt"):
            earlier.unlink()
        for number, sentences in enumerate(own):
            write_text(sentences, data / part / f"{number:05}.txt")
        write_text((line for sentences in own for line in sentences), data / f"{part}.txt")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
    except (asrlm.InputError, ValueError) as error:
        sys.exit(f"error: {error}")
