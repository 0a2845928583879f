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
Item = TypeVar("Item")
Result = TypeVar("Result")


def batches(lattices: Iterable[Graph], most_arcs: int = _BATCH_ARCS) -> Iterator[list[Graph]]:
    return groups(lattices, lambda lattice: len(lattice.arcs.word), _BATCH_LATTICES, most_arcs)


def groups(
    items: Iterable[Item], arcs_of: Callable[[Item], int], most_items: int, most_arcs: int
) -> Iterator[list[Item]]:
    """The items in their order. A group ends once it reaches either limit."""
    group: list[Item] = []
    arcs = 0
    for item in items:
        group.append(item)
        arcs += arcs_of(item)
        if len(group) == most_items or arcs >= most_arcs:
            yield group
            group, arcs = [], 0
    if group:
        yield group


def map_lattices(job: Callable[[Lattice], Result], lattices: Iterable[Lattice]) -> Iterator[Result]:
    """Like ``map``, on all threads."""
    return chain.from_iterable(ordered_map(lambda batch: list(map(job, batch)), batches(lattices)))
