"""Fits, the datum shift's fast path and those of the geodesic maps serve the jobs that they are meant for.

Inside their domains and outside them, a point keeps the tolerance and takes the operation that PROJ gives it.
"""

import warnings

import numpy as np
import pyproj
import pytest

import warpsmith

METRES_PER_DEGREE = 111_320
SHIFT = "+proj=pipeline +step +proj=cart +ellps={} +step {} +step +inv +proj=cart +ellps={}"
ROTATED = "+proj=helmert +x=-346 +y=507 +z=480 +rx=2 +ry=-3 +rz=1.5 +s=7 +convention=position_vector"


def from_crs(source, target):
    with warnings.catch_warnings(action="ignore"):
        return warpsmith.Transformer.from_crs(source, target, always_xy=True)


def scatter(box, count, margin=0.0):
    """Longitudes and latitudes in a box that may cross the antimeridian, and in a margin around it."""
    west, south, east, north = box
    size = np.array([east - west + 360 * (east < west), north - south])
    unit = np.random.default_rng(3).uniform(-margin, 1 + margin, (count, 2))
    longitude, latitude = (np.array([west, south]) + unit * size).T
    return [(longitude + 180) % 360 - 180, latitude.clip(-89, 89)]


def metres_apart(first, second, geographic):
    gaps = np.subtract(first, second)
    if geographic:
        gaps[:2] *= METRES_PER_DEGREE
        gaps[0] *= np.cos(np.radians(second[1]))
    return np.linalg.norm(gaps, axis=0).max()


def there_and_back(transformer, points, tolerance, geographic_target=False, **options):
    for direction, geographic in (("FORWARD", geographic_target), ("INVERSE", True)):
        exact = transformer.transform(*points, direction=direction, backend="reference", **options)
        ours = transformer.transform(*points, direction=direction, tolerance=tolerance, **options)
        assert metres_apart(ours, exact, geographic) <= tolerance, direction
        points = exact


def fits_of(transformer, **options):
    decisions = transformer.explain_strategy(device="cpu", **options).decisions
    return [decision for decision in decisions if decision.fit]


def area_of(code):
    return pyproj.CRS.from_epsg(code).area_of_use.bounds


@pytest.mark.parametrize("tolerance", [1e-8, 1e-3])
@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(32514, id="a zone of 80 degrees with a datum shift"),
        pytest.param(32260, id="such a zone beside the antimeridian"),
        pytest.param(2636, id="a zone across the antimeridian"),
        pytest.param(3460, id="an area across the antimeridian"),
        pytest.param(22234, id="two operations"),
        pytest.param(27700, id="one operation and slivers of another"),
        pytest.param(26920, id="two operations with one pipeline"),
        pytest.param(20255, id="many operations"),
        pytest.param(31467, id="a grid"),
        pytest.param(2048, id="westings and southings"),
    ],
)
def test_awkward_jobs_are_fitted_and_keep_the_tolerance(code, dimensions, tolerance):
    transformer = from_crs("EPSG:4326", f"EPSG:{code}")
    for direction in ("FORWARD", "INVERSE"):
        assert fits_of(transformer, direction=direction, dimensions=dimensions, tolerance=tolerance)
    points = scatter(area_of(code), 300, margin=0.1)
    if dimensions == 3:
        # Fitted heights end at 12 km, and those of the datum shift's fast path at 15 km.
        points.append(np.linspace(-17_000, 17_000, 300))
    there_and_back(transformer, points, tolerance)


@pytest.mark.default_toolchain
@pytest.mark.parametrize(("source", "code"), [(4326, 3021), (4124, 3021), (4123, 2393), (8237, 22213)])
def test_a_crs_with_several_areas_of_use_is_fitted_over_them_all(source, code):
    listed = pyproj.database.query_crs_info("EPSG", pyproj.enums.PJType.PROJECTED_CRS)
    areas = np.array([crs.area_of_use.bounds for crs in listed if crs.code == str(code)])
    transformer = from_crs(source, code)
    domain = np.array(fits_of(transformer)[0].fit.domain)
    assert len(areas) == 2
    assert (domain[:2] <= areas[:, :2]).all()
    assert (domain[2:] >= areas[:, 2:]).all()
    there_and_back(transformer, np.hstack([scatter(area, 100) for area in areas]), 1e-8)


def test_the_axes_may_come_in_the_authoritys_order():
    with warnings.catch_warnings(action="ignore"):
        ordered = warpsmith.Transformer.from_crs("EPSG:4326", "EPSG:2636", always_xy=False)
    longitude, latitude = scatter(area_of(2636), 200)
    easting, northing = from_crs("EPSG:4326", "EPSG:2636").transform(longitude, latitude, backend="reference")
    assert fits_of(ordered)
    assert fits_of(ordered, direction="INVERSE")
    assert metres_apart(ordered.transform(latitude, longitude), (northing, easting), False) <= 1e-8
    back = ordered.transform(northing, easting, direction="INVERSE")[::-1]
    exact = ordered.transform(northing, easting, direction="INVERSE", backend="reference")[::-1]
    assert metres_apart(back, exact, True) <= 1e-8


@pytest.mark.parametrize("code", [2154, 32631, 32514, 27700])
def test_a_looser_tolerance_has_a_shorter_fit_and_explain_shows_its_error(code):
    transformer = from_crs("EPSG:4326", f"EPSG:{code}")
    tolerances = [1e-5, 1e-3, 1.0]
    fits = [fits_of(transformer, tolerance=tolerance)[0].fit for tolerance in tolerances]
    assert fits[0].terms > fits[1].terms > fits[2].terms
    assert all(0 < fit.error <= tolerance / 2 for fit, tolerance in zip(fits, tolerances, strict=True))


@pytest.mark.parametrize("tolerance", [1e-8, 1e-3])
def test_the_projection_after_a_shift_with_rates_is_fitted_for_every_epoch(tolerance):
    rates = "+dx=0.01 +dy=-0.02 +dz=0.015 +drx=0.001 +drz=-0.002 +ds=0.001 +t_epoch=2010"
    pipeline = SHIFT.format("GRS80", f"{ROTATED} {rates}", "GRS80") + " +step +proj=utm +zone=32 +ellps=GRS80"
    box = (6, 45, 12, 55)
    transformer = warpsmith.Transformer.from_pipeline(pipeline, area_of_interest=box)
    assert "tmerc stage alone" in fits_of(transformer, dimensions=4)[0].reason
    points = [*scatter(box, 200), np.linspace(-100, 4000, 200)]
    for epoch in (1989.0, 2024.5):
        there_and_back(transformer, points, tolerance, epoch=epoch)
    # In the far future the rates have moved a point farther than the fast path allows.
    there_and_back(transformer, [*points, np.geomspace(1900, 1e6, 200)], tolerance)


@pytest.mark.parametrize("tolerance", [1e-8, 1e-4, 0.1])
@pytest.mark.parametrize(
    ("source", "between", "target"),
    [
        ("intl", "+proj=helmert +x=-87 +y=-98 +z=-121", "WGS84"),
        ("bessel", ROTATED, "WGS84"),
        ("WGS84", f"{ROTATED} +exact", "airy"),
        ("clrk66", "+proj=helmert +x=10 +step +inv " + ROTATED, "GRS80"),
        ("krass", ROTATED.replace("helmert", "molobadekas +px=3e6 +py=1e6 +pz=5e6"), "GRS80"),
        ("WGS84", "+proj=affine +s11=1.00001 +s23=0.00002 +zoff=30", "WGS84"),
        ("WGS84", "+proj=helmert +x=30000", "WGS84"),
    ],
)
def test_a_datum_shift_keeps_the_tolerance_all_over_the_world(source, between, target, tolerance):
    transformer = warpsmith.Transformer.from_pipeline(SHIFT.format(source, between, target))
    longitude, latitude = scatter((-180, -89, 180, 89), 400)
    longitude[:40] = np.repeat([179.9999, -179.9999], 20)
    there_and_back(transformer, [longitude, latitude], tolerance, geographic_target=True)
    # The height of the textbook formulas is itself rougher than 10 nm towards the poles.
    points = [longitude, latitude * 0.8, np.linspace(-14_000, 14_000, 400)]
    there_and_back(transformer, points, tolerance, geographic_target=True)


@pytest.mark.parametrize("tolerance", [1e-8, 1e-3, 1.0])
@pytest.mark.parametrize(
    ("source", "target"),
    [
        (4230, 4326),
        (4267, 4326),
        (4326, 22234),
        (4326, 27700),
        (4326, 2412),
        (4326, 26739),
        (4326, 26791),
        (4326, 31467),
    ],
)
def test_each_side_of_an_operations_edge_takes_its_own(source, target, tolerance):
    transformer = from_crs(f"EPSG:{source}", f"EPSG:{target}")
    own = west, south, east, north = area_of(target if source == 4326 else source)
    longitudes, latitudes = [], []
    for area in {operation.area for operation in transformer.operations if operation.usable}:
        for axis, edge in zip((0, 1, 0, 1), area, strict=True):
            place = scatter(own, 12)
            place[axis] = np.resize([np.nextafter(edge, -999), edge, np.nextafter(edge, 999)], 12)
            longitudes.extend(place[0])
            latitudes.extend(place[1])
    x, y = np.array(longitudes), np.array(latitudes)
    near = (np.abs(y - y.clip(south, north)) < 2) & ((west > east) | (np.abs(x - x.clip(west, east)) < 2))
    near &= np.abs(x) < 180
    assert near.sum() >= 12
    exact = transformer.transform(x[near], y[near], backend="reference")
    ours = transformer.transform(x[near], y[near], tolerance=tolerance)
    assert metres_apart(ours, exact, source != 4326) <= tolerance


@pytest.mark.parametrize("tolerance", [1e-8, 1e-6, 1e-2])
@pytest.mark.parametrize(
    ("zone", "mercator", "northings"),
    [
        pytest.param(32631, 3857, (-4e5, 9.8e6), id="Web Mercator"),
        pytest.param(32760, 3857, (2e5, 1.04e7), id="the south, beside the antimeridian"),
        pytest.param(32601, 3395, (-4e5, 9.8e6), id="the same ellipsoid"),
        pytest.param(25832, 3395, (4e6, 9.8e6), id="nearly the same ellipsoid"),
        pytest.param(32655, 3832, (-4e5, 9.8e6), id="another central meridian"),
    ],
)
def test_a_zone_and_mercator_keep_the_tolerance_over_a_tile_in_metres(zone, mercator, northings, tolerance):
    transformer = from_crs(f"EPSG:{zone}", f"EPSG:{mercator}")
    # The lattice passes the edges of both fits, and its corners lie far outside the zone.
    points = np.reshape(np.meshgrid(np.linspace(-4e4, 1.04e6, 37), np.linspace(*northings, 19)), (2, -1))
    for direction in ("FORWARD", "INVERSE"):
        if tolerance == 1e-8:
            assert fits_of(transformer, direction=direction)[0].fit.form == "polar"
        exact, native, ours = (
            np.array(transformer.transform(*points, direction=direction, **options))
            for options in ({"backend": "reference"}, {"strategy": "native"}, {"tolerance": tolerance})
        )
        # Near the pole, Mercator magnifies the rounding errors of any kernel.
        for rows in np.array_split(np.arange(points.shape[1]), 4):
            bound = max(tolerance, metres_apart(native[:, rows], exact[:, rows], False))
            assert metres_apart(ours[:, rows], exact[:, rows], False) <= bound, direction
        points = exact


@pytest.mark.parametrize("latitude", [0, 8.5, 47, -75, 89.9])
@pytest.mark.parametrize("figure", ["+ellps=WGS84", "+a=6378137 +es=0.0118", "+a=6378137 +es=1e-6"])
def test_an_equidistant_map_keeps_the_tolerance_over_a_hemisphere_and_beyond(latitude, figure):
    pipeline = f"+proj=aeqd +lat_0={latitude} +lon_0=-100 {figure}"
    transformer = warpsmith.Transformer.from_pipeline(pipeline)
    # A spiral, and the rays along the meridian and across it.
    azimuth = np.concatenate([np.linspace(0, 170, 300), np.arange(100) * np.pi / 2])
    radius = np.concatenate([np.linspace(0, 1.35e7, 300), np.linspace(0, 1.35e7, 100)])
    plane = [radius * np.sin(azimuth), radius * np.cos(azimuth)]
    points = transformer.transform(*plane, direction="INVERSE", backend="reference")
    there_and_back(transformer, points, 1e-8)
    theirs = pyproj.Transformer.from_pipeline(pipeline).transform(*points)
    assert metres_apart(transformer.transform(*points), theirs, False) < 1e-6


@pytest.mark.parametrize("family", ["aeqd", "gnom"])
@pytest.mark.parametrize("latitude", [0, 31, -58, 84])
@pytest.mark.parametrize("figure", ["+ellps=WGS84", "+a=6378137 +es=0.0118"])
def test_geodesic_maps_agree_with_proj_on_both_sides_of_their_fast_paths_reach(family, latitude, figure):
    pipeline = f"+proj={family} +lat_0={latitude} +lon_0=172 {figure}"
    transformer = warpsmith.Transformer.from_pipeline(pipeline)
    azimuth, radius = np.linspace(0, 40, 150), np.linspace(0, 2e6, 150)
    plane = [radius * np.sin(azimuth), radius * np.cos(azimuth)]
    points = transformer.transform(*plane, direction="INVERSE", backend="reference")
    there_and_back(transformer, points, 1e-8)
    if family == "aeqd" or pyproj.__proj_version__ >= "9.2":
        theirs = pyproj.Transformer.from_pipeline(pipeline).transform(*points)
        assert metres_apart(transformer.transform(*points), theirs, False) < 1e-6
