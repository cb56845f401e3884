"""pyproj's rules for the arrays of a call, where they are not Warpsmith's."""

import array
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from warpsmith._errors import InvalidInput
from warpsmith._libraries import HOST, library_of

_NUMBERS = {float, int, np.float64}


def _like(value: Any, result: Any) -> Any:
    if isinstance(value, list | tuple):
        return result.tolist() if isinstance(value, list) else tuple(result.tolist())
    if isinstance(value, array.array):
        return array.array("d", result.tobytes())
    if result.ndim == 0:
        return float(result)
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.MaskedArray(result, np.ma.getmask(value).copy(), fill_value=value.fill_value)
    return result


def _overwritable(value: Any, numbers: Any) -> bool:
    """Whether `numbers` is the value's own memory, in a form that pyproj would overwrite."""
    return (
        not isinstance(value, list | tuple)
        and numbers.ndim > 0
        and numbers.dtype == np.float64
        and numbers.flags.c_contiguous
        and numbers.flags.writeable
    )


def as_pyproj(
    call: Callable[..., Sequence[Any]], named: dict[str, Any], inplace: bool = False, like_first: bool = False
) -> Any:
    """`call(**named)`, where each result has the kind and the shape of the value in its position, or with
    `like_first` those of the first.

    Values are paired by position and must be of one size. Anything with labels, such as a series, gives a
    plain NumPy array, and each masked array keeps its own mask. `inplace` overwrites the arrays that allow
    it. Arrays of CuPy, PyTorch and JAX follow Warpsmith's rules.
    """
    values = list(named.values())
    kinds = set(map(type, values))
    if kinds <= _NUMBERS:
        return call(**{name: float(value) for name, value in named.items()})
    if (
        kinds == {np.ndarray}
        and not inplace
        and values[0].ndim
        and len({value.shape for value in values}) == 1
    ):
        return call(**named)
    if any(library_of(value) is not HOST for value in values):
        return call(**named, inplace=True) if inplace else call(**named)
    arrays = [
        HOST.numbers(value.data if isinstance(value, np.ma.MaskedArray) else value, name)
        for name, value in named.items()
    ]
    if len({numbers.size for numbers in arrays}) > 1:
        sizes = ", ".join(f"{name} has {numbers.size}" for name, numbers in zip(named, arrays, strict=True))
        raise InvalidInput(f"the coordinates must be of the same size, but {sizes}")
    paired = {name: one.reshape(arrays[0].shape or 1) for name, one in zip(named, arrays, strict=True)}
    overwritten = [inplace and _overwritable(*pair) for pair in zip(values, arrays, strict=True)]
    # Arrays that overlap, such as x[:-1] and x[1:], cannot both hold a result.
    for first, second in combinations(range(len(arrays)), 2):
        if overwritten[first] and np.may_share_memory(arrays[first], arrays[second]):
            overwritten[second] = False
    directly = all(overwritten)
    results = []
    for position, result in enumerate(call(**paired, inplace=True) if directly else call(**paired)):
        model = 0 if like_first else position
        value, numbers = values[model], arrays[model]
        result = result.reshape(numbers.shape)
        if overwritten[model]:
            numbers[...] = result
            results.append(value if isinstance(value, np.ndarray | array.array) else numbers)
        else:
            results.append(_like(value, result))
    return tuple(results)


def last_point(x: Any, y: Any, z: Any, t: Any) -> Sequence[float | None]:
    """Empty where there is none, or it is not on the host."""
    if type(x) is float:
        return x, y, z, t
    if y is None:
        return x[-1] if type(x) is list and x else ()
    if type(x) is not np.ndarray or x.size == 0:
        return ()
    return [None if column is None else column.item(-1) for column in (x, y, z, t)]


def count_infinite(*coordinates: Any) -> int:
    """The number of points that are infinite before a call. One with a NaN is not, as it stays NaN."""
    return int(np.isinf(sum(np.abs(one, dtype=float) for one in coordinates if one is not None)).sum())
