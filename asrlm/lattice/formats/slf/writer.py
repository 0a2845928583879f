"""Writing SLF, with words on links and natural logs."""

import re

import numpy as np

from asrlm.lattice.formats.slf.lines import WHOLE_PATHS
from asrlm.lattice.lattice import END, Lattice, node_count

_SPECIAL = re.compile(r"""[\\"]|^'""")


def slf_text(lattice: Lattice) -> str:
    nodes, (scale, penalty) = max(2, node_count(lattice.arcs)), lattice.scales
    key = f'"{_escape(lattice.key)}"' if len(lattice.key.split()) > 1 else _escape(lattice.key)
    lines = [
        f"VERSION=1.0\nUTTERANCE={key}\nlmscale={scale:.9g} wdpenalty={0 - penalty * scale:.9g}",
        f"start=0 end={nodes - 1}\nN={nodes} L={len(lattice.graph)}",
    ]
    if lattice.graph_kind == "path":
        lines.insert(1, WHOLE_PATHS)
    if lattice.times is None:
        lines += (f"I={node}" for node in range(nodes))
    else:
        time = np.zeros(nodes)
        time[lattice.arcs.source], time[-1] = lattice.times[:, 0], lattice.times.max(initial=0)
        lines += (f"I={node} t={seconds:.3f}" for node, seconds in enumerate(time.tolist()))
    words = ["!NULL", "!SENT_END", *map(_escape, lattice.words[END + 1 :])]
    form = "J={} S={} E={} W={} a={:.8g}" + " l={:.8g}" * (lattice.graph_kind != "none")
    source, target, word = (column.tolist() for column in lattice.arcs)
    scores = lattice.acoustic.tolist(), lattice.graph.tolist()
    lines += map(
        form.format, range(len(word)), source, target, map(words.__getitem__, word), *scores
    )
    return "\n".join(lines) + "\n"


def _escape(word: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", word)
