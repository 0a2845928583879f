"""The models and inputs that the benchmarks share, each made once."""

import gzip
import os
from dataclasses import dataclass
from pathlib import Path

from asrlm.files import read_chunks, write_atomically
from asrlm.kaldi.fst import MAGIC
from benchmarks.timing import ASRLM, run

DATA = Path(os.environ.get("ASRLM_DATA", Path(__file__).parents[2] / "shared" / "data"))
TEXT, DEV_TEXT = DATA / "librispeech/lm-train.txt.xz", DATA / "librispeech/lm-dev.txt"
DECODES = DATA / "librispeech/kaldi"
WORDS, OLD_LM = DECODES / "words.txt", DECODES / "old.arpa.gz"

NETWORKS = {
    "aalto-unigram": ("--preset", "aalto-word", "--softmax", "class-unigram"),
    "aalto-class": ("--preset", "aalto-word"),
    "small-unigram": ("--softmax", "class-unigram", "--embedding", 256, "--cells", 256),
    "laptop": (),
    "backward": ("--direction", "backward"),
    "both": ("--direction", "both"),
}


@dataclass(frozen=True, kw_only=True)
class Workspace:
    work: Path = Path("build/benchmarks")
    """Where models and outputs are kept between runs."""
    minutes: float = 10
    """Training time for each network that is not there yet."""

    def ngram(self) -> Path:
        if not (path := self.work / "kn4.arpa").exists():
            run([*ASRLM, "ngram", "train", TEXT, "--order", 4, "--prune", 0, 0, 1, "-o", path])
        return path

    def compiled(self, arpa: Path) -> Path:
        if not (path := self.work / f"{arpa.name}.bin").exists():
            run([*ASRLM, "ngram", "convert", arpa, "-o", path])
        return path

    def text(self, source: Path = TEXT) -> Path:
        """``source`` unpacked, so that no tool is timed on decompression."""
        if not (path := self.work / f"{source.parent.name}.{source.stem}").exists():
            with write_atomically(path) as stream:
                stream.writelines(read_chunks(source, 1 << 24))
        return path

    def classes(self, count: int = 2000) -> Path:
        if not (path := self.work / f"classes-{count}.txt").exists():
            run([*ASRLM, "cluster", self.text(), "--classes", count, "--passes", 5, "-o", path])
        return path

    def network(self, name: str) -> Path:
        if not (folder := self.work / name).exists():
            classes = ("--classes", self.classes()) if "-" in name else ()  # As Aalto's have.
            options = (*NETWORKS[name], *classes, "--max-minutes", self.minutes)
            run([*ASRLM, "rnnlm", "train", TEXT, "--dev", DEV_TEXT, *options, "-o", folder])
        return folder

    def lattices(self, copies: int = 1) -> Path:
        """One plain binary archive, so that neither tool is timed on decompression."""
        if not (path := self.work / f"test.{copies}.ark").exists():
            files = sorted((DECODES / "test").glob("lat.*.gz"))
            with write_atomically(path) as stream:
                once = b"".join(gzip.decompress(file.read_bytes()) for file in files)
                for copy in range(copies):  # Each copy's ids get an ending of their own.
                    ending = f".{copy} ".encode() if copy else b" "
                    stream.write(once.replace(b" " + MAGIC, ending + MAGIC))
        return path
