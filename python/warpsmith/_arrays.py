"""Takes coordinates in any form to contiguous float64 arrays, and the results back to the same form."""

import array
import numbers
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from warpsmith._errors import FailedPoints, InvalidInput, Unsupported
from warpsmith._libraries import HOST, Library, is_subclass, library_of

NAMES = ("x", "y", "z", "t")

Kernel: TypeAlias = Callable[[tuple[Any, ...], bool], None]
"""Takes the four inputs and the four outputs, with None for a missing one, and Library.unseen_writes."""


def _is_scalar(value: Any) -> bool:
    return isinstance(value, numbers.Number)


def _common_library(values: Sequence[Any]) -> Library:
    libraries = {library_of(value) for value in values if value is not None and not _is_scalar(value)}
    if len({type(library) for library in libraries}) > 1:
        kinds = " and ".join(sorted({type(value).__name__ for value in values if value is not None}))
        raise InvalidInput(f"the coordinates must come from one array library, but are {kinds}")
    return libraries.pop() if libraries else HOST


def _to_doubles(library: Library, values: Sequence[Any]) -> list[Any]:
    """A scalar among arrays stands for every point."""
    if all(value is None or _is_scalar(value) for value in values):
        return [
            None if value is None else HOST.doubles(value, name)
            for name, value in zip(NAMES, values, strict=True)
        ]
    columns = [
        None if value is None or _is_scalar(value) else library.doubles(value, name)
        for name, value in zip(NAMES, values, strict=True)
    ]
    first = next(column for column in columns if column is not None)
    for axis, value in enumerate(values):
        if _is_scalar(value):
            columns[axis] = library.full(first, float(HOST.doubles(value, NAMES[axis])))
    return columns


def _like(model: Any, result: Any) -> Any:
    """A NumPy result, as the kind of thing that `model` is."""
    kind = type(model)
    if kind is np.ndarray:
        return result
    if isinstance(model, np.generic):
        return result[()]
    if _is_scalar(model) or isinstance(model, list | range):
        return result.tolist()
    if isinstance(model, tuple):
        return tuple(result.tolist())
    if isinstance(model, array.array):
        return array.array("d", result.tobytes())
    if is_subclass(kind, "pandas", "Series"):
        return _pandas().Series(result, index=model.index, name=model.name, copy=False)
    if is_subclass(kind, "pandas", "DataFrame"):
        return _pandas().DataFrame(result, index=model.index, columns=model.columns, copy=False)
    if is_subclass(kind, "pandas", "Index"):
        return _pandas().Index(result, name=model.name)
    if is_subclass(kind, "xarray", "DataArray"):
        # Its attributes describe the old coordinates.
        return kind(result, coords=model.coords, dims=model.dims, name=model.name)
    return result


def _pandas() -> Any:
    import pandas

    return pandas


def _mask(values: Sequence[Any], shape: tuple[int, ...]) -> Any | None:
    """A point is masked when any of its coordinates is."""
    masked = [value for value in values if isinstance(value, np.ma.MaskedArray)]
    if not masked:
        return None
    return np.logical_or.reduce([np.broadcast_to(np.ma.getmaskarray(value), shape) for value in masked])


def _writable(library: Library, value: Any, name: str) -> Any:
    target = library.writable(value)
    if target is None:
        described = f"{getattr(value, 'dtype', '')} {type(value).__name__}".strip()
        raise InvalidInput(
            f"inplace=True needs writable, unmasked float64 arrays, which {name} ({described}) is not"
        )
    return target


def _run(
    kernel: Kernel, library: Library, inputs: Sequence[Any], outputs: Sequence[Any], errcheck: bool
) -> None:
    kernel((*inputs, *outputs), library.unseen_writes)
    if errcheck and (count := library.count_infinite(outputs[0])):
        raise FailedPoints(
            f"{count} of {np.prod(outputs[0].shape, dtype=int)} points could not be transformed", count
        )


def _new_results(kernel: Kernel, library: Library, values: Sequence[Any], errcheck: bool) -> list[Any]:
    inputs = _to_doubles(library, values)
    outputs = [None if column is None else library.empty(column) for column in inputs]
    _run(kernel, library, inputs, outputs, errcheck)
    return outputs


def _overwrite(kernel: Kernel, library: Library, targets: Sequence[Any], errcheck: bool) -> None:
    """`targets` are writable arrays, or scalars that stand for every point."""
    arrays = [target for target in targets if target is not None and not _is_scalar(target)]
    if library is HOST and any(np.shares_memory(a, b) for end, b in enumerate(arrays) for a in arrays[:end]):
        raise InvalidInput("inplace=True needs coordinates that do not share memory")
    inputs = _to_doubles(library, targets)
    # A failed check must leave the caller's coordinates as they were.
    outputs = [library.empty(column) if errcheck and column is not None else column for column in inputs]
    _run(kernel, library, inputs, outputs, errcheck)
    for target, output in zip(targets, outputs, strict=True):
        if target is not output and not _is_scalar(target):
            target[...] = output


def _split(table: Any) -> list[Any]:
    shape = tuple(table.shape)
    if not shape or not 2 <= shape[-1] <= 4:
        raise InvalidInput(
            f"without y, the last axis must hold the 2 to 4 coordinates, but the shape is {shape}"
        )
    return [table[..., axis] if axis < shape[-1] else None for axis in range(4)]


def is_packed(values: Sequence[Any]) -> bool:
    """Whether x, y, z and t were given as one array."""
    x, y, z, t = values
    if x is None or (y is None and (z is not None or t is not None)):
        raise InvalidInput("give x and y, or one array whose last axis holds the coordinates")
    if hasattr(type(x), "__dask_graph__") and x.__dask_graph__() is not None:
        raise Unsupported("this would compute a whole Dask collection at once: use warpsmith.dask")
    return y is None


def to_columns(values: Sequence[Any]) -> list[Any]:
    """x, y, z and t in any form, as contiguous float64 arrays or None."""
    if is_packed(values):
        values = _split(library_of(values[0]).doubles(values[0], "the array"))
    return _to_doubles(_common_library(values), values)


def transform_columns(
    kernel: Kernel, values: Sequence[Any], inplace: bool, errcheck: bool
) -> tuple[Any, ...]:
    """`values` are x, y, z and t, of which the last two may be None."""
    library = _common_library(values)
    if inplace:
        # One time may stand for all points: unlike a height, it does not change.
        targets = [
            value if value is None or (name == "t" and _is_scalar(value)) else _writable(library, value, name)
            for name, value in zip(NAMES, values, strict=True)
        ]
        _overwrite(kernel, library, targets, errcheck)
        return tuple(value for value in values if value is not None)

    results = _new_results(kernel, library, values, errcheck)
    if library is not HOST:
        return tuple(result for result in results if result is not None)
    if (mask := _mask(values, results[0].shape)) is not None:
        return tuple(np.ma.MaskedArray(result, mask.copy()) for result in results if result is not None)
    model = next((value for value in values if value is not None and not _is_scalar(value)), None)
    return tuple(
        _like(model if model is not None and _is_scalar(value) else value, result)
        for value, result in zip(values, results, strict=True)
        if result is not None
    )


def transform_rows(kernel: Kernel, points: Any, inplace: bool, errcheck: bool) -> Any:
    """`points` has 2 to 4 coordinates along its last axis."""
    library = library_of(points)
    table = _writable(library, points, "the array") if inplace else library.doubles(points, "the array")
    columns = _split(table)
    if inplace:
        _overwrite(kernel, library, columns, errcheck)
        return points

    result = library.stack(_new_results(kernel, library, columns, errcheck)[: table.shape[-1]])
    if isinstance(points, np.ma.MaskedArray):
        mask = np.ma.getmaskarray(points).any(axis=-1, keepdims=True)
        return np.ma.MaskedArray(result, np.broadcast_to(mask, table.shape).copy())
    return _like(points, result) if library is HOST else result
