"""Numbers and words into raw bytes, for the kernels that write text formats.

Each function writes at ``end`` and returns the new end.
"""

from asrlm.arrays import Bytes
from asrlm.kernels import inner
from asrlm.scanning import MINUS, POINT, ZERO, Spans

_DECIMALS = 6
_LARGEST = 1e12
MOST_NUMBER_BYTES = 22


@inner
def put_byte(out: Bytes, end: int, byte: int) -> int:
    out[end] = byte
    return end + 1


@inner
def put_span(out: Bytes, end: int, spans: Spans, index: int) -> int:
    for position in range(spans.start[index], spans.end[index]):
        end = put_byte(out, end, spans.data[position])
    return end


@inner
def put_count(out: Bytes, end: int, value: int, width: int) -> int:
    """At least ``width`` digits."""
    rest = value // 10**width
    while rest:
        width, rest = width + 1, rest // 10
    for position in range(end + width - 1, end - 1, -1):
        out[position] = ZERO + value % 10
        value //= 10
    return end + width


@inner
def put_float(out: Bytes, end: int, value: float) -> int:
    units, fraction = divmod(int(min(abs(value), _LARGEST) * 10**_DECIMALS + 0.5), 10**_DECIMALS)
    if value < 0 and units + fraction:
        end = put_byte(out, end, MINUS)
    end = put_count(out, end, units, 1)
    return put_count(out, put_byte(out, end, POINT), fraction, _DECIMALS) if fraction else end
