"""Formats that hold an utterance's words rather than its lattice: CTM, n-best lines and JSON."""

import json
from itertools import pairwise
from typing import Any

from asrlm.errors import InputError
from asrlm.kaldi.segments import Segments
from asrlm.kaldi.transcripts import as_field
from asrlm.lattice.decoding import Hypothesis
from asrlm.lattice.lattice import END, Lattice
from asrlm.lattice.nbest import Paths, best_paths

HOW_TO_ALIGN = (
    "Kaldi's lattices have word times only after `lattice-align-words "
    "lang/phones/word_boundary.int final.mdl`, or `lattice-align-words-lexicon`. N-best lists have "
    "none, and SLF needs t= on every node."
)
# What stands for an empty lattice in a list, so that its utterance stays.
_NO_PATH = "-inf"


def ctm_lines(best: Hypothesis, segments: Segments | None) -> str:
    if best.times is None and best.words:
        raise InputError(
            f"utterance {best.key} has no word times, which CTM needs.\n{HOW_TO_ALIGN}"
        )
    recording, shift = _place(best, segments)
    lines = []
    for word, span, confidence in zip(
        best.words, best.times or (), best.confidences or (), strict=True
    ):
        start, end = (round(shift + seconds, 2) for seconds in span)
        lines.append(f"{recording} 1 {start:.2f} {end - start:.2f} {word} {confidence:.3f}\n")
    return "".join(lines)


def nbest_lines(lattice: Lattice, count: int) -> str:
    key = as_field(lattice.key)
    paths = best_paths(lattice, count)
    ranked = enumerate(zip(paths.sums(lattice.totals()), _texts(lattice, paths), strict=True), 1)
    lines = "".join(f"{key}\t{rank}\t{score:.4f}\t{text}\n" for rank, (score, text) in ranked)
    return lines or f"{key}\t1\t{_NO_PATH}\t\n"


def json_line(lattice: Lattice, best: Hypothesis, count: int, segments: Segments | None) -> str:
    recording, shift = _place(best, segments)
    words: list[dict[str, Any]] = [{"word": word} for word in best.words]
    for word, (start, end) in zip(words, best.times or (), strict=False):
        word |= {"start": round(shift + start, 3), "end": round(shift + end, 3)}
    for word, confidence in zip(words, best.confidences or (), strict=True):
        word["confidence"] = round(confidence, 4)

    paths = best_paths(lattice, count)
    listed: list[dict[str, Any]] = [{"text": text} for text in _texts(lattice, paths)]
    scores = {"score": lattice.totals(), "acoustic": lattice.acoustic}
    for name, by_arc in (
        scores | {"lm": lattice.graph} if lattice.graph_kind != "none" else scores
    ).items():
        for hypothesis, score in zip(listed, paths.sums(by_arc), strict=True):
            hypothesis[name] = round(score, 4)
    record = {"id": best.key} | ({"recording": recording} if segments else {})
    rest = {"text": " ".join(best.words), "words": words} | lattice.scales._asdict()
    return json.dumps(record | rest | {"hypotheses": listed}, ensure_ascii=False) + "\n"


def _texts(lattice: Lattice, paths: Paths) -> list[str]:
    spelled = ["", "", *(f"{word} " for word in lattice.words[END + 1 :])]
    tokens = [spelled[word] for word in lattice.arcs.word[paths.arcs].tolist()]
    return ["".join(tokens[start:end])[:-1] for start, end in pairwise(paths.first.tolist())]


def _place(best: Hypothesis, segments: Segments | None) -> tuple[str, float]:
    return segments.place(best.key) if segments else (as_field(best.key), 0.0)
