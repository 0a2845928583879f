"""Taking utterances recording by recording, each in the order in which they were spoken."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TypeVar

from asrlm.kaldi.segments import Segments
from asrlm.lattice.batching import groups
from asrlm.lattice.lattice import Lattice
from asrlm.parallel import ordered_map

Result = TypeVar("Result")
_Numbered = list[tuple[int, Lattice]]

_RECORDINGS_TOGETHER = 32
_ARCS_TOGETHER = 2_000_000


def map_recordings(
    job: Callable[[list[list[Lattice]]], list[list[Result]]],
    lattices: Iterable[Lattice],
    segments: Segments,
) -> Iterator[Result]:
    """Run ``job`` on groups of recordings, on all threads. Results come in the input's order."""

    def numbered(group: list[_Numbered]) -> dict[int, Result]:
        results = job([[lattice for _, lattice in recording] for recording in group])
        pairs = (zip(*both, strict=True) for both in zip(group, results, strict=True))
        return {number: result for own in pairs for (number, _), result in own}

    ready: dict[int, Result] = {}
    due = 0
    recordings = _recordings(lattices, segments)
    together = groups(recordings, _arc_count, _RECORDINGS_TOGETHER, _ARCS_TOGETHER)
    for results in ordered_map(numbered, together):
        ready |= results
        while due in ready:
            yield ready.pop(due)
            due += 1


def turns(
    recordings: list[list[Lattice]], kind: Callable[[Lattice], object]
) -> Iterator[dict[int, Lattice]]:
    """Each recording's first utterance, then each one's second, and so on, a ``kind`` at a time."""
    for step in range(max(map(len, recordings))):
        due = ((number, own[step]) for number, own in enumerate(recordings) if step < len(own))
        yield from (dict(alike) for _, alike in groupby(due, lambda pair: kind(pair[1])))


def _recordings(lattices: Iterable[Lattice], segments: Segments) -> Iterator[_Numbered]:
    """A recording is held until all its utterances have come, or the input ends."""

    def in_order(recording: _Numbered) -> _Numbered:
        return sorted(recording, key=lambda pair: segments.place(pair[1].key))

    sizes = Counter(recording for recording, _ in segments.places.values())
    held: dict[str, _Numbered] = {}
    for number, lattice in enumerate(lattices):
        name, _ = segments.place(lattice.key)
        held.setdefault(name, []).append((number, lattice))
        if len(held[name]) == sizes[name]:
            yield in_order(held.pop(name))
    yield from map(in_order, held.values())


def _arc_count(recording: _Numbered) -> int:
    return sum(len(lattice.graph) for _, lattice in recording)
