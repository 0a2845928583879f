"""Running Kaldi's programs on the same lattices and models."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import asrlm
from asrlm.files import read_fields, write_text
from asrlm.kaldi.symbols import read_symbols
from benchmarks.timing import Command, run
from benchmarks.workspace import DECODES, OLD_LM, WORDS, Workspace

LM_SCALE, WORD_PENALTY = 10, 0.5


class Kaldi:
    def __init__(self, workspace: Workspace, install: bool) -> None:
        self._work = workspace.work
        self._symbols = read_symbols(WORDS)
        self._ids = {word: str(number) for number, word in self._symbols.word_of.items()}
        own = self._work / "kaldi"
        if install and not own.exists():
            # The default build, on OpenBLAS, is several times slower.
            packages = ["kaldi=*=cpu*", "libblas=*=*mkl"]
            run(["micromamba", "create", "-y", "-p", own.resolve(), "-c", "conda-forge", *packages])
        found = shutil.which("lattice-oracle", path=own / "bin") or shutil.which("lattice-oracle")
        if not found:
            sys.exit("Kaldi is not on the PATH. --install-kaldi gets it with micromamba.")
        self._bin = Path(found).parent

    def rescore_with_rnnlm(
        self, network: Path, lattices: Path, out: Path, *options: str
    ) -> Command:
        folder = network.with_suffix(".kaldi")
        if not (folder / "final.raw").exists():
            asrlm.export_to_kaldi(network, WORDS, folder)
        return [
            self._bin / "lattice-lmrescore-kaldi-rnnlm-pruned",
            *(folder / "special_symbol_opts.txt").read_text().split(),
            *options,
            "--use-const-arpa=true",
            self._compiled(OLD_LM),
            *(folder / "word_embedding.final.mat", folder / "final.raw"),
            *(f"ark:{lattices}", f"ark:{out}"),
        ]

    def rescore_with_ngram(self, ngram: Path, lattices: Path, out: Path) -> Command:
        program = self._bin / "lattice-lmrescore-const-arpa"
        return _pipeline(
            [program, "--lm-scale=-1", f"ark:{lattices}", self._compiled(OLD_LM), "ark:-"],
            [program, "--lm-scale=1", "ark:-", self._compiled(ngram), f"ark:{out}"],
        )

    def best_paths(self, lattices: Path) -> dict[str, list[str]]:
        penalty = f"--word-ins-penalty={WORD_PENALTY}"
        return self._transcripts(
            [
                self._bin / "lattice-scale",
                f"--inv-acoustic-scale={LM_SCALE}",
                f"ark:{lattices}",
                "ark:-",
            ],
            [self._bin / "lattice-add-penalty", penalty, "ark:-", "ark:-"],
            [self._bin / "lattice-best-path", "ark:-", "ark,t:-"],
        )

    def oracle_paths(self, lattices: Path) -> dict[str, list[str]]:
        ids = self._ids
        references = asrlm.read_transcripts(DECODES / "test/text")
        numbered = ((k, [ids.get(w, ids["#0"]) for w in words]) for k, words in references.items())
        asrlm.write_transcripts(numbered, path := self._work / "references.int")
        return self._transcripts(
            [self._bin / "lattice-oracle", f"ark:{lattices}", f"ark:{path}", "ark,t:-"]
        )

    def _transcripts(self, *commands: Command) -> dict[str, list[str]]:
        done = subprocess.run(_pipeline(*commands), capture_output=True, text=True, check=True)
        lines = map(str.split, done.stdout.splitlines())
        return {key: self._symbols.words(list(map(int, ids)), key) for key, *ids in lines}

    def _compiled(self, arpa: Path) -> Path:
        """Kaldi's own format, made from an ARPA of word ids without the words that have none."""
        if (path := self._work / f"{arpa.name}.carpa").exists():
            return path
        ids = self._ids
        sections: list[list[str]] = []
        for _, fields in read_fields(arpa):
            if fields[0].endswith("-grams:"):
                sections.append([])
            elif sections and len(fields) > (order := len(sections)):
                fields[1 : order + 1] = (ids.get(word, "") for word in fields[1 : order + 1])
                if all(fields):
                    sections[-1].append("\t".join(fields))
        lines = ["\\data\\", *(f"ngram {n}={len(body)}" for n, body in enumerate(sections, 1))]
        for order, body in enumerate(sections, 1):
            lines += ["", f"\\{order}-grams:", *body]
        write_text([*lines, "", "\\end\\"], numbered := path.with_suffix(".int"))
        marks = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
        options = [f"--{name}-symbol={ids[word]}" for name, word in marks.items()]
        run([self._bin / "arpa-to-const-arpa", *options, numbered, path])
        numbered.unlink()
        return path


def _pipeline(*commands: Command) -> list[str]:
    joined = " | ".join(shlex.join(map(str, command)) for command in commands)
    return ["bash", "-o", "pipefail", "-c", joined]
