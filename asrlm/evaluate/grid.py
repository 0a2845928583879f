"""Word error rates of lattices over the scales and penalties that Kaldi's scoring tries."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

from asrlm.evaluate.matching import check_ids
from asrlm.evaluate.wer import Transcripts, WordErrors, count_errors, word_errors
from asrlm.lattice.batching import map_lattices
from asrlm.lattice.decoding import decode
from asrlm.lattice.lattice import Lattice
from asrlm.lattice.options import Scales


def error_grid(
    lattices: Iterable[Lattice],
    references: Transcripts,
    lm_scales: Sequence[float],
    word_penalties: Sequence[float] = (0.0, 0.5, 1.0),
) -> dict[Scales, WordErrors]:
    """The errors of the best paths at each scale and penalty."""
    grid = [Scales(*point) for point in product(lm_scales, word_penalties)]

    def errors_of(lattice: Lattice) -> tuple[str, list[WordErrors]]:
        count = cache(lambda words: count_errors(references.get(lattice.key, ()), words))
        return lattice.key, [count(decode(lattice.scaled(*scales)).words) for scales in grid]

    found = dict(map_lattices(errors_of, lattices))
    check_ids(references, list(found), "the references")
    missing = word_errors({key: words for key, words in references.items() if key not in found}, {})
    scored = [errors for key, errors in found.items() if key in references]
    return {scales: sum((row[at] for row in scored), missing) for at, scales in enumerate(grid)}
