"""warpsmith.pyproj, beside pyproj."""

import array
import pickle
import threading
import warnings

import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr

import warpsmith
from warpsmith import pyproj as ours

BOTH = (ours, pyproj)
LAT, LON = np.array([[48.0, 49.0], [50.0, 51.0]]), np.array([[1.0, 2.0], [3.0, 4.0]])


def assert_alike(found, wanted):
    assert [type(one) for one in found] == [type(one) for one in wanted]
    for one, other in zip(found, wanted, strict=True):
        assert np.shape(one) == np.shape(other)
        np.testing.assert_array_equal(np.ma.getmask(one), np.ma.getmask(other))
        np.testing.assert_allclose(np.asarray(one), np.asarray(other), rtol=0, atol=1e-6)


ARGUMENTS = {
    "floats": lambda: (49.0, 2.0),
    "scalars of any kind": lambda: (49, np.float32(2), np.array(35.0), 2020),
    "one of each kind": lambda: (49, [2], (35,)),
    "arrays of the standard library": lambda: (array.array("d", [49]), array.array("i", [2])),
    "grids": lambda: (LAT.copy(), np.asfortranarray(LON)),
    "a column and a row": lambda: (LAT.reshape(4, 1).copy(), LON.ravel().copy()),
    "integers": lambda: (LAT.astype(int), LON.copy()),
    "labels": lambda: (pd.Series([49.0], index=[7], dtype="f4"), xr.DataArray([2.0])),
    "masks": lambda: (np.ma.masked_less(LAT, 49), np.ma.masked_greater(LON, 3)),
    "nothing": lambda: ([], np.empty(0)),
    "a time but no height": lambda: ([49.0], [2.0], None, [2020.0]),
    "infinity and NaN": lambda: (np.array([49, np.inf, np.nan]), np.array([2.0, 2.0, 2.0])),
}


@pytest.mark.parametrize("inplace", [False, True])
@pytest.mark.parametrize("name", ARGUMENTS)
def test_results_are_of_pyprojs_kinds(name, inplace):
    outcomes = []
    for module in BOTH:
        given = ARGUMENTS[name]()
        results = module.Transformer.from_crs(4326, 32631).transform(*given, errcheck=True, inplace=inplace)
        given = [one for one in given if one is not None]
        outcomes.append([*results, *given, [a is b for a, b in zip(given, results, strict=True)]])
    assert_alike(*outcomes)


@pytest.mark.parametrize(("target", "direction"), [(4326, "FORWARD"), (32631, "IDENT")])
def test_an_identity_keeps_the_coordinates_beside_a_nan(target, direction):
    for point in ([49, 50], [2.0, 3.0], [np.nan, 1]), (np.nan, 2.0):
        assert_alike(
            *(m.Transformer.from_crs(4326, target).transform(*point, direction=direction) for m in BOTH)
        )


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda m: m.Transformer(), "ProjError"),
        (lambda m: m.Transformer.from_crs(4326, 999999), "CRSError"),
        (lambda m: m.Transformer.from_crs(4326, 4258, accuracy=1e-4), "ProjError"),
        (lambda m: m.Transformer.from_pipeline("+proj=nonesuch"), "ProjError"),
        (lambda m: m.Transformer.from_pipeline("EPSG:4326"), "ProjError"),
        (lambda m: m.Proj(), "CRSError"),
        (lambda m: m.Proj(3857)(0.0, 100.0, errcheck=True), "ProjError"),
        (lambda m: m.Proj(3857)([0, np.inf], [100, 0], errcheck=True), "ProjError"),
        (lambda m: m.Proj(3857)([0, np.inf], [100, np.nan], errcheck=True), "ProjError"),
        (lambda m: m.Proj(3857).get_factors([0, np.inf], [100, 0], errcheck=True), "ProjError"),
        (lambda m: m.Proj(3857)([1, 2], [1, 2, 3]), "ProjError"),
        (lambda m: list(m.Proj(3857).itransform([(0, 100)], errcheck=True)), "ProjError"),
        (lambda m: m.Proj(3857).transform_bounds(0, 0, 1, 1, densify_pts=-1), "ProjError"),
        (lambda m: m.Proj(3857).get_last_used_operation(), "ProjError"),
    ],
)
def test_pyprojs_exceptions_catch_ours(mistake, error):
    for module in reversed(BOTH):
        with pytest.raises(getattr(pyproj.exceptions, error)) as raised:
            mistake(module)
    assert getattr(ours, error) is getattr(pyproj.exceptions, error)
    assert type(pickle.loads(pickle.dumps(raised.value))) is raised.type


def test_our_exceptions_catch_them_too():
    with pytest.raises(warpsmith.FailedPoints) as raised:
        ours.Proj(3857)([0, 0, 0], [100, 0, 100], errcheck=True)
    assert raised.value.count == 2


@pytest.mark.parametrize("x", [0.0, [0.0]])
def test_a_missing_inverse_is_one_of_pyprojs_errors(x):
    with pytest.raises(ours.ProjError, match="inverse"):
        ours.Proj("+proj=peirce_q +shape=nhemisphere +R=1")(x, x, inverse=True)


@pytest.mark.parametrize("given", [(np.inf, 49.0), ([2.0, np.inf], [49.0, 49.0])])
def test_an_infinite_point_has_not_failed_to_give_factors(given):
    assert_alike(*(module.Proj(3035).get_factors(*given, errcheck=True) for module in BOTH))


def test_results_do_not_overwrite_each_other_in_place():
    lon, lat = np.linspace(0, 50, 9), np.linspace(0, 60, 9)
    segments = lon[:-1], lat[:-1], lon[1:], lat[1:]
    expected = pyproj.Geod(ellps="WGS84").inv(*segments)
    np.testing.assert_allclose(ours.Geod(ellps="WGS84").inv(*segments, inplace=True), expected, rtol=1e-12)
    both = np.linspace(0, 6, 9)
    expected = pyproj.Proj(32631).transform(both, both)
    np.testing.assert_allclose(ours.Proj(32631).transform(both, both, inplace=True), expected, atol=1e-6)


def test_azimuths_of_intermediate_points_are_in_degrees():
    keywords = {"npts": 3, "radians": True, "return_back_azimuth": False}
    keywords["flags"] = pyproj.enums.GeodIntermediateFlag.AZIS_KEEP
    geods = [module.Geod(ellps="WGS84") for module in (*BOTH, warpsmith)]
    for found, wanted, own in (
        [geod.inv_intermediate(0.1, 0.2, 0.3, 0.4, **keywords) for geod in geods],
        [geod.fwd_intermediate(0.1, 0.2, 0.3, del_s=1e5, **keywords) for geod in geods],
    ):
        np.testing.assert_allclose(found[3:], wanted[3:], rtol=1e-12)
        np.testing.assert_allclose(own.azis, np.radians(wanted.azis), rtol=1e-12)


def test_text_and_steps():
    mine, theirs = (module.Transformer.from_crs(3857, 32631) for module in BOTH)
    assert str(mine) == str(theirs) and repr(mine).splitlines()[:3] == repr(theirs).splitlines()[:3]
    assert [step.to_proj4() for step in mine.operations] == [step.to_proj4() for step in theirs.operations]
    assert repr(ours.Proj(32631)) == repr(pyproj.Proj(32631))
    assert len({repr(module.Transformer.from_crs(4230, 4326)) for module in BOTH}) == 1


def test_the_last_used_operation_is_the_threads_own():
    mine, theirs = (module.Transformer.from_crs(4230, 4326) for module in BOTH)
    for point in [(40.4, -3.7), ([40.4, 35.0], [-3.7, 33.0])]:
        assert_alike(mine.transform(*point), theirs.transform(*point))
        elsewhere = threading.Thread(target=mine.transform, args=(55.7, 12.5))
        elsewhere.start()
        elsewhere.join()
        found, wanted = mine.get_last_used_operation(), theirs.get_last_used_operation()
        assert (found.description, found.accuracy) == (wanted.description, wanted.accuracy)
        assert_alike(found.transform(60, 10), wanted.transform(60, 10))


def test_pickles_keep_the_class():
    for made in (ours.Transformer.from_crs(4326, 32631), ours.Proj(2263, preserve_units=False)):
        restored = pickle.loads(pickle.dumps(made))
        assert (type(restored), restored, hash(restored)) == (type(made), made, hash(made))
        assert restored.transform(49, 2) == made.transform(49, 2)


def test_a_poor_operation_warns_only_if_pyproj_would_do_better(tmp_path, monkeypatch):
    with warnings.catch_warnings(action="error"):
        ours.Transformer.from_crs(4277, 4258)
    (tmp_path / "uk_os_OSTN15_NTv2_OSGBtoETRS.tif").touch()
    monkeypatch.setattr(pyproj.datadir, "get_data_dir", lambda: str(tmp_path))
    with pytest.warns(warpsmith.WarpsmithWarning, match="OSTN15"):
        ours.Transformer.from_crs(4277, 4258)


def test_the_deprecated_functions_and_pyprojs_other_names():
    with pytest.warns(FutureWarning):
        assert_alike(*(m.transform(m.Proj(4326), m.Proj(32631), 49, 2) for m in BOTH))
        assert_alike(*(next(m.itransform(4326, 32631, [(2, 49)], always_xy=True)) for m in BOTH))
    assert ours.CRS is pyproj.CRS and ours.__version__ == pyproj.__version__


def test_without_pyproj(run_python, oracle):
    script = """
import sys; sys.modules["pyproj"] = None
from warpsmith.pyproj import CRSError, Proj, ProjError, Transformer
utm = Transformer.from_proj(4326, Proj(proj="utm", zone=31, datum="WGS84"))
print(*utm.transform(49, 2), utm.source_crs[:7])
for mistake, error in (lambda: Proj(999999), CRSError), (lambda: Proj(3857)(0, 99, errcheck=True), ProjError):
    try:
        mistake()
    except error:
        print("caught")
"""
    x, y, *words = run_python(script).split()
    assert (float(x), float(y)) == pytest.approx(oracle.transform(2, 49), rel=0, abs=1e-6)
    assert words == ["GEOGCRS", "caught", "caught"]


@pytest.mark.parametrize(
    "ellipsoid",
    [{"ellps": "bessel", "a": 1, "proj": "tpeqd"}, {"initstring": "+a=6e6 +f=0.003 +b=5.99e6 +no_defs"}],
)
def test_a_geod(ellipsoid):
    mine, theirs = (module.Geod(**ellipsoid) for module in BOTH)
    for given in [
        (2, [49.0], (3.0,), np.array([50.0])),
        (pd.Series(LON[0], index=[7, 8]), LAT[0], LON[1], LAT[1]),
    ]:
        assert_alike(mine.inv(*given), theirs.inv(*given))
        assert_alike(mine.fwd(*given), theirs.fwd(*given))
    for geod in (mine, theirs):
        with pytest.raises(pyproj.exceptions.GeodError):
            geod.inv([1, 2], [1], [1], [1])
        with pytest.raises(pyproj.exceptions.GeodError):
            geod.line_length([1, 2], [1])
        with pytest.warns(UserWarning, match="return_back_azimuth"):
            geod.inv_intermediate(0, 0, 1, 1, 3)
    with warnings.catch_warnings(action="error"):
        assert_alike(mine.npts(0, 0, 1, 1, 3), theirs.npts(0, 0, 1, 1, 3))
    assert type(pickle.loads(pickle.dumps(mine))) is ours.Geod


@pytest.mark.parametrize("given", [(2, 49), ([2.0, np.nan, 2.0], (49.0, 49.0, 100.0)), (LON, LAT)])
def test_factors(given):
    found, wanted = (module.Proj(3035).get_factors(*given) for module in BOTH)
    assert found._fields == wanted._fields
    assert_alike(found, wanted)
    np.testing.assert_array_equal(
        warpsmith.Proj(3035).get_factors(LON, LAT), ours.Proj(3035).get_factors(LON, LAT)
    )
