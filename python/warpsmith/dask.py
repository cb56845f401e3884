"""Transforms and fingerprints Dask arrays and data frames, lazily and block by block.

A worker process unpickles equal Transformers to one object, so it compiles once for all its blocks.
"""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import delayed

import warpsmith
from warpsmith import Fingerprint, InvalidInput, Transformer
from warpsmith._frames import is_swapped

__all__ = ["fingerprint", "transform", "transform_frame"]

# The number of fingerprints that one task merges.
_FAN_IN = 32


def _block_keywords(transformer: Transformer, keywords: dict[str, Any]) -> dict[str, Any]:
    if keywords.get("inplace"):
        raise InvalidInput("a Dask collection cannot be transformed in place")
    # A misspelt keyword fails here, and not on a worker.
    trial: dict[str, Any] = {**keywords, "backend": "cpu"}
    transformer.transform([], [], **trial)
    # Dask already runs a block on each core.
    return keywords | {"threads": 1} if keywords.get("threads") is None else keywords


def _transform_block(*blocks: Any, transformer: Transformer, keywords: dict[str, Any]) -> Any:
    return transformer.transform(*blocks, **keywords)


def _transform_partition(
    frame: Any, transformer: Transformer, names: Sequence[Any], into: Sequence[Any], keywords: dict[str, Any]
) -> Any:
    results = transformer.transform(*(frame[name] for name in names), **keywords)
    return _with_columns(frame, into, list(map(np.asarray, results)))


def _with_columns(frame: Any, names: Sequence[Any], columns: Sequence[Any]) -> Any:
    result = frame.copy(deep=False)
    for name, column in zip(names, columns, strict=True):
        result[name] = column
    return result


def _given(x: Any, y: Any, z: Any, t: Any) -> list[Any]:
    given = list(itertools.takewhile(lambda value: value is not None, (x, y, z, t)))
    if not given or len(given) != sum(value is not None for value in (x, y, z, t)):
        raise InvalidInput("give x and y, then perhaps z, then perhaps t")
    return given


def _to_arrays(given: Sequence[Any]) -> list[Any]:
    """Arrays of one shape and one chunking, or one array whose blocks hold whole points."""
    arrays = [da.asanyarray(value) for value in given]
    first = arrays[0]
    if len(arrays) == 1:
        if first.ndim == 0 or not 2 <= first.shape[-1] <= 4:
            raise InvalidInput(
                f"without y, the last axis must hold the 2 to 4 coordinates, but the shape is {first.shape}"
            )
        return [first.rechunk({first.ndim - 1: -1})]
    if len({tuple(None if math.isnan(extent) else extent for extent in array.shape) for array in arrays}) > 1:
        try:
            arrays = da.broadcast_arrays(*arrays)
        except ValueError:
            shapes = [array.shape for array in arrays]
            raise InvalidInput(f"the coordinates' shapes do not broadcast together: {shapes}") from None
    return list(da.core.unify_chunks(*_indexed(arrays))[1])


def _indexed(arrays: Sequence[Any]) -> list[Any]:
    return [item for array in arrays for item in (array, tuple(range(array.ndim)))]


def _is_frame_like(value: Any) -> bool:
    return hasattr(value, "map_partitions")


def _join(series: Sequence[Any]) -> Any:
    """A data frame of the series, whose columns are named by position."""
    if not all(_is_frame_like(one) and one.ndim == 1 for one in series):
        raise InvalidInput("the coordinates must all be Dask series, or all arrays")
    return series[0].to_frame("0").assign(**{str(axis): one for axis, one in enumerate(series) if axis})


def transform(
    transformer: Transformer, x: Any, y: Any = None, z: Any = None, t: Any = None, **keywords: Any
) -> Any:
    """Like `Transformer.transform`, for Dask arrays, or series of one data frame."""
    given = _given(x, y, z, t)
    if _is_frame_like(x):
        if x.ndim == 2 and y is None:
            columns = list(x.columns)
            if is_swapped(transformer, columns, keywords.get("direction", "FORWARD")):
                columns[:2] = columns[1::-1]
            return transform_frame(transformer, x, columns, **keywords)
        names = [str(axis) for axis in range(len(given))]
        frame = transform_frame(transformer, _join(given), names, **keywords)
        return tuple(frame[name].rename(series.name) for name, series in zip(names, given, strict=True))

    arrays = _to_arrays(given)
    meta = da.utils.meta_from_array(arrays[0], dtype=np.float64)
    work = functools.partial(
        _transform_block, transformer=transformer, keywords=_block_keywords(transformer, keywords)
    )
    blocks = da.blockwise(work, tuple(range(arrays[0].ndim)), *_indexed(arrays), meta=meta, token="reproject")
    if len(arrays) == 1:
        return blocks
    # Each block is a tuple of the results.
    return tuple(blocks.map_blocks(operator.getitem, axis, meta=meta) for axis in range(len(arrays)))


def transform_frame(
    transformer: Transformer,
    frame: Any,
    columns: Sequence[Any],
    into: Sequence[Any] | None = None,
    **keywords: Any,
) -> Any:
    """A data frame with the 2 to 4 `columns` transformed, or with the results added as the columns `into`."""
    names, into = list(columns), list(columns if into is None else into)
    if not 2 <= len(names) <= 4 or len(into) != len(names):
        raise InvalidInput("columns takes the 2 to 4 names of x, y, z and t, and into takes as many")
    if missing := [name for name in names if name not in frame.columns]:
        raise InvalidInput(f"the data frame has no column {missing[0]!r}")
    meta = _with_columns(frame._meta, into, [np.empty(0)] * len(into))
    keywords = _block_keywords(transformer, keywords)
    work = functools.partial(
        _transform_partition, transformer=transformer, names=names, into=into, keywords=keywords
    )
    return frame.map_partitions(work, meta=meta)


def _fingerprint_block(blocks: Sequence[Any], start: int, keywords: dict[str, Any]) -> Fingerprint:
    return warpsmith.fingerprint(*blocks, start=start, **keywords)


def _merge(parts: Sequence[Fingerprint]) -> Fingerprint:
    return functools.reduce(Fingerprint.merge, parts)


def _blocks_in_order(given: Sequence[Any], ordered: bool) -> tuple[list[Any], list[Any]]:
    """The delayed blocks of each part, and each part's number of points, which may be delayed too."""
    if _is_frame_like(given[0]):
        partitions = (given[0] if len(given) == 1 else _join(given)).to_delayed()
        return [[partition] for partition in partitions], [
            delayed(len)(partition) for partition in partitions
        ]
    arrays = _to_arrays(given)
    if ordered:
        # Positions count in C order, so a block must be a run of it.
        arrays = [
            array.reshape(-1, array.shape[-1]) if len(arrays) == 1 else array.ravel() for array in arrays
        ]
    blocks = [list(part) for part in zip(*(array.to_delayed().ravel() for array in arrays), strict=True)]
    sizes = zip(arrays[0].chunks[0], blocks, strict=True) if ordered else ()
    return blocks, [delayed(len)(part[0]) if math.isnan(size) else size for size, part in sizes]


def fingerprint(
    x: Any, y: Any = None, z: Any = None, t: Any = None, *, ordered: bool = False, logical: bool = False
) -> Any:
    """A delayed `warpsmith.fingerprint` of Dask arrays, series, or a data frame of the coordinates alone.

    Blocks are hashed where they are and the digests merged, so the partitioning does not matter.
    """
    blocks, sizes = _blocks_in_order(_given(x, y, z, t), ordered)
    starts = itertools.accumulate(sizes[:-1], initial=0) if ordered else [0] * len(blocks)
    keywords = {"ordered": ordered, "logical": logical, "threads": 1}
    parts = [
        delayed(_fingerprint_block)(part, start, keywords) for part, start in zip(blocks, starts, strict=True)
    ]
    while len(parts) > 1:
        parts = [delayed(_merge)(parts[first : first + _FAN_IN]) for first in range(0, len(parts), _FAN_IN)]
    return parts[0]
