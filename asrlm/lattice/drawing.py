"""A picture of a lattice's best paths."""

import warnings
from itertools import count, groupby
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import require
from asrlm.files import PathLike, write_atomically
from asrlm.lattice.lattice import END, Lattice, node_count
from asrlm.lattice.nbest import best_paths

_BEST, _OTHER = "#c0392b", "#566573"
_INCHES_A_LETTER, _INCHES_A_LANE = 0.085, 0.38
_BEND = 1.5  # The letters' worth of width in which an arc reaches its lane.
_MOST_PIXELS = 30_000


def draw_lattice(lattice: Lattice, path: PathLike, sequences: int = 20) -> None:
    """Draw that many best word sequences as SVG, PNG or PDF, with the best straight and red."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    kind = Path(path).suffix.lower().lstrip(".")
    require(kind in ("svg", "png", "pdf"), f"the name {path} must end in .svg, .png or .pdf.")
    paths = best_paths(lattice, sequences).each()
    require(paths, f"utterance {lattice.key} has no path to draw.")
    labels = ["", "", *lattice.words[END + 1 :]]
    x = _columns(lattice, np.unique(np.concatenate(paths)), labels)
    lane_of, y = _lanes(lattice, paths, x)

    low, high = min(lane_of.values()) - 1, max(lane_of.values()) + 1
    size = _INCHES_A_LETTER * (x[-1] + 4), _INCHES_A_LANE * (high - low + 1)
    figure = Figure(figsize=size, dpi=min(110, _MOST_PIXELS / max(size)))
    axes: Any = figure.add_axes((0, 0, 1, 1), xlim=(-2, x[-1] + 2), ylim=(low, high + 1))
    axes.set_axis_off()
    axes.text(0, high + 0.3, lattice.key, fontsize=9, parse_math=False)
    for arc, lane in lane_of.items():
        source, target, word = (column[arc] for column in lattice.arcs)
        left, right, colour = x[source], x[target], _OTHER if lane else _BEST
        corners = [left, left + _BEND, right - _BEND, right], [y[source], lane, lane, y[target]]
        axes.plot(*corners, "o-", markevery=[0, 3], ms=3, color=colour, lw=0.7 if lane else 2)
        style = {"ha": "center", "va": "bottom", "color": colour, "parse_math": False}
        axes.text((left + right) / 2, lane + 0.04, labels[word], fontsize=9, **style)
    # SVG keeps words as text, so a viewer can show the scripts that Matplotlib's font lacks.
    with (
        write_atomically(path) as stream,
        rc_context({"svg.fonttype": "none"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore" if kind == "svg" else "once", "Glyph")
        figure.savefig(stream, format=kind)


def _columns(lattice: Lattice, shown: Ints, labels: list[str]) -> Floats:
    """Each node's place from the left, in letters, so that every label has room."""
    x = np.zeros(node_count(lattice.arcs))
    for source, target, word in zip(*(column[shown] for column in lattice.arcs), strict=True):
        x[target] = max(x[target], x[source] + len(labels[word]) + 2 * _BEND)
    return x


def _lanes(lattice: Lattice, paths: list[Ints], x: Floats) -> tuple[dict[int, int], dict[int, int]]:
    """The height of each arc and node. A detour takes the nearest lane that is free."""
    source, target, _ = lattice.arcs
    lane_of: dict[int, int] = {}
    y, taken = {0: 0}, list[tuple[int, float, float]]()
    for path in paths:
        runs = [list(run) for old, run in groupby(path.tolist(), lane_of.__contains__) if not old]
        for run in runs:
            left, right = x[source[run[0]]], x[target[run[-1]]]
            busy = {lane for lane, start, end in taken if start < right and left < end}
            lane = next(n for step in count() for n in (step, -step) if n not in busy)
            taken.append((lane, left, right))
            for arc in run:
                lane_of[arc] = lane
                y.setdefault(target[arc], lane)
    return lane_of, y
