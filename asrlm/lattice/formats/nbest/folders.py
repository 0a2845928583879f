"""Lists that are spread over several files, which are joined by their keys."""

import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.errors import examples, require
from asrlm.kaldi.transcripts import read_transcripts
from asrlm.lattice.formats.nbest.entries import Entry, grouped, parse_score
from asrlm.lattice.formats.nbest.tables import split_rank
from asrlm.lattice.lattice import Lattice

_ESPNET_RANK = re.compile(r"(\d+)best_recog")
_TENSOR = re.compile(r"tensor\(([^,)]*).*")


def read_list_folder(folder: Path) -> Iterator[Lattice] | None:
    """Kaldi's or ESPnet's lists, if the folder has them."""
    if jobs := _find(folder, "words_text", "archives.*/words_text"):
        return grouped(entry for job in jobs for entry in _read_kaldi(job.parent))
    ranks = _find(folder, *(f"{way}*best_recog" for way in ("", "output.*/", "logdir/output.*/")))
    if ranks := [rank for rank in ranks if _ESPNET_RANK.fullmatch(rank.name)]:
        return grouped(entry for rank in ranks for entry in _read_espnet(rank))
    return None


def _find(folder: Path, *patterns: str) -> list[Path]:
    """What the first pattern that matches finds, by job and rank."""
    found = next(filter(None, (list(folder.glob(pattern)) for pattern in patterns)), [])
    return sorted(found, key=lambda path: list(map(int, re.findall(r"\d+", str(path)))))


def _read_kaldi(folder: Path) -> Iterator[tuple[str, Entry]]:
    graph_files = _find(folder, "lmwt.withlm", "lmwt", "lmwt.*")
    require(
        len(graph_files) == 1,
        f"{folder} needs one file of whole graph costs, named lmwt.withlm or lmwt.",
    )
    texts = read_transcripts(folder / "words_text")
    acoustic, graph = (_scores(path, texts) for path in (folder / "acwt", graph_files[0]))
    for name, words in texts.items():
        key, rank = split_rank(name, str(folder / "words_text"))
        yield key, Entry(rank, " ".join(words), -acoustic[name], -graph[name])


def _read_espnet(folder: Path) -> Iterator[tuple[str, Entry]]:
    texts, rank = read_transcripts(folder / "text"), int(folder.name.removesuffix("best_recog"))
    scores = _scores(folder / "score", texts)
    return ((key, Entry(rank, " ".join(words), scores[key])) for key, words in texts.items())


def _scores(path: Path, texts: dict[str, list[str]]) -> dict[str, float]:
    lines = read_transcripts(path)
    unmatched = sorted(lines.keys() ^ texts.keys())
    require(not unmatched, f"{path} and the words beside it differ in {examples(unmatched)}.")
    return {
        key: parse_score(_TENSOR.sub(r"\1", " ".join(fields)), f"{path}, utterance {key}")
        for key, fields in lines.items()
    }
