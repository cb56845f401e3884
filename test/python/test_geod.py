"""Geod against GeographicLib, which pyproj's Geod calls, and against quadrature where that cannot serve."""

import array
import math
import os
import pickle

import mpmath
import numpy as np
import pyproj
import pytest

from warpsmith import Geod, InvalidInput

THOROUGH = os.environ.get("WARPSMITH_THOROUGH") == "1"
WGS84, ORACLE = Geod(), pyproj.Geod(ellps="WGS84")
BOUND = 20e-9


def pairs(kind, count):
    rng = np.random.default_rng(7)

    def small(low, high):
        return rng.choice([-1, 1], count) * 10 ** rng.uniform(low, high, count)

    def anywhere():
        return rng.uniform(-180, 180, count), np.degrees(np.arcsin(rng.uniform(-1, 1, count)))

    lon, lat = anywhere()
    if kind == "exact":
        lons, lats = [-180, -179.5, -90, 0, 1e-300, 30, 179.5, 180, 360], [-90, -45, -1e-300, 0, 20, 45, 90]
        return [axis.ravel() for axis in np.meshgrid(lons, lats, lons, lats)]

    def last_bits(degrees):
        return degrees + np.spacing(degrees) * rng.integers(-2, 3, count)

    # The geodesics from a point touch an astroid, whose cusps lie this far east and west of the antipode.
    cusp = 0.6035 * np.cos(np.radians(lat))
    lon1, lat1, lon2, lat2 = {
        "random": (lon, lat, *anywhere()),
        "short": (lon, lat, lon + small(-14, 0), lat + small(-14, 0)),
        "last bits": (lon, lat, last_bits(lon), last_bits(lat)),
        "last bits of the antipode": (lon, lat, last_bits(lon + 180), last_bits(-lat)),
        "last bits of the opposite latitude": (lon, lat, lon + 180 + small(-3, 0), last_bits(-lat)),
        "antipodal": (lon, lat, lon + 180 + small(-14, 1), -lat + small(-14, 1)),
        "opposite latitudes": (lon, lat, lon + 180 + rng.uniform(-1, 1, count), -lat),
        "cusp": (lon, lat, lon + 180 - cusp * (1 + small(-8, -2)), -lat + small(-16, -3)),
        "equator": (lon, small(-20, 0), lon + 180 + rng.uniform(-2, 2, count), small(-20, 0)),
        "polar": (lon, 90 - abs(small(-15, 0)), anywhere()[0], np.sign(lat) * (90 - abs(small(-15, 0)))),
    }[kind]
    return lon1, lat1, lon2, np.clip(lat2, -90, 90)


def apart(oracle, first, second):
    return oracle.inv(*first[:2], *second[:2])[2].max()


KINDS = ["random", "short", "last bits", "polar", "equator", "antipodal", "opposite latitudes", "cusp"]
KINDS += ["last bits of the antipode", "last bits of the opposite latitude", "exact"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("f", [ORACLE.f, 0, 1 / 150, -1 / 150])
def test_both_problems_are_within_20_nm(kind, f):
    ours, oracle = Geod(a=ORACLE.a, f=f), pyproj.Geod(a=ORACLE.a, f=f)
    lon1, lat1, lon2, lat2 = pairs(kind, 1_000_000 if THOROUGH and f == ORACLE.f else 2000)
    azimuth, back, distance = ours.inv(lon1, lat1, lon2, lat2)
    expected = np.array(oracle.inv(lon1, lat1, lon2, lat2))
    # GeographicLib gives NaN for some antipodes of a prolate ellipsoid, and about once in a million pairs
    # near the equator it is 100 nm too long. There a shorter path is right, if it arrives.
    differs = ~(abs(distance - expected[2]) < BOUND)
    assert differs.mean() <= (0.01 if f < 0 else 2e-6) and not (distance > expected[2] + BOUND).any()
    expected[:, differs] = azimuth[differs], back[differs], distance[differs]
    # An azimuth is right if it leads to the other point, which it may do in more than one way.
    assert apart(oracle, oracle.fwd(lon1, lat1, azimuth, distance), (lon2, lat2)) < BOUND
    assert apart(oracle, oracle.fwd(lon2, lat2, back, distance), (lon1, lat1)) < BOUND
    start = lon1, lat1, expected[0], expected[2]
    assert apart(oracle, ours.fwd(*start), oracle.fwd(*start)) < BOUND


def test_a_cusp_where_rounding_swaps_the_latitudes():
    points = 13.747947848323633, -28.15195975156838, 193.2155334076289, 28.151959751568373
    assert WGS84.inv(*points)[2] == pytest.approx(ORACLE.inv(*points)[2], abs=BOUND)


def test_points_that_differ_by_rounding_are_nanometres_apart():
    start = (-130.0003206900573, -60.60597032123501)
    assert WGS84.inv(*start, -130.00032069005726, -60.60597032123502)[2] < 5e-9
    assert WGS84.inv(*pairs("last bits", 300_000))[2].max() < 1e-8


@pytest.mark.parametrize(
    "points",
    [
        (0, 0, 0, 0),
        (5, -20, 5, -20),
        (0, 0, 180, 0),
        (0, 0, 179.5, 0),
        (0, 30, 180, -30),
        (10, 90, 40, 20),
        (10, 20, 40, -90),
        (10, 90, 40, -90),
        (10, 50, 10, 20),
        (-170, 0, 170, 0),
    ],
)
@pytest.mark.parametrize("back", [True, False])
def test_azimuths_follow_geographiclib_where_they_are_a_convention(points, back):
    expected = ORACLE.inv(*points, return_back_azimuth=back)
    assert WGS84.inv(*points, return_back_azimuth=back) == pytest.approx(expected, rel=1e-15, abs=1e-11)


def test_the_direct_problem_goes_backwards_and_around():
    rng = np.random.default_rng(1)
    start = (*pairs("random", 500)[:2], rng.uniform(-720, 720, 500), rng.uniform(-1e8, 1e8, 500))
    for back in (True, False):
        ours, expected = (geod.fwd(*start, return_back_azimuth=back) for geod in (WGS84, ORACLE))
        np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("f", "tolerance"), [(0.1, 1e-15), (0.25, 1e-15), (0.5, 1e-11), (-1, 1e-11)])
def test_a_very_flat_ellipsoid_has_the_meridian_and_the_area_of_quadrature(f, tolerance):
    geod, b = Geod(a=1, f=f), 1 - mpmath.mpf(f)

    def speed(beta):
        return mpmath.hypot(mpmath.sin(beta), b * mpmath.cos(beta))

    beta = mpmath.atan(b * mpmath.tan(mpmath.radians(50)))
    assert geod.inv(0, 0, 0, 50)[2] == pytest.approx(float(mpmath.quad(speed, [0, beta])), abs=tolerance)
    octant = mpmath.pi / 2 * mpmath.quad(lambda beta: mpmath.cos(beta) * speed(beta), [0, mpmath.pi / 2])
    # Three triangles with a common vertex inside make up the octant.
    corners = [(0, 0), (90, 0), (0, 90)]
    triangles = [np.transpose([corners[i - 1], corners[i], (30, 20)]) for i in range(3)]
    total = sum(geod.polygon_area_perimeter(*triangle)[0] for triangle in triangles)
    assert total == pytest.approx(float(octant), abs=2 * tolerance)


def test_a_point_does_not_depend_on_its_neighbours_or_the_back_end():
    mixed = np.concatenate([pairs(kind, 40) for kind in KINDS[:-1]], axis=1)
    mixed = mixed[:, np.random.default_rng(2).permutation(mixed.shape[1])]
    together = np.array(WGS84.inv(*mixed))
    assert np.array_equal(together.T, [WGS84.inv(*point) for point in mixed.T.tolist()])
    assert abs(together[2] - WGS84.inv(*mixed, backend="reference")[2]).max() < 1e-8


def test_the_kernel_for_one_point_gives_the_bits_of_arrays(monkeypatch):
    monkeypatch.setenv("WARPSMITH_INTERPRET", "never")
    geod, mixed = Geod(a=6378137, rf=299), np.concatenate([pairs(kind, 10) for kind in KINDS[:-1]], axis=1)
    for method in (geod.inv, geod.fwd):
        assert np.array_equal(np.transpose(method(*mixed)), [method(*point) for point in mixed.T.tolist()])
    assert geod.inv(2, np.float64(49), 3.0, 50) == geod.inv(2.0, 49.0, 3.0, 50.0)


def test_bad_points_give_nan():
    for bad in (math.nan, math.inf, 1e300):
        for position in range(4):
            point = [10.0, 20.0, 30.0, 40.0]
            point[position] = bad
            assert np.isnan(WGS84.inv(*point)).all()
            assert np.isnan(WGS84.fwd(*point)).tolist() == [True, position > 0, position > 0]
    assert np.isnan([WGS84.inv(0, 90.001, 0, 0), WGS84.inv(0, 0, 0, -91), WGS84.fwd(0, 91, 0, 1)]).all()


def test_radians():
    points = np.radians(pairs("random", 50))
    ours, expected = WGS84.inv(*points, radians=True), ORACLE.inv(*points, radians=True)
    np.testing.assert_allclose(ours, expected, rtol=1e-14, atol=1e-13)
    start = *points[:3], expected[2]
    np.testing.assert_allclose(WGS84.fwd(*start, radians=True), ORACLE.fwd(*start, radians=True), atol=1e-13)
    ring = points[:2, :5]
    assert WGS84.polygon_area_perimeter(*ring, radians=True) == pytest.approx(
        ORACLE.polygon_area_perimeter(*ring, radians=True), rel=1e-13
    )


def test_inputs_broadcast_and_keep_their_kind():
    lon, lat = np.float32([[1], [2]]), np.array([3, 4, 5], np.int16)
    distance = WGS84.inv(0, 1, lon, lat)[2]
    assert distance.tolist() == [[WGS84.inv(0, 1, x, y)[2] for y in (3, 4, 5)] for x in (1, 2)]
    assert list(map(type, WGS84.fwd([1], (2,), array.array("d", [3]), 4))) == [list, tuple, array.array]
    masked = WGS84.inv(np.ma.array([1.0, 2], mask=[0, 1]), 0, 0, 0)[2]
    assert masked.mask.tolist() == [False, True]
    with pytest.raises(InvalidInput, match="lats1 has shape"):
        WGS84.inv([1, 2], [1, 2, 3], 0, 0)
    with pytest.raises(InvalidInput, match="az must hold real numbers"):
        WGS84.fwd(0, 0, ["north"], 1)


def test_named_dimensions_pair_by_name(utm):
    xarray = pytest.importorskip("xarray")
    lon = xarray.DataArray([[1.0, 2], [3, 4]], dims=("y", "x"))
    lat = (40 + lon).T
    distance = WGS84.inv(0, 0, lon, lat)[2]
    assert distance.dims == lon.dims
    assert np.array_equal(distance, WGS84.inv(0, 0, lon.data, lat.data.T)[2])
    assert np.array_equal(utm.factors(lon, lat).dy_dphi, utm.factors(lon.data, lat.data.T).dy_dphi)
    assert np.array_equal(utm.jacobian(lon, lat), utm.jacobian(lon.data, lat.data.T))


def test_in_place_overwrites_what_it_can():
    lon, lat, azimuth = np.array([1.0, 2]), np.array([3, 4]), np.array([5.0, 6])
    expected = WGS84.fwd(lon, lat, azimuth, 1e6)
    results = WGS84.fwd(lon, lat, azimuth, 1e6, inplace=True)
    assert results[0] is lon and results[2] is azimuth and lat.tolist() == [3, 4]
    assert np.array_equal(results, expected)


@pytest.mark.parametrize(
    "keywords",
    [
        {"npts": 5},
        {"npts": 4, "initial_idx": 0, "terminus_idx": 0, "flags": 0x100},
        {"del_s": 1e6},
        {"del_s": 9e5, "flags": 0x111},
        {"del_s": 9e5, "flags": 0x002, "initial_idx": 0},
    ],
)
def test_intermediate_points(keywords):
    calls = [("inv_intermediate", (-71.1, 42.3, -123.7, 45.5), keywords)]
    if "npts" in keywords:
        calls.append(("fwd_intermediate", (-71.1, 42.3, -66.5), {**keywords, "del_s": 1e5}))
    for method, arguments, named in calls:
        ours, expected = (
            getattr(geod, method)(*arguments, **named, return_back_azimuth=False) for geod in (WGS84, ORACLE)
        )
        for field, value in zip(ours, expected, strict=True):
            assert field == (None if value is None else pytest.approx(value, rel=1e-13))
    np.testing.assert_allclose(
        WGS84.npts(170, 10, -170, 30, 3), ORACLE.npts(170, 10, -170, 30, 3), atol=1e-12
    )


def test_intermediate_points_refuse_what_makes_no_sense():
    with pytest.raises(InvalidInput, match="mutually exclusive"):
        WGS84.inv_intermediate(0, 0, 1, 1, npts=3, del_s=1)
    with pytest.raises(InvalidInput, match="cannot be cut"):
        WGS84.inv_intermediate(0, 0, 1, 1, del_s=-5)
    with pytest.raises(InvalidInput, match="not long enough"):
        WGS84.inv_intermediate(0, 0, 1, 1, npts=3, out_lons=np.zeros(2))


RINGS = [
    ([0, 90, 0], [0, 0, 90]),
    ([0, 90, 180, -90], [89, 89, 89, 89]),
    ([0, -90, 180, 90], [-70, -60, -70, -60]),
    ([179, -179, -179, 179], [10, 10, 12, 12]),
    ([0, 180, 90], [80, 80, 70]),
    ([0, 0, 180, 180], [80, -80, -80, 80.5]),
    ([-360, -240, -120, 0, 120, 240], [89] * 6),
    ([10, 20, 50], [90, 90, 80]),
    ([2, 2.00001, 2.00001, 2], [49, 49, 49.00001, 49.00001]),
    ([0, 179.8, 90], [10, -10.1, 50]),
    ([5, 6], [5, 6]),
    ([5], [5]),
    ([], []),
]


def test_rings_and_lines_one_by_one_and_all_at_once():
    lon, lat = pairs("random", 600)[:2]
    rings = [*RINGS, *zip(lon.reshape(-1, 6), lat.reshape(-1, 6), strict=True)]
    expected = np.array([(*ORACLE.polygon_area_perimeter(*r), ORACLE.line_length(*r)) for r in rings])
    single = np.array([(*WGS84.polygon_area_perimeter(*r), WGS84.line_length(*r)) for r in rings])
    assert (abs(single - expected).max(axis=0) < [1, 1e-7, 1e-7]).all()
    assert single[8, 0] == pytest.approx(expected[8, 0], abs=1e-5)
    offsets = np.cumsum([0, *(len(ring[0]) for ring in rings)])
    flat = np.concatenate(rings, axis=1)
    batch = *WGS84.polygon_area_perimeter(*flat, offsets=offsets), WGS84.line_length(*flat, offsets=offsets)
    assert np.array_equal(np.transpose(batch), single)
    assert WGS84.line_lengths(*RINGS[3]) == pytest.approx(ORACLE.line_lengths(*RINGS[3]), abs=BOUND)
    with pytest.raises(InvalidInput, match="offsets must not decrease"):
        WGS84.line_length(*flat, offsets=[0, 10**6])


def test_a_ring_of_more_vertices_than_one_block():
    angle = np.linspace(0, 2 * np.pi, 300_000, endpoint=False)
    ring = 20 * np.cos(angle), 40 + 20 * np.sin(angle)
    area, perimeter = ORACLE.polygon_area_perimeter(*ring)
    assert WGS84.polygon_area_perimeter(*ring) == (
        pytest.approx(area, abs=1),
        pytest.approx(perimeter, abs=1e-5),
    )


def test_geometries():
    shapely = pytest.importorskip("shapely")
    geometries = shapely.from_wkt(
        [
            "POINT (1 2)",
            "LINESTRING Z (1 2 0, 3 4 0, 5 2 0)",
            "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 1 2, 2 2, 1 1))",
            "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 5 7, 7 7, 5 5)))",
            "GEOMETRYCOLLECTION (MULTILINESTRING ((0 0, 1 1), (2 2, 3 5)), POLYGON ((0 0, 1 0, 1 1, 0 0)))",
            "POLYGON EMPTY",
        ]
    )
    expected = [(*ORACLE.geometry_area_perimeter(each), ORACLE.geometry_length(each)) for each in geometries]
    single = [(*WGS84.geometry_area_perimeter(each), WGS84.geometry_length(each)) for each in geometries]
    np.testing.assert_allclose(single, expected, rtol=1e-13)
    given = [*geometries, None]
    batch = np.transpose([*WGS84.geometry_area_perimeter(given), WGS84.geometry_length(given)])
    np.testing.assert_array_equal(batch, [*single, [np.nan] * 3])
    with pytest.raises(InvalidInput, match="Invalid geometry"):
        WGS84.geometry_length("POINT (1 2)")


def test_a_geoseries_must_be_in_degrees():
    geopandas = pytest.importorskip("geopandas")
    lines = geopandas.GeoSeries.from_wkt(["LINESTRING (1 2, 3 4)"], crs=4326)
    assert WGS84.geometry_length(lines).tolist() == [WGS84.inv(1, 2, 3, 4)[2]]
    for crs in (4807, 3857):
        with pytest.raises(InvalidInput, match="in degrees, but the geometries are in"):
            WGS84.geometry_length(lines.set_crs(crs, allow_override=True))


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        *((None, {"ellps": name}) for name in ("clrk66", "bessel", "sphere")),
        ("+proj=longlat +ellps=GRS80 +no_defs", {}),
        ("+a=6378388 +rf=297", {}),
        *(
            (None, {"a": 2.0, key: value})
            for key, value in (("b", 1.9), ("es", 0.01), ("e", 0.1), ("f", -0.01))
        ),
        (None, {"a": 3}),
    ],
)
def test_ellipsoids(text, keywords):
    ours, expected = Geod(text, **keywords), pyproj.Geod(text, **keywords)
    for name in ("a", "b", "f", "es", "sphere"):
        assert getattr(ours, name) == pytest.approx(getattr(expected, name), rel=1e-13)
    assert pickle.loads(pickle.dumps(ours)) == ours == eval(repr(ours)) != WGS84


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ellps": "wgs 84"}, "not the name of an ellipsoid"),
        ({"a": 1, "f": 298.257}, "reciprocal flattening"),
        ({"a": -1}, "must be positive"),
        ({"b": 1}, "a with one of"),
        ({"ellps": "WGS84", "a": 1}, "a with one of"),
        ({"a": 1, "b": 0.9, "f": 0.2}, "different ellipsoids"),
        ({"a": 1, "flattening": 0.1}, "no parameter flattening"),
        ({"initstring": "+datum=NAD27"}, "given were datum"),
    ],
)
def test_bad_ellipsoids(keywords, message):
    with pytest.raises(InvalidInput, match=message):
        Geod(**keywords)
