"""Labelled and lazy arrays, beside rioxarray and odc-geo."""

import sys
from pathlib import Path

import dask.array as da
import numpy as np
import odc.geo.xr
import pyproj
import pytest
import rioxarray
import xarray as xr
from affine import Affine
from distributed import Client, LocalCluster

import warpsmith
from warpsmith.xarray import reproject

sys.path.append(str(Path(__file__).parent))
from raster_scenes import ARCTIC, GEOSTATIONARY, MERCATOR, SCENES, UTM, WORLD, image

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")


def geobox(grid):
    return odc.geo.geobox.GeoBox(grid.shape, Affine(*grid.transform), grid.crs)


def labelled(grid, values, **attrs):
    """As rioxarray would have it."""
    a, _, c, _, e, f = grid.transform
    coords = {"y": f + e * (np.arange(grid.shape[0]) + 0.5), "x": c + a * (np.arange(grid.shape[1]) + 0.5)}
    array = xr.DataArray(values, coords, ("time", "y", "x")[-values.ndim :], "heat", attrs)
    return array.rio.write_crs(grid.crs).rio.write_transform(Affine(*grid.transform))


@pytest.fixture(scope="module")
def series():
    array = labelled(UTM, image((2, *UTM.shape), "int16", -1), _FillValue=-1, units="K", scale_factor=0.1)
    return array.assign_coords(
        time=np.array(["2020-01-01", "2021-01-01"], "M8[ns]"), satellite=("time", ["a", "b"])
    )


@pytest.mark.default_toolchain
def test_it_agrees_with_rioxarray(series, tmp_path):
    ours, theirs = reproject(series, 3857), series.rio.reproject(3857, tolerance=0)
    xr.testing.assert_allclose(ours.coords.to_dataset(), theirs.coords.to_dataset())
    assert (ours.values != theirs.values).mean() < 1e-3
    assert (ours.name, ours.attrs, ours.dtype) == (series.name, series.attrs, series.dtype)
    assert ours.rio.crs.to_epsg() == ours.odc.crs.epsg == 3857
    assert ours.rio.transform().almost_equals(theirs.rio.transform(), 1e-6)
    assert ours.odc.geobox.affine.almost_equals(theirs.rio.transform(), 1e-6)
    ours.rio.to_raster(tmp_path / "out.tif")
    with rioxarray.open_rasterio(tmp_path / "out.tif") as stored:
        assert (stored.rio.crs.to_epsg(), stored.rio.nodata) == (3857, -1)


def test_the_order_of_dimensions_and_labels_is_free(series):
    wanted = reproject(series, geobox(MERCATOR))
    assert wanted.odc.geobox == geobox(MERCATOR)
    turned = series.transpose("x", "time", "y").isel(y=slice(None, None, -1))
    result = reproject(turned, wanted)
    assert result.dims == ("x", "time", "y")
    assert (result != wanted).mean() < 1e-3


@pytest.mark.default_toolchain
def test_slicing_outdates_the_geotransform(series):
    part = series[0, 30:200:2, 10::3]
    ours = reproject(part, 4326, shape=(90, 80))
    theirs = part.rio.write_transform(part.rio.transform(recalc=True)).rio.reproject(
        4326, shape=(90, 80), tolerance=0
    )
    assert (ours.values != theirs.values).mean() < 1e-3


def test_a_rotated_grid_there_and_back():
    source = labelled(UTM, np.add.outer(np.arange(220.0), np.arange(220.0)))
    crs, transform, shape = SCENES["rotated"].destination
    rotated = reproject(source, crs, transform=transform, shape=shape, resampling="bilinear")
    assert rotated.rio.transform().almost_equals(Affine(*transform))
    errors = abs(reproject(rotated[20:, 10:], source, resampling="bilinear") - source)
    assert errors.count() > 20000
    assert errors.median() < 0.001


def test_odc_geos_arrays_and_datasets():
    heat = odc.geo.xr.wrap_xr(image(WORLD.shape), geobox(WORLD))
    classes = odc.geo.xr.wrap_xr(image(WORLD.shape, "uint8"), geobox(WORLD), nodata=0)
    dataset = xr.Dataset(
        {"heat": heat, "classes": classes, "land": heat > 60, "note": 7}, attrs={"title": "t"}
    )
    result = reproject(dataset, geobox(ARCTIC))
    assert (result.attrs, result.note, result.classes.odc.nodata) == ({"title": "t"}, 7, 0)
    assert result.odc.geobox.affine.almost_equals(Affine(*ARCTIC.transform))
    assert result.land.equals(result.heat > 60)
    assert np.array_equal(result.classes, result.heat.astype("uint8"))


def test_scanning_angles_of_a_cf_file():
    disk = SCENES["from the disk"].source
    metres = labelled(disk, image(disk.shape))
    mapping = {name: value for name, value in pyproj.CRS(GEOSTATIONARY).to_cf().items() if name != "crs_wkt"}
    angles = {dim: (dim, metres[dim].values / 35786023, {"units": "rad"}) for dim in "xy"}
    dataset = xr.Dataset(
        {"heat": (("y", "x"), metres.values, {"grid_mapping": "imager"}), "imager": ((), 0, mapping)}, angles
    )
    wanted = reproject(metres, 4326)
    assert np.array_equal(reproject(dataset, wanted).heat, wanted, equal_nan=True)


def long_island(unit, metres, mapping):
    """Ten by ten pixels of 100 m about the point 310,000, 60,000 of EPSG:32118."""
    steps = np.arange(-450, 451, 100)
    x, y = (310_000 + steps) / metres, (60_000 - steps) / metres
    labels = {"x": ("x", x, {"units": unit}), "y": ("y", y, {"units": unit}), "crs": ((), 0, mapping)}
    return xr.DataArray(np.ones((10, 10)), labels, ("y", "x"), attrs={"grid_mapping": "crs"})


@pytest.mark.parametrize(
    ("unit", "metres", "false_easting"),
    [
        ("m", 1, 300_000),
        ("km", 1000, 300),
        ("km", 1000, 300_000),
        ("100 km", 1e5, 3),
        ("US_survey_foot", 1200 / 3937, 984_250),
    ],
)
def test_lengths_of_a_cf_file(unit, metres, false_easting):
    mapping = pyproj.CRS(32118).to_cf() | {"false_easting": false_easting}
    del mapping["crs_wkt"]
    result = reproject(long_island(unit, metres, mapping), 4269)
    centre = pyproj.Transformer.from_crs(32118, 4269, always_xy=True).transform(310_000, 60_000)
    np.testing.assert_allclose([result.x.mean(), result.y.mean()], centre, rtol=0, atol=1e-3)


def test_labels_in_metres_beside_a_crs_in_feet_are_refused():
    with pytest.raises(warpsmith.InvalidInput, match="claim to be in metres"):
        reproject(long_island("m", 1, pyproj.CRS(2263).to_cf()), 4269)


def test_integers_without_no_data_get_rioxarrays(series):
    bare = series.drop_attrs(deep=False).astype("uint8").rio.write_crs(UTM.crs)
    assert reproject(bare, 3857).rio.nodata == bare.rio.reproject(3857).rio.nodata == 255
    assert reproject(series, 3857, nodata=-5).rio.nodata == -5


def test_a_block_reads_only_what_it_needs():
    read = []

    def noted(block, block_id=None):
        read.append(block_id)
        return block

    values = da.from_array(image(WORLD.shape), 40).map_blocks(noted, meta=np.empty((0, 0), "f4"))
    result = reproject(labelled(WORLD, values), geobox(ARCTIC), resampling="cubic", chunks=10)
    assert read == []
    result[20:30, 20:30].compute(scheduler="sync")
    # It lies across the antimeridian.
    assert {column for _, column in read} == {0, 17}
    assert len(read) <= 4


@pytest.mark.filterwarnings("ignore:Port 8787")
def test_worker_processes_give_the_whole_images_bits(series):
    world = labelled(WORLD, image((2, *WORLD.shape), nodata=np.nan))
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster):
        for source, grid, method in [(series, MERCATOR.zoomed(0.4), "lanczos"), (world, ARCTIC, "cubic")]:
            wanted = reproject(source, geobox(grid), resampling=method)
            lazy = source.chunk({"time": 1, "y": 77, "x": 101})
            for chunks in (None, (53, 91)):
                result = reproject(lazy, geobox(grid), resampling=method, chunks=chunks).compute()
                xr.testing.assert_identical(result, wanted)


def test_refusals(series):
    for source, words in [
        (series.drop_vars("spatial_ref"), "does not say what its CRS is"),
        (series.isel(x=[0, 1, 3, 4]), "not evenly spaced"),
        (series.rename(x="a"), "is known as"),
        (series.to_dataset().assign(profile=series[0, 0]), "profile has only one"),
        (series.astype("int64").chunk(), "int64"),
        (series.assign_attrs(_FillValue=1e9).chunk(), "not a number that int16 can hold"),
    ]:
        with pytest.raises(warpsmith.InvalidInput, match=words):
            reproject(source, 3857)
