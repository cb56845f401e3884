"""Warps a Dask array lazily. A block of the result depends only on the source blocks that it reads."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from warpsmith._raster_plan import TILE_SIDE, Job, Window


def _pieces(chunks: Sequence[int], wanted: slice) -> Iterator[tuple[int, slice]]:
    """The blocks along an axis that hold a range, and its part of each."""
    for index, (start, end) in enumerate(itertools.pairwise([0, *itertools.accumulate(chunks)])):
        if max(start, wanted.start) < min(end, wanted.stop):
            yield index, slice(max(wanted.start - start, 0), min(wanted.stop, end) - start)


def _warp_block(
    job: Job,
    window: Window,
    cuts: tuple[list[slice], list[slice]],
    nothing: Any,
    keywords: dict[str, Any],
    blocks: list[list[Any]],
) -> Any:
    """`nothing` is a source with no pixels, for a window that misses the real one."""
    lines = [
        np.concatenate([block[..., rows, columns] for block, columns in zip(line, cuts[1], strict=True)], -1)
        for line, rows in zip(blocks, cuts[0], strict=True)
    ]
    source = nothing if not lines else lines[0] if len(lines) == 1 else np.concatenate(lines, -2)
    # Dask already runs a block on each core.
    return job.plan(window, 1).apply(source, num_threads=1, **keywords)


def _default_chunks(job: Job, source: Any) -> tuple[int, ...]:
    """As large as the source's, or as much smaller as the whole result is."""
    shrinking = min((job.destination.width * job.destination.height / np.prod(source.shape[-2:])) ** 0.5, 1)
    side = np.prod(source.chunksize[-2:]) ** 0.5 * shrinking
    return (max(round(side / TILE_SIDE), 1) * TILE_SIDE,) * 2


def warp_lazily(job: Job, source: Any, chunks: Any, keywords: dict[str, Any]) -> Any:
    """The source's last axes are rows and columns. `keywords` go to Plan.apply."""
    shape = job.destination.height, job.destination.width
    heights, widths = da.core.normalize_chunks(
        chunks or _default_chunks(job, source), shape, dtype=source.dtype
    )
    name = f"reproject-{tokenize(source, job, heights, widths, keywords)}"
    meta = source._meta
    # A wrong type or no-data value fails here, and not on a worker.
    trial = job.plan(Window(0, 0, 1, 1))
    trial.apply(np.broadcast_to(np.zeros((), source.dtype), source.shape[-2:]), **keywords)
    tasks = {}
    tops, lefts = (itertools.accumulate(sizes, initial=0) for sizes in (heights, widths))
    for (row, top), (column, left) in itertools.product(
        zip(range(len(heights)), tops, strict=False), zip(range(len(widths)), lefts, strict=False)
    ):
        window = Window(left, top, widths[column], heights[row])
        parts = [part.toslices() for part in job.plan(window).source_parts]
        rows = list(_pieces(source.chunks[-2], parts[0][0])) if parts else []
        columns = [piece for part in parts for piece in _pieces(source.chunks[-1], part[1])]
        cuts = [cut for _, cut in rows], [cut for _, cut in columns]
        for bands in np.ndindex(source.numblocks[:-2]):
            counts = (sizes[index] for sizes, index in zip(source.chunks, bands, strict=False))
            nothing = np.empty_like(meta, shape=(*counts, 0, 0))
            blocks = [[(source.name, *bands, i, j) for j, _ in columns] for i, _ in rows]
            warp = functools.partial(_warp_block, job, window, cuts, nothing, keywords)
            tasks[name, *bands, row, column] = (warp, blocks)
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[source])  # type: ignore[arg-type]
    return da.Array(graph, name, (*source.chunks[:-2], heights, widths), meta=meta)
