"""The reader's rule: every row is transformed, counted as missing, or refused, and a column is used only on
evidence. Expected values come from PROJ."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pyproj
import pytest


def job(source, target, *options):
    return ("transform", "--from", f"EPSG:{source}", "--to", f"EPSG:{target}", *options)


WORLD, ZONE, FROM_ZONE = job(4326, 3857), job(4326, 32633), job(32633, 4326)
HEIGHTS, TIMES = job(4979, 4978), job(9000, 9067)
FAULTS = json.loads((Path(__file__).parent / "tables.json").read_text())


def holds(line, wanted):
    found = np.array([float(text) for text in re.findall(r"-?\d+(?:\.\d+)?", line)])
    return all(np.any(abs(found - value) < (1e-8 if abs(value) < 60 else 1e-5)) for value in wanted)


def by_proj(arguments, *point):
    return pyproj.Transformer.from_crs(arguments[2], arguments[4], always_xy=True).transform(*point)


@pytest.mark.parametrize("case", FAULTS, ids=[case["kind"] for case in FAULTS])
def test_tables_that_invite_a_wrong_answer(cli, case):
    result = cli("transform", *case["arguments"], stdin=case["text"], status=2 if case["may_refuse"] else 0)
    if case["may_refuse"]:
        assert "--columns" in result.stderr or "quotation mark" in result.stderr
    else:
        rows = result.stdout.splitlines()[-len(case["expected"]) :]
        assert all(holds(row, wanted) for row, wanted in zip(rows, case["expected"], strict=True))


READ = [
    (HEIGHTS, "lon,lat,Elevation (m)\n14,49,300\n", (14, 49, 300)),
    (HEIGHTS, "altitude_m,gps_lon,gps_lat,tree_height\n300,14,49,12\n", (14, 49, 300)),
    (HEIGHTS, "id,lon,lat,name\n17,14,49,oak\n", (14, 49, 0)),
    (HEIGHTS, "10 50 300\n", (10, 50, 300)),
    ((*HEIGHTS, "--columns", "lon,lat"), "lon,lat,trees\n14,49,300\n", (14, 49, 0)),
    (ZONE, "lon,lat,height,year\n14,49,high,2024\n", (14, 49)),
    (ZONE, "gps_lat,gps_lon,lat_err,lon_err\n49,14,0.5,0.7\n", (14, 49)),
    (ZONE, "POINT_X,POINT_Y,a,b\n14.5,49.5,15.5,20.5\n", (14.5, 49.5)),
    (ZONE, "centroid_x,centroid_y,name\n14.5,49.5,oak\n", (14.5, 49.5)),
    (ZONE, "7,Brno,16.6,49.2\n", (16.6, 49.2)),
    (ZONE, "14 50.5 300.2\n", (14, 50.5)),
    (ZONE, "#1 14.5 50.25\n", (14.5, 50.25)),
    (ZONE, "lon lat name\n14.5 50.25 Old Town\n", (14.5, 50.25)),
    (ZONE, "x,y,400.5,410.5\n14.5,50.25,1,2\n", (14.5, 50.25)),
    (ZONE, "lat;lon\n50 15 N;14 30 00\n", (14.5, 50.25)),
    (WORLD, "lon,lat,size\n14,49,M\n14.5,50,S\n", (14.5, 50)),
    (WORLD, "lat,ns,lon,ew\n33.25,N,70.5,E\n", (70.5, 33.25)),
    (WORLD, "lat,ns,lon,ew\n-33.25,S,-70.5,W\n", (-70.5, -33.25)),
    (WORLD, "Latitude (N),Longitude (W)\n40.25,-105.5\n", (-105.5, 40.25)),
    ((*WORLD, "--columns", "2,3"), '"lon" "lat"\n"1" 14.5 50.25\n', (14.5, 50.25)),
]


@pytest.mark.parametrize(("arguments", "table", "point"), READ, ids=[case[1] for case in READ])
def test_what_the_evidence_settles_is_read(cli, arguments, table, point):
    assert holds(cli(*arguments, stdin=table).stdout.splitlines()[-1], by_proj(arguments, *point))


@pytest.mark.parametrize(
    ("options", "table"),
    [
        ((), "epoch,lon,lat\n2024,10,50\n"),
        (("--columns", "lon,lat,,when"), "lon,lat,when\n10,50,2024\n"),
        (("--epoch", "2024"), "lon,lat,t\n10,50,noon\n"),
        (("--epoch", "2024"), "lon,lat,t\n10,50,2000\n10,50,\n"),
    ],
)
def test_a_time_needs_no_height(cli, options, table):
    row = cli(*TIMES, *options, stdin=table).stdout.splitlines()[-1]
    assert holds(row, by_proj(TIMES, 10, 50, 0, 2024)[:2])


REFUSED = [
    (HEIGHTS, "lon,lat,depth\n14,49,30\n", '"depth"'),
    (HEIGHTS, "lon,lat,height_ft\n14,49,300\n", '"height_ft"'),
    (HEIGHTS, "lon,lat,h,H\n14,49,300,260\n", '"h" or "H"'),
    (HEIGHTS, "lon,lat,height\n14,49,300 m\n", '"300 m"'),
    (HEIGHTS, "14 49 oak 300\n", "column 4"),
    (TIMES, "lon,lat,date\n10,50,2024-05-01\n", '"date"'),
    (TIMES, "10 50 2024\n", "column 3"),
    (TIMES, "lon,lat,t\n10,50,2024\n10,50,60431\n", "line 3: the time 60431"),
    ((*TIMES, "--columns", "1,2,3,4"), "10 50 0 1700000000\n", "decimal year"),
    (WORLD, "lat,a,lon,b\n" + "33.25,N,70.5,E\n" * 20_000 + "33.25,South,70.5,E\n", 'line 20002: "South"'),
    (WORLD, "LatitudeRef,note,n,Latitude,Longitude\nS,a,1,33.25,70.5\n", "hemisphere"),
    (WORLD, "70.5 33.25 W\n", "hemisphere"),
    (WORLD, "33.25,70.5,N,E\n", "hemisphere"),
    (WORLD, "Latitude [°S],Longitude [°E]\n33.25,70.5\n", "minus sign"),
    (WORLD, "14 E 50 N\n", "expected 2 to 4 numbers"),
    (WORLD, "N 50 05 E 14 25\n", "more numbers"),
    (WORLD, "14 25.5 50 05.2\n", "minutes"),
    (WORLD, "lat,min,lon,min\n50,5.2,14,25.5\n", "minutes"),
    (WORLD, "# lat lon\n50.25 14.5 300\n", "latitude first"),
    (WORLD, "   lon    lat\n0  14.5  50.25\n", "--columns 2,3"),
    (WORLD, "lon lat name\n1 14.5 50.25 oak\n", "--columns 2,3"),
    (WORLD, "lon,lat,note\n0,14.5,50.25,\n1,14.6,50.3,\n", "--columns 2,3"),
    (WORLD, "lon\tlat\n1\t14.5\t50.25\n", "--columns 2,3"),
    (WORLD, "lon lat name\n1 14.5 50.25 oak\n2 14.6 50.3\n", "--columns 2,3"),
    (WORLD, "lon lat\n14 49\n14 25 50 05\n", "line 3"),
    (WORLD, "Breite,Laenge,img_x,img_y\n50.25,14.5,3,4\n", '"Breite"'),
    (WORLD, "Breite,Laenge,sigma_lat,sigma_lon\n50.25,14.5,0.1,0.2\n", "--columns 1,2"),
    (FROM_ZONE, "x,y,Ost,Nord\n3,4,464000.5,5566000.25\n", '"Ost"'),
    (WORLD, "1 14 49\n2 15 49\n", "number the points"),
    (WORLD, "17,14.5,50.25\n", "number the points"),
    (WORLD, "2024-05-01 12:30:00 14.5 50.25\n", "number the points"),
    (FROM_ZONE, "101,5566000,464000,300\n", "number the points"),
    (WORLD, "Brno 16.6 49.2\nRoute 66 14.5 50.25\n", "more numbers"),
    (WORLD, "2024 5 Brno 16.6 49.2\n", "more numbers"),
]


@pytest.mark.parametrize(("arguments", "table", "cause"), REFUSED, ids=[case[1][:40] for case in REFUSED])
def test_what_it_does_not_settle_is_refused(cli, arguments, table, cause):
    message = cli(*arguments, stdin=table, status=2).stderr
    assert cause in message
    assert "--columns" in message


@pytest.mark.parametrize(
    "table",
    [
        'n,lon,lat\n"oak,14,49\npipe 5",15,49\n',
        'lon,lat,n\n14,49,"\n15,49,"\n',
        'n,lon,lat\n",14,49\n",15,49\n',
        'lon,lat,n\n,,"oak\n15,49,5"\n',
        'lon,lat,"n\n15,49,5"\n16,49,x\n',
    ],
)
def test_a_stray_quote_hides_no_row(cli, table):
    assert "quotation mark" in cli(*WORLD, stdin=table, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "table", "warning"),
    [
        (HEIGHTS, "lon,lat,z\n14,49,1\n14,49,\n14,49,NA\n", "at height 0: 2, the first on line 3"),
        (HEIGHTS, "lon,lat,z (ft)\n14,49,1\n", "unit of the source CRS"),
        (FROM_ZONE, "Easting (km),Northing (km)\n500.1,5500.2\n", "source CRS, which is m"),
        (job(32118, 4269), "x_ft,y_ft\n990000,200000\n", "source CRS, which is m"),
        (job(4269, 2263, "--inverse"), "X (m),Y (m)\n301000,61000\n", "source CRS, which is us-ft"),
        (job("4269+6360", "4269+5703"), "lon,lat,height_m\n-74,41,9\n", "source CRS, which is us-ft"),
        (ZONE, "lon_rad,lat_rad\n0.25,0.85\n", "source CRS, which is degrees"),
        (WORLD, 'n,lon,lat\n"oak,14,49\n",15,49\n', "look like rows"),
        (WORLD, "14 49\n#12 15 49\n", "look like rows were copied as text: 1, the first on line 2"),
        (TIMES, "lon,lat,t\n10,50,2024\n10,50,\n", "without one: 1"),
        ((*HEIGHTS, "--columns", "1,2"), "lon,lat,height\n14,49,300\n", "needs heights"),
        ((*WORLD, "--columns", "3,1"), "Breite,a,Laenge\n33.25,S,70.5\n", "S or W"),
        ((*WORLD, "--columns", "2,1"), "lat,lon (W)\n33.25,70.5\n", "minus sign"),
        (WORLD, "14.5,50.25 base\nBase,,,14.5,50.25\nlon,lat\n14,49\n", "title"),
        (WORLD, "n,lon,lat\na,,\nb,14,49\n", "1 of 2 rows have no point; the first is at line 2"),
    ],
)
def test_what_is_passed_over_is_reported(cli, arguments, table, warning):
    assert warning in cli(*arguments, stdin=table).stderr


def test_units_that_agree_with_the_crs_give_no_warning(cli):
    table = "X (US ft),Y (US ft),Z (ft)\n990000,200000,30\n"
    assert cli(*job("2263+6360", "26918+5703"), stdin=table).stderr == ""


def random_table(draw):
    """A table with some of the habits of real ones, and for each row of data its line and its point."""
    separator = draw.choice(",,;\t| ")
    names = draw.choice([("lon", "lat"), ("X", "Y"), ("stop_lon", "stop_lat"), ("Laenge", "Breite"), None])
    columns = ["x", "y"] if names is None else draw.sample(["x", "y"], 2)
    for extra in draw.sample(["id", "note", "value", "x_err y_err", "letters"], draw.randrange(3)):
        at = draw.choice([0, len(columns)]) if names or extra in ("id", "note") else len(columns)
        columns[at:at] = extra.split() if extra != "letters" else ["ns", "ew"]
    row_names = names is not None and draw.random() < 0.15
    notes = ["oak", "old oak", '"oak', 'pipe 5"', '"', '"a, b"', '"a\nb"', "#12", "Route 66", "", "NA", "E"]
    lines = draw.sample(["Survey of May", "# x and y", ""], draw.randrange(2))
    if names:
        titles = {"x": names[0], "y": names[1]}
        lines.append(separator.join(titles.get(column, column) for column in columns))
    points = {}
    for index in range(1, draw.randint(2, 7)):
        x, y = (round(draw.uniform(1, 80), 3) * draw.choice([1, -1]) + 0.0004 for _ in range(2))
        cells = {"id": index, "note": draw.choice(notes), "value": 300.5, "x_err": 0.5, "y_err": 0.7}
        cells |= {"x": f"{x:.4f}", "y": f"{y:.4f}", "ns": "NS"[y < 0], "ew": "EW"[x < 0]}
        if "ns" in columns:
            cells |= {"x": f"{abs(x):.4f}", "y": f"{abs(y):.4f}"}
        row = [index] * row_names + [cells[column] for column in columns]
        lines.append(separator.join(map(str, row)))
        points["\n".join(lines).count("\n")] = (x, y)
    return "\n".join(lines) + "\n", points


def test_no_row_of_a_generated_table_stays_behind(build):
    draw = random.Random(16)
    # The job doubles x and y, and needs no look-up.
    command = [build / "bin/warpsmith", "transform", "--backend", "reference", "--pipeline"]
    command.append("+proj=affine +s11=2 +s22=2")
    count = 3000 if os.environ.get("WARPSMITH_THOROUGH") else 300
    read = 0
    for _ in range(count):
        table, points = random_table(draw)
        result = subprocess.run(command, input=table, capture_output=True, text=True, check=False)
        if result.returncode == 2:
            assert re.search(r"line \d+: ", result.stderr), table
            continue
        assert result.returncode == 0, table
        read += 1
        after, titles = result.stdout.splitlines(), re.findall(r"down to line (\d+)", result.stderr)
        for line, (x, y) in points.items():
            rows = " ".join(after[max(line - 1, 0) : line + 1])
            reported = "quoted cells" in result.stderr or any(int(last) > line for last in titles)
            assert holds(rows, (2 * x, 2 * y)) or reported, table
    assert read > count / 3


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ([np.array([[14, 49, 2**53 + 1]])], "would round, at index 0 in column 3"),
        ([np.asfortranarray(np.array([[14, 49, 0], [14, 49, 2**64 - 1]], np.uint64))], "at index 1"),
        ([np.zeros((3, 2)), np.zeros((3, 2))], "second array"),
        ([np.zeros((0, 2)), np.zeros((3, 2))], "second array"),
        ([np.zeros((2, 3)).T, np.zeros((3, 2))], "second array"),
    ],
)
def test_an_array_loses_nothing(cli, tmp_path, arrays, cause):
    with (tmp_path / "in.npy").open("wb") as file:
        for array in arrays:
            np.save(file, array)
    assert cause in cli(*WORLD, tmp_path / "in.npy", "-o", tmp_path / "out.npy", status=2).stderr
    assert not (tmp_path / "out.npy").exists()


def test_an_array_that_becomes_text_keeps_its_other_columns(cli, tmp_path):
    np.save(tmp_path / "in.npy", [[2**53, 14, 49]])
    row = cli(*WORLD, tmp_path / "in.npy", "--columns", "2,3", "--format", "text").stdout
    assert row.startswith(f"{2**53} ")
    assert holds(row, by_proj(WORLD, 14, 49))
