"""Lattices that cannot be read, which must cost none of the others."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from asrlm.errors import InputError
from asrlm.lattice.lattice import NON_WORDS, Arcs, Lattice, no_alignments

_LATTICES_TO_JUDGE = 20


def damaged(key: str, error: InputError) -> Lattice:
    """A lattice with no path, in place of one that could not be read."""
    ids, scores = np.empty(0, np.int32), np.empty(0, np.float32)
    empty = Lattice(key, NON_WORDS, Arcs(ids, ids, ids), scores, scores, no_alignments(0))
    return replace(empty, times=np.empty((0, 2)), fault=str(error))


def raising(lattices: Iterator[Lattice]) -> Iterator[Lattice]:
    for lattice in lattices:
        if lattice.fault:
            raise InputError(lattice.fault)
        yield lattice


def reporting(lattices: Iterator[Lattice], on_fault: Callable[[str], None]) -> Iterator[Lattice]:
    """Go on past faults and repeated ids. If most of the first are faulty, the cause is shared."""
    opening, seen = list(islice(lattices, _LATTICES_TO_JUDGE)), set()
    sound = [lattice for lattice in opening if not lattice.fault]
    if 2 * len(sound) < len(opening):
        raise InputError(next(lattice.fault for lattice in opening if lattice.fault))
    for lattice in chain(opening, lattices):
        if lattice.fault:
            on_fault(lattice.fault)
            # A command takes its defaults from the first lattice.
            lattice = replace(lattice, **sound[0].kind)
        elif lattice.key in seen:
            on_fault(f"utterance {lattice.key} is there twice. Give each lattice an id of its own.")
        seen.add(lattice.key)
        yield lattice
