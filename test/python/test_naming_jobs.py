"""The ways to name a job, and what a look-up depends on."""

import contextlib
import json
import os
import pickle
import re
import shutil
import sqlite3
import struct
import warnings
from pathlib import Path

import numpy as np
import pyproj
import pytest

import warpsmith
from warpsmith import Transformer

DATA = Path(__file__).resolve().parents[1] / "data"
pytestmark = pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning")


@pytest.mark.parametrize(
    "case", json.loads((DATA / "faults/grids/expected.json").read_text()), ids=lambda case: case["grid"]
)
def test_metadata_as_people_write_it(case):
    job = Transformer.from_pipeline(f"+proj={case['step']} +grids={DATA / 'faults/grids' / case['grid']}")
    assert job.transform(*case["point"]) == pytest.approx(case["expected"], abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "EPSG:1314",
        "OSGB36 to WGS 84 (6)",
        "urn:ogc:def:coordinateOperation:EPSG::1314",
        pyproj.crs.CoordinateOperation.from_epsg(1314).to_wkt(),
        pyproj.crs.CoordinateOperation.from_epsg(1314).to_json(),
        "+proj=pipeline +step +init=epsg:27700 +x_0=0 +step +inv +init=epsg:32630",
        "+proj=pipeline +step +init=world:bng +k=1 +step +proj=axisswap +order=2,1",
    ],
    ids=lambda text: text[:30],
)
def test_operations_and_init(text):
    point = (2.0, 1.0) if "init" in text else (52.0, -1.0)
    expected = pyproj.Transformer.from_pipeline(text).transform(*point)
    assert Transformer.from_pipeline(text).transform(*point) == pytest.approx(expected, abs=1e-9, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("EPSG:4326", "a CRS is the source"),
        ("OSGB36 to WGS", "several objects"),
        ("+init=world:atlantis", "no <atlantis>"),
        ("+proj=unitconvert +t_in=fortnight", "t_in"),
    ],
)
def test_what_is_no_pipeline_is_named(text, cause):
    with pytest.raises(warpsmith.InvalidInput, match=cause):
        Transformer.from_pipeline(text)


@pytest.mark.parametrize("unit", ["decimalyear", "gps_week", "yyyymmdd"])
def test_units_of_time(unit):
    text = f"+proj=unitconvert +t_in=mjd +t_out={unit}"
    days = np.concatenate([np.arange(51100.0, 52000), np.linspace(15100.25, 90000.25, 1000)])
    zero = np.zeros_like(days)
    ours, theirs = Transformer.from_pipeline(text), pyproj.Transformer.from_pipeline(text)
    times = theirs.transform(zero, zero, zero, days)[3]
    np.testing.assert_allclose(ours.transform(zero, zero, zero, days)[3], times, rtol=1e-14, atol=1e-11)
    back = [job.transform(zero, zero, zero, times, direction="INVERSE")[3] for job in (ours, theirs)]
    np.testing.assert_allclose(*back, rtol=0, atol=1e-9)


def test_a_date_that_does_not_exist_fails():
    job = Transformer.from_pipeline("+proj=unitconvert +t_in=yyyymmdd +t_out=mjd")
    days = [job.transform(0, 0, 0, date)[3] for date in (20000229, 21000229, 20211301)]
    assert days == [51603, np.inf, np.inf]


@pytest.mark.parametrize(
    ("source", "target", "options", "point"),
    [
        (4326, 3857, {"force_over": True}, (200.0, 10.0)),
        (4230, 4326, {"authority": "ESRI"}, (10.0, 50.0)),
        (8237, 8246, {"only_best": True}, (-100.0, 55.0)),
        (4326, {"ellps": "WGS84", "zone": 33, "proj": "utm"}, {}, (14.0, 54.0)),
    ],
)
@pytest.mark.default_toolchain
def test_options_as_in_pyproj(source, target, options, point):
    ours = pickle.loads(pickle.dumps(Transformer.from_crs(source, target, **options)))
    expected = pyproj.Transformer.from_crs(source, target, always_xy=True, **options).transform(*point)
    assert ours.transform(*point) == pytest.approx(expected, abs=1e-9, rel=1e-13)


@pytest.mark.parametrize(
    "projection", ["+proj=merc +over", "+proj=utm +zone=31 +approx", "+proj=tmerc +algo=evenden_snyder"]
)
@pytest.mark.parametrize("form", [str, pyproj.CRS], ids=["text", "wkt"])
@pytest.mark.default_toolchain
def test_a_projection_from_its_own_base_keeps_the_parameters_that_wkt_lacks(projection, form):
    base, projected = "+proj=longlat +datum=WGS84", f"{projection} +datum=WGS84"
    point = (200.0 if "over" in projection else 30.0, 20.0)
    image = pyproj.Transformer.from_crs(base, projected).transform(*point)
    assert Transformer.from_crs(form(base), form(projected)).transform(*point) == pytest.approx(
        image, abs=1e-7
    )
    back = pyproj.Transformer.from_crs(projected, base).transform(*image)
    assert Transformer.from_crs(form(projected), form(base)).transform(*image) == pytest.approx(
        back, abs=1e-11
    )


def test_only_best_default_is_followed_unless_overruled(monkeypatch):
    monkeypatch.setenv("PROJ_ONLY_BEST_DEFAULT", "ON")
    assert Transformer.from_crs(4326, 27700).transform(-1.5, 53.0)[0] == np.inf
    assert Transformer.from_crs(4326, 27700, only_best=False).transform(-1.5, 53.0)[0] < np.inf


@pytest.mark.parametrize("grids", ["BETA2007.gsb", "BETA2007.gsb,null", "here.gsb", "@absent.gsb,./here.gsb"])
def test_grids_in_a_crs_string(grids, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "grids/nested.gsb", "here.gsb")
    point = (0.7, 40.7) if "here" in grids else (9.0, 50.0)
    expected = Transformer.from_pipeline(f"+proj=hgridshift +grids={grids}").transform(*point)
    assert expected != point
    job = Transformer.from_crs(f"+proj=longlat +ellps=bessel +nadgrids={grids}", 4326)
    assert job.transform(*point) == pytest.approx(expected, abs=1e-12)


@pytest.fixture
def proj_folder():
    """That of the linked libproj's database. The message about a missing grid lists the search path."""
    with pytest.raises(warpsmith.InvalidInput) as refusal:
        Transformer.from_pipeline("+proj=hgridshift +grids=absent")
    folders = map(Path, re.findall(r"(/[^,]*), ", str(refusal.value)))
    return next(folder for folder in folders if (folder / "proj.db").exists())


def level_grid(height):
    return struct.pack(">4d2i4f", 40, 0, 10, 10, 2, 2, *[height] * 4)


def test_an_unpickled_transformer_reads_a_replaced_grid(tmp_path):
    grid = tmp_path / "level.gtx"
    grid.write_bytes(level_grid(1))
    stored = pickle.dumps(Transformer.from_pipeline(f"+proj=vgridshift +grids={grid}"))
    assert pickle.loads(stored) is pickle.loads(stored)
    (tmp_path / "new").write_bytes(level_grid(2))
    (tmp_path / "new").replace(grid)
    assert pickle.loads(stored).transform(5, 45, 0)[2] == -2


def test_a_look_up_notices_a_link_that_comes_to_life(tmp_path, monkeypatch, cli, proj_folder):
    (tmp_path / "grids").mkdir()
    (tmp_path / "grids/us_nga_egm08_25.tif").symlink_to(tmp_path / "later")
    monkeypatch.setenv("PROJ_DATA", f"{proj_folder}:{tmp_path / 'grids'}")

    def available():
        found = json.loads(cli("explain", "--from", "EPSG:4326+3855", "--to", "EPSG:4979", "--json").stdout)
        return any(grid["available"] for each in found["operations"] for grid in each["grids"])

    assert not available()
    shutil.copy(DATA / "faults/grids/scale_with_plus.tif", tmp_path / "later")
    assert available()


@pytest.mark.default_toolchain
def test_a_look_up_notices_an_edited_auxiliary_database(tmp_path, monkeypatch, cli, proj_folder):
    path = tmp_path / "mine.db"
    with sqlite3.connect(f"file:{proj_folder / 'proj.db'}?mode=ro", uri=True) as main:
        tables = main.execute(
            "SELECT sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        ).fetchall()
        metadata = main.execute("SELECT * FROM metadata").fetchall()
    mine = sqlite3.connect(path, isolation_level=None)
    mine.executescript("BEGIN;" + ";".join(sql for (sql,) in tables) + ";COMMIT")
    mine.executemany("INSERT INTO metadata VALUES (?, ?)", metadata)
    mine.execute(
        "INSERT INTO projected_crs (auth_name, code, name, text_definition, deprecated)"
        " VALUES ('MY', '1', 'mine', '', 0)"
    )
    monkeypatch.setenv("PROJ_AUX_DB", str(path))
    for zone in (31, 32):
        mine.execute("UPDATE projected_crs SET text_definition = ?", [f"+proj=utm +zone={zone} +datum=WGS84"])
        output = cli("transform", "--from", "EPSG:4326", "--to", "MY:1", stdin=f"{6 * zone - 183} 0\n").stdout
        assert float(output.split()[0]) == pytest.approx(500000)
    mine.close()


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        (4326, 4044, "^all points take a ballpark"),
        (
            4277,
            4326,
            r"in about \d+% of the area .* within longitude -9.\d+ to .* outside the area of 'OSGB36",
        ),
    ],
)
@pytest.mark.default_toolchain
def test_the_ballpark_warning_says_where(source, target, words):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Transformer.from_crs(source, target)
    assert re.search(words, str(caught[0].message))


def test_every_step_of_every_operation_is_known():
    """A sample of the database, or with WARPSMITH_THOROUGH all of it."""
    kinds = ("TRANSFORMATION", "CONCATENATED_OPERATION", "OTHER_COORDINATE_OPERATION")
    codes = sorted(
        {
            f"urn:ogc:def:coordinateOperation:{authority}::{code}"
            for authority in pyproj.database.get_authorities()
            for kind in kinds
            for code in pyproj.database.get_codes(authority, kind, allow_deprecated=True)
        }
    )
    sample = codes if "WARPSMITH_THOROUGH" in os.environ else codes[::25]
    planned, refused = 0, {}
    for code in sample:
        try:
            Transformer.from_pipeline(code)
            planned += 1
        except warpsmith.Error as error:
            # A grid may be missing, PROJ may lack the method, and pyproj's database may be the newer.
            if not re.search("never downloaded|PROJ has no pipeline|nor a known operation", str(error)):
                # A few of the database's operations are faulty, and PROJ refuses them too.
                with contextlib.suppress(pyproj.exceptions.ProjError):
                    pyproj.Transformer.from_pipeline(
                        pyproj.crs.CoordinateOperation.from_string(code).to_proj4()
                    )
                    refused[code] = str(error)
    print(f"{planned} of {len(sample)} planned")
    assert refused == {}
    assert planned > len(sample) / 2


def test_a_step_that_only_rearranges_may_name_an_ellipsoid():
    pipeline = (
        "+proj=pipeline +step +proj=axisswap +order=2,1 +R=1 +step +proj=unitconvert +xy_in=m +xy_out=ft"
    )
    pipeline += " +ellps=GRS80"
    assert Transformer.from_pipeline(pipeline).transform(1, 2) == pytest.approx((2 / 0.3048, 1 / 0.3048))
