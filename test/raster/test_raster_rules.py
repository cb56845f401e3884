"""Positions against PROJ's, and pixels against those of GDAL without its approximation."""

import sys
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.warp
from affine import Affine

import warpsmith
from warpsmith import raster

sys.path.append(str(Path(__file__).parent))
from raster_scenes import (
    ARCTIC,
    GEOSTATIONARY,
    HORIZONS,
    METHODS,
    SCENES,
    SINUSOIDAL,
    WORLD,
    Grid,
    Scene,
    image,
    photograph,
)

pytestmark = pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning")
HOLE = -9999


def warp(module, source, scene, method, **keywords):
    grids = {name: Affine(*each) if "transform" in name else each for name, each in scene.keywords.items()}
    destination = np.zeros(scene.destination.shape, source.dtype)
    resampling = rasterio.warp.Resampling[method]
    return module.reproject(source, destination, **grids, resampling=resampling, **keywords)[0]


def by_gdal(source, scene, method, **keywords):
    # The last two make it read the whole source, whose part it would otherwise guess from a few points.
    return warp(
        rasterio.warp, source, scene, method, tolerance=0, SAMPLE_GRID="YES", SOURCE_EXTRA=999, **keywords
    )


def is_near(positions, spacing):
    """Whether a position is within 0.001 pixels of a multiple of `spacing`."""
    return np.any([abs(each - np.round(each / spacing) * spacing) <= 0.001 for each in positions], axis=0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("zoom", "scale"), [(1.3, (1, 1)), (0.31, (0.3, 0.42))], ids=["enlarged", "shrunk"])
@pytest.mark.parametrize("name", [*SCENES, *HORIZONS])
@pytest.mark.default_toolchain
def test_pixels_are_gdals(name, zoom, scale, method):
    scene = (SCENES | HORIZONS)[name].zoomed(zoom)
    source = (
        photograph(scene.source, "f4", HOLE) if name in HORIZONS else image(scene.source.shape, nodata=HOLE)
    )
    keywords = {"src_nodata": HOLE} | (
        {} if method == "average" else {"XSCALE": scale[0], "YSCALE": scale[1]}
    )
    ours, theirs = warp(raster, source, scene, method, **keywords), by_gdal(source, scene, method, **keywords)

    centres = scene.positions()
    if method == "average":
        first, second = scene.positions(0), scene.positions(1)
        unsure = is_near(first, 1) | is_near(second, 1)
        # A position's error counts for more in a thin box.
        allowed = 0.2 / np.clip(np.abs(np.subtract(first, second)).min(axis=0), 1e-9, 1)
    else:
        # Cubic turns into bilinear as a tap reaches a hole, which is at a centre.
        unsure = is_near(centres, 0.5 if method == "cubic" else 1)
        allowed = 0 if method == "nearest" else 0.2
    if method == "lanczos" and any(scene.source == each.source for each in HORIZONS.values()):
        # About a hole at a horizon the weights may nearly cancel. GDAL shows what 0.001 pixels do there.
        in_hole = by_gdal((source == HOLE).astype("f4"), scene, "nearest") == 1
        moved = (by_gdal(source, scene.moved(*step), method, **keywords) for step in np.eye(2) / 1000)
        allowed += np.where(in_hole, sum(abs(each - theirs) for each in moved), 0)
    if scene.source == WORLD and method != "nearest":
        # GDAL does not filter across the seam.
        unsure |= abs(centres[0] - 360) > 360 - (3 / scale[0] + 1 if method != "average" else 0)
    if method == "lanczos" and rasterio.env.GDALVersion.runtime() < rasterio.env.GDALVersion(3, 13):
        # An older GDAL also drops a pixel that lacks half of its taps.
        has_data = by_gdal(source, scene, "nearest", src_nodata=HOLE) != HOLE
        unsure |= has_data & (ours != HOLE) & (theirs == HOLE)
    assert unsure.mean() < 0.1
    assert (theirs != HOLE).mean() > 0.3
    assert not (((ours == HOLE) != (theirs == HOLE)) & ~unsure).any()
    assert not ((abs(ours - theirs) > allowed) & ~unsure).any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("west", [-180, 0, -0.25])
@pytest.mark.default_toolchain
def test_a_global_source_has_no_seam(west, method):
    scene = Scene(Grid.over("EPSG:4326", (west, -90, west + 360, 90), WORLD.shape), ARCTIC)
    source = image(WORLD.shape)
    ours = warp(raster, source, scene, method, scale=(1, 1))
    # GDAL gets the same world, with its seam on the other side.
    turned = Grid.over("EPSG:4326", (west - 180, -90, west + 180, 90), WORLD.shape)
    theirs = by_gdal(np.roll(source, 360, 1), Scene(turned, ARCTIC), method, XSCALE=1, YSCALE=1)
    centres = scene.positions()
    about_the_seam = (abs(centres[0] - 360) > 340) & (centres[1] > 4) & ~is_near(centres, 1)
    assert about_the_seam.sum() > 1000
    assert abs(ours - theirs)[about_the_seam].max() <= 0.2


def position_errors(scene, positions, **keywords):
    """Warps ramps, which a bilinear filter turns into each pixel's position."""
    height, width = scene.source.shape
    keywords = scene.keywords | {"resampling": "bilinear", "scale": (1, 1)} | keywords
    plan = raster.Plan(scene.source.shape, scene.destination.shape, **keywords)
    rows, columns = np.ogrid[:height, :width]
    found = [
        plan.apply(np.broadcast_to(ramp + 0.5, (height, width)), dst_nodata=np.nan)
        for ramp in (columns, rows)
    ]
    u, v = positions
    inside = (abs(u - width / 2) < width / 2 - 0.51) & (abs(v - height / 2) < height / 2 - 0.51)
    assert inside.mean() > 0.2
    assert np.isnan(found[0][np.isnan(u)]).all()
    return abs(np.subtract(found, positions))[:, inside].max(), plan.exact_pixels / u.size


FINE_WORLD = Grid.over("EPSG:4326", (-180, -90, 180, 90), (1800, 3600))
AWKWARD = {
    "a pole": Scene(FINE_WORLD, Grid.over("EPSG:3413", (-2e5, -2e5, 4e6, 1e5), (100, 1400))),
    "a horizon": Scene(FINE_WORLD, Grid.over(GEOSTATIONARY, (1e6, 0, 5.6e6, 2e6), (400, 900))),
    "an interrupted map": Scene(FINE_WORLD, Grid.over("+proj=igh", (-7e6, -1e6, -1e6, 7e6), (800, 600))),
    "the antimeridian": Scene(FINE_WORLD, Grid.over("EPSG:3832", (2e6, -1e6, 5e6, 1e6), (400, 600))),
    "a great shrinking": Scene(
        Grid.over("EPSG:32633", (0, 4e6, 1e6, 5e6), (10**6, 10**6)),
        Grid.over("EPSG:4326", (10, 37, 20, 44), (100, 100)),
    ),
}


@pytest.mark.parametrize("name", [*SCENES, *AWKWARD])
def test_positions_are_within_a_thousandth_of_a_pixel(name):
    scene = (SCENES | AWKWARD)[name]
    error, exact_share = position_errors(scene, scene.positions())
    assert error <= 0.001
    if name in ("utm", "rotated", "antimeridian"):
        assert exact_share == 0
    elif name in ("a pole", "a horizon", "an interrupted map", "the antimeridian"):
        assert 0 < exact_share < 0.95


def test_borders_between_operations():
    # Gibraltar's own operation covers a few pixels, between the points at which a tile is checked.
    scene = Scene(
        Grid.over("EPSG:4230", (-12, 30, 8, 46), (3200, 4000)),
        Grid.over("EPSG:4326", (-11.04, 31.08, 7, 45), (348, 451)),
    )
    rows, columns = np.indices(scene.destination.shape) + 0.5
    # Which operation a point takes depends on PROJ's database, so the positions are the Transformer's.
    transformer = warpsmith.Transformer.from_crs(4230, 4326)
    x, y = transformer.transform(-11.04 + columns * 0.04, 45 - rows * 0.04, direction="INVERSE")
    error, exact_share = position_errors(scene, ((x + 12) * 200, (46 - y) * 200))
    assert error <= 0.001
    assert exact_share > 0


@pytest.mark.parametrize(("cell", "bump"), [(2, 0.5), (70, 0.5), (70, 0.02)])
def test_a_bump_in_a_datum_grid_is_not_smoothed_over(tmp_path, cell, bump):
    """A `cell` of the grid is so many pixels wide. Only small ones make the planner check every pixel."""
    shifts = np.ones((2, 201, 201), np.float32)
    shifts[:, 97, 104] += bump
    profile = {"width": 201, "height": 201, "count": 2, "dtype": "float32", "crs": "EPSG:4326"}
    with rasterio.open(
        tmp_path / "grid.tif", "w", transform=Affine(0.01, 0, 9, 0, -0.01, 51), **profile
    ) as grid:
        grid.update_tags(TYPE="HORIZONTAL_OFFSET")
        grid.descriptions = ("latitude_offset", "longitude_offset")
        grid.write(shifts)
    pipeline = f"+proj=hgridshift +grids={tmp_path / 'grid.tif'}"
    step = 0.01 / cell
    west, north = 10.04 - 188 * step, 50.03 + 174 * step
    area = (west, north - 360 * step, west + 360 * step, north)
    scene = Scene(Grid.over("EPSG:4326", area, (1800, 1800)), Grid.over("EPSG:4326", area, (360, 360)))
    rows, columns = np.indices((360, 360)) + 0.5
    x, y = pyproj.Transformer.from_pipeline(pipeline).transform(
        west + columns * step, north - rows * step, direction="INVERSE"
    )
    transformer = warpsmith.Transformer.from_pipeline(pipeline)
    error, exact_share = position_errors(
        scene,
        ((x - west) * 5 / step, (north - y) * 5 / step),
        transformer=transformer,
        src_crs=None,
        dst_crs=None,
    )
    assert error <= 0.001
    assert 0 < exact_share < 0.5


@pytest.mark.parametrize("method", METHODS)
def test_a_warp_to_the_same_grid_changes_nothing(method):
    grid = Grid.over("EPSG:4326", (0.1, 0.2, 17.3, 11.9), (131, 150))
    source = image(grid.shape, nodata=np.nan)
    assert np.array_equal(
        warp(raster, source, Scene(grid, grid), method, src_nodata=np.nan), source, equal_nan=True
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("factor", [2, 4])
def test_a_whole_factor_needs_no_pinned_scale(factor, method):
    grid = Grid.over("EPSG:4326", (0.1, 0.2, 17.3, 11.9), (240, 300))
    scene, source = Scene(grid, grid.zoomed(1 / factor)), image(grid.shape)
    assert abs(warp(raster, source, scene, method) - by_gdal(source, scene, method)).max() < 1e-3


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_stays_exact(method):
    for zoom in (1, 0.3):
        scene = SCENES["utm"].zoomed(zoom)
        result = warp(raster, np.full(scene.source.shape, 0.1, np.float32), scene, method)
        assert set(np.unique(result)) == {0, np.float32(0.1)} or method == "average"
        assert np.median(result) == np.float32(0.1)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16", "uint32", "int32"])
@pytest.mark.default_toolchain
def test_integers_are_clamped_and_step_off_no_data(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    scene = SCENES["utm"]
    source = np.where(image(scene.source.shape) < 60, low, high).astype(dtype)
    ours, theirs = (
        warp(raster, source, scene, "cubic", dst_nodata=low),
        by_gdal(source.astype("f8"), scene, "cubic", dst_nodata=np.nan, XSCALE=1, YSCALE=1),
    )
    sure = ~is_near(scene.positions(), 0.5)
    assert np.array_equal((ours == low)[sure], np.isnan(theirs)[sure])
    assert (ours[theirs < low - 0.002 * (high - low)] == low + 1).all()
    assert np.nanmax(abs(ours - np.clip(theirs, low + 1, high))[sure]) <= 0.5 + 0.002 * (high - low)


def test_an_average_across_the_cut_of_a_projected_source_stays_local():
    world = Grid.over("EPSG:3857", (-20037508.34, -1e7, 20037508.34, 1e7), (100, 200))
    source = np.ones(world.shape)
    source[:, 5:-5] = 100
    scene = Scene(world, Grid.over("EPSG:4326", (176.1, -5, 184.1, 5), (10, 8)))
    assert (warp(raster, source, scene, "average") == 1).all()


@pytest.mark.parametrize(
    "arguments",
    [
        ("EPSG:32633", "EPSG:3857", 10980, 10980, 3e5, 5590200, 409800, 5.7e6),
        ("EPSG:32633", "EPSG:4326", 1000, 700, 4e5, 5590200, 609800, 5.7e6),
        (SINUSOIDAL, "EPSG:4326", 2400, 2400, -8895604.157, 3335851.559, -7783653.638, 4447802.079),
        ("EPSG:4326", "EPSG:4326", 1440, 721, -0.125, -90.125, 359.875, 90.125),
    ],
)
@pytest.mark.parametrize("keywords", [{}, {"resolution": (0.7, 1.3)}, {"dst_width": 70, "dst_height": 50}])
def test_the_default_grid_is_rasterios(arguments, keywords):
    ours, theirs = (
        each.calculate_default_transform(*arguments, **keywords) for each in (raster, rasterio.warp)
    )
    assert ours[1:] == theirs[1:]
    assert tuple(ours[0]) == pytest.approx(tuple(theirs[0]), rel=1e-9)


@pytest.mark.parametrize(
    ("arguments", "bounds"),
    [
        (
            ("EPSG:32760", "EPSG:4326", 200, 200, 7.5e5, 8.05e6, 9e5, 8.2e6),
            (179.339, -17.624, 180.768, -16.248),
        ),
        (("EPSG:4326", "EPSG:3857", 720, 360, -180, -90, 180, 90), np.array([-1, -1, 1, 1]) * 20037508.34),
        (("EPSG:4326", "EPSG:3413", 720, 60, -180, 60, 180, 90), np.array([-1, -1, 1, 1]) * 3323160.27),
        ((GEOSTATIONARY, "EPSG:4326", 500, 500, -5.5e6, -5.5e6, 5.5e6, 5.5e6), (-156.3, -81.33, 6.3, 81.33)),
    ],
)
def test_the_default_grid_holds_an_awkward_image(arguments, bounds):
    transform, width, height = raster.calculate_default_transform(*arguments)
    assert min(width, height) > 190
    assert rasterio.transform.array_bounds(height, width, transform) == pytest.approx(bounds, abs=transform.a)
