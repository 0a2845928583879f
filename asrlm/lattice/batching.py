"""Lattices in batches, which are worth a thread's while and still fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Protocol, TypeVar

from asrlm.lattice.lattice import Arcs, Lattice
from asrlm.parallel import ordered_map

_BATCH_LATTICES = 160
_BATCH_ARCS = 500_000


class _HasArcs(Protocol):
    @property
    def arcs(self) -> Arcs: ...


Graph = TypeVar("Graph", bound=_HasArcs)
Result = TypeVar("Result")


def batches(lattices: Iterable[Graph], most_arcs: int = _BATCH_ARCS) -> Iterator[list[Graph]]:
    batch: list[Graph] = []
    arcs = 0
    for lattice in lattices:
        batch.append(lattice)
        arcs += len(lattice.arcs.word)
        if len(batch) == _BATCH_LATTICES or arcs >= most_arcs:
            yield batch
            batch, arcs = [], 0
    if batch:
        yield batch


def map_lattices(job: Callable[[Lattice], Result], lattices: Iterable[Lattice]) -> Iterator[Result]:
    """Like ``map``, on all threads."""
    return chain.from_iterable(ordered_map(lambda batch: list(map(job, batch)), batches(lattices)))
