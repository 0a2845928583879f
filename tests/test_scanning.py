import math

import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asrlm.scanning import as_array, parse_float


def parse(text):
    return _parse(as_array(f"{text}\n".encode()), len(text))


@numba.njit
def _parse(data, size):
    return parse_float(data, 0, size)


@given(st.floats(width=32, allow_nan=False), st.sampled_from(["r", "e", "E", ".3f", "+g"]))
def test_numbers_parse_as_python_parses_them(number, form):
    text = repr(number) if form == "r" else format(number, form)
    assert parse(text) == pytest.approx(float(text), rel=1e-12)


@pytest.mark.parametrize(
    "text", ["", "-", ".", "1,5", "1e", "e5", "1.2.3", "nan", "infinite", "1x"]
)
def test_what_is_no_number_gives_nan(text):
    assert math.isnan(parse(text))
