"""OpenFst files with one weight an arc, such as ``G.fst``."""

from typing import NamedTuple

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.errors import require
from asrlm.files import PathLike, read_bytes
from asrlm.kaldi.fst import HEADER, SYMBOL_TABLE_FLAGS, opening
from asrlm.kernels import kernel

_OPENING = opening(b"standard")
_STATE_SIZE, _ARC_SIZE = 3, 4  # In 32-bit numbers.


class StandardFst(NamedTuple):
    """Costs are negated natural logs. ``final`` is by state, and the rest by arc."""

    start: int
    final: Floats
    source: Ints
    target: Ints
    output: Ints
    cost: Floats


def read_standard_fst(path: PathLike) -> StandardFst:
    data, body = read_bytes(path), len(_OPENING) + HEADER.size
    require(
        data.startswith(_OPENING),
        f"{path} is not a vector FST with standard arcs. Give the G.fst of a lang folder.",
    )
    damaged = f"{path} is truncated or corrupt. Copy or make it again."
    require(len(data) >= body, damaged)
    _, flags, _, start, states, _ = HEADER.unpack_from(data, len(_OPENING))
    require(
        not flags & SYMBOL_TABLE_FLAGS,
        f"{path} holds symbol tables. Remove them with "
        "`fstsymbols --clear_isymbols --clear_osymbols`.",
    )
    numbers = np.frombuffer(data, "<i4", (len(data) - body) // 4, body).copy()
    require(0 <= start < states <= len(numbers) // _STATE_SIZE, damaged)
    places = _find_states(numbers, states)
    require(places[-1] == len(numbers), damaged)
    is_arc = np.ones(len(numbers), bool)
    is_arc[places[:-1, None] + np.arange(_STATE_SIZE)] = False
    _, output, cost, target = numbers[is_arc].reshape(-1, _ARC_SIZE).T.copy()
    final, cost = numbers[places[:-1]].view(np.float32), cost.view(np.float32)
    require(((target >= 0) & (target < states) & (cost > -np.inf)).all(), damaged)
    source = np.repeat(np.arange(states, dtype=np.int32), numbers[places[:-1] + 1])
    return StandardFst(start, final, source, target, output, cost)


@kernel
def _find_states(numbers: Ints, states: int) -> Ints:
    """Where each state starts, and then where the last ends, which is 0 if it cannot be read."""
    places = np.zeros(states + 1, np.int64)
    for state in range(states):
        if places[state] + _STATE_SIZE > len(numbers) or numbers[places[state] + 1] < 0:
            break
        places[state + 1] = places[state] + _STATE_SIZE + _ARC_SIZE * numbers[places[state] + 1]
    return places
