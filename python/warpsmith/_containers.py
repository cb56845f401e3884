"""Keeps what xarray, Polars and Arrow add to an array through a call that knows only arrays: the names of
dimensions, and nulls. None of them is imported before the caller has."""

import numbers
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from warpsmith._errors import InvalidInput
from warpsmith._libraries import is_subclass

_KINDS: dict[tuple[str, str], Literal["xarray", "column", "table"]] = {
    ("xarray", "DataArray"): "xarray",
    ("polars", "Series"): "column",
    ("pyarrow", "Array"): "column",
    ("pyarrow", "ChunkedArray"): "column",
    ("polars", "DataFrame"): "table",
    ("pyarrow", "Table"): "table",
    ("pyarrow", "RecordBatch"): "table",
}


@lru_cache(maxsize=64)
def _kind_of_type(kind: type) -> str | None:
    return next((found for name, found in _KINDS.items() if is_subclass(kind, *name)), None)


def _kind_of(value: object) -> str | None:
    kind: type = type(value)
    return _kind_of_type(kind)


def is_lazy(value: Any) -> bool:
    """Whether it is a Dask collection, or an array of xarray that holds one."""
    return hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None


def in_their_containers(call: Callable[..., Any], values: Sequence[Any], results: int | None = None) -> Any:
    """`call(*values)`, which gives so many `results`; by default one for each value that is not None. A
    single result is not in a tuple."""
    kinds = list(map(_kind_of_type, map(type, values)))
    if not any(kinds):
        return call(*values)
    given = [value for value in values if value is not None]
    if "xarray" in kinds:
        return _by_dimension_names(call, values, results or len(given))
    found = call(*values)
    if isinstance(found, tuple):
        return _as_columns(given, found)
    return _as_table(given[0], found) if kinds[0] == "table" else found


def broadcast_by_names(values: Sequence[Any]) -> Sequence[Any]:
    """The values with the same axes in the same order, if any has named dimensions."""
    if "xarray" not in map(_kind_of, values):
        return values
    return tuple(_by_dimension_names(np.broadcast_arrays, values, len(values)))


def _require_aligned(arrays: Sequence[Any]) -> None:
    try:
        sys.modules["xarray"].align(*arrays, join="exact", copy=False)
    except ValueError as error:
        raise InvalidInput(f"the coordinates' labels do not agree: {error}") from None


def require_same_labels(values: Sequence[Any]) -> None:
    """For a call that pairs arrays of xarray by position."""
    if arrays := [value for value in values if _kind_of(value) == "xarray"]:
        if len(dimensions := {array.dims for array in arrays}) > 1:
            raise InvalidInput(f"the coordinates must have the same dimensions, not {sorted(dimensions)}")
        _require_aligned(arrays)


def _by_dimension_names(call: Callable[..., Any], values: Sequence[Any], results: int) -> Any:
    xarray = sys.modules["xarray"]
    _require_aligned([value for value in values if _kind_of(value) == "xarray"])
    # An array's attributes describe the old coordinates, and are dropped. Its labels keep theirs.
    found = xarray.apply_ufunc(
        call, *values, output_core_dims=[()] * results, dask="allowed", keep_attrs=True
    )
    names = (value.name if _kind_of(value) == "xarray" else None for value in values if value is not None)
    for result in found if results > 1 else [found]:
        result.name, result.attrs = next(names, None), {}
    return found


def _nulls(columns: Sequence[Any]) -> Any:
    """A point is null when any of its coordinates is."""
    return np.logical_or.reduce(np.broadcast_arrays(*(np.asarray(column.is_null()) for column in columns)))


def _column_like(model: Any, result: Any, nulls: Any) -> Any:
    if is_subclass(type(model), "polars", "Series"):
        return type(model)(model.name, result).scatter(np.flatnonzero(nulls), None)
    pyarrow = sys.modules["pyarrow"]
    column = pyarrow.array(result, mask=nulls if nulls.any() else None)
    return pyarrow.chunked_array([column]) if isinstance(model, pyarrow.ChunkedArray) else column


def _as_columns(given: Sequence[Any], results: Sequence[Any]) -> tuple[Any, ...]:
    """A result has the kind of the value in its position. That of a number is like the first column."""
    columns = [value for value in given if _kind_of(value) == "column"]
    if not columns or np.ndim(results[0]) != 1 or isinstance(results[0], np.ma.MaskedArray):
        return tuple(results)
    nulls = np.broadcast_to(_nulls(columns), np.shape(results[0]))
    models = [columns[0] if isinstance(value, numbers.Number) else value for value in given]
    models += [columns[0]] * (len(results) - len(models))
    return tuple(
        _column_like(model, result, nulls) if _kind_of(model) == "column" else result
        for model, result in zip(models, results, strict=False)
    )


def _as_table(model: Any, rows: Any) -> Any:
    is_polars = is_subclass(type(model), "polars", "DataFrame")
    given = model.get_columns() if is_polars else model.columns
    nulls = _nulls(given)
    columns = [
        _column_like(column, np.ascontiguousarray(rows[:, axis]), nulls) for axis, column in enumerate(given)
    ]
    return type(model)(columns) if is_polars else type(model).from_arrays(columns, names=model.column_names)
