"""The path that is closest to a reference."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Ints
from asrlm.errors import require
from asrlm.kernels import kernel
from asrlm.lattice.joining import in_words
from asrlm.lattice.lattice import END, Arcs, Lattice, node_count
from asrlm.lattice.mbr import MAX_CELLS


def oracle_words(lattice: Lattice, reference: Sequence[str]) -> tuple[str, ...]:
    """The words of a path with the fewest errors."""
    if not len(lattice.graph):
        return ()
    lattice = in_words(lattice)
    require(
        node_count(lattice.arcs) * (len(reference) + 1) <= MAX_CELLS,
        f"utterance {lattice.key} is too long for an oracle. Decode shorter segments.",
    )
    id_of = {word: number for number, word in enumerate(lattice.words)}
    wanted = np.array([id_of.get(word, -1) for word in reference], np.int32)
    return lattice.spell(_closest(lattice.arcs, wanted))


@kernel
def _closest(arcs: Arcs, reference: Ints) -> Ints:
    size, end = len(reference), arcs.target[-1]
    # By node and place: the fewest errors with which the rest of the reference can be matched.
    errors = np.full((end + 1, size + 1), 1 << 30, np.int32)
    for place in range(size + 1):
        errors[end, place] = size - place
    for arc in range(len(arcs.word) - 1, -1, -1):
        word, here, after = arcs.word[arc], errors[arcs.source[arc]], errors[arcs.target[arc]]
        for place in range(size + 1):
            here[place] = min(here[place], after[place] + (word > END))
        for place in range(size if word > END else 0):
            here[place] = min(here[place], after[place + 1] + (word != reference[place]))
        if arc == 0 or arcs.source[arc - 1] != arcs.source[arc]:
            for place in range(size - 1, -1, -1):
                here[place] = min(here[place], here[place + 1] + 1)

    words, length = np.empty(end, np.int32), 0
    node = place = first = arc = 0
    while node != end:
        if arc == len(arcs.word) or arcs.source[arc] > node:  # Only a deletion explains the count.
            arc, place = first, place + 1
        word, after = arcs.word[arc], errors[arcs.target[arc]]
        if arcs.source[arc] < node:
            first = arc + 1
        else:
            matches = word > END and place < size
            matches = (
                matches and after[place + 1] + (word != reference[place]) == errors[node, place]
            )
            if matches or after[place] + (word > END) == errors[node, place]:
                words[length], node, first = word, arcs.target[arc], arc + 1
                length, place = length + 1, place + matches
        arc += 1
    return words[:length]
