"""A UTM zone for each point, against pyproj's transformer for each zone."""

import numpy as np
import pandas as pd
import pyproj
import pytest

import warpsmith
from warpsmith import from_utm, to_utm

BACKENDS = ["cpu", "reference", pytest.param("cuda", marks=pytest.mark.gpu)]


def world(count=1200):
    random = np.random.default_rng(1)
    return random.uniform(-180, 180, count), random.uniform(-80, 84, count)


def by_pyproj(lon, lat, zones, ellps="WGS84"):
    result = np.empty((2, len(lon)))
    for zone in np.unique(zones):
        here = zones == zone
        result[:, here] = pyproj.Proj(proj="utm", zone=abs(zone), south=zone < 0, ellps=ellps)(
            lon[here], lat[here]
        )
    return result


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("ellps", ["WGS84", "intl"])
def test_each_point_takes_its_own_zone_and_comes_back(backend, ellps):
    lon, lat = world()
    points = to_utm(lon, lat, ellps=ellps, backend=backend)
    assert points.zone.dtype == np.int32
    assert np.array_equal(points.zone, (np.floor(lon / 6) + 31) * np.sign(lat))
    assert np.abs(np.array(points[:2]) - by_pyproj(lon, lat, points.zone, ellps)).max() < 2e-8
    assert np.abs(np.array(from_utm(*points, ellps=ellps, backend=backend)) - [lon, lat]).max() < 1e-13


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_given_zone_may_be_a_neighbour_across_the_antimeridian_or_the_equator(backend):
    lon, lat = world()
    zones = (np.abs(to_utm(lon, lat).zone) % 60 + 1) * np.where(np.arange(len(lon)) % 2, 1, -1)
    points = to_utm(lon, lat, zones, backend=backend)
    assert np.abs(np.array(points[:2]) - by_pyproj(lon, lat, zones)).max() < 2e-8
    assert np.abs(np.array(from_utm(*points, backend=backend)) - [lon, lat]).max() < 2e-13


def test_boundaries_and_longitudes_beyond_180():
    lon = [-180, np.nextafter(-174, -180), -174, -1e-300, 0, np.nextafter(6, 0), 6, 180, 181, 359, 360]
    assert to_utm(lon, 0).zone == [1, 1, 2, 30, 31, 31, 32, 60, 1, 30, 31]
    assert to_utm(359, -1) == to_utm(-1, -1)
    assert to_utm(359, -1).zone == -30


def test_points_and_zones_that_are_none():
    points = to_utm(np.array([np.nan, 3, np.inf, 3, 1e6]), np.array([0, np.nan, 0, 91, 0]))
    assert points.zone.tolist() == [0] * 5
    assert np.array_equal(points[:2], [[np.nan] * 2 + [np.inf] * 3] * 2, equal_nan=True)
    zones = np.array([0, 61, -61, 31.5, 32631, np.inf, np.nan])
    for results in (to_utm(3, 50, zones)[:2], from_utm(5e5, 5e6, zones)):
        assert np.array_equal(results, [[np.inf] * 6 + [np.nan]] * 2, equal_nan=True)
    for ellps in ("WGS 84", "WGS84 +x_0=0", "flat"):
        with pytest.raises(warpsmith.Error, match="ellips"):
            to_utm(3, 50, ellps=ellps)
    with pytest.raises(warpsmith.InvalidInput, match="tolerance"):
        to_utm(3, 50, tolerance=0)


def test_a_tolerance_is_kept():
    lon, lat = world()
    points = to_utm(lon, lat, tolerance=1e-3)
    assert np.hypot(*(np.array(points[:2]) - by_pyproj(lon, lat, points.zone))).max() < 1e-3


def test_series_keep_their_index():
    frame = pd.DataFrame({"lon": [2.0, 151.0], "lat": [49.0, -33.0]}, index=["Paris", "Sydney"])
    assert to_utm(frame.lon, frame.lat).zone.to_dict() == {"Paris": 31, "Sydney": -56}


def test_labelled_arrays_are_paired_by_name():
    xarray = pytest.importorskip("xarray")
    zones = to_utm(xarray.DataArray([2.0, 151.0], dims="x"), xarray.DataArray([49.0, -33.0], dims="y")).zone
    assert zones.transpose("y", "x").values.tolist() == [[31, 56], [-31, -56]]


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_device_arrays_have_the_bits_of_the_cpu(library):
    module = pytest.importorskip(library)
    to_device = module.asarray if library == "cupy" else lambda array: module.as_tensor(array, device="cuda")
    lon, lat = world(100_001)
    for ours, expected in zip(
        to_utm(to_device(lon), to_device(lat)), to_utm(lon, lat, backend="cpu"), strict=True
    ):
        assert ours.dtype == to_device(expected).dtype
        assert bool((ours == to_device(expected)).all())
