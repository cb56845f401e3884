"""`warpsmith transform`: the job, its errors and its output files. Expected values come from pyproj."""

import os
import pty
import signal
import subprocess
import time

import numpy as np
import pyproj
import pytest

UTM = ("transform", "--from", "EPSG:4326", "--to", "EPSG:32631")


def expected(*columns, source=4326, target=32631):
    return np.column_stack(pyproj.Transformer.from_crs(source, target, always_xy=True).transform(*columns))


def numbers(text):
    return np.array([[float(cell) for cell in line.split()] for line in text.splitlines()])


def assert_near(actual, wanted, tolerance=1e-6):
    assert np.shape(actual) == np.shape(wanted)
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=tolerance)


def random_points(count):
    return np.random.default_rng(1).uniform((0, 40), (6, 60), (count, 2))


def as_text(points):
    return "".join(f"{x!r} {y!r}\n" for x, y in points.tolist())


@pytest.mark.parametrize("backend", ["auto", "cpu", "reference"])
def test_one_point(cli, backend):
    result = cli(*UTM, "--backend", backend, stdin="2 49\n")
    assert_near(numbers(result.stdout), [[426857.98771728, 5427937.52346492]])
    assert result.stderr == ""


def test_inverse_and_authority_axes(cli):
    result = cli(*UTM, "--inverse", "--authority-axes", stdin="426857.98771728 5427937.52346492\n")
    assert_near(numbers(result.stdout), [[49, 2]], 1e-11)


def test_digits_read_back_exactly_and_are_shortest(cli):
    rows = "0.1 500000\n0.30000000000000004 -1e-07\n1e+300 5427937.523464922\n"
    assert cli("transform", "--pipeline", "+proj=noop", stdin=rows).stdout == rows


def test_digits_are_those_of_python(cli):
    random = np.random.default_rng(0)
    values = random.uniform(-10, 10, 20_000) * 10.0 ** random.integers(-7, 19, 20_000)
    rounded = [float(f"{value:.{index % 17}e}") for index, value in enumerate(values)]
    edges = [
        np.nextafter(10.0**power, towards) for power in range(-6, 18) for towards in (0, 10.0**power, np.inf)
    ]
    texts = [repr(float(value)).removesuffix(".0") for value in (*values, *rounded, *edges)]
    rows = [f"{text} 1" for text in texts]
    padded = "".join(f"{float(text):.20e} 1.0\n" for text in texts)
    assert cli("transform", "--pipeline", "+proj=noop", stdin=padded).stdout.splitlines() == rows


def test_many_batches_keep_their_order_and_their_digits(cli):
    points = random_points(140_000)
    points[-1] = points[0]
    lines = cli(*UTM, stdin=as_text(points)).stdout
    assert_near(numbers(lines), expected(*points.T))
    assert lines.splitlines()[0] == lines.splitlines()[-1]


def test_a_geocentric_result_gains_a_z(cli):
    job = ("transform", "--from", "EPSG:4326", "--to", "EPSG:4978")
    wanted = expected([2], [49], [0], target=4978)
    assert_near(numbers(cli(*job, stdin="2 49\n").stdout), wanted)
    header, row = cli(*job, stdin='lon,lat,name\n2,"49",a\n').stdout.replace('"', "").splitlines()
    assert header == "lon,lat,z,name"
    assert_near([[float(cell) for cell in row.split(",")[:3]]], wanted)


def test_a_height_column_is_z_only_where_heights_change(cli):
    table = "lon,lat,height\n2,49,100.0\n"
    assert cli(*UTM, stdin=table).stdout.endswith(",100.0\n")
    row = cli("transform", "--from", "EPSG:4979", "--to", "EPSG:4978", stdin=table).stdout.split()[1]
    assert_near(numbers(row.replace(",", " ")), expected([2], [49], [100], source=4979, target=4978))


def test_failed_points_are_counted_and_spare_their_neighbours(cli):
    result = cli(*UTM, stdin="# note\n2 49\n2 100\nnan 49\n2 49\n")
    _, first, failed, missing, last = result.stdout.splitlines()
    assert (failed, missing, last) == ("inf inf", "nan nan", first)
    assert "1 of 3 points failed" in result.stderr
    assert "line 3" in result.stderr


@pytest.mark.parametrize("count", [40, 700])
def test_the_points_that_took_a_ballpark_operation_are_counted(cli, count):
    job = ("transform", "--from", "EPSG:4277", "--to", "EPSG:4326")
    points = np.random.default_rng(2).uniform((-15, 45), (8, 65), (count, 2))
    result = cli(*job, stdin=as_text(points))
    # A ballpark operation between geographic CRSs leaves a point where it is.
    unmoved = np.all(abs(expected(*points.T, source=4277, target=4326) - points) < 1e-9, axis=1)
    assert 0 < unmoved.sum() < count
    assert f"{unmoved.sum()} of {count} points took a ballpark" in result.stderr
    assert f"the first is at line {unmoved.argmax() + 1}\n" in result.stderr
    assert "0 of 1 points took a ballpark" in cli(*job, stdin="-2 53\n").stderr


def test_swapped_axes_are_noticed(cli):
    assert "axes swapped" in cli(*UTM, stdin="49 2\n48 3\n2 49\n").stderr
    assert cli(*UTM, stdin="49 2\n3 48\n2 49\n").stderr == ""
    assert cli(*UTM, stdin="20 49\n").stderr == ""


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (("--from", "EPSG:999999", "--to", "EPSG:4326"), "EPSG:999999"),
        (("--pipeline", "+proj=nonesuch"), "nonesuch"),
        (("--pipeline", "+proj=utm +zone=31 +bogus=1"), "bogus"),
        ((*UTM[1:], "no-such-file.csv"), "no-such-file.csv"),
        ((*UTM[1:], "-o", "no-such-folder/out.csv"), "no-such-folder"),
    ],
)
def test_a_bad_job_gives_one_message(cli, job, cause):
    result = cli("transform", *job, stdin="2 49\n", status=2)
    assert result.stdout == ""
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("rows", ["2 49\n", ""])
def test_cuda_without_a_device_does_not_fall_back(cli, tmp_path, rows):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    result = cli(*UTM, "--backend", "cuda", "-o", tmp_path / "out", stdin=rows, status=3, env=hidden)
    assert len(result.stderr.splitlines()) == 1
    assert "cuda" in result.stderr.lower()
    assert not list(tmp_path.iterdir())


def test_a_late_failure_leaves_no_file_and_harms_none(cli, tmp_path):
    rows = "2 49\n" * 70_000 + "2 oops\n"
    kept = tmp_path / "kept.txt"
    kept.write_text("precious")
    for output in (kept, tmp_path / "new.txt"):
        assert 'line 70001: "oops"' in cli(*UTM, "-o", output, stdin=rows, status=2).stderr
    assert list(tmp_path.iterdir()) == [kept]
    assert kept.read_text() == "precious"


def test_a_file_may_be_its_own_output(cli, tmp_path):
    path = tmp_path / "points.txt"
    path.write_text("2 49\n")
    cli(*UTM, path, "-o", path)
    assert_near(numbers(path.read_text()), expected([2], [49]))


def test_a_full_disk_is_an_error(cli):
    assert "No space left" in cli(*UTM, "-o", "/dev/full", stdin="2 49\n", status=2).stderr


def test_an_interrupted_run_leaves_no_file(build, tmp_path):
    command = [build / "bin/warpsmith", *UTM, "-o", tmp_path / "out.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        # A pipe holds little, so when this returns the program is past its first block, and writing.
        process.stdin.write(b"2.000000000000000000000000000 49.000000000000000000000000000\n" * 100_000)
        process.stdin.flush()
        assert len(list(tmp_path.iterdir())) == 1
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    assert not list(tmp_path.iterdir())


def test_progress_shows_on_a_terminal(build):
    screen, terminal = pty.openpty()
    command = [build / "bin/warpsmith", *UTM]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal
    ) as process:
        os.close(terminal)
        for _ in range(2):
            process.stdin.write(b"2.000000000000000000000000000 49.000000000000000000000000000\n" * 100_000)
            time.sleep(0.3)
    assert b"million points" in os.read(screen, 4096)
    os.close(screen)


def test_typed_rows_are_answered_at_once(build):
    keyboard, terminal = pty.openpty()
    with subprocess.Popen([build / "bin/warpsmith", *UTM], stdin=terminal, stdout=subprocess.PIPE) as process:
        os.close(terminal)
        for x in (2, 3):
            os.write(keyboard, f"{x} 49\n".encode())
            assert_near(numbers(process.stdout.readline().decode()), expected([x], [49]))
        os.write(keyboard, b"\x04")
        assert process.wait() == 0
    os.close(keyboard)


def check_cities(root, build, environment):
    command = [root / "examples/cities.sh", build / "bin/warpsmith"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    columns = {"delimiter": ",", "skiprows": 1, "usecols": (2, 3)}
    cities = np.loadtxt(root / "examples/cities.csv", **columns)
    assert_near(
        np.loadtxt(result.stdout.splitlines(), **columns), expected(*cities.T, source=4258, target=3035)
    )
    return result.stderr


def test_the_cities_sample_runs_on_the_cpu(root, build):
    assert "on the CPU" in check_cities(root, build, os.environ | {"CUDA_VISIBLE_DEVICES": ""})


@pytest.mark.gpu
def test_the_cities_sample_runs_on_the_gpu(root, build):
    assert "on the GPU" in check_cities(root, build, os.environ)


@pytest.mark.parametrize(
    "make",
    [
        lambda points: points,
        np.asfortranarray,
        lambda points: points.astype(">f8"),
        lambda points: points.astype(np.float32),
        lambda points: points.astype(np.int16),
        lambda points: points.reshape(7, -1, 2),
        lambda points: points[0],
        lambda points: points[:0],
    ],
)
def test_npy_keeps_its_shape(cli, tmp_path, make):
    points = make(random_points(70_000))
    np.save(tmp_path / "in.npy", points)
    cli(*UTM, tmp_path / "in.npy", "-o", tmp_path / "out.npy")
    wanted = expected(*points.reshape(-1, 2).astype(float).T).reshape(points.shape)
    assert_near(np.load(tmp_path / "out.npy"), wanted)


def test_npy_through_pipes_keeps_its_other_columns(cli, tmp_path):
    np.save(tmp_path / "in.npy", [[7, 49, 8, 2, 9]])
    (tmp_path / "out.npy").write_bytes(
        cli(*UTM, "--columns", "4,2", stdin=(tmp_path / "in.npy").read_bytes()).stdout
    )
    ((x, y),) = expected([2], [49])
    assert_near(np.load(tmp_path / "out.npy"), [[7, y, 8, x, 9]])


def test_text_becomes_npy_and_back(cli, tmp_path):
    cli(*UTM, "-o", tmp_path / "out.npy", stdin="name,lat,lon\na,49,2\n\nb,,\n")
    assert_near(np.load(tmp_path / "out.npy"), [*expected([2], [49]), [np.nan, np.nan]])
    cli(*UTM, "--inverse", tmp_path / "out.npy", "-o", tmp_path / "back.csv")
    assert_near(np.loadtxt(tmp_path / "back.csv", delimiter=","), [[2, 49], [np.nan, np.nan]], 1e-11)


@pytest.mark.parametrize(
    ("array", "keep", "cause"),
    [
        (np.zeros((2, 10)), None, "(2, 10)"),
        (np.zeros((3, 2), complex), None, "c16"),
        (np.zeros(3, "f8,f8"), None, "records"),
        (np.zeros((3, 2)), -1, "cut short"),
        (np.zeros((3, 2)), 20, "damaged"),
    ],
)
def test_unusable_npy_is_refused(cli, tmp_path, array, keep, cause):
    path = tmp_path / "in.npy"
    np.save(path, array)
    path.write_bytes(path.read_bytes()[:keep])
    assert cause in cli(*UTM, path, status=2).stderr
    assert cause.encode() in cli(*UTM, stdin=path.read_bytes(), status=2).stderr


@pytest.mark.parametrize("gap", ["nan", "NaN", ""])
@pytest.mark.parametrize("target", [32631, 28992])
def test_a_missing_height_does_not_cost_the_point(cli, tmp_path, gap, target):
    job = ("transform", "--from", 4326, "--to", target)
    table = f"lon,lat,z\n5,52,{gap}\n{gap},52,7\n"
    _, first, second = cli(*job, stdin=table).stdout.splitlines()
    place = expected([5], [52], target=target)[0]
    assert_near([float(cell) for cell in first.split(",")[:2]], place)
    assert (first.split(",")[2], second) == (gap, f"{gap},{gap},7")
    cli(*job, "-o", tmp_path / "out.npy", stdin=table)
    assert_near(np.load(tmp_path / "out.npy"), [[*place, np.nan], [np.nan, np.nan, 7]])


def test_gaps_in_an_array_spare_the_rest_of_their_rows(cli, tmp_path):
    path, nan = tmp_path / "points.npy", np.nan
    np.save(path, [[2, 49, nan, 3], [2, 49, 7, nan], [nan, 49, 7, 3]])
    cli(*UTM, path, "-o", path)
    place = expected([2], [49])[0]
    assert_near(np.load(path), [[*place, nan, 3], [*place, 7, nan], [nan, nan, 7, 3]])


def test_a_time_of_nan_takes_the_epoch(cli):
    job = ("transform", "--from", 7789, "--to", 7930, "--epoch", 2020)
    row = cli(*job, stdin="x y z t\n4e6 3e5 4.9e6 nan\n").stdout.splitlines()[1]
    wanted = expected([4e6], [3e5], [4.9e6], [2020], source=7789, target=7930)[0]
    assert_near(numbers(row), [[*wanted[:3], np.nan]])


def test_a_geocentric_result_has_its_z_even_without_a_height(cli, tmp_path):
    job, path = ("transform", "--from", 4979, "--to", 4978), tmp_path / "points.npy"
    wanted = expected([5, 5], [52, 0], [0, 0], source=4979, target=4978)
    rows = cli(*job, stdin="lon,lat,z\n5,52,\n5,0,NA\n").stdout.split("\n", 1)[1]
    assert_near(numbers(rows.replace(",", " ")), wanted)
    np.save(path, [[5, 52, np.nan], [5, 0, np.nan]])
    assert "at height 0: 2" in cli(*job, path, "-o", path).stderr
    assert_near(np.load(path), wanted)
    assert "no cell for it" in cli(*job, stdin="lon,lat,z\n5,52,1\n5,52\n", status=2).stderr


@pytest.mark.parametrize("table", ["x,y\n4e6,3e5\n", "x,y,z\n4e6,3e5,4.9e6\n4e6,3e5,\n"])
def test_geocentric_points_without_a_z_are_refused(cli, table):
    assert "need a z" in cli("transform", "--from", 4978, "--to", 4326, stdin=table, status=2).stderr
