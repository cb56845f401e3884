"""GeoParquet through the installed command, read back by GeoPandas and DuckDB."""

import datetime
import decimal
import json
import os
import re
import signal
import subprocess
import sys
import uuid

import duckdb
import geopandas
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely

from warpsmith import InvalidInput, Transformer, Unsupported, _geoparquet

UTM = ("--to", "EPSG:32631")
SIDES = ["xmin", "ymin", "xmax", "ymax"]


@pytest.fixture(scope="module")
def frame():
    centres = shapely.points(np.random.default_rng(5).uniform((1, 45), (5, 52), (50, 2)))
    shapes = shapely.buffer(centres, 0.01)
    shapes[3], shapes[4] = None, shapely.Polygon()
    centres = geopandas.GeoSeries(centres, crs=4326).to_crs(3857)
    return geopandas.GeoDataFrame(
        {"name": [f"n{i}" for i in range(50)], "centre": centres}, geometry=shapes, crs=4326
    )


def geo_of(path):
    """Readers find it in either of two places."""
    geo = json.loads(pq.read_metadata(path).metadata[b"geo"])
    assert geo == json.loads(pq.read_schema(path).metadata[b"geo"])
    return geo


def write(path, texts, **label):
    geo = {
        "version": "1.1.0",
        "primary_column": "g",
        "columns": {"g": {"encoding": "WKB", "geometry_types": []} | label},
    }
    table = pa.table(
        {"g": shapely.to_wkb(shapely.from_wkt(texts), flavor="iso")}, metadata={"geo": json.dumps(geo)}
    )
    pq.write_table(table, path, row_group_size=2)
    return path


def typed_point(x, y, **label):
    """A table that pyarrow writes with Parquet's own GEOMETRY or GEOGRAPHY."""
    column = pa.array([shapely.Point(x, y).wkb])
    return pa.table({"g": _geoparquet._WkbType(column.type, json.dumps(label).encode()).wrap_array(column)})


def check_frame(ours, frame):
    assert ours["name"].equals(frame["name"])
    for name in ("geometry", "centre"):
        theirs = frame[name].to_crs(32631)
        assert ours[name].crs == theirs.crs
        assert (ours[name].geom_equals_exact(theirs, 1e-6) | (ours[name].isna() & theirs.isna())).all()


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_geopandas_files(frame, tmp_path, transform, encoding):
    source = tmp_path / "in.parquet"
    frame.to_parquet(
        source, geometry_encoding=encoding, write_covering_bbox=True, compression="zstd", row_group_size=20
    )
    output, messages = transform(source, *UTM)
    assert messages == ""
    ours = geopandas.read_parquet(output)
    check_frame(ours, frame)
    assert geo_of(output)["columns"]["geometry"]["bbox"] == ours.total_bounds.tolist()
    covering = pq.read_table(output).flatten().select([f"bbox.{side}" for side in SIDES])
    np.testing.assert_array_equal(covering.to_pandas(), ours.bounds)
    assert geopandas.read_parquet(output, bbox=ours.geometry[7].bounds)["name"].isin(["n7"]).any()
    before, after = pq.read_metadata(source), pq.read_metadata(output)
    assert (after.schema, after.num_row_groups, after.metadata[b"pandas"]) == (
        before.schema,
        3,
        before.metadata[b"pandas"],
    )
    assert after.row_group(2).column(1).compression == "ZSTD"


def test_the_other_columns_and_the_metadata_survive(tmp_path, transform):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)", "POINT (3 48)"])
    others = {
        "id": pa.array([1, 2], pa.uint16()),
        "when": pa.array([datetime.datetime(2020, 1, 2), None], pa.timestamp("ms", "Europe/Paris")),
        "price": pa.array([decimal.Decimal("1.25"), None]),
        "key": pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()),
        "tags": pa.array([[("a", [1.5])], None], pa.map_(pa.string(), pa.list_(pa.float64()))),
        "kind": pa.array(["é", "é"]).dictionary_encode(),
        "nothing": pa.nulls(2),
        "a.b": pa.array([0.5, 1.5]),
    }
    table = pq.read_table(source)
    for name, column in others.items():
        table = table.append_column(pa.field(name, column.type, metadata={"note": name}), column)
    settings = {"compression": {"id": "gzip", "g": "brotli", "when": "lz4"}, "store_decimal_as_integer": True}
    settings |= {"use_dictionary": ["kind"], "use_byte_stream_split": ["a.b"], "write_page_index": True}
    with pq.ParquetWriter(source, table.schema, sorting_columns=[pq.SortingColumn(1)], **settings) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"licence": "ODbL"})
    output, messages = transform(source, *UTM)
    assert messages == ""
    ours, theirs = (pq.read_table(path).drop("g").replace_schema_metadata() for path in (output, source))
    assert ours.equals(theirs, check_metadata=True)
    before, after = pq.read_metadata(source), pq.read_metadata(output)
    assert (after.schema, after.metadata[b"licence"]) == (before.schema, b"ODbL")
    assert after.row_group(0).sorting_columns == before.row_group(0).sorting_columns
    for index in range(before.num_columns):
        old, new = before.row_group(0).column(index), after.row_group(0).column(index)
        assert (new.compression, set(new.encodings), new.has_offset_index) == (
            old.compression,
            set(old.encodings),
            True,
        )


def test_a_type_that_cannot_be_written_gives_a_warning(tmp_path, transform):
    columns = "'POINT (2 49)'::GEOMETRY g, INTERVAL 3 DAY span, 1::VARIANT anything, "
    columns += "now() moment, '12:00:00+02'::TIMETZ noon"
    duckdb.sql(f"COPY (SELECT {columns}) TO '{tmp_path / 'in.parquet'}'")
    output, messages = transform(tmp_path / "in.parquet", *UTM)
    assert re.findall(r"'(\w+)' keeps its bytes, but loses its type (\w+)", messages) == [
        ("anything", "Variant"),
        ("span", "Interval"),
    ]
    assert pq.read_table(output).drop("g") == pq.read_table(tmp_path / "in.parquet").drop("g")


@pytest.mark.parametrize("time", [np.datetime64("9999-12-31", "us"), np.datetime64(1, "ns")])
def test_old_timestamps_neither_overflow_nor_are_rounded(tmp_path, transform, time):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)"])
    times = pa.ListArray.from_arrays([0, 1], np.array([time]))
    table = pq.read_table(source).append_column("times", times)
    pq.write_table(table, source, use_deprecated_int96_timestamps=True)
    unit = times.type.value_type.unit
    assert (
        pq.read_table(transform(source, *UTM)[0], coerce_int96_timestamp_unit=unit)["times"] == table["times"]
    )


@pytest.mark.parametrize("version", ["V1", "V2", "BOTH", "NONE"])
def test_duckdb_files(tmp_path, transform, version):
    source = tmp_path / "in.parquet"
    with duckdb.connect() as connection:
        connection.sql(
            f"COPY (SELECT 7 id, 'POINT (2 49)'::GEOMETRY g) TO '{source}' (GEOPARQUET_VERSION '{version}')"
        )
        output, messages = transform(source, *UTM)
        ours = geopandas.GeoDataFrame.from_arrow(pa.table(connection.read_parquet(str(output))))
    point = Transformer.from_crs(4326, 32631).transform(2.0, 49.0)
    assert (messages, ours.crs, ours.geometry[0].coords[0], ours["id"][0]) == ("", "EPSG:32631", point, 7)
    before, after = pq.read_metadata(source), pq.read_metadata(output)
    assert geopandas.read_parquet(output).equals(ours)
    assert after.schema.column(1).logical_type.type == before.schema.column(1).logical_type.type
    if version != "V1":
        assert pyproj.CRS(json.loads(after.schema.column(1).logical_type.to_json())["crs"]) == "EPSG:32631"
        assert after.row_group(0).column(1).geo_statistics.xmin == point[0]


@pytest.mark.parametrize(
    "crs", ["EPSG:3857", "srid:3857", "projjson:key", pyproj.CRS(3857).to_json()], ids=range(4)
)
def test_each_way_that_the_geometry_type_names_its_crs(tmp_path, transform, crs):
    table = typed_point(111319.49079327357, 0, crs=crs)
    with pq.ParquetWriter(tmp_path / "in.parquet", table.schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"key": pyproj.CRS(3857).to_json()})
    output, _ = transform(tmp_path / "in.parquet", "--to", "4326")
    assert shapely.from_wkb(pq.read_table(output)["g"][0].as_py()).x == pytest.approx(1)


def test_geography_becomes_geometry_in_a_projection(tmp_path, transform):
    pq.write_table(typed_point(2, 49, crs="OGC:CRS84", edges="spherical"), tmp_path / "in.parquet")
    for target, kind, warns in (("4258", "Geography", False), ("32631", "Geometry", True)):
        output, messages = transform(tmp_path / "in.parquet", "--to", target)
        assert json.loads(pq.read_metadata(output).schema.column(0).logical_type.to_json())["Type"] == kind
        assert ("straight lines" in messages) == warns


def test_a_missing_crs_is_longitude_and_latitude_and_a_null_one_is_unknown(tmp_path, transform):
    output, _ = transform(write(tmp_path / "in.parquet", ["POINT (2 49)"]), *UTM)
    assert geopandas.read_parquet(output).geometry[0].x == pytest.approx(426857.988)
    unknown = write(tmp_path / "in.parquet", ["POINT (2 49)"], crs=None)
    with pytest.raises(InvalidInput, match="'g' does not say what its CRS is: give it with --from"):
        transform(unknown, *UTM)
    assert geopandas.read_parquet(transform(unknown, "--from", "4326", *UTM)[0]).crs == "EPSG:32631"


def test_a_column_of_plain_wkb_must_be_named(tmp_path, transform):
    pq.write_table(pa.table({"shape": [shapely.Point(2, 49).wkb]}), tmp_path / "in.parquet")
    with pytest.raises(InvalidInput, match="--columns"):
        transform(tmp_path / "in.parquet", *UTM)
    output, _ = transform(tmp_path / "in.parquet", "--columns", "shape", "--from", "4326", *UTM)
    assert geopandas.read_parquet(output).crs == "EPSG:32631"


def test_the_epoch_is_the_time_of_every_point(tmp_path, transform):
    source = write(
        tmp_path / "in.parquet",
        ["POINT Z (2 49 10)"],
        crs=pyproj.CRS(7912).to_json_dict(),
        epoch=2024.5,
        bbox=[2, 49, 10] * 2,
    )
    output, _ = transform(source, "--to", "EPSG:7931")
    wanted = pyproj.Transformer.from_crs(7912, 7931, always_xy=True).transform(2, 49, 10, 2024.5)[:3]
    label = geo_of(output)["columns"]["g"]
    assert (label["epoch"], label["bbox"]) == (2024.5, pytest.approx(wanted * 2, rel=0, abs=1e-8))


@pytest.mark.parametrize(("target", "kept"), [("EPSG:5514", True), ("EPSG:5513", False)])
def test_the_orientation_is_claimed_only_if_it_holds(tmp_path, transform, target, kept):
    source = write(
        tmp_path / "in.parquet", ["POLYGON ((15 49, 16 49, 16 50, 15 49))"], orientation="counterclockwise"
    )
    output, _ = transform(source, "--to", target)
    assert geopandas.read_parquet(output).geometry[0].exterior.is_ccw == kept
    assert ("orientation" in geo_of(output)["columns"]["g"]) == kept


def test_the_antimeridian_and_failed_vertices_are_reported(tmp_path, transform):
    texts = ["POINT (500000 0)", "POINT (990000 0)", "LINESTRING (700000 0, 900000 0)", "POINT (1e9 0)"]
    output, messages = transform(write(tmp_path / "in.parquet", texts, crs="EPSG:32660"), "--to", "4326")
    assert geo_of(output)["columns"]["g"]["bbox"] == pytest.approx([177, 0, -178.601, 0], abs=1e-3)
    assert "the antimeridian is crossed by 1 of the geometries" in messages
    assert "1 vertex could not be transformed and became inf; the first is in row 3" in messages
    assert np.isinf(geopandas.read_parquet(output).geometry[3].x)


def test_a_covering_of_floats_is_rounded_outwards(tmp_path, transform):
    source = write(
        tmp_path / "in.parquet", ["POINT (2 49)"], covering={"bbox": {side: ["box", side] for side in SIDES}}
    )
    box = pa.StructArray.from_arrays([pa.array([0], pa.float32())] * 4, SIDES)
    pq.write_table(pq.read_table(source).append_column("box", box), source)
    row = pq.read_table(transform(source, *UTM)[0]).to_pylist()[0]
    point, (xmin, ymin, xmax, ymax) = shapely.from_wkb(row["g"]), row["box"].values()
    assert xmin < point.x < xmax < xmin + 1
    assert ymin < point.y < ymax < ymin + 1


def test_boxes_that_no_covering_names_give_a_warning(tmp_path, transform):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)"])
    pq.write_table(pq.read_table(source).append_column("bbox", pa.array([dict.fromkeys(SIDES, 2.0)])), source)
    assert "column 'bbox' seems to hold boxes" in transform(source, *UTM)[1]


def test_a_large_row_group_is_split_and_an_empty_file_is_written(frame, tmp_path, transform, monkeypatch):
    monkeypatch.setattr(_geoparquet, "_MOST_GROUP_BYTES", 10_000)
    for rows, groups in ((frame, 3), (frame[:0], 0)):
        rows.to_parquet(tmp_path / "in.parquet")
        output, _ = transform(tmp_path / "in.parquet", *UTM)
        check_frame(geopandas.read_parquet(output), rows)
        assert pq.read_metadata(output).num_row_groups == groups


def test_a_failed_run_leaves_everything_as_it_was(tmp_path, transform):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)"] * 5)
    table = pq.read_table(source)
    values = [*table["g"].to_pylist()[:4], b"\x01\x01\0\0\0"]
    pq.write_table(table.set_column(0, "g", pa.array(values)), source, row_group_size=2)
    (tmp_path / "cut.parquet").write_bytes(before := source.read_bytes()[:-9])
    with pytest.raises(InvalidInput, match=r"in\.parquet: column 'g': row 4: the WKB is truncated"):
        transform(source, *UTM)
    with pytest.raises(InvalidInput, match=r"cut\.parquet: .*magic bytes"):
        transform(tmp_path / "cut.parquet", *UTM, name="cut.parquet")
    with pytest.raises(Unsupported, match="the input's format"):
        transform(source, *UTM, name="out.csv")
    assert sorted(os.listdir(tmp_path)) == ["cut.parquet", "in.parquet"]
    assert (tmp_path / "cut.parquet").read_bytes() == before


def test_a_folder(frame, tmp_path, transform):
    for part in ("year=1", "year=2"):
        (tmp_path / "in" / part).mkdir(parents=True)
        frame.to_parquet(tmp_path / "in" / part / "part-0")
    (tmp_path / "in/_SUCCESS").touch()
    output, messages = transform(tmp_path / "in", *UTM)
    assert "other files are not copied: 1, such as" in messages
    check_frame(geopandas.read_parquet(output / "year=2/part-0"), frame)
    with pytest.raises(InvalidInput, match="not an empty folder"):
        transform(tmp_path / "in", *UTM)
    (tmp_path / "in/bad.parquet").touch()
    with pytest.raises(InvalidInput, match=r"bad\.parquet"):
        transform(tmp_path / "in", *UTM, name="second")
    assert sorted(os.listdir(tmp_path)) == ["in", "out"]


def test_the_installed_command(tmp_path, command, cli):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)"])
    assert "pip install 'warpsmith[parquet]'" in cli("transform", *UTM, source, status=2).stderr
    assert "name the target CRS" in command("transform", source, "-o", source, status=2).stderr
    assert (
        "No such file" in command("transform", *UTM, tmp_path / "no.parquet", "-o", source, status=2).stderr
    )
    command("transform", "--area", "-1", "40,6", "60", *UTM, "--no-ballpark", source, "-o", source)
    assert geopandas.read_parquet(source).crs == "EPSG:32631"


def test_a_missing_extra_is_named(tmp_path, transform, monkeypatch):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)"])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(Unsupported, match=r"needs pyarrow: pip install 'warpsmith\[parquet\]'"):
        transform(source, *UTM)


def test_an_interrupted_run_leaves_nothing(tmp_path, build):
    source = write(tmp_path / "in.parquet", ["POINT (2 49)"] * 3)
    script = """
import signal
from warpsmith import __main__, _parquet_writer
_parquet_writer.Writer.set_metadata = lambda *_: signal.raise_signal(signal.SIGTERM)
__main__.main()
"""
    words = [sys.executable, "-c", script, "transform", *UTM, source, "-o", tmp_path / "out.parquet"]
    done = subprocess.run(words, env=os.environ | {"PYTHONPATH": str(build / "python")}, check=False)
    assert (done.returncode, os.listdir(tmp_path)) == (-signal.SIGTERM, ["in.parquet"])


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
def test_a_ring_whose_ends_differ_in_height_stays_closed(tmp_path, transform, encoding):
    series = geopandas.GeoSeries.from_wkt(
        [None, "MULTIPOLYGON Z (((5 52 1, 6 53 2, 6 52 3, 5 52 900)))"], crs=4326
    )
    series.to_frame("geometry").to_parquet(tmp_path / "in.parquet", geometry_encoding=encoding)
    value = pq.read_table(transform(tmp_path / "in.parquet", "--to", 28992)[0])["geometry"][1].as_py()
    if encoding == "WKB":
        ours = shapely.get_coordinates(shapely.from_wkb(value), include_z=True)
    else:
        ours = [list(vertex.values()) for vertex in value[0][0]]
    by_proj = pyproj.Transformer.from_crs(4326, 28992, always_xy=True).transform
    wanted = np.transpose(by_proj([5, 6, 6, 5], [52, 53, 52, 52], [1, 2, 3, 1]))
    wanted[-1, 2] = 900
    np.testing.assert_allclose(ours, wanted, rtol=0, atol=1e-6)


def test_a_covering_that_is_marked_as_boxes_moves_once(tmp_path, transform):
    path = tmp_path / "in.parquet"
    frame = geopandas.GeoDataFrame(geometry=[shapely.box(2, 49, 3, 50)], crs=4326)
    frame.to_parquet(path, write_covering_bbox=True)
    table = pq.read_table(path)
    marks = {"ARROW:extension:name": "geoarrow.box", "ARROW:extension:metadata": '{"crs": "OGC:CRS84"}'}
    schema = table.schema.set(1, table.schema.field("bbox").with_metadata(marks))
    table = pa.Table.from_arrays(table.columns, schema=schema)
    pq.write_table(table, path)
    in_memory = Transformer.from_crs(4326, 32631).transform_geometry(table)
    for moved in (in_memory, pq.read_table(transform(path, *UTM)[0])):
        box = moved["bbox"][0].as_py()
        np.testing.assert_allclose(
            [box[side] for side in SIDES], frame.to_crs(32631).total_bounds, rtol=1e-12
        )
        label = json.loads(moved.schema.field("bbox").metadata[b"ARROW:extension:metadata"])
        assert pyproj.CRS(label["crs"]) == "EPSG:32631"


def test_null_in_the_metadata_is_like_no_entry(tmp_path, transform):
    source = write(
        tmp_path / "in.parquet", ["POINT (2 49)"], covering=None, epoch=None, bbox=None, edges=None
    )
    point = shapely.from_wkb(pq.read_table(transform(source, *UTM)[0])["g"][0].as_py())
    np.testing.assert_allclose(point.coords[0], [426857.98771728, 5427937.52346492], rtol=0, atol=1e-6)
