"""transform_geometry against GeoPandas and plain columns, for every type, dimension and encoding."""

import gc
import json
import struct

import duckdb
import geopandas
import numpy as np
import polars as pl
import pyarrow as pa
import pyproj
import pytest
import shapely

from warpsmith import FailedPoints, InvalidInput, Transformer, Unsupported, WarpsmithWarning

pytestmark = pytest.mark.filterwarnings("error::warpsmith.WarpsmithWarning")

DIMENSIONS = ["xy", "xyz", "xym", "xyzm"]
TYPES = ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"]
# One that leaves z alone, one whose datum shift reads it, and one that changes it.
JOBS = [("EPSG:4326", "EPSG:32631"), ("EPSG:4326", "EPSG:28992"), ("EPSG:4979", "EPSG:32631+5773")]


class Labelled(pa.ExtensionType):
    def __init__(self, storage, name="geoarrow.wkb", **label):
        self.label = label
        super().__init__(storage, name)

    def __arrow_ext_serialize__(self):
        return json.dumps(self.label).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, text):
        return cls(storage, **json.loads(text))


def labelled(array, name="geoarrow.wkb", **label):
    return Labelled(array.type, name, **label).wrap_array(array)


@pytest.fixture(scope="module")
def utm():
    return Transformer.from_crs(4326, 32631)


@pytest.fixture(scope="module")
def jobs():
    """Each job's transformer, and pyproj's unless it lacks the geoid."""
    return [
        (Transformer.from_crs(*job), "+" not in job[1] and pyproj.Transformer.from_crs(*job, always_xy=True))
        for job in JOBS
    ]


def wkt_of(kind, axes, random):
    def vertex():
        numbers = {"x": random.uniform(4, 6), "y": random.uniform(51, 53), "z": random.uniform(0, 900)}
        return " ".join(repr(numbers.get(axis, random.uniform(1990, 2030))) for axis in axes)

    def several(make, least=1):
        return f"({', '.join(make() for _ in range(random.integers(least, least + 3)))})"

    def ring():
        first = vertex()
        return f"({first}, {several(vertex, 3)[1:-1]}, {first})"

    simple = {
        "Point": lambda: f"({vertex()})",
        "LineString": lambda: several(vertex, 2),
        "Polygon": lambda: several(ring),
    }
    content = several(simple[kind[5:]]) if kind.startswith("Multi") else simple[kind]()
    return f"{kind} {axes[2:]} {content}"


def geometries(kinds, axes, collections=False):
    random = np.random.default_rng(1)
    texts = [wkt_of(kinds[i % len(kinds)], axes, random) for i in range(20)]
    if collections:
        nested = f"GEOMETRYCOLLECTION {axes[2:]} ({texts[2]}, {texts[3]})"
        texts[5] = f"GEOMETRYCOLLECTION {axes[2:]} ({texts[0]}, {nested}, POINT {axes[2:]} EMPTY)"
    texts[6:6] = [None, *(f"{kind} {axes[2:]} EMPTY" for kind in kinds)]
    return shapely.from_wkt(texts)


def to_wkb(shapes, kind=None, **keywords):
    return pa.array(shapely.to_wkb(shapes, **{"flavor": "iso"} | keywords), kind or pa.binary())


def from_wkb(array):
    return shapely.from_wkb(np.array(array.to_pylist(), object))


def coordinates(shapes):
    return shapely.get_coordinates(shapes, include_z=True, include_m=True)


def check_vertices(before, after, job, with_z):
    """Rows of x, y, z and m: the bits of plain columns, PROJ's values, and M as it was."""
    given, (ours, theirs) = before.T[: 2 + with_z], job
    np.testing.assert_array_equal(after.T[: len(given)], ours.transform(*given))
    if theirs:
        np.testing.assert_allclose(after.T[: len(given)], theirs.transform(*given), rtol=0, atol=1e-6)
    np.testing.assert_array_equal(after[:, 3], before[:, 3])


def check_shapes(before, after, job):
    for measure in (shapely.get_type_id, shapely.get_num_coordinates, shapely.has_z, shapely.has_m):
        np.testing.assert_array_equal(measure(after), measure(before))
    check_vertices(coordinates(before), coordinates(after), job, shapely.has_z(before).any())


@pytest.mark.parametrize("axes", DIMENSIONS)
@pytest.mark.parametrize("flavor", ["iso", "extended"])
@pytest.mark.parametrize("byte_order", [0, 1])
def test_wkb(jobs, axes, flavor, byte_order):
    shapes = geometries(TYPES, axes, collections=True)
    given = to_wkb(shapes, flavor=flavor, byte_order=byte_order)
    for job in jobs:
        result, boxes = job[0].transform_geometry(given, boxes=True)
        moved = from_wkb(result)
        check_shapes(shapes, moved, job)
        np.testing.assert_array_equal(
            boxes, [shapely.MultiPoint(coordinates(one)[:, :2]).bounds for one in moved]
        )
    assert [value and (len(value), value[:5]) for value in result.to_pylist()] == [
        value and (len(value), value[:5]) for value in given.to_pylist()
    ]


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary(), pa.binary_view()])
def test_slices_and_chunks_of_each_binary(utm, jobs, kind):
    shapes = geometries(TYPES, "xy", collections=True)
    given = to_wkb(shapes, kind)
    whole = utm.transform_geometry(given)
    assert whole.type == kind
    check_shapes(shapes, from_wkb(whole), jobs[0])
    for first, count in [(0, 0), (0, 7), (3, 15), (8, 9), (len(given), 0)]:
        part = utm.transform_geometry(given.slice(first, count))
        part.validate(full=True)
        assert part.to_pylist() == whole.slice(first, count).to_pylist()
    chunked = utm.transform_geometry(pa.chunked_array([given[:5], given[5:5], given[5:]]))
    assert chunked.to_pylist() == whole.to_pylist()
    assert utm.transform_geometry(pa.chunked_array([], kind)).type == kind


def test_views_that_share_their_bytes_are_transformed_once_each(utm):
    given = pl.Series(to_wkb(shapely.points([[2, 49], [3, 48]])))
    assert utm.transform_geometry(given[[1, 0, 1]]).equals(utm.transform_geometry(given)[[1, 0, 1]])


def native(shapes, axes, interleaved, wide=False):
    """Built here, since GeoPandas writes no M."""
    _, numbers, levels = shapely.to_ragged_array(shapes, include_z="z" in axes, include_m="m" in axes)
    nulls = pa.array(shapely.is_missing(shapes))
    mask = None if levels else nulls
    if interleaved:
        pairs = pa.list_(pa.field(axes, pa.float64(), nullable=False), len(axes))
        array = pa.FixedSizeListArray.from_arrays(pa.array(numbers.ravel()), type=pairs, mask=mask)
    else:
        array = pa.StructArray.from_arrays(list(map(pa.array, numbers.T.copy())), list(axes), mask=mask)
    for level, offsets in enumerate(levels, 1):
        lists, width = (pa.LargeListArray, pa.int64()) if wide else (pa.ListArray, pa.int32())
        array = lists.from_arrays(
            pa.array(offsets, width), array, mask=nulls if level == len(levels) else None
        )
    return array


def vertices_of(array, axes):
    while isinstance(array, pa.ListArray | pa.LargeListArray):
        array = array.flatten()
    rows = [
        row if isinstance(row, dict) else dict(zip(axes, row, strict=True))
        for row in array.to_pylist()
        if row
    ]
    numbers = np.array([[row.get(axis, np.nan) for axis in "xyzm"] for row in rows])
    return numbers[~np.isnan(numbers[:, 0])]


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("axes", DIMENSIONS)
@pytest.mark.parametrize("interleaved", [False, True])
def test_geoarrow(jobs, kind, axes, interleaved):
    shapes = geometries([kind], axes)
    given = native(shapes, axes, interleaved, wide=axes == "xym")
    for job in jobs:
        result, boxes = job[0].transform_geometry(given, boxes=True)
        assert result.type == given.type
        assert result.is_null().equals(given.is_null())
        check_vertices(coordinates(shapes), vertices_of(result, axes), job, "z" in axes)
        np.testing.assert_array_equal(boxes, job[0].transform_geometry(to_wkb(shapes), boxes=True)[1])
        part = job[0].transform_geometry(given[3:17])
        part.validate(full=True)
        assert repr(part.to_pylist()) == repr(result[3:17].to_pylist())


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
@pytest.mark.parametrize("axes", ["xy", "xyz"])
def test_geopandas_reads_the_result(kind, encoding, axes):
    shapes = geometries([kind], axes)
    series = geopandas.GeoSeries(shapes[~shapely.is_empty(shapes)], crs=4326)
    result = Transformer.from_crs(4326, 28992).transform_geometry(series.to_arrow(encoding))
    ours, theirs = geopandas.GeoSeries.from_arrow(result), series.to_crs(28992)
    assert ours.crs == theirs.crs
    assert (ours.geom_equals_exact(theirs, 1e-6) | (ours.isna() & theirs.isna())).all()


def test_mixed_types_and_collections(utm):
    def union(arrays, types, order):
        positions = [order[:i].count(child) for i, child in enumerate(order)]
        chosen = pa.array([types[child] for child in order], pa.int8())
        return pa.UnionArray.from_dense(chosen, pa.array(positions, pa.int32()), arrays, type_codes=types)

    def build(move):
        points = move(native(geometries(["Point"], "xyz"), "xyz", False))
        polygons = move(native(geometries(["Polygon"], "xy"), "xy", True))
        members = union([points, polygons], [11, 3], [0, 1] * 9)
        collections = pa.ListArray.from_arrays([0, 3, 3, 10, 18], members)
        return union([points, polygons, collections], [11, 3, 7], [0, 2, 1, 2, 2, 1, 0, 2])

    given, wanted = build(lambda array: array), build(utm.transform_geometry)
    for rows in (slice(None), slice(3, 7)):
        result, boxes = utm.transform_geometry(given[rows], boxes=True)
        result.validate(full=True)
        assert repr(result.to_pylist()) == repr(wanted[rows].to_pylist())
    assert np.isnan(boxes[0]).all()
    assert boxes[3].tolist() == [result[3].as_py()[axis] for axis in "xyxy"]


def test_boxes_become_the_boxes_around_their_images(utm, jobs):
    given = pa.array([{"xmin": 0.0, "ymin": 40.0, "xmax": 6.0, "ymax": 60.0}, None])
    box, null = utm.transform_geometry(labelled(given, "geoarrow.box")).to_pylist()
    assert (list(box.values()), null) == (
        pytest.approx(jobs[0][1].transform_bounds(0, 40, 6, 60, 999), abs=1),
        None,
    )


def test_long_arrays_have_the_bits_of_plain_columns(utm, jobs):
    numbers = np.random.default_rng(2).uniform((0, 0), (6, 80), (70_001, 2))
    shapes = np.array([*shapely.points(numbers[:20_000]), shapely.linestrings(numbers[20_000:])])
    check_shapes(shapes, from_wkb(utm.transform_geometry(to_wkb(shapes))), jobs[0])
    pairs = utm.transform_geometry(pa.FixedSizeListArray.from_arrays(numbers.ravel(), 2))
    np.testing.assert_array_equal(pairs.values, utm.transform(numbers).ravel())


def test_runs_of_points_end_where_the_layout_changes(jobs):
    texts = ["POINT (5 52)", "POINT Z (5 52 900)", "POINT M (5 52 900)", None, "POINT EMPTY"]
    shapes = shapely.from_wkt(
        np.random.default_rng(8).choice(np.array(texts), 300, p=[0.5, 0.2, 0.2, 0.05, 0.05])
    )
    values = [shapely.to_wkb(shape, byte_order=int(row % 50 > 5)) for row, shape in enumerate(shapes)]
    transform = jobs[1][0].transform_geometry
    alone = [transform(pa.array([value], pa.binary()))[0].as_py() for value in values]
    for kind in (pa.binary(), pa.binary_view()):
        assert transform(pa.array(values, kind)).to_pylist() == alone


def test_the_reference_back_end(utm):
    result = utm.transform_geometry(to_wkb([shapely.Point(2, 49)]), backend="reference")
    assert from_wkb(result)[0].coords[0] == utm.transform(2.0, 49.0, backend="reference")


def test_what_does_not_change_is_shared_and_outlives_the_input(utm):
    given = native(geometries(["MultiPolygon"], "xyzm"), "xyzm", False)
    result = utm.transform_geometry(given)
    shared = [
        ours.address == theirs.address
        for ours, theirs in zip(result.buffers(), given.buffers(), strict=True)
        if ours
    ]
    assert shared == [True] * 4 + [False, False, True, True]
    wanted = result.to_pylist()
    del given
    gc.collect()
    assert result.to_pylist() == wanted
    held = pa.total_allocated_bytes()
    del result
    assert pa.total_allocated_bytes() < held


@pytest.mark.parametrize(
    "label",
    [
        {},
        {"crs": None},
        {"crs": "OGC:CRS84", "crs_type": "authority_code"},
        {"crs": pyproj.CRS(4326).to_wkt("WKT1_ESRI")},
        {"crs": pyproj.CRS(4979).to_json_dict(), "note": "kept"},
        {"crs": "17", "crs_type": "srid"},
    ],
)
def test_the_new_crs_is_in_the_metadata(utm, label):
    result = utm.transform_geometry(labelled(to_wkb([shapely.Point(2, 49)]), **label))
    assert pyproj.CRS(result.type.label["crs"]) == pyproj.CRS(32631)
    assert (result.type.label["crs_type"], result.type.label.get("note")) == ("projjson", label.get("note"))
    back = utm.transform_geometry(result, direction="INVERSE")
    assert pyproj.CRS(back.type.label["crs"]) == pyproj.CRS(4326)


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:4258", "+proj=longlat +ellps=intl"])
def test_another_crs_than_the_source_is_refused(utm, crs):
    given = labelled(to_wkb([shapely.Point(2, 49)]), crs=crs)
    with pytest.raises(InvalidInput, match=r"say that they are in .* starts from 'WGS 84'"):
        utm.transform_geometry(given)
    assert from_wkb(utm.transform_geometry(given, check_crs=False))[0].x == pytest.approx(426857.988)


@pytest.mark.parametrize("byte_order", [0, 1])
def test_the_srid_is_checked_and_replaced(utm, byte_order):
    def with_srids(*srids):
        shapes = shapely.set_srid(shapely.Point(2, 49), srids)
        return to_wkb(shapes, flavor="extended", include_srid=True, byte_order=byte_order)

    assert (
        shapely.get_srid(from_wkb(utm.transform_geometry(with_srids(4326, 990001)))).tolist() == [32631] * 2
    )
    with pytest.raises(InvalidInput, match=r"row 1: .*Pseudo-Mercator"):
        utm.transform_geometry(with_srids(4326, 3857))


def test_a_pipeline_leaves_the_crs_unknown():
    given = labelled(to_wkb([shapely.Point(2, 49)]), crs="EPSG:4326")
    assert (
        Transformer.from_pipeline("+proj=utm +zone=31 +ellps=WGS84").transform_geometry(given).type.label
        == {}
    )
    with pytest.raises(InvalidInput, match="latitude first"):
        Transformer.from_pipeline("EPSG:1133").transform_geometry(given)


def test_vertices_are_x_and_y_whatever_the_transformer_takes():
    given = to_wkb([shapely.Point(10, 52)])
    result = Transformer.from_crs(4258, 3035, always_xy=False).transform_geometry(given)
    wanted = pyproj.Transformer.from_crs(4258, 3035, always_xy=True).transform(10, 52)
    assert from_wkb(result)[0].coords[0] == pytest.approx(wanted, rel=0, abs=1e-6)


def test_m_is_never_a_time():
    transformer = Transformer.from_crs("EPSG:7912", "EPSG:7931")
    given = to_wkb(shapely.from_wkt(["POINT ZM (2 49 100 1990)"]))
    result = coordinates(from_wkb(transformer.transform_geometry(given, epoch=2025)))[0]
    assert result.tolist() == [*transformer.transform(2.0, 49.0, 100.0, epoch=2025), 1990]


def test_flat_geometries_among_those_with_heights():
    transformer = Transformer.from_crs(4326, 28992)
    series = geopandas.GeoSeries([shapely.Point(5, 52), shapely.Point(5, 52, 800)], crs=4326)
    wanted = [[*transformer.transform(5.0, 52.0), np.nan], transformer.transform(5.0, 52.0, 800.0)]
    for encoding in ("WKB", "geoarrow"):
        result = geopandas.GeoSeries.from_arrow(transformer.transform_geometry(series.to_arrow(encoding)))
        np.testing.assert_array_equal(result.get_coordinates(include_z=True), wanted)
    with pytest.raises(InvalidInput, match="need a Z"):
        Transformer.from_crs(4326, 4978).transform_geometry(series.to_arrow())


@pytest.mark.parametrize("encode", [to_wkb, lambda shapes: native(shapes, "xy", True)])
def test_failed_vertices_are_inf_and_counted(utm, encode):
    shapes = shapely.from_wkt(["LINESTRING (2 49, 3 49)", None, "LINESTRING (2 95, 3 49, 3 96)"])
    given = pa.chunked_array([encode(shapes[:2]), encode(shapes)])
    with pytest.warns(WarpsmithWarning, match="2 vertices .* the first is in row 4"):
        _, boxes = utm.transform_geometry(given, boxes=True)
    assert boxes[4].tolist() == [*utm.transform(3.0, 49.0)] * 2
    with pytest.raises(FailedPoints) as caught:
        utm.transform_geometry(given, errcheck=True)
    assert caught.value.count == 2


def test_what_lies_under_a_null_does_not_count(utm):
    mask = pa.array([True, False])
    points = pa.StructArray.from_arrays([[0.0, 2.0], [95.0, 49.0]], ["x", "y"], mask=mask)
    assert utm.transform_geometry(points, errcheck=True).is_null().equals(mask)


@pytest.mark.parametrize(
    ("crs", "text", "wanted"),
    [
        (32660, "POLYGON ((700000 0, 900000 0, 900000 1000, 700000 0))", (178.797, 0, -179.407, 0.009)),
        (32660, "MULTIPOINT (900000 0, 700000 0)", (178.797, 0, -179.407, 0)),
        (3857, "POLYGON ((-2e7 0, 2e7 0, 2e7 1000, -2e7 0))", (-179.663, 0, 179.663, 0.009)),
        (4979, "MULTILINESTRING ((179 0, 180 0), (-180 1, -179 1))", (-180, 0, 180, 1)),
        (3031, "POLYGON ((-1e6 -1e6, 1e6 -1e6, 1e6 1e6, -1e6 1e6, -1e6 -1e6))", (-180, -90, 180, -77.037)),
    ],
)
def test_boxes_at_the_antimeridian(crs, text, wanted):
    transformer = Transformer.from_crs(crs, 4326)
    _, boxes = transformer.transform_geometry(to_wkb(shapely.from_wkt([text])), boxes=True)
    assert boxes[0] == pytest.approx(wanted, abs=1e-3)


def test_spherical_edges():
    given = labelled(to_wkb(shapely.from_wkt(["LINESTRING (170 60, -130 60)"])), edges="spherical")
    result, boxes = Transformer.from_crs(4326, "OGC:CRS84").transform_geometry(given, boxes=True)
    highest = pyproj.Geod(a=1, f=0).npts(170, 60, -130, 60, 1)[0][1]
    assert (result.type.label["edges"], boxes[0]) == ("spherical", pytest.approx((170, 60, -130, highest)))
    with pytest.warns(WarpsmithWarning, match="straight lines"):
        assert "edges" not in Transformer.from_crs(4326, 3857).transform_geometry(given).type.label


def header(kind, *counts):
    return struct.pack(f"<BI{len(counts)}I", 1, kind, *counts)


POINT = header(1) + struct.pack("<2d", 2, 49)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (b"", "truncated"),
        (POINT[:-1], "truncated: it has 20 bytes, and needs at least 21"),
        (POINT + b"\0", "ends after 21"),
        (POINT.hex().encode(), "byte order 48"),
        (header(99), "unknown geometry type 99"),
        (header(4001), "unknown geometry type 4001"),
        (header(2, 2**32 - 1), "truncated"),
        (header(3, 2**32 - 1), "truncated"),
        (header(7, 2**32 - 1), "truncated"),
        (header(6, 1) + POINT, "cannot hold its member of type 1"),
        (header(7, 1) * 65 + POINT, "nests more than 64"),
        (header(7, 1) * 10**6, "nests more than 64"),
    ],
    ids=range(12),
)
def test_bad_wkb_is_refused_with_its_row(utm, value, message):
    table = pa.table({"shape": pa.chunked_array([[POINT], [None, value, b"also bad"]])})
    with pytest.raises(InvalidInput, match=f"column 'shape': row 2: .*{message}"):
        utm.transform_geometry(table)


def test_the_deepest_nesting_mixed_byte_orders_and_curves(utm):
    moved = struct.pack("<2d", *utm.transform(2.0, 49.0))
    big = struct.pack(">BI2d", 0, 1, 2, 49)
    arc = header(9, 1) + header(8, 3) + POINT[5:] * 3
    given = [
        header(7, 1) * 64 + POINT,
        header(4, 2) + big + POINT,
        arc,
        header(16, 1) + header(17, 1, 4) + POINT[5:] * 4,
    ]
    wanted = [
        value.replace(POINT[5:], moved).replace(big[5:], moved[7::-1] + moved[:7:-1]) for value in given
    ]
    assert utm.transform_geometry(pa.array(given)).to_pylist() == wanted
    with pytest.raises(Unsupported, match="arc"):
        utm.transform_geometry(pa.array([arc]), boxes=True)


def test_damaged_wkb_is_refused_or_keeps_its_structure(utm):
    random = np.random.default_rng(3)
    values = to_wkb(geometries(TYPES, "xyz", collections=True)).drop_null().to_pylist()
    identity = Transformer.from_pipeline("+proj=noop")
    refused = 0
    for value in values:
        for cut in range(0, len(value), 7):
            with pytest.raises(InvalidInput, match="row 0"):
                utm.transform_geometry(pa.array([value[:cut]]))
        for position in random.integers(0, min(len(value), 24), 20):
            damaged = value[:position] + bytes([random.integers(8)]) + value[position + 1 :]
            try:
                result = identity.transform_geometry(pa.array([damaged]))[0].as_py()
            except InvalidInput:
                refused += 1
            else:
                assert result == damaged or b"\xf8\x7f" in value
    assert refused > len(values)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (pa.array(["POINT (2 49)"]), "convert them to WKB"),
        (pa.array([POINT]).dictionary_encode(), "cast them to binary"),
        (pa.array([[2, 49]], pa.list_(pa.float32(), 2)), "layout of doubles"),
        (pa.table({"a": [POINT], "b": [POINT]}), "no column .* is marked"),
        ([POINT], "not a list"),
        (geopandas.GeoSeries([shapely.Point(2, 49)]), "to_crs"),
    ],
)
def test_what_holds_no_geometries_is_refused(utm, given, message):
    with pytest.raises((InvalidInput, Unsupported), match=message):
        utm.transform_geometry(given)


@pytest.fixture(scope="module")
def frame():
    shapes = geometries(TYPES, "xy")
    extra = {"kind": ["a", "b", None] * 9, "centre": geopandas.GeoSeries(shapely.centroid(shapes), crs=4326)}
    return geopandas.GeoDataFrame(extra, geometry=shapes, crs=4326).astype({"kind": "category"})


def check_frame(result, frame, job):
    ours = geopandas.GeoDataFrame.from_arrow(result)
    assert ours["kind"].astype(object).fillna("").tolist() == frame["kind"].astype(object).fillna("").tolist()
    for name in ("geometry", "centre"):
        assert ours[name].crs == "EPSG:32631"
        check_shapes(frame[name].array, ours[name].array, job)


def test_tables_batches_and_readers(utm, jobs, frame):
    table = pa.table(frame.to_arrow())
    for given in (table[4:20], table.to_batches()[0][4:20], table[4:20].to_reader(5)):
        result = utm.transform_geometry(given)
        assert type(result) is type(given)
        check_frame(pa.table(result), frame[4:20], jobs[0])
    one = utm.transform_geometry(table, columns="centre")
    assert (one["geometry"], one.field("geometry").metadata) == (
        table["geometry"],
        table.field("geometry").metadata,
    )


def test_polars(utm, jobs, frame):
    given = pl.DataFrame(frame.to_arrow())[3:]
    check_frame(utm.transform_geometry(given).to_arrow(), frame[3:], jobs[0])
    assert utm.transform_geometry(given["centre"]).name == "centre"
    points = pl.Series([[0, 0], None, [2, 49], None], dtype=pl.Array(pl.Float64, 2))[1:]
    assert utm.transform_geometry(points).to_list() == [None, list(utm.transform(2.0, 49.0)), None]


def test_duckdb(utm, jobs, frame):
    with duckdb.connect() as connection:
        result = utm.transform_geometry(connection.from_arrow(pa.table(frame.to_arrow())))
        check_frame(pa.table(connection.from_arrow(result)), frame, jobs[0])
