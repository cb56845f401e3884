"""Warps a raster file to a GeoTIFF through rasterio, window by window in bounded memory."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags

from warpsmith import _command
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._raster_plan import Grid, Job, Plan, Window, wkt_of

_BLOCK = 256
# The bytes of a window of the output, the most that it may read, and those of GDAL's cache.
_WRITTEN_BYTES, _READ_BYTES, _CACHE_BYTES = 2**22, 2**24, 2**25
# Metadata about how the input is stored, or about where its own pixels lie.
_STALE_DOMAINS = ("IMAGE_STRUCTURE", "DERIVED_SUBDATASETS", "SUBDATASETS", "RPC", "GEOLOCATION")
_LOSSLESS = ("lzw", "deflate", "zstd", "lzma", "packbits")
# Files beside a GeoTIFF that GDAL reads as parts of it.
_SIDECARS = (".aux.xml", ".ovr", ".msk")


@contextlib.contextmanager
def session() -> Iterator[None]:
    """Sets GDAL up, and turns its errors and warnings into ours."""
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    # rasterio only logs the warnings, such as that of a misspelt creation option.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("warpsmith: warning: %(message)s"))
    logging.getLogger("rasterio").handlers = [handler]
    try:
        with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES, GDAL_TIFF_INTERNAL_MASK=True):
            yield
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError, rasterio._err.CPLE_BaseError) as error:
        raise InvalidInput(str(error.__cause__ or error)) from None


def opened(path: str) -> Any:
    dataset = rasterio.open(path)
    if dataset.count == 0:
        raise InvalidInput(f"{path} has no bands; name one of its parts: {', '.join(dataset.subdatasets)}")
    return dataset


def grid_of(dataset: Any) -> Grid:
    if not dataset.transform.is_identity:
        return Grid.of(dataset.transform, dataset.shape, "src")
    if dataset.gcps[0] or dataset.rpcs:
        locator = "ground control points" if dataset.gcps[0] else "RPCs"
        raise Unsupported(f"{dataset.name} is located by {locator}, and a warp needs an affine transform")
    raise InvalidInput(f"{dataset.name} does not say where its pixels lie")


def _check_bands(source: Any, resampling: str) -> None:
    if len(set(source.dtypes)) > 1 or len(set(map(repr, source.nodatavals))) > 1:
        raise Unsupported(
            f"the bands of {source.name} differ in type or no-data value, which a GeoTIFF's cannot"
        )
    if source.dtypes[0].startswith("complex") or source.dtypes[0].endswith(("int64", "float16")):
        raise Unsupported(f"{source.name} holds {source.dtypes[0]}, which cannot be warped")
    if ColorInterp.palette in source.colorinterp and resampling != "nearest":
        raise InvalidInput(f"{source.name} has a colour table, whose indices only nearest resampling keeps")


def _plans(job: Job, pixel_bytes: int, threads: int | None) -> Iterator[Plan]:
    """Those of windows that cover the output, of which none reads much unless it is a single pixel."""

    def split(window: Window) -> Iterator[Plan]:
        plan = job.plan(window, threads)
        left, top, width, height = window
        _, _, columns, rows = plan.source_window
        if columns * rows * pixel_bytes <= _READ_BYTES or width == height == 1:
            yield plan
            return
        del plan
        half = 1 << ((max(width, height) - 1).bit_length() - 1)
        if width > height:
            halves = (left, top, half, height), (left + half, top, width - half, height)
        else:
            halves = (left, top, width, half), (left, top + half, width, height - half)
        for each in halves:
            yield from split(Window(*each))

    _, width, height = job.destination
    # A pixel that takes the transform itself has 16 bytes in the plan.
    blocks = max(_WRITTEN_BYTES // max(pixel_bytes, 4) // _BLOCK**2, 1)
    rows = _BLOCK * (2 if blocks >= 4 else 1)
    columns = blocks * _BLOCK**2 // rows // _BLOCK * _BLOCK
    for top in range(0, height, rows):
        for left in range(0, width, columns):
            yield from split(Window(left, top, min(columns, width - left), min(rows, height - top)))


def _profile(source: Any, grid: Grid, crs: str, nodata: float | None) -> dict[str, Any]:
    structure = source.tags(ns="IMAGE_STRUCTURE")
    profile = {
        "driver": "GTiff",
        "width": grid.width,
        "height": grid.height,
        "count": source.count,
        "dtype": source.dtypes[0],
        "crs": rasterio.CRS.from_wkt(wkt_of(crs)),
        "transform": rasterio.Affine(*grid.transform),
        "nodata": nodata,
        "tiled": True,
        "blockxsize": _BLOCK,
        "blockysize": _BLOCK,
        "bigtiff": "if_safer",
        "interleave": "band" if structure.get("INTERLEAVE") == "BAND" else "pixel",
        "photometric": "rgb"
        if source.colorinterp[0] == ColorInterp.red and source.count > 2
        else "minisblack",
    }
    if compression := structure.get("COMPRESSION", "").lower():
        # A lossy compression would change the pixels again.
        profile["compress"] = compression if compression in _LOSSLESS else "deflate"
    if "PREDICTOR" in structure:
        profile["predictor"] = structure["PREDICTOR"]
    return profile


def _copy_description(source: Any, output: Any) -> None:
    output.colorinterp = source.colorinterp
    output.descriptions, output.units = source.descriptions, source.units
    output.scales, output.offsets = source.scales, source.offsets
    for band in (0, *source.indexes):
        for domain in {None, *source.tag_namespaces(band)} - set(_STALE_DOMAINS):
            tags = source.tags(band, domain)
            kept = {name: value for name, value in tags.items() if not name.startswith("STATISTICS_")}
            if domain and domain.startswith("xml:") and domain in tags:
                # rasterio reads such a domain as one text, but writes only texts of the form name=value.
                name, _, rest = tags[domain].partition("=")
                kept = {name: rest} if rest else {"<?xml version": f'"1.0"?>{name}'}
            output.update_tags(band, domain, **kept)
        if band and source.colorinterp[band - 1] == ColorInterp.palette:
            output.write_colormap(band, source.colormap(band))


def _masked_bands(source: Any) -> list[int]:
    """Those whose masks say more than the no-data value and the alpha band do. One may stand for all."""
    flags = source.mask_flag_enums
    if MaskFlags.per_dataset in flags[0] and MaskFlags.alpha not in flags[0]:
        return [1]
    return [] if all(flags) else list(source.indexes)


def _read(source: Any, plan: Plan, masked: list[int]) -> tuple[Any, Any]:
    """The pixels that the plan needs, and which of them the file's masks or alpha band hide."""
    windows = [rasterio.windows.Window(*part) for part in plan.source_parts]
    if not windows:
        return np.empty((source.count, 0, 0), source.dtypes[0]), None

    def joined(read: Any) -> Any:
        return read(windows[0]) if len(windows) == 1 else np.concatenate([read(each) for each in windows], -1)

    pixels = joined(lambda window: source.read(window=window))
    hidden = joined(lambda window: source.read_masks(masked, window=window)) == 0 if masked else None
    if ColorInterp.alpha in source.colorinterp:
        clear = pixels[source.colorinterp.index(ColorInterp.alpha)] == 0
        hidden = clear if hidden is None else hidden | clear
    return pixels, hidden


def _write(
    source: Any, output: Any, job: Job, src_nodata: float | None, pixel_bytes: int, threads: int | None
) -> None:
    masked = _masked_bands(source)
    alpha = source.colorinterp.index(ColorInterp.alpha) if ColorInterp.alpha in source.colorinterp else None
    # Without one, nothing would tell the area outside the input from its zeros.
    needs_mask = masked or (output.nodata is None and alpha is None)
    with _command.progress_bar(output.width * output.height, "pixels") as progress:
        for plan in _plans(job, pixel_bytes, threads):
            window = rasterio.windows.Window(*plan.window)
            pixels, hidden = _read(source, plan, masked)
            missing = np.empty((source.count, window.height, window.width), bool) if needs_mask else None
            keywords: dict[str, Any] = {
                "src_window": plan.source_window,
                "src_mask": hidden,
                "num_threads": threads,
            }
            result = plan.apply(
                pixels, src_nodata=src_nodata, dst_nodata=output.nodata, dst_mask=missing, **keywords
            )
            if alpha is not None and output.nodata is not None:
                # The no-data value is the colours' alone.
                plan.apply(pixels[alpha], result[alpha], **keywords)
            output.write(result, window=window)
            if missing is not None:
                output.write_mask(~missing.all(0), window=window)
            progress.update(window.width * window.height)


def warp(
    source: Any,
    path: str,
    job: Job,
    crs: str,
    src_nodata: float | None,
    nodata: float | None,
    creation_options: dict[str, str],
    threads: int | None,
) -> None:
    _check_bands(source, job.resampling)
    pixel_bytes = source.count * np.dtype(source.dtypes[0]).itemsize
    if not any(plan.source_parts for plan in _plans(job, pixel_bytes, threads)):
        raise InvalidInput(f"the output's area does not overlap {source.name}")
    profile = _profile(source, job.destination, crs, src_nodata if nodata is None else nodata)
    final = Path(path).resolve()
    with contextlib.ExitStack() as sidecars:
        with _command.published(path) as part:
            for suffix in _SIDECARS:
                sidecars.callback(Path(f"{part}{suffix}").unlink, missing_ok=True)
            try:
                output = rasterio.open(part, "w", **profile | creation_options)
            except (ValueError, TypeError) as error:
                raise InvalidInput(f"cannot write {path}: {error}") from None
            with output:
                _copy_description(source, output)
                _write(source, output, job, src_nodata, pixel_bytes, threads)
                if factors := [each for each in source.overviews(1) if each < max(output.shape)]:
                    output.build_overviews(factors, rasterio.enums.Resampling[job.resampling])
            _check_complete(part, path)
        # GDAL puts a CRS that GeoTIFF cannot express in a sidecar. Those of an older file would outvote ours.
        for suffix in _SIDECARS:
            new, old = Path(f"{part}{suffix}"), Path(f"{final}{suffix}")
            new.replace(old) if new.exists() else old.unlink(missing_ok=True)


def _check_complete(part: Path, path: str) -> None:
    """rasterio does not report what fails while a file is closed, as when the disk is full."""
    size = part.stat().st_size
    with rasterio.open(part) as written:
        for band in written.indexes:
            for (row, column), _ in written.block_windows(band):
                start, length = (
                    int(written.get_tag_item(f"BLOCK_{what}_{column}_{row}", "TIFF", band) or 0)
                    for what in ("OFFSET", "SIZE")
                )
                if start + length > size:
                    raise OSError(f"cannot write all of {path}: is the disk full?")
