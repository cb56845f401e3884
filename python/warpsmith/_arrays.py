"""Takes coordinates in any form to arrays that a kernel reads, and the results back to the same form."""

import array
import itertools
import numbers
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from warpsmith._containers import is_lazy
from warpsmith._errors import FailedPoints, InvalidInput, Unsupported
from warpsmith._frames import column_names
from warpsmith._libraries import FOREIGN, HOST, Cupy, Library, Shape, Torch, is_subclass, library_of
from warpsmith._records import Scaled

NAMES = ("x", "y", "z", "t")

Kernel: TypeAlias = Callable[[tuple[Any, ...], bool], None]
"""Takes the four inputs and the four outputs, with None for a missing one, or else an array of rows and its
output; and Library.unseen_writes."""


@lru_cache(maxsize=256)
def _is_number_type(kind: type) -> bool:
    return issubclass(kind, numbers.Number)


def _is_scalar(value: Any) -> bool:
    kind: type = type(value)
    return _is_number_type(kind)


def _common_library(values: Sequence[Any]) -> Library:
    libraries = {library_of(value) for value in values if value is not None and not _is_scalar(value)}
    if len({type(library) for library in libraries}) > 1:
        kinds = " and ".join(sorted({type(value).__name__ for value in values if value is not None}))
        raise InvalidInput(f"the coordinates must come from one array library, but are {kinds}")
    return libraries.pop() if libraries else HOST


def adopted(value: Any) -> Any:
    return FOREIGN.adopt(value) if value is not None and library_of(value) is FOREIGN else value


def on_their_device(values: Sequence[Any]) -> AbstractContextManager[Any]:
    first = next((value for value in values if value is not None and not _is_scalar(value)), 0)
    return library_of(first).device_of(unscaled(first))


def _to_numbers(
    library: Library, values: Sequence[Any], names: Sequence[str] = NAMES
) -> tuple[list[Any], Any, Shape]:
    """Each value as an array, one of those, and the shape that they broadcast to."""
    arrays = [
        None if value is None or _is_scalar(value) else library.numbers(unscaled(value), name)
        for name, value in zip(names, values, strict=True)
    ]
    given = [array for array in arrays if array is not None]
    like = given[0] if given else None
    shapes = {tuple(array.shape) for array in given}
    try:
        shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        listed = ", ".join(
            f"{name} has shape {tuple(array.shape)}"
            for name, array in zip(names, arrays, strict=True)
            if array is not None
        )
        raise InvalidInput(f"the coordinates do not broadcast together: {listed}") from None
    for axis, value in enumerate(values):
        if _is_scalar(value):
            arrays[axis] = library.scalar(like, float(HOST.numbers(value, names[axis])))
    return arrays, like, shape


def unscaled(value: Any) -> Any:
    return value.values if isinstance(value, Scaled) else value


def _scaled_like(model: Any, array: Any) -> Any:
    return Scaled(array, model.scale, model.offset) if isinstance(model, Scaled) else array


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


def _has_shape(value: Any, shape: Shape) -> bool:
    if len(shape) == 1 and isinstance(value, list | tuple):
        return len(value) == shape[0]
    return bool(np.shape(unscaled(value)) == shape)


def models_of(values: Sequence[Any], result: Any) -> Iterator[Any]:
    """For each result in turn, the thing whose kind it takes. That is the value in its position or, if that
    was broadcast or there is none, the first that had the whole shape. A number beside an array counts as
    broadcast, even if the array has no axes."""
    among_numbers = all(value is None or _is_scalar(value) for value in values)
    whole = [
        value is not None and _is_scalar(value) == among_numbers and _has_shape(value, result.shape)
        for value in values
    ]
    first = next(itertools.compress(values, whole), result)
    yield from (value if is_whole else first for value, is_whole in zip(values, whole, strict=True))
    yield from itertools.repeat(first)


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


def _check_failures(library: Library, x: Any) -> None:
    if count := library.count_infinite(x):
        raise FailedPoints(f"{count} of {np.prod(x.shape, dtype=int)} points could not be transformed", count)


def _new_results(kernel: Kernel, library: Library, values: Sequence[Any], errcheck: bool) -> list[Any]:
    arrays, like, shape = _to_numbers(library, values)
    outputs = [None if array is None else library.empty(like, shape) for array in arrays]
    inputs = [
        None if array is None else _scaled_like(value, library.column(array, output))
        for value, array, output in zip(values, arrays, outputs, strict=True)
    ]
    kernel((*inputs, *outputs), library.unseen_writes)
    if errcheck:
        _check_failures(library, outputs[0])
    return outputs


def _overwrite(kernel: Kernel, library: Library, targets: Sequence[Any], errcheck: bool) -> None:
    """`targets` are writable arrays, or a scalar time that stands for every point."""
    outputs = [None if _is_scalar(target) else target for target in targets]
    arrays = [output for output in outputs if output is not None]
    if library is HOST and any(np.shares_memory(a, b) for end, b in enumerate(arrays) for a in arrays[:end]):
        raise InvalidInput("inplace=True needs coordinates that do not share memory")
    if len(shapes := {tuple(array.shape) for array in arrays}) > 1:
        raise InvalidInput(f"inplace=True needs coordinates of one shape, not {sorted(shapes)}")
    # A failed check must leave the caller's coordinates as they were.
    if not errcheck and all(map(library.is_column, arrays)):
        time = targets[3]
        if _is_scalar(time):
            time = library.broadcast(library.scalar(arrays[0], float(HOST.numbers(time, "t"))), shapes.pop())
        kernel((*targets[:3], time, *outputs), False)
        return
    for output, result in zip(outputs, _new_results(kernel, library, targets, errcheck), strict=True):
        if output is not None:
            output[...] = result


def _overwrite_foreign(kernel: Kernel, arrays: Sequence[Any], errcheck: bool) -> None:
    if errcheck:
        raise Unsupported("inplace=True with errcheck=True needs arrays of NumPy, CuPy or PyTorch")
    kernel((*arrays, *arrays), False)


def _check_rows(table: Any) -> None:
    shape = tuple(table.shape)
    if not shape or not 2 <= shape[-1] <= 4:
        raise InvalidInput(
            f"without y, the last axis must hold the 2 to 4 coordinates, but the shape is {shape}"
        )


def is_packed(values: Sequence[Any]) -> bool:
    """Whether x, y, z and t were given as one array."""
    x, y, z, t = values
    if x is None or (y is None and (z is not None or t is not None)):
        raise InvalidInput("give x and y, or one array whose last axis holds the coordinates")
    if is_lazy(x):
        raise Unsupported("this would compute a whole Dask collection at once: use transform")
    return y is None


def split_rows(points: Any) -> list[Any]:
    """The 2 to 4 columns of one array or frame, each in its own type."""
    if (names := column_names(points)) is not None and 2 <= len(names) <= 4:
        is_pandas = is_subclass(type(points), "pandas", "DataFrame")
        return [points.iloc[:, index] if is_pandas else points[name] for index, name in enumerate(names)]
    points = adopted(points)
    table = library_of(points).numbers(points, "the array")
    _check_rows(table)
    if not hasattr(points, "dtype"):
        table = _exact_doubles(HOST, points, table, "the array")
    elif isinstance(points, np.ma.MaskedArray):
        table = points
    return [table[..., axis] for axis in range(table.shape[-1])]


def _exact_doubles(library: Library, value: Any, array: Any, name: str) -> Any:
    """`array` is the value as numbers. Two integers must not become one double."""
    doubles = library.doubles(array, name)
    if library is not HOST:
        rounded = library.integers(array) is not None and bool((abs(doubles) >= 2.0**53).any())
    elif getattr(getattr(value, "dtype", None), "kind", "") == "f" or not (abs(doubles) >= 2.0**53).any():
        rounded = False
    else:
        items = (
            np.ma.compressed(value)
            if isinstance(value, np.ma.MaskedArray)
            else np.asarray(value, object).flat
        )
        rounded = any(isinstance(item, numbers.Integral) and float(item) != int(item) for item in items)
    if rounded:
        raise InvalidInput(
            f"{name} holds integers that float64 would round: give an integer array, without logical=True"
        )
    return doubles


def to_record_columns(named: dict[str, Any], keep_integers: bool) -> list[Any]:
    """Values in any form as contiguous arrays of one shape, of float64 or of the integers that they are. The
    integers of Python's own lists and scalars stand for doubles."""
    values = list(named.values())
    if any(isinstance(value, Scaled) for value in values):
        raise InvalidInput("a fingerprint takes the values of a Scaled, not the Scaled itself")
    if any(library_of(value) is FOREIGN for value in values):
        return values
    library = _common_library(values)
    with on_their_device(values):
        arrays, _, shape = _to_numbers(library, values, list(named))
        columns = []
        for (name, value), given in zip(named.items(), arrays, strict=True):
            array = library.broadcast(given, shape)
            is_typed = not _is_scalar(value) and not isinstance(value, list | tuple | range)
            integers = library.integers(array) if keep_integers and is_typed else None
            columns.append(_exact_doubles(library, value, array, name) if integers is None else integers)
    return columns


def _transform_alike(kernel: Kernel, values: Sequence[Any], errcheck: bool) -> tuple[Any, ...] | None:
    """The usual call, in a third of the time: arrays of one type and shape, which a kernel takes as they
    lie. None for any other."""
    first = values[0]
    kind, library = type(first), library_of(first)
    if kind is not np.ndarray and (kind is Scaled or not isinstance(library, Cupy | Torch)):
        return None
    shape = first.shape
    inputs: list[Any] = [None] * len(values)
    for axis, value in enumerate(values):
        if value is None:
            continue
        if type(value) is not kind or value.shape != shape:
            return None
        inputs[axis] = library.numbers(value, NAMES[axis])
        if not library.is_column(inputs[axis]):
            return None
    outputs = [None if value is None else library.empty(first, shape) for value in values]
    kernel((*inputs, *outputs), False)
    if errcheck:
        _check_failures(library, outputs[0])
    return tuple(output for output in outputs if output is not None)


def transform_columns(
    kernel: Kernel, values: Sequence[Any], inplace: bool, errcheck: bool
) -> tuple[Any, ...]:
    """`values` are x, y, z and t, of which the last two may be None."""
    if not inplace:
        if alike := _transform_alike(kernel, values, errcheck):
            return alike
        values = [adopted(value) for value in values]
    library = _common_library(values)
    if library is FOREIGN:
        _overwrite_foreign(kernel, values, errcheck)
        return tuple(value for value in values if value is not None)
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
    pairs = zip(models_of(values, results[0]), results, strict=False)
    return tuple(_like(model, result) for model, result in pairs if result is not None)


def transform_rows(kernel: Kernel, points: Any, inplace: bool, errcheck: bool, swapped: bool) -> Any:
    """`points` has 2 to 4 coordinates along its last axis. It is `swapped` if y comes before x."""
    if isinstance(points, Scaled):
        raise InvalidInput("give a Scaled for each coordinate, not for an array of rows")
    if inplace and library_of(points) is FOREIGN:
        _overwrite_foreign(kernel, [points], errcheck)
        return points
    points = adopted(points)
    library = library_of(points)
    table = _writable(library, points, "the array") if inplace else library.numbers(points, "the array")
    _check_rows(table)
    # A failed check must leave the caller's coordinates as they were.
    if inplace and not errcheck and library.is_column(table, rows=True):
        kernel((table, table), False)
        return points

    result = library.empty(table, table.shape)
    if swapped:
        result[...] = table
        columns = [result[..., axis] if axis < table.shape[-1] else None for axis in (1, 0, 2, 3)]
        kernel((*columns, *columns), False)
    else:
        kernel((library.column(table, result, rows=True), result), library.unseen_writes)
    if errcheck:
        _check_failures(library, result[..., 0])
    if inplace:
        table[...] = result
        return points
    if isinstance(points, np.ma.MaskedArray):
        mask = np.ma.getmaskarray(points).any(axis=-1, keepdims=True)
        return np.ma.MaskedArray(result, np.broadcast_to(mask, table.shape).copy())
    return _like(points, result) if library is HOST else result
