"""Single numbers in kernels: bf16, which Numba lacks, and activations that vectorise."""

from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.extending import intrinsic
from torch import Tensor

from asrlm.arrays import Floats
from asrlm.kernels import inner

_BITS, _FLOAT = ir.IntType(32), ir.FloatType()


def as_array(tensor: Tensor) -> Floats:
    """The same memory, for ``load`` and ``store``. bf16 travels as 16-bit integers."""
    tensor = tensor.detach()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]], inbounds=True)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, index: Any) -> Any:
    """``array[index]`` as fp32, from a contiguous vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, signature, arguments))
        if array.dtype == numba.float32:
            return value
        return builder.bitcast(builder.shl(builder.zext(value, _BITS), _BITS(16)), _FLOAT)

    return numba.float32(array, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """``array[index] = value``, rounded to the nearest."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number = arguments[2]
        if array.dtype != numba.float32:
            rounded = builder.add(builder.bitcast(number, _BITS), _BITS(0x8000))
            number = builder.trunc(builder.lshr(rounded, _BITS(16)), ir.IntType(16))
        builder.store(number, _address(context, builder, signature, arguments))

    return numba.void(array, numba.int64, numba.float32), generate


@inner
def tanh(x: Any) -> Any:
    """Lambert's continued fraction for ``tanh(x / 2)``, doubled. It is good to fp32's rounding."""
    f = np.float32
    half = min(max(x * f(0.5), f(-4.9)), f(4.9))
    square = half * half
    above = half * (f(135135) + square * (f(17325) + square * (f(378) + square)))
    below = f(135135) + square * (f(62370) + square * (f(3150) + square * f(28)))
    return f(2) * above * below / (above * above + below * below)


@inner
def sigmoid(x: Any) -> Any:
    half = np.float32(0.5)
    return half + half * tanh(half * x)
