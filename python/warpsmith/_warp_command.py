"""`warpsmith warp`: its options, and the grid that they ask for."""

import argparse
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from warpsmith import _command
from warpsmith._errors import InvalidInput
from warpsmith._raster_plan import METHODS, Grid, Job, default_grid, wkt_of

# An output above both limits is taken for a mistake, such as degrees for metres.
_MANY_PIXELS = 2**30
_GREAT_ENLARGEMENT = 1000


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _command.Parser("warp", "Warp a raster to a GeoTIFF in another CRS", arithmetic=False)
    add = parser.add_argument
    add("input", help="A GeoTIFF, or any raster that rasterio reads")
    add("output", help="The GeoTIFF to write")
    add("--resampling", "-r", default="nearest", choices=METHODS.values(), help="By default nearest")
    parser.add_numbers("--resolution", 2, "A pixel's size in the target CRS: one number, or across,down")
    parser.add_numbers("--size", 2, "The output's columns,rows")
    parser.add_numbers("--bounds", 4, "The output's area in the target CRS: left,bottom,right,top")
    add("--like", metavar="RASTER", help="Take the CRS and the grid of this raster")
    add("--src-nodata", type=float, help="The input's no-data value; by default the one that it states")
    add("--nodata", type=float, help="The output's no-data value; by default the input's")
    add("--co", action="append", default=[], metavar="NAME=VALUE", help="A GeoTIFF creation option of GDAL's")
    add("--threads", type=int, help="The most CPU threads to use; by default all cores")
    given = parser.parse(words)
    if given.like and (given.target or given.resolution or given.size or given.bounds):
        raise InvalidInput(
            "--like gives the whole grid, so it takes no --to, --resolution, --size or --bounds"
        )
    for name, count in (("size", 2), ("bounds", 4)):
        if (numbers := getattr(given, name)) and len(numbers) != count:
            raise InvalidInput(f"--{name} takes {count} numbers, not {len(numbers)}")
    if malformed := [option for option in given.co if "=" not in option]:
        raise InvalidInput(f"--co takes NAME=VALUE, not {malformed[0]}")
    return given


def _asked_grid(given: argparse.Namespace, transformer: Any, source: Grid) -> Grid:
    shape = given.size and given.size[::-1]
    if not given.bounds:
        return default_grid(transformer, source, given.epoch).resized(given.resolution, shape)
    left, bottom, right, top = given.bounds
    if left > right:
        right += transformer.describe().output.turn
    if not (left < right and bottom < top and math.isfinite(right - left + top - bottom)):
        raise InvalidInput("--bounds must be left, bottom, right and top, and enclose an area")
    area = Grid((right - left, 0, left, 0, bottom - top, top), 1, 1)
    if given.resolution or shape:
        return area.resized(given.resolution, shape)
    return area.resized(default_grid(transformer, source, given.epoch).transform[0])


def _check_size(grid: Grid, source: Grid) -> None:
    pixels, own = grid.width * grid.height, source.width * source.height
    advice = "Is the resolution in the target CRS's units?"
    if pixels > max(_MANY_PIXELS, _GREAT_ENLARGEMENT * own):
        raise InvalidInput(
            f"the output would have {grid.width} by {grid.height} pixels, over {_GREAT_ENLARGEMENT} times "
            f"as many as the input. {advice}"
        )
    if pixels == 1 < own:
        _command.warn(f"the output has a single pixel. {advice}")


def _heights_of(crs: Any) -> str | None:
    """What a CRS measures heights from, if it has any."""
    found = re.search(r'VDATUM\["([^"]*)"|ellipsoidal height', wkt_of(crs), re.IGNORECASE)
    return found and (found[1] or "the ellipsoid")


def _warn_of_labels(source: Any, target: str, changes_z: bool, path: str) -> None:
    """Says where the output will not be what its name or its CRS suggests."""
    old, new = _heights_of(source), _heights_of(target)
    if old and new and (old != new or changes_z):
        _command.warn(f"the pixels' values stay as they are, so heights among them still count from {old}")
    if re.search(r"@\s*[\d.]+$", target):
        _command.warn("rasterio cannot store a CRS's epoch, so the output does not state it")
    if Path(path).suffix.lower() not in ("", ".tif", ".tiff"):
        _command.warn(f"{path} will be a GeoTIFF, whatever its name")


def main(words: Sequence[str]) -> None:
    given = _parse(words)
    _command.require("raster", "rasterio", "tqdm")
    from warpsmith import _raster_files as files

    with files.session(), files.opened(given.input) as source:
        src_grid = files.grid_of(source)
        grid = None
        if given.like:
            with files.opened(given.like) as model:
                if not model.crs:
                    raise InvalidInput(f"{given.like} does not say what its CRS is")
                grid, given.target = files.grid_of(model), model.crs.to_wkt()
        options = _command.Job.of(given)
        crs = options.source_crs(source.crs, given.input)
        transformer = options.transformer(crs)
        _warn_of_labels(crs, options.target_crs(), transformer.describe().changes_z, given.output)
        grid = grid or _asked_grid(given, transformer, src_grid)
        _check_size(grid, src_grid)
        files.warp(
            source,
            given.output,
            Job(transformer, src_grid, grid, given.resampling, epoch=given.epoch),
            options.target_crs(),
            source.nodata if given.src_nodata is None else given.src_nodata,
            given.nodata,
            {name.lower(): value for name, value in (option.split("=", 1) for option in given.co)},
            given.threads,
        )
