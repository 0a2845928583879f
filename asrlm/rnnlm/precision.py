"""The fastest arithmetic for this processor. A wrong choice can be ten times slower than fp32."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

Product = Callable[[Tensor], Tensor]

_ZERO_POINT = 128
_STEPS_PER_UNIT = 127
# oneDNN compiles and keeps code for every shape that it meets, so it should meet few.
_ROW_MULTIPLE = 16
_SIZE_MULTIPLES = {"cpu": 1, "cuda": 8}


def _processor_has(*features: str) -> bool:
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)


def _onednn_suits(weight: Tensor, feature: str) -> bool:
    return weight.is_cpu and _processor_has(feature) and torch.backends.mkldnn.is_available()


def training_dtype(device: torch.device) -> torch.dtype:
    """bf16, if the device has instructions for it."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = _processor_has("avx512_bf16", "amx_bf16")
    return torch.bfloat16 if native else torch.float32


def aligned(tensor: Tensor) -> Tensor:
    """``tensor`` with zeros up to the sizes that its device's matrix units need."""
    multiple = _SIZE_MULTIPLES[tensor.device.type]
    padding = [side for size in reversed(tensor.shape) for side in (0, -size % multiple)]
    return functional.pad(tensor, padding) if any(padding) else tensor


def unpadded(padded: Tensor, shape: Sequence[int]) -> Tensor:
    return padded if padded.shape == shape else padded[tuple(map(slice, shape))]


def linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """``inputs @ weight.T + bias``. ``weight`` may be aligned, as ``bias`` gives the width."""
    product = functional.linear(aligned(inputs), aligned(weight), aligned(bias))
    return unpadded(product, (len(inputs), len(bias)))


def linear_of_few(rows: Tensor, weight: Tensor) -> Tensor:
    """``rows @ weight.T``. oneDNN repacks the right operand each time, so the rows go there."""
    if weight.dtype == torch.bfloat16:
        return (weight @ rows.T).T.contiguous()
    if _onednn_suits(weight, "avx2"):
        return torch.ops.mkldnn._linear_pointwise(weight, rows, None, "none", [], "").T.contiguous()
    return rows @ weight.T


def packed_linear_map(weight: Tensor, bias: Tensor | None) -> Product | None:
    """The function ``x @ weight.T + bias`` in fp32, where packing the weights makes it faster."""
    if not _onednn_suits(weight, "avx512_f"):
        return None
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous())

    def product(inputs: Tensor) -> Tensor:
        padded = functional.pad(inputs, (0, 0, 0, _padded_rows(len(inputs)) - len(inputs)))
        return torch.ops.mkldnn._linear_pointwise(padded, packed, bias, "none", [], "")[
            : len(inputs)
        ]

    return product


def _padded_rows(rows: int) -> int:
    return rows if rows < _ROW_MULTIPLE else rows + -rows % _ROW_MULTIPLE


def linear_map(weight: Tensor, bias: Tensor | None, exact: bool) -> Product:
    """The function ``x @ weight.T + bias`` for ``|x| <= 1``, in int8 where that is faster."""
    if exact or not _onednn_suits(weight, "avx2"):
        return partial(functional.linear, weight=weight, bias=bias)
    # Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights would overflow.
    levels = 127 if _processor_has("avx512_vnni", "avx_vnni") else 63
    scale = torch.maximum(weight.amax(dim=1), -weight.amin(dim=1)).clamp(min=1e-12) / levels
    packed = torch.ops.onednn.qlinear_prepack((weight / scale[:, None]).round_().char(), None)
    zero_points = torch.zeros(len(weight), dtype=torch.int64)

    def product(inputs: Tensor) -> Tensor:
        # The input scale is fixed, so that a result never depends on the rest of its batch.
        rows = len(inputs)
        steps = torch.zeros(_padded_rows(rows), inputs.shape[1], dtype=torch.uint8)
        steps[:rows] = (inputs * _STEPS_PER_UNIT).add_(_ZERO_POINT + 0.5)
        operands = (steps, 1 / _STEPS_PER_UNIT, _ZERO_POINT, packed, scale, zero_points, bias)
        result = torch.ops.onednn.qlinear_pointwise(
            *operands, 1.0, 0, torch.float32, "none", [], ""
        )
        return result[:rows]

    return product
