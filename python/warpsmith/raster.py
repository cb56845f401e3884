"""Warps rasters in arrays of NumPy, CuPy or PyTorch. The functions are called as rasterio.warp's are.

A pixel's position in the source is within 0.001 source pixels of exact, and its bits do not depend on the
window, the threads or the processor.
"""

from typing import Any

import numpy as np

from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._libraries import is_subclass, library_of
from warpsmith._options import Crs
from warpsmith._raster_arrays import Image, new_like
from warpsmith._raster_plan import (
    Grid,
    Job,
    Plan,
    Resampling,
    Window,
    default_grid,
    method_of,
    transformer_for,
)
from warpsmith._transformer import Transformer

__all__ = ["Plan", "Window", "calculate_default_transform", "reproject"]


def _affine(grid: Grid) -> Any:
    try:
        from affine import Affine
    except ImportError:
        raise Unsupported("a new transform is an Affine: pip install 'warpsmith[raster]'") from None
    return Affine(*grid.transform)


def _refuse_other_locators(**given: Any) -> None:
    for name, value in given.items():
        if value is not None:
            raise Unsupported(f"a source must be located by an affine transform, not by {name}")


def calculate_default_transform(
    src_crs: Crs | None,
    dst_crs: Crs | None,
    width: int,
    height: int,
    left: float | None = None,
    bottom: float | None = None,
    right: float | None = None,
    top: float | None = None,
    gcps: None = None,
    rpcs: None = None,
    resolution: float | tuple[float, float] | None = None,
    dst_width: int | None = None,
    dst_height: int | None = None,
    src_geoloc_array: None = None,
    *,
    src_transform: Any = None,
    transformer: Transformer | None = None,
    epoch: float | None = None,
) -> tuple[Any, int, int]:
    """The Affine, the width and the height of a north-up grid around the image of the source.

    Its pixels are square, and as many lie along its diagonal as along the source's, unless `resolution` or
    the size says otherwise. `src_transform` takes the place of the four bounds, and may be rotated.
    """
    _refuse_other_locators(gcps=gcps, rpcs=rpcs, src_geoloc_array=src_geoloc_array)
    if src_transform is None:
        if left is None or bottom is None or right is None or top is None:
            raise InvalidInput("give left, bottom, right and top, or src_transform")
        src_transform = ((right - left) / max(width, 1), 0, left, 0, (bottom - top) / max(height, 1), top)
    if (dst_width is None) != (dst_height is None):
        raise InvalidInput("give both dst_width and dst_height, or neither")
    source = Grid.of(src_transform, (height, width), "src")
    grid = default_grid(transformer_for(src_crs, dst_crs, transformer), source, epoch)
    grid = grid.resized(resolution, None if dst_width is None else (dst_height, dst_width))
    return _affine(grid), grid.width, grid.height


def _is_band(value: Any) -> bool:
    return is_subclass(type(value), "rasterio", "Band")


def _described(band: Any, transform: Any, crs: Any, nodata: Any) -> tuple[Any, Any, Any]:
    """What a rasterio Band's dataset says, where the caller says nothing."""
    dataset = band.ds
    return transform or dataset.transform, crs or dataset.crs, dataset.nodata if nodata is None else nodata


def _read(band: Any) -> Any:
    has_mask = any(flag.name == "per_dataset" for flag in band.ds.mask_flag_enums[0])
    return band.ds.read(band.bidx, masked=has_mask)


def _scale_of(scale: tuple[float, float] | None, options: dict[str, Any]) -> tuple[float, float] | None:
    """Of GDAL's options, only those that pin the scale have a meaning here."""
    named = {name.upper(): value for name, value in options.items()}
    if unknown := [name for name in options if name.upper() not in ("XSCALE", "YSCALE")]:
        raise Unsupported(f"reproject has no option {unknown[0]}")
    if len(named) == 1:
        raise InvalidInput("give both XSCALE and YSCALE, or neither")
    return (float(named["XSCALE"]), float(named["YSCALE"])) if named else scale


def _warp_with_alpha(
    job: Job, image: Image, result: Image, src_alpha: int, dst_alpha: int, keep: bool, threads: int | None
) -> None:
    """An alpha band is the last. It is warped like the others if both images have one."""
    for name, band, owner in (("src_alpha", src_alpha, image), ("dst_alpha", dst_alpha, result)):
        if band and (owner.samples.ndim != 3 or band != len(owner.samples)):
            raise Unsupported(f"{name} is {band}, but an alpha band must be the last, counted from 1")
    if src_alpha:
        image = image.hiding(image.samples[-1:] == 0)
    bands = len(result.samples) - bool(dst_alpha)
    colours = image.part(slice(-1)) if src_alpha and len(image.samples) > bands else image
    job.run(colours, result.part(slice(bands)), keep, threads)
    if not dst_alpha:
        return
    opacity = image.samples[-1:]
    if not src_alpha:
        opaque = 65535 if str(result.samples.dtype).endswith("uint16") else 255
        opacity = library_of(opacity).xp.full_like(opacity, opaque, dtype=result.samples.dtype)
    alpha = Image(opacity, None, None).hiding(colours.without_any_data())
    job.run(alpha, result.part(slice(bands, None))._replace(nodata=None), keep, threads)


def reproject(
    source: Any,
    destination: Any = None,
    src_transform: Any = None,
    gcps: None = None,
    rpcs: None = None,
    src_crs: Crs | None = None,
    src_nodata: float | None = None,
    dst_transform: Any = None,
    dst_crs: Crs | None = None,
    dst_nodata: float | None = None,
    dst_resolution: float | tuple[float, float] | None = None,
    src_alpha: int = 0,
    dst_alpha: int = 0,
    masked: bool = False,
    resampling: Resampling = "nearest",
    num_threads: int | None = None,
    init_dest_nodata: bool = True,
    tolerance: float = 0.001,
    warp_mem_limit: int = 0,
    src_geoloc_array: None = None,
    *,
    interleaved: bool = False,
    src_mask: Any = None,
    dst_mask: Any = None,
    transformer: Transformer | None = None,
    scale: tuple[float, float] | None = None,
    epoch: float | None = None,
    **options: Any,
) -> tuple[Any, Any]:
    """Warps `source` into `destination`, and returns that and its transform.

    An array's last axes are rows and columns, or its first if it is `interleaved`. Each band is warped as if
    it were alone, and the two types may differ. A rasterio Band serves too. Without `dst_transform`, the
    grid is that of `calculate_default_transform`; without `destination`, the array is new and has bands.

    Source pixels have no data if they equal `src_nodata`, which may be NaN, or are masked, or are set in
    `src_mask`. Where the result has none, it is `dst_nodata`, else `src_nodata`, else 0, and is masked, or
    set in `dst_mask`. With `init_dest_nodata=False` those pixels stay as they are.

    All cores work by default. A `tolerance` below 0.001 source pixels makes every pixel take the transform
    itself, and a larger one changes nothing; nor does `warp_mem_limit`. `Plan` explains the last three.
    """
    _refuse_other_locators(gcps=gcps, rpcs=rpcs, src_geoloc_array=src_geoloc_array)
    transformer = transformer and transformer_for(src_crs, dst_crs, transformer)
    if _is_band(source):
        src_transform, src_crs, src_nodata = _described(source, src_transform, src_crs, src_nodata)
        source = _read(source)
    band = destination if _is_band(destination) else None
    if band is not None:
        dst_transform, dst_crs, dst_nodata = _described(band, dst_transform, dst_crs, dst_nodata)
        shape = (*np.shape(band.bidx), *band.shape)
        destination = np.empty(shape, band.dtype) if init_dest_nodata else band.ds.read(band.bidx)
    if destination is None and (dst_transform is not None or not init_dest_nodata):
        raise InvalidInput("dst_transform and init_dest_nodata=False need a destination")

    transformer = transformer or transformer_for(src_crs, dst_crs)
    image = Image.to_read(source, src_mask, src_nodata, interleaved)
    src_grid = Grid.of(src_transform, image.shape, "src")
    if destination is None:
        grid = default_grid(transformer, src_grid, epoch).resized(dst_resolution)
        dst_transform = _affine(grid)
        destination = new_like(source, grid.height, grid.width, interleaved)
        if masked and type(destination) is np.ndarray:
            destination = np.ma.MaskedArray(destination)
        if destination.ndim == 2 and not interleaved:
            destination = destination[None]
    result = Image.to_write(destination, dst_mask, dst_nodata, interleaved, image)
    if dst_transform is None:
        dst_transform = _affine(
            default_grid(transformer, src_grid, epoch).resized(dst_resolution, result.shape)
        )

    dst_grid = Grid.of(dst_transform, result.shape, "dst")
    job = Job(
        transformer,
        src_grid,
        dst_grid,
        method_of(resampling),
        _scale_of(scale, options),
        epoch,
        tolerance < 0.001,
    )
    if src_alpha or dst_alpha:
        _warp_with_alpha(job, image, result, src_alpha, dst_alpha, not init_dest_nodata, num_threads)
    else:
        job.run(image, result, not init_dest_nodata, num_threads)
    if band is None:
        return destination, dst_transform
    band.ds.write(destination, band.bidx)
    return band, dst_transform
