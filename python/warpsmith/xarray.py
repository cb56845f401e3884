"""Warps xarray's arrays and datasets, lazily where they are Dask's, and keeps their labels."""

import math
from collections.abc import Hashable
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from warpsmith._errors import InvalidInput
from warpsmith._options import Crs, crs_text
from warpsmith._raster_arrays import Image, new_like
from warpsmith._raster_plan import Grid, Job, Resampling, default_grid, method_of, transformer_for, wkt_of
from warpsmith._transformer import Transformer
from warpsmith._xarray_grids import Layout, labels_of, layout_of

__all__ = ["reproject"]

Labelled = TypeVar("Labelled", xr.DataArray, xr.Dataset)

_NODATA_NAMES = ("_FillValue", "missing_value", "nodata", "fill_value")
# What describes the old grid, or how it was stored.
_STALE_ATTRS = ("crs", "crs_wkt", "epsg", "transform", "res", "grid_mapping", "nodatavals")
_STALE_ENCODING = ("chunks", "chunksizes", "preferred_chunks", "original_shape", "source", "coordinates")


def _without(names: tuple[str, ...], record: dict[Any, Any]) -> dict[Any, Any]:
    return {key: value for key, value in record.items() if key not in names}


def _nodata_of(variable: Any, given: float | None) -> tuple[float | None, float | None]:
    """The source's and the result's."""
    stated = (variable.attrs[name] for name in _NODATA_NAMES if variable.attrs.get(name) is not None)
    own = next(stated, math.nan if variable.dtype.kind == "f" else None)
    if given is not None or own is not None or variable.dtype.kind not in "iu":
        return own, own if given is None else given
    limits = np.iinfo(variable.dtype)
    return None, limits.min or limits.max


def _warped(variable: Any, job: Job, old: Layout, new: Layout, nodata: float | None, chunks: Any) -> Any:
    ordered = variable.transpose(..., *old.dims)
    src_nodata, dst_nodata = _nodata_of(variable, nodata)
    if variable.chunks is None:
        data = new_like(ordered.data, job.destination.height, job.destination.width, False)
        image = Image.to_read(ordered.data, None, src_nodata, False)
        job.run(image, Image.to_write(data, None, dst_nodata, False, image))
    else:
        from warpsmith._raster_blocks import warp_lazily

        data = warp_lazily(job, ordered.data, chunks, {"src_nodata": src_nodata, "dst_nodata": dst_nodata})

    attrs, encoding = _without(_STALE_ATTRS, variable.attrs), _without(_STALE_ENCODING, variable.encoding)
    if dst_nodata is not None and dst_nodata is not src_nodata:
        names = [name for name in _NODATA_NAMES if name in attrs] or ["_FillValue"]
        attrs |= dict.fromkeys(names, variable.dtype.type(dst_nodata))
        encoding = _without(_NODATA_NAMES, encoding)
    result = xr.Variable(
        (*ordered.dims[:-2], *new.dims), data, attrs, encoding | {"grid_mapping": new.mapping}
    )
    renamed = dict(zip(old.dims, new.dims, strict=True))
    return result.transpose(*(renamed.get(dim, dim) for dim in variable.dims))


def _layout_like(model: Any, mapping: Hashable) -> Layout | None:
    if isinstance(model, xr.DataArray | xr.Dataset):
        return layout_of(model)._replace(mapping=mapping)
    if hasattr(model, "affine"):
        return Layout(
            crs_text(model.crs), Grid.of(model.affine, tuple(model.shape), "dst"), model.dimensions, mapping
        )
    return None


def reproject(
    source: Labelled,
    dst_crs: Any,
    *,
    resolution: float | tuple[float, float] | None = None,
    shape: tuple[int, int] | None = None,
    transform: Any = None,
    resampling: Resampling = "nearest",
    nodata: float | None = None,
    chunks: Any = None,
    src_crs: Crs | None = None,
    transformer: Transformer | None = None,
    scale: tuple[float, float] | None = None,
    epoch: float | None = None,
) -> Labelled:
    """Warps a DataArray, or all the rasters of a Dataset. Other dimensions, labels and attributes are kept.

    `dst_crs` is a CRS, or else an xarray object or an odc-geo GeoBox whose grid the result is to have. With a
    CRS, the grid is that of `calculate_default_transform` at this `resolution` or `shape`, or else that of
    `transform` and `shape`.

    `nodata` is the result's. By default it is the source's: its `_FillValue` or `nodata`, else NaN. Integers
    without one get the lowest signed or the highest unsigned number, as in rioxarray. `chunks` are the rows
    and columns of a lazy result's blocks, which do not change its bits. A `transformer` must lead from the
    source's CRS to the result's. `warpsmith.raster.Plan` explains `scale` and `epoch`.
    """
    if not isinstance(source, xr.DataArray | xr.Dataset):
        raise InvalidInput(f"the source must be a DataArray or a Dataset, not a {type(source).__name__}")
    old = layout_of(source, src_crs)
    new = _layout_like(dst_crs, old.mapping)
    transformer = transformer or transformer_for(old.crs, new.crs if new else dst_crs)
    if new and any(given is not None for given in (resolution, shape, transform)):
        raise InvalidInput("a grid to match takes no resolution, shape or transform")
    if transform is not None and (shape is None or resolution is not None):
        raise InvalidInput("a transform needs a shape, and takes no resolution")
    if not new:
        if transform is None:
            grid = default_grid(transformer, old.grid, epoch).resized(resolution, shape)
        else:
            grid = Grid.of(transform, shape, "dst")
        new = Layout(wkt_of(dst_crs), grid, ("y", "x"), old.mapping)
    job = Job(transformer, old.grid, new.grid, method_of(resampling), scale, epoch)

    spatial = set(old.dims)
    coords = {name: each.variable for name, each in source.coords.items() if not spatial & set(each.dims)}
    coords |= labels_of(new)
    if isinstance(dst_crs, xr.DataArray | xr.Dataset):
        # Its very labels, so that the two align.
        coords |= {dim: dst_crs[dim].variable for dim in new.dims if dim in dst_crs.coords}
    if isinstance(source, xr.DataArray):
        variable = _warped(source.variable, job, old, new, nodata, chunks)
        result = xr.DataArray(variable, coords, name=source.name)
        result.encoding = variable.encoding
        return result

    bounds = {source[dim].attrs.get("bounds") for dim in old.dims} | {old.mapping}
    variables = {}
    for name, each in source.data_vars.items():
        if spatial <= set(each.dims):
            variables[name] = _warped(each.variable, job, old, new, nodata, chunks)
        elif name not in bounds and spatial & set(each.dims):
            raise InvalidInput(f"{name} has only one of {old.dims}, so it cannot be warped: drop it")
        elif name not in bounds:
            variables[name] = each.variable
    return xr.Dataset(variables, coords, _without(_STALE_ATTRS, source.attrs))
