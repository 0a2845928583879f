"""Word times in a Kaldi lattice, which has them only after ``lattice-align-words``."""

import numpy as np

from asrlm.arrays import Floats
from asrlm.kernels import kernel
from asrlm.lattice.lattice import END, Alignments, Arcs, Lattice

_UNKNOWN = -1


def word_frames(lattice: Lattice) -> Floats | None:
    """Each arc's first frame and the one after its last, unless the lattice looks unaligned."""
    frames, aligned = _count_frames(lattice.arcs, lattice.alignments)
    return frames if aligned else None


@kernel
def _count_frames(arcs: Arcs, alignments: Alignments) -> tuple[Floats, bool]:
    """Nothing marks a lattice as aligned, but a decoder's own arcs break these rules.

    Every word has frames, and the end has none. All ways into a node take equally long. And no arc
    starts by going on with the self-loop in which the arc before it ended.
    """
    ids, start, end = alignments
    nodes = arcs.target[-1] + 1 if len(start) else 1
    frames = np.empty((len(start), 2))
    frame_at, last_id = np.full(nodes, _UNKNOWN), np.full(nodes, _UNKNOWN)
    frame_at[0], cuts_loop, varies = 0, False, False
    for arc, word in enumerate(arcs.word):
        source, target, own = arcs.source[arc], arcs.target[arc], ids[start[arc] : end[arc]]
        reached = frame_at[source] + len(own)
        if word == END:
            if len(own):
                return frames, False
        elif (word > END and not len(own)) or frame_at[target] not in (_UNKNOWN, reached):
            return frames, False
        frames[arc, 0], frames[arc, 1], frame_at[target] = frame_at[source], reached, reached
        if len(own) > 1:
            cuts_loop |= own[0] == own[1] == last_id[source]
            varies |= own[0] != own[-1]  # Converted lattices have one id for every frame.
        last_id[target] = own[-1] if len(own) else last_id[source]
    return frames, not (cuts_loop and varies)
