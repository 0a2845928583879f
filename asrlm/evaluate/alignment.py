"""Each utterance's errors, word under word."""

from collections.abc import Iterator, Sequence

import kaldialign
from rich.cells import cell_len

from asrlm.evaluate.wer import Transcripts, closest_reference

_GAP = ""


def aligned_errors(
    references: Transcripts, hypotheses: Transcripts, *others: Transcripts
) -> Iterator[str]:
    """Four lines an utterance, as in Kaldi's ``per_utt``. ``others`` are more references."""
    for key in references:
        hypothesis = hypotheses.get(key, ())
        reference, _ = closest_reference(key, hypothesis, references, *others)
        pairs = kaldialign.align(list(reference), list(hypothesis), _GAP)
        marks = [
            "C" if r == h else "I" if r == _GAP else "D" if h == _GAP else "S" for r, h in pairs
        ]
        rows = [[pair[side] or "***" for pair in pairs] for side in (0, 1)] + [marks]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for name, row in zip(("ref", "hyp", "op "), rows, strict=True):
            yield f"{key} {name} {_padded(row, widths)}".rstrip()
        yield f"{key} #csid {' '.join(str(marks.count(mark)) for mark in 'CSID')}"


def _padded(cells: Sequence[str], widths: Sequence[int]) -> str:
    return " ".join(c + " " * (width - cell_len(c)) for c, width in zip(cells, widths, strict=True))
