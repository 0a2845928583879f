"""The LSTM's steps on a processor: one product and one kernel each."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import prange
from torch import Tensor

from asrlm.arrays import Floats
from asrlm.kernels import inner, threaded_map
from asrlm.rnnlm.precision import linear_of_few
from asrlm.rnnlm.training.scalars import as_array, load, sigmoid, store, tanh

_ONE = np.float32(1)
_STRIP = 16


class _Tape(NamedTuple):
    """What the kernels read, by step and row. Step ``t`` leads from ``cell[t]`` to the next."""

    from_input: Floats
    carried: Floats
    mask: Floats
    cell: Floats


class CpuSteps:
    def __init__(self, from_input: Tensor, weight: Tensor, carried: Tensor, mask: Tensor) -> None:
        self._weight, self._length = weight, len(from_input)
        self._cell = torch.empty(self._length + 1, *mask.shape)
        self._fed = weight.new_empty(self._length + 1, *mask.shape)
        self._carried = torch.cat([carried, carried[:1]])
        self._mask = mask
        self._tape = _Tape(*map(as_array, (from_input, self._carried, mask, self._cell)))
        self._from_state: list[Floats] = []

    def forward(self, state: Tensor) -> Tensor:
        hidden = torch.empty_like(self._fed[1:])
        self._fed[0], self._cell[0] = state[0] * self._mask * self._carried[0, :, None], state[1]
        outputs = as_array(hidden), as_array(self._fed)
        for step in range(self._length):
            self._from_state.append(as_array(linear_of_few(self._fed[step], self._weight)))
            _advance(self._tape, step, self._from_state[step], *outputs)
        state[0], state[1] = hidden[-1], self._cell[-1]
        return hidden

    def backward(self, of_hidden: Tensor) -> tuple[Tensor, Tensor]:
        transposed = _empty_like(self._weight.T)
        _transpose(as_array(self._weight), as_array(transposed))
        of_gates = self._weight.new_empty(self._tape.from_input.shape)
        of_fed, of_cell = torch.zeros_like(self._fed[0]), torch.zeros_like(self._cell[0])
        arrays = as_array(of_hidden), as_array(of_cell), as_array(of_gates)
        for step in reversed(range(self._length)):
            _retreat(self._tape, step, self._from_state[step], as_array(of_fed), *arrays)
            if step:
                of_fed = linear_of_few(of_gates[step], transposed)
        factors = of_gates.flatten(0, 1).T, self._fed[:-1].flatten(0, 1)
        return of_gates, torch.mm(*factors, out=_empty_like(self._weight))


def _empty_like(matrix: Tensor) -> Tensor:
    """NumPy asks for huge pages, without which a fresh matrix takes longer to map than to fill."""
    return torch.from_numpy(np.empty_like(as_array(matrix), order="C")).view(matrix.dtype)


@threaded_map
def _transpose(matrix: Floats, result: Floats) -> None:
    """PyTorch would use one thread."""
    rows, columns = matrix.shape
    for strip in prange(-(-rows // _STRIP)):
        source = matrix[strip * _STRIP :][:_STRIP]
        for column in range(columns):
            target = result[column, strip * _STRIP :]
            for row in range(len(source)):
                target[row] = source[row, column]


@inner
def _gates(first: Floats, second: Floats, unit: int, size: int) -> tuple[Any, ...]:
    """One cell's write, keep, candidate and show values, from the two parts of their sums."""
    return (
        sigmoid(load(first, unit) + load(second, unit)),
        sigmoid(load(first, size + unit) + load(second, size + unit)),
        tanh(load(first, 2 * size + unit) + load(second, 2 * size + unit)),
        sigmoid(load(first, 3 * size + unit) + load(second, 3 * size + unit)),
    )


@threaded_map
def _advance(tape: _Tape, step: int, from_state: Floats, hidden: Floats, fed: Floats) -> None:
    from_input, carried, masks, cells = tape
    rows, size = masks.shape
    for row in prange(rows):
        first, second, mask = from_input[step, row], from_state[row], masks[row]
        before, after = cells[step, row], cells[step + 1, row]
        shown, fed_next = hidden[step, row], fed[step + 1, row]
        carried_in, carried_on = carried[step, row], carried[step + 1, row]
        for unit in range(size):
            write, keep, candidate, show = _gates(first, second, unit, size)
            after[unit] = cell = keep * before[unit] * carried_in + write * candidate
            store(shown, unit, show * tanh(cell))
        for unit in range(size):
            store(fed_next, unit, load(shown, unit) * mask[unit] * carried_on)


@threaded_map
def _retreat(
    tape: _Tape,
    step: int,
    from_state: Floats,
    of_fed: Floats,
    of_hidden: Floats,
    of_cells: Floats,
    of_gates: Floats,
) -> None:
    """Take the gradients back over one step. Its gates are computed again, and not kept."""
    from_input, carried, masks, cells = tape
    rows, size = masks.shape
    for row in prange(rows):
        first, second, mask = from_input[step, row], from_state[row], masks[row]
        before, after, of_cell = cells[step, row], cells[step + 1, row], of_cells[row]
        from_above, from_later = of_hidden[step, row], of_fed[row]
        carried_in, carried_on = carried[step, row], carried[step + 1, row]
        slopes = np.empty((5, size), np.float32)  # A fresh array, so that the loop vectorises.
        for unit in range(size):
            write, keep, candidate, show = _gates(first, second, unit, size)
            squashed = tanh(after[unit])
            of_shown = load(from_above, unit) + load(from_later, unit) * mask[unit] * carried_on
            total = of_cell[unit] + of_shown * show * (_ONE - squashed * squashed)
            slopes[0, unit] = total * candidate * write * (_ONE - write)
            slopes[1, unit] = total * before[unit] * carried_in * keep * (_ONE - keep)
            slopes[2, unit] = total * write * (_ONE - candidate * candidate)
            slopes[3, unit] = of_shown * squashed * show * (_ONE - show)
            slopes[4, unit] = total * keep * carried_in
        result, flat = of_gates[step, row], slopes.ravel()
        for unit in range(4 * size):
            store(result, unit, flat[unit])
        for unit in range(size):
            of_cell[unit] = slopes[4, unit]
