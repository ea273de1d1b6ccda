"""The array types."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy import sparse

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Clusters = Indices
"""For each case, a number that it shares with the cases on which it depends."""
Array = NDArray[Any]
"""Of any type and shape."""
Dense = NDArray[np.float32]
Vectors: TypeAlias = "Dense | sparse.csr_array"
"""One row for each text."""

_Value = TypeVar("_Value", bound=Hashable)


def factorize(values: Iterable[_Value]) -> tuple[list[_Value], Indices]:
    """The distinct values in order of appearance, and the index of each value among them."""
    index: dict[_Value, int] = {}
    codes = np.fromiter((index.setdefault(value, len(index)) for value in values), np.intp)
    return list(index), codes
