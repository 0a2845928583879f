"""Compiling the numerical loops with Numba, and the steps that many of them share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic
from numpy.typing import NDArray

from asrlm.progress import say

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **flags: Any) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter lock."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **flags)
    with suppress(RuntimeError):  # With nowhere to write, each run compiles afresh.
        compiled.enable_caching()
    return compiled


def vector_kernel(function: Function, **flags: Any) -> Function:
    """A kernel that may reorder its sums, to use vector instructions."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"}, **flags)


def threaded_kernel(function: Function) -> Function:
    """A vector kernel that spreads its ``prange`` loops over threads. Call one at a time."""
    return vector_kernel(function, parallel=True)


def threaded_map(function: Function) -> Function:
    """A threaded kernel that has no long sums, and so keeps its arithmetic in order.

    Code from the cache has been optimised once more than fresh code, which may reorder it again.
    """
    return kernel(function, fastmath={"contract", "nsz"}, parallel=True)


def inner(function: Function) -> Function:
    """A step of other kernels. It counts no references, so it must not make or return arrays."""
    return numba.njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cfunc_wrapper=True,
        no_cpython_wrapper=True,
        _nrt=False,
    )


@kernel
def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    """``array``, or a longer copy if it has fewer than ``size`` items."""
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    for index in range(len(array)):
        longer[index] = array[index]
    return longer


@kernel
def find_firsts(keys: NDArray[Any], offset: int, first: NDArray[Any]) -> None:
    """Set ``first[k]`` to ``offset`` plus the number of ``keys`` below ``k``."""
    first[:] = 0
    for key in keys:
        first[min(key, len(first) - 1)] += 1
    for key in range(len(first)):
        first[key], offset = offset, offset + first[key]


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, start fetching ``array[index]`` without waiting. No index can do harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        read, keep, of_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, read, keep, of_data])

    return numba.void(array, numba.int64), generate


@inner
def gather(values: NDArray[Any], indices: NDArray[Any], out: NDArray[Any]) -> None:
    """``out = values[indices]`` for a large array. A negative index gives ``values[0]``."""
    for place in range(len(indices)):
        prefetch(values, indices[min(place + 64, len(indices) - 1)])
        out[place] = values[np.uint32(max(indices[place], 0))]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run."""

    shown = False

    def on_start(self, started: Any) -> None:
        if not self.shown and started.data["dispatcher"].py_func.__module__.startswith("asrlm."):
            self.shown = True
            say("Compiling for this processor. Later runs start at once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
