"""What a Transformer and a Proj say about themselves, beside what pyproj's say."""

import pickle
import re

import numpy as np
import pyproj
import pytest

import warpsmith
from warpsmith import InvalidInput, Proj, Transformer

pytestmark = pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning", "ignore:You will likely lose")

FACTS = ("name", "description", "definition", "accuracy", "area_of_use", "remarks", "scope", "has_inverse")
# Versions of libproj name a change of the axis order in different ways.
SWAP = re.compile(r"( \+ )?axis order change \(2D\)( \+ )?| \(with axis order normalized for visualization\)")
ENDS = ("source_crs", "target_crs")


def near(wanted, tolerance=1e-6):
    return pytest.approx(wanted, rel=0, abs=tolerance)


def assert_same_facts(ours, theirs):
    for name in (*FACTS, *ENDS):
        if name == "area_of_use" and theirs.area_of_use:
            # The names of areas change between versions of the database.
            assert ours.area_of_use.bounds == theirs.area_of_use.bounds
        elif name == "description":
            assert SWAP.sub("", ours.description) == SWAP.sub("", theirs.description)
        else:
            assert getattr(ours, name) == getattr(theirs, name), name
    assert ours.to_proj4() == theirs.to_proj4()
    assert ours.to_json_dict()["type"] == theirs.to_json_dict()["type"]


@pytest.mark.parametrize("always_xy", [False, True])
@pytest.mark.parametrize("ends", [(4326, 32631), (4326, 4326), (3857, 32731)])
def test_the_facts_of_two_crss(ends, always_xy):
    assert_same_facts(*(kind.from_crs(*ends, always_xy) for kind in (Transformer, pyproj.Transformer)))


@pytest.mark.parametrize("text", ["+proj=utm +zone=31", "+proj=pipeline +ellps=GRS80 +step +proj=cart"])
def test_the_facts_of_a_pipeline(text):
    assert_same_facts(Transformer.from_pipeline(text), pyproj.Transformer.from_pipeline(text))


def test_a_pipeline_that_libproj_lacks(root):
    text = f"+proj=svdgridshift +grids={root / 'test/released/0.1.0/france.svd'}"
    shift = Transformer.from_pipeline(text)
    assert (shift.name, shift.to_proj4(), shift.to_wkt(), shift.source_crs) == (
        "svdgridshift",
        text,
        None,
        None,
    )


def test_a_pipeline_without_an_inverse():
    text = "+proj=peirce_q +shape=horizontal +R=1"
    assert Transformer.from_pipeline(text).has_inverse is False


@pytest.mark.parametrize("write", ["to_wkt", "to_json", "to_proj4"])
def test_a_written_operation_is_the_same_to_pyproj(write):
    ours = Transformer.from_crs(4230, 32631, operation="EPSG:1133")
    assert (ours.accuracy, ours.area_of_use.west < 2 < ours.area_of_use.east) == (10, True)
    for pretty in (False, True):
        text = getattr(ours, write)(pretty=pretty)
        assert ("\n" in text) == pretty
        assert pyproj.Transformer.from_pipeline(text).transform(2, 49) == near(ours.transform(2, 49))


def test_versions_of_the_notations():
    ours, theirs = (kind.from_crs(4326, 32631, False) for kind in (Transformer, pyproj.Transformer))
    for version in pyproj.enums.WktVersion:
        assert (ours.to_wkt(version) or "")[:60] == (theirs.to_wkt(version) or "")[:60]
    assert ours.to_proj4(pyproj.enums.ProjVersion.PROJ_4) == theirs.to_proj4(4)
    assert ours.to_json(True, 5).startswith('{\n     "')
    for call in (lambda: ours.to_wkt("PROJJSON"), lambda: ours.to_wkt("WKT3"), lambda: ours.to_proj4(6)):
        with pytest.raises(InvalidInput, match="version"):
            call()


@pytest.mark.default_toolchain
def test_with_several_operations_each_point_names_its_own():
    ours, theirs = (kind.from_crs(4230, 4326, True) for kind in (Transformer, pyproj.Transformer))
    assert (ours.name, ours.accuracy, ours.area_of_use, ours.to_wkt()) == ("unknown", -1, None, None)
    assert "chosen for each point" in ours.description
    assert ours.target_crs == theirs.target_crs
    lon, lat = np.array([[-3.7, 12.5], [33.0, 10.0]]), np.array([[40.4, 55.7], [35.0, np.nan]])
    taken = ours.operations_taken(lon, lat)
    assert taken[1, 1] == -1 and taken[0, 1] == ours.operations_taken(12.5, 55.7)
    for position, *point in list(zip(taken.flat, lon.flat, lat.flat, strict=True))[:3]:
        theirs.transform(*point)
        assert theirs.get_last_used_operation().description.startswith(ours.operations[position].name)
    with pytest.raises(warpsmith.Unsupported, match="operations_taken"):
        ours.get_last_used_operation()


@pytest.mark.default_toolchain
def test_an_operation_in_xy_order():
    wanted = pyproj.Transformer.from_pipeline("EPSG:1133").transform(55, 10)[::-1]
    shift = Transformer.from_pipeline("EPSG:1133", always_xy=True)
    assert shift.transform(10, 55) == near(wanted, 1e-11)
    assert shift.description.startswith("ED50 to WGS 84 (1)")
    with pytest.raises(InvalidInput, match="axes"):
        Transformer.from_pipeline("+proj=utm +zone=31", always_xy=True)


def test_the_same_job_asked_for_in_two_ways(utm):
    assert utm.is_exact_same(Transformer.from_crs(pyproj.CRS(4326), "epsg:32631"))
    for other in (
        Transformer.from_crs(4326, 32631, False),
        Transformer.from_crs(4326, 32631, force_over=True),
        0,
    ):
        assert not utm.is_exact_same(other)


def test_the_repr_names_the_job():
    assert repr(Transformer.from_crs(pyproj.CRS(4326), 32631)).splitlines() == [
        "<warpsmith.Transformer: WGS 84 to EPSG:32631>",
        "Axis order: x, y",
        "Operation: UTM zone 31N",
        "Area of use: (0.0, 0.0, 6.0, 84.0)",
    ]


@pytest.mark.parametrize("direction", ["ident", pyproj.enums.TransformDirection.IDENT])
def test_the_identity(utm, direction):
    x = np.array([2.0, 500.0])
    assert utm.transform(2.0, 490.0, direction=direction, radians=True) == (2, 490)
    assert utm.transform_bounds(1, 2, 3, 4, direction=direction) == (1, 2, 3, 4)
    for call in (utm.transform, utm.transform_chunked, utm.transform_buffers):
        np.testing.assert_array_equal(call(x, -x, direction=direction), [x, -x])
    with pytest.raises(InvalidInput, match="IDENT"):
        utm.ptx(direction=direction)


def test_the_time_as_the_third_coordinate():
    ours, theirs = (
        kind.from_pipeline("+proj=helmert +x=1 +dx=0.5 +t_epoch=2000")
        for kind in (Transformer, pyproj.Transformer)
    )
    points = [(4e6, 1e5, 2010.0), (3e6, 2e5, 2020.0)]
    found, wanted = (list(one.itransform(points, True, True)) for one in (ours, theirs))
    np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-6)
    with pytest.raises(InvalidInput, match="time_3rd"):
        next(ours.itransform([(1, 2)], time_3rd=True))


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ((22174,), {}),
        (("EPSG:2263", False), {}),
        (("EPSG:2314", False), {}),
        (("+proj=utm +zone=20",), {"ellps": "bessel"}),
        ((), {"proj": "utm", "zone": 20, "south": np.False_}),
        (({"proj": "merc", "ellps": "intl", "towgs84": (100, 20, 3)},), {}),
        ((pyproj.CRS(4326),), {}),
    ],
)
def test_a_proj(arguments, keywords):
    ours, theirs = Proj(*arguments, **keywords), pyproj.Proj(*arguments, **keywords)
    point = theirs(-60, 11)
    assert ours(-60, 11) == near(point)
    assert ours(*point, inverse=True) == near(theirs(*point, inverse=True), 1e-10)
    assert ours.crs.to_proj4() == theirs.crs.to_proj4()
    assert (ours.srs, ours.definition_string()) == (theirs.srs, theirs.definition_string())
    assert (ours.to_latlong_def(), ours.to_latlong().srs) == (
        theirs.to_latlong_def(),
        theirs.to_latlong().srs,
    )
    restored = pickle.loads(pickle.dumps(ours))
    assert (restored, restored.crs) == (ours, ours.crs)


def test_a_proj_in_metres_whatever_its_unit():
    assert Proj("+proj=merc +units=km", preserve_units=False)(7, 51) == near(pyproj.Proj("+proj=merc")(7, 51))


def test_a_proj_names_its_mistakes():
    with pytest.warns(warpsmith.WarpsmithWarning, match="elps") as caught:
        Proj(proj="utm", zone=31, elps="bessel")
    assert caught[0].filename == __file__
    for arguments, cause in [((), "needs a CRS"), ((999999,), "999999"), ((5773,), "no projection")]:
        with pytest.raises(InvalidInput, match=cause):
            Proj(*arguments)


def test_from_proj_takes_either_kind_of_proj(oracle):
    for source, target in [
        (Proj(4326), pyproj.Proj(32631)),
        (4326, Proj(proj="utm", zone=31, datum="WGS84")),
    ]:
        assert Transformer.from_proj(source, target).transform(2, 49) == near(oracle.transform(2, 49))
    assert type(Proj.from_crs(4326, 32631)) is Transformer
