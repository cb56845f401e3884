"""Grids from the command line: PROJ's test vectors, compression, warnings and damaged files."""

import json
import os
import struct
from pathlib import Path

import pytest

CUDA = pytest.param("cuda", marks=pytest.mark.gpu)
# PROJ's vectors for these were made with files of its source tree: a thinned egm96_15.gtx, and one not given.
OTHER_FILES = ("egm96_15.gtx", "test_nodata.gtx")


def write_gtx(path, height_at, rows=40, columns=50):
    heights = [
        height_at(10 + 0.1 * column, 50 + 0.1 * row) for row in range(rows) for column in range(columns)
    ]
    path.write_bytes(struct.pack(f">4d2i{len(heights)}f", 50, 10, 0.1, 0.1, rows, columns, *heights))


@pytest.mark.parametrize("backend", ["cpu", "reference", CUDA])
def test_grid_vectors_of_proj(cli, backend):
    if "WARPSMITH_GIE_DIR" not in os.environ:
        pytest.skip("WARPSMITH_GIE_DIR is not set")
    names = ("gridshift", "geotiff_grids", "DHDN_ETRS89", "GDA", "more_builtins", "4D-API_cs2cs-style")
    files = [f"{name}.gie" for name in names]
    folder = Path(os.environ["WARPSMITH_GIE_DIR"])
    report = json.loads(cli("gie", "--json", "--backend", backend, *files, cwd=folder, status=1).stdout)
    ours = [
        each
        for each in report["operations"]
        if (
            each["file"] in files[:4]
            or any(word in each["operation"] for word in ("grids", "helmert", "cart"))
        )
        and not any(name in each["operation"] for name in OTHER_FILES)
    ]
    assert [(each["operation"], each["failures"]) for each in ours if each["failures"]] == []
    refusals = [each["refusal"] for each in ours if each["unsupported"]]
    assert refusals == []
    passed = sum(each["passed"] for each in ours)
    print(f"{backend}: {passed} passed")
    assert passed >= 223


@pytest.mark.parametrize("backend", ["cpu", CUDA])
def test_a_compressed_grid_is_applied(cli, tmp_path, backend):
    write_gtx(tmp_path / "plane.gtx", lambda lon, lat: lon + 2 * lat)
    arguments = ("compress-grid", "plane.gtx", "--max-error", "0.001", "-o", "plane.svd", "--json")
    report = json.loads(cli(*arguments, cwd=tmp_path).stdout)
    assert (report["kind"], report["nodes"], report["rank"]) == ("vertical", 2000, 2)
    assert report["worst_error"] <= 0.001
    assert report["bytes"] == (tmp_path / "plane.svd").stat().st_size
    job = ("transform", "--pipeline", "+proj=svdgridshift +grids=plane.svd", "--backend", backend)
    output = cli(*job, stdin="12.34 51.23 200", cwd=tmp_path).stdout
    assert list(map(float, output.split())) == pytest.approx([12.34, 51.23, 200 - 114.8], abs=0.001)


def test_a_failed_compression_harms_no_file(cli, tmp_path):
    write_gtx(tmp_path / "a.gtx", lambda lon, lat: lon * lat % 1)
    (tmp_path / "a.svd").write_text("earlier")
    before = (tmp_path / "a.gtx").read_bytes()
    for grid, bound, output, words in [
        ("a.gtx", "1e-12", "a.svd", "at full rank"),
        ("a.gtx", "-1", "a.svd", "positive"),
        ("b.gtx", "1", "a.svd", "b.gtx"),
        ("a.gtx", "1", "./a.gtx", "the grid itself"),
    ]:
        result = cli("compress-grid", grid, "--max-error", bound, "-o", output, cwd=tmp_path, status=2)
        assert words in result.stderr
    assert (tmp_path / "a.svd").read_text() == "earlier"
    assert (tmp_path / "a.gtx").read_bytes() == before


def test_a_damaged_grid_on_the_search_path_is_refused_by_name(cli, tmp_path):
    (tmp_path / "OSTN15_NTv2_OSGBtoETRS.gsb").write_bytes(b"NUM_OREC" + struct.pack("<2i", 11, 0))
    environment = {**os.environ, "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path)}
    job = ("transform", "--from", "EPSG:4326", "--to", "EPSG:27700")
    # Only the points that need the grid fail.
    result = cli(*job, stdin="-1.5 53\n-30 30", env=environment)
    assert ["inf" in line for line in result.stdout.splitlines()] == [True, False]
    assert "OSTN15_NTv2_OSGBtoETRS.gsb is truncated" in result.stderr
    pinned = cli(*job, "--operation", "EPSG:7710", stdin="-1.5 53", env=environment, status=2)
    assert "OSTN15_NTv2_OSGBtoETRS.gsb is truncated" in pinned.stderr


def test_a_missing_grid_is_one_warning_on_standard_error(cli):
    result = cli("transform", "--from", "EPSG:4326", "--to", "EPSG:27700", stdin="-1.5 53 100")
    assert result.stderr.count("warning") == 1
    assert "uk_os_OSTN15_NTv2_OSGBtoETRS.tif" in result.stderr
    assert list(map(float, result.stdout.split())) == pytest.approx(
        [433653.295227738, 344858.883386246, 100], abs=1e-6
    )
