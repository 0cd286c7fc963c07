"""NumPy's arrays as inputs, and results as NumPy's arrays."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import refusal

DTYPES: dict[str, np.dtype[Any]] = {
    "i1": np.dtype(np.bool_),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "complex<f32>": np.dtype(np.complex64),
    "complex<f64>": np.dtype(np.complex128),
}
ELEMENTS = {dtype: element for element, dtype in DTYPES.items()}


def as_array(value: object, element: str | None, index: int) -> NDArray[Any]:
    """An array keeps its type. Python's own numbers and lists take that of the argument, if they are of its kind."""
    try:
        array = np.asarray(value)
        if element is not None and not hasattr(value, "dtype"):
            kinds = {"i1": "b", "complex<f32>": "biufc", "complex<f64>": "biufc"}
            if array.size == 0 or array.dtype.kind in kinds.get(element, "biuf" if "f" in element else "biu"):
                array = np.asarray(value, DTYPES[element])
    except (OverflowError, TypeError, ValueError) as cause:
        raise refusal(f"input {index} is no array: {cause}") from None
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    if array.dtype not in ELEMENTS:
        raise refusal(f"input {index} has elements of type {array.dtype}, which no program takes")
    return array


def described(array: NDArray[Any]) -> tuple[str, tuple[int, ...], tuple[int, ...], int, bool]:
    address, is_read_only = array.__array_interface__["data"]
    return ELEMENTS[array.dtype], array.shape, array.strides, address, not is_read_only


class _Memory:
    """Keeps a result alive while NumPy uses its memory."""

    def __init__(self, result: _native.Owned) -> None:
        self.result = result
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(result.shape),
            "typestr": f"|V{DTYPES[result.element].itemsize}",
            "data": (result.address, False),
        }


def adopted(result: _native.Owned) -> NDArray[Any]:
    return np.asarray(_Memory(result)).view(DTYPES[result.element])
