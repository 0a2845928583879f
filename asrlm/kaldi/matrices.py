"""Kaldi's binary matrices, and the few nnet3 components that an LSTM language model needs."""

import struct
from collections.abc import Mapping

import numpy as np

from asrlm.arrays import Floats

BINARY = b"\0B"


def matrix_header(rows: int, columns: int) -> bytes:
    """What comes before the rows, which are little-endian float32."""
    return b"FM " + _encode(rows) + _encode(columns)


def affine_component(weight: Floats, bias: Floats) -> bytes:
    return _component("FixedAffineComponent", LinearParams=weight, BiasParams=bias)


def lstm_component(cells: int) -> bytes:
    """Takes the four gates and the last cell state, and gives the new cell state and output."""
    statistics = np.zeros((5, cells))
    return _component(
        "LstmNonlinearityComponent",
        LearningRate=0.0,
        Params=np.zeros((3, cells)),  # No peepholes.
        ValueAvg=statistics,
        DerivAvg=statistics,
        SelfRepairConfig=np.zeros(10),
        SelfRepairProb=np.zeros(5),
        Count=0.0,
    )


def log_softmax_component(size: int) -> bytes:
    none = np.zeros(0)
    return _component("LogSoftmaxComponent", Dim=size, ValueAvg=none, DerivAvg=none, Count=0.0)


def raw_network(nodes: list[str], components: Mapping[str, bytes]) -> bytes:
    """A ``final.raw``, from the lines that wire its components together."""
    wiring = "".join(f"{line}\n" for line in nodes)
    named = (f"<ComponentName> {name} ".encode() + body for name, body in components.items())
    opening = f"<Nnet3> \n{wiring}\n<NumComponents> ".encode() + _encode(len(components))
    return b"".join([BINARY, opening, *named, b"</Nnet3> "])


def _component(kind: str, **fields: float | Floats) -> bytes:
    body = b"".join(f"<{name}> ".encode() + _encode(value) for name, value in fields.items())
    return f"<{kind}> ".encode() + body + f"</{kind}> ".encode()


def _encode(value: float | Floats) -> bytes:
    if not isinstance(value, np.ndarray):
        return struct.pack("<bi" if isinstance(value, int) else "<bf", 4, value)
    header = matrix_header(*value.shape) if value.ndim == 2 else b"FV " + _encode(len(value))
    return header + value.astype("<f4").tobytes()
