"""Jacobians against differences of the quadruple-precision reference, and factors against PROJ's."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pyproj
import pytest

from warpsmith import FailedPoints, InvalidInput, Transformer

pytestmark = pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning")

TESTS = Path(__file__).parents[1]
FAMILIES = json.loads((TESTS / "golden/families.json").read_text())
GRIDS = TESTS / "data/grids"
COUNT = 400 if os.environ.get("WARPSMITH_THOROUGH") == "1" else 8


def scattered(box, count=COUNT):
    west, south, east, north = box
    rng = np.random.default_rng(3)
    return rng.uniform(west, east, count), rng.uniform(max(south, -88), min(north, 88), count)


def assert_exact(transformer, *point, **keywords):
    """Each row of each matrix is within 1e-9 of its own size."""
    found = transformer.jacobian(*point, **keywords)
    expected = transformer.jacobian(*point, **keywords, backend="reference")
    good = np.isfinite(expected).all(axis=(1, 2))
    assert good.any() and np.isinf(found[~good]).all()
    size = abs(expected[good]).max(axis=2, keepdims=True)
    assert (abs(found[good] - expected[good]) / size).max() < 1e-9


def assert_exact_both_ways(transformer, *point, **keywords):
    assert_exact(transformer, *point, **keywords)
    image = transformer.transform(*point, **keywords)
    try:
        transformer.transform(*image, **keywords, direction="INVERSE")
    except InvalidInput:
        return
    assert_exact(transformer, *image, **keywords, direction="INVERSE")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_setup_of_every_family(family):
    for definition, box in (FAMILIES[family]["example"], *FAMILIES[family]["setups"]):
        assert_exact_both_ways(Transformer.from_pipeline(definition), *scattered(box))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_centre_and_the_axes_where_formulas_have_special_cases(family):
    for definition, (west, south, east, north) in (FAMILIES[family]["example"], *FAMILIES[family]["setups"]):
        lon, lat = (
            float((re.search(rf"{key}=(-?[\d.]+)", definition) or "00")[1]) for key in ("lon_0", "lat_0")
        )
        points = [
            (lon, lat),
            (lon + 1e-7, lat + 1e-7),
            (lon, lat + 7),
            (lon + 10, lat),
            (lon + 10, lat + 1e-8),
        ]
        points = [(x, y) for x, y in points if west <= x <= east and max(south, -89) <= y <= min(north, 89)]
        transformer = Transformer.from_pipeline(definition)
        if points := [
            point for point in points if np.isfinite(transformer.jacobian(*point, backend="reference")).all()
        ]:
            assert_exact_both_ways(transformer, *np.transpose(points))


def test_the_reference_is_the_slope_of_pyproj(utm, oracle):
    lon, lat, step = 2.5, 49.0, 1e-4
    columns = [
        np.subtract(oracle.transform(lon + dx, lat + dy), oracle.transform(lon - dx, lat - dy)) / (2 * step)
        for dx, dy in ((step, 0), (0, step))
    ]
    np.testing.assert_allclose(utm.jacobian(lon, lat, backend="reference"), np.transpose(columns), atol=1e-4)


@pytest.mark.parametrize(
    ("source", "target", "box"),
    [
        (4326, 27700, (-6, 50, 1, 58)),
        (4230, 25830, (-9, 36, 3, 44)),
        (4267, 4326, (-125, 20, -60, 60)),
        (4314, 25832, (6, 47, 14, 55)),
        (4807, 2154, (-3, 48, 5, 55)),
        (4979, 4978, (-180, -88, 180, 88)),
    ],
)
def test_datum_shifts_and_the_choice_among_candidates(source, target, box):
    transformer, point = Transformer.from_crs(source, target), scattered(box, 40)
    assert_exact_both_ways(transformer, *point, np.linspace(0, 3000, 40))
    assert_exact(transformer, *point)


GEOCENTRIC = "+proj=pipeline +ellps=GRS80 +step +proj=cart +step {} +step +inv +proj=cart"


@pytest.mark.parametrize(
    "pipeline",
    [
        f"+proj=hgridshift +grids={GRIDS}/nested.gsb,{GRIDS}/small.ct2",
        f"+proj=hgridshift +grids={GRIDS}/small.tif",
        f"+proj=svdgridshift +grids={GRIDS}/nested.svd",
        f"+proj=vgridshift +grids={GRIDS}/small.gtx",
        f"+proj=tinshift +file={GRIDS}/triangles.json",
        GEOCENTRIC.format(
            f"+proj=deformation +t_epoch=2000 +xy_grids={GRIDS}/small.ct2 +z_grids={GRIDS}/small.gtx"
        ),
        "+proj=horner +deg=2 +fwd_origin=1,2 +fwd_c=3,-2,0.998,0.03,1e-4,-2e-4",
        "+proj=molodensky +ellps=intl +dx=-87 +dy=-98 +dz=-121 +da=-251 +df=-1.4192702e-05",
        "+proj=pipeline +ellps=GRS80" + " +step +proj=tmerc +step +inv +proj=laea +lat_0=0.1" * 5,
    ],
)
def test_grids_and_other_steps(pipeline):
    point = *scattered((0, 40, 2, 41.5), 40), np.linspace(0, 3000, 40)
    assert_exact_both_ways(Transformer.from_pipeline(pipeline), *point, epoch=2020)


def test_axis_order_radians_and_time():
    lon, lat = scattered((0, 40, 6, 50))
    usual = Transformer.from_crs(4326, 3035).jacobian(lon, lat)
    swapped = Transformer.from_crs(4326, 3035, always_xy=False).jacobian(lat, lon)
    np.testing.assert_allclose(swapped[:, ::-1, ::-1], usual, rtol=1e-13)
    in_radians = Transformer.from_crs(4326, 3035).jacobian(*np.radians([lon, lat]), radians=True)
    np.testing.assert_allclose(np.radians(in_radians), usual, rtol=1e-12)
    growing = Transformer.from_pipeline("+proj=helmert +ds=1000 +t_epoch=2000")
    np.testing.assert_allclose(growing.jacobian(1, 2, 3, [2000, 2010]), [np.eye(3), 1.01 * np.eye(3)])
    np.testing.assert_allclose(growing.jacobian(1, 2, epoch=2020), 1.02 * np.eye(2))


def test_bad_points_and_kinds_of_input(utm):
    matrices = utm.jacobian([3, 3, np.nan], [[50], [91]])
    assert matrices.shape == (2, 3, 2, 2)
    assert np.isinf(matrices[1, :2]).all() and np.isnan(matrices[:, 2]).all()
    assert np.array_equal(matrices[0, 0], utm.jacobian(3, 50))
    assert utm.jacobian(np.ma.array([3.0, 3], mask=[0, 1]), 50).mask.all(axis=(1, 2)).tolist() == [
        False,
        True,
    ]
    assert np.isinf(utm.factors(3, 91)).all() and np.isnan(utm.factors(np.nan, 5)).all()
    assert np.isinf(utm.transform_vectors(3, 91, 1, 1)).all()
    for method in (utm.jacobian, utm.factors):
        with pytest.raises(FailedPoints):
            method(3, 91, errcheck=True)
    with pytest.raises(InvalidInput, match="y is None"):
        utm.jacobian([1, 2], None)


@pytest.mark.parametrize(
    "definition",
    [
        "+proj=utm +zone=31 +ellps=WGS84",
        "+proj=laea +lat_0=52 +lon_0=10 +ellps=GRS80 +units=us-ft",
        "+proj=tmerc +axis=wsu +k=0.9 +ellps=airy +towgs84=400,100,500",
        "+proj=lcc +lat_1=46.8 +lat_0=46.8 +pm=paris +ellps=clrk80ign",
        "+proj=webmerc +ellps=WGS84",
        "+proj=moll +ellps=WGS84",
        "+proj=aeqd +lat_0=30 +ellps=WGS84",
    ],
)
def test_factors_are_projs(definition):
    point = scattered((-10, 20, 20, 70))
    found, expected = (
        Transformer.from_pipeline(definition).factors(*point),
        pyproj.Proj(definition).get_factors(*point),
    )
    assert found._fields == expected._fields
    for name, ours, theirs in zip(found._fields, found, expected, strict=True):
        # PROJ's differences are good to 1e-9, and it takes the root of that where a map is conformal.
        tolerance = 2e-3 if name.startswith("angular") or name.endswith("angle") else 1e-7
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=name)


def assert_follow_from_the_slopes(factors, definition):
    """Tissot's axes are the singular values of the steps east and north."""
    h, k, area, distortion, between, convergence, major, minor, *slopes = factors
    steps = np.transpose(slopes).reshape(-1, 2, 2)
    steps = steps / np.linalg.norm(steps, axis=1, keepdims=True) * np.transpose([k, h])[:, None]
    (a, b), det = np.linalg.svd(steps, compute_uv=False).T, np.linalg.det(steps)
    # A mirrored map has a negative area and minor axis.
    mirrored = det < 0
    for ours, exact in ((area / a, det / a), (major, a), (abs(minor), b)):
        assert (abs(ours - exact) <= 1e-13 * a).all(), definition
    east, north = steps.transpose(2, 1, 0)
    for ours, exact in (
        (distortion, np.where(mirrored, np.pi, 2 * np.arctan2(a - b, 2 * np.sqrt(a * b)))),
        (between, np.arctan2(det, abs((east * north).sum(axis=0)))),
        (convergence, -np.arctan2(*north)),
    ):
        np.testing.assert_allclose(ours, np.degrees(exact), rtol=0, atol=1e-11, err_msg=definition)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_factors_of_every_family_are_those_of_the_reference(family):
    """They come from the fast paths, from one derivative where a map is conformal, and from one meridian
    where it is conic."""
    for definition, box in (FAMILIES[family]["example"], *FAMILIES[family]["setups"]):
        transformer, point = Transformer.from_pipeline(definition), scattered(box)
        found, expected = (
            np.array(transformer.factors(*point, backend=each)) for each in ("cpu", "reference")
        )
        good = np.isfinite(expected[0])
        assert np.array_equal(np.isfinite(found[0]), good)
        for rows in ([0, 1, 6, 7], [8, 9, 10, 11]):
            ours, exact = found[rows][:, good], expected[rows][:, good]
            assert (abs(ours - exact) <= 1e-9 * abs(exact).max(axis=0)).all(), definition
        for factors in (found, expected):
            assert_follow_from_the_slopes(factors[:, good], definition)
        if "+pm" in definition:
            continue
        # The reference takes the same short cut, so the areas are held to the Jacobian's too.
        matrices = transformer.jacobian(*point)[good]
        ratio = np.linalg.det(matrices) / np.linalg.det(found[8:, good].T.reshape(-1, 2, 2))
        assert ratio == pytest.approx(ratio[:1].repeat(len(ratio)), rel=1e-8), definition


@pytest.mark.parametrize(
    "definition",
    [
        "+proj=lcc +lat_1=50 +lat_2=60 +lon_0=20 +over",
        "+proj=aea +lat_1=-20 +lat_2=-60",
        "+proj=aeqd +lat_0=90",
        "+proj=ortho +lat_0=-90",
        "+proj=lcc +lat_1=30 +a=10 +b=7",
        "+proj=ob_tran +o_proj=laea +o_lat_p=90 +o_lon_p=30",
        "+proj=somerc +R=1",
        "+proj=healpix +R=1",
    ],
)
def test_the_factors_of_cones_and_of_maps_that_only_begin_as_one(definition):
    point = np.meshgrid([-260, -179, -100, 0, 33, 140, 350], [-80, -30, -1, 20, 75])
    transformer = Transformer.from_pipeline(definition)
    found, expected = (transformer.factors(*point, backend=each) for each in ("cpu", "reference"))
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("isa", ["", "avx2", "baseline"])
def test_factors_have_the_same_bits_for_any_number_of_points(isa, monkeypatch):
    """A long call streams its results, and one point has a kernel of its own."""
    if isa == "avx2" and isa not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX2")
    monkeypatch.setenv("WARPSMITH_CPU_ISA", isa)
    lon, lat = scattered((-180, -90, 180, 90), 100_003)
    lat[:3], lon[-1] = (90, 91, np.nan), 500
    monkeypatch.setenv("WARPSMITH_INTERPRET", "always")
    pieces = zip(np.array_split(lon, 9), np.array_split(lat, 9), strict=True)
    interpreted = Transformer.from_pipeline("+proj=wag4 +R=1")
    expected = np.hstack([interpreted.factors(*piece, backend="cpu") for piece in pieces])
    monkeypatch.setenv("WARPSMITH_INTERPRET", "never")
    compiled = Transformer.from_pipeline("+proj=wag4 +R=1")
    for threads in (1, 3):
        np.testing.assert_array_equal(compiled.factors(lon, lat, backend="cpu", threads=threads), expected)
    for i in range(-2, 6):
        np.testing.assert_array_equal(compiled.factors(lon[i], lat[i]), expected[:, i])


def test_factors_have_the_properties_of_their_projections(utm):
    point = scattered((-3, -80, 9, 80))
    conformal = utm.factors(*point)
    assert abs(conformal.tissot_semimajor - conformal.tissot_semiminor).max() < 1e-13
    assert abs(conformal.angular_distortion).max() < 1e-11
    np.testing.assert_allclose(utm.factors(3, point[1]).parallel_scale, 0.9996, rtol=1e-14)
    np.testing.assert_allclose(Transformer.from_crs(4326, 6933).factors(*point).areal_scale, 1, rtol=1e-13)
    at_the_pole = Transformer.from_crs(4326, 32661).factors(40, 90)
    assert (at_the_pole.meridional_scale, at_the_pole.meridian_convergence) == pytest.approx(
        (0.994, 40), rel=1e-10
    )
    with pytest.raises(InvalidInput, match="this job has none"):
        Transformer.from_crs(4326, 4978).factors(0, 0)


ROTATED = "+proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +lon_0=18 +R=6371229"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        *(("EPSG:4326", target) for target in ("EPSG:3413", "EPSG:3035", "EPSG:3857", ROTATED)),
        ("EPSG:4326", "+proj=moll +R=6371000"),
        ("+proj=longlat +R=6371229", ROTATED),
    ],
)
def test_a_vector_points_where_a_short_geodesic_does(source, target):
    ours, theirs = (
        Transformer.from_crs(source, target),
        pyproj.Transformer.from_crs(source, target, always_xy=True),
    )
    (lon, lat), azimuth = scattered((-30, 30, 40, 80)), np.linspace(0, 350, COUNT)
    geod = pyproj.CRS(source).get_geod()
    behind, ahead = (
        np.array(theirs.transform(*geod.fwd(lon, lat, azimuth, np.full(COUNT, d))[:2])) for d in (-10, 10)
    )
    expected = ahead - behind
    image = ours.transform(lon, lat)
    if target == ROTATED:
        expected[0] *= np.cos(np.radians(image[1]))
    wind = 12 * np.sin(np.radians(azimuth)), 12 * np.cos(np.radians(azimuth))
    turned = ours.transform_vectors(lon, lat, *wind)
    np.testing.assert_allclose(turned, 12 * expected / np.hypot(*expected), atol=1e-7)
    np.testing.assert_allclose(ours.transform_vectors(*image, *turned, direction="INVERSE"), wind, atol=1e-12)


@pytest.mark.parametrize("always_xy", [True, False])
def test_latitudes_seen_from_a_planets_centre_are_angles(always_xy):
    ends = "IAU_2015:49902", "IAU_2015:49912", always_xy
    ours, theirs = Transformer.from_crs(*ends), pyproj.Transformer.from_crs(*ends)
    start = ours.describe().input
    assert (start.kind, start.turn, start.latitude_first) == ("geographic", 360, True)
    image = theirs.transform(1.0, 0.3, radians=True)
    assert ours.transform(1.0, 0.3, radians=True) == pytest.approx(image, abs=1e-6)
    assert ours.transform(*image, radians=True, direction="INVERSE") == pytest.approx((1, 0.3), abs=1e-12)
    # A degree of longitude is half as long as one of latitude here, and the map makes them about equal.
    east, north = ours.transform_vectors(60, 20, 1, 1)
    assert east / north == pytest.approx(2, rel=0.01)


def test_vectors_at_a_pole_of_length_zero_and_in_a_pipeline():
    polar = Transformer.from_crs(4326, 32661)
    np.testing.assert_allclose(polar.transform_vectors([0, 90], 90, 3, 0), [[3, 0], [0, 3]], atol=1e-8)
    assert polar.transform_vectors(10, 80, 0, 0) == (0, 0)
    expected = Transformer.from_crs("+proj=longlat +R=6371229", ROTATED).transform_vectors(70, 60, 3, 4)
    assert Transformer.from_pipeline(ROTATED).transform_vectors(70, 60, 3, 4) == pytest.approx(expected)
    with pytest.raises(InvalidInput, match="geocentric"):
        Transformer.from_crs(4326, 4978).transform_vectors(0, 0, 1, 1)
