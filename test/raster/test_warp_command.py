"""`warpsmith warp`. Most tests call its module, which saves starting Python for each."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
from affine import Affine
from rasterio.control import GroundControlPoint
from rasterio.enums import ColorInterp

import warpsmith
from warpsmith import _raster_files, _warp_command, raster

sys.path.append(str(Path(__file__).parent))
from raster_scenes import ARCTIC, UTM, WORLD, Grid, image

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def create(pixels, grid=UTM, name="in.tif", **profile):
    count, height, width = pixels.shape
    profile = {"crs": grid.crs, "transform": Affine(*grid.transform), "dtype": pixels.dtype} | profile
    dataset = rasterio.open(name, "w", "GTiff", width, height, count, **profile)
    dataset.write(pixels)
    return dataset


def warp(*words):
    _warp_command.main(["in.tif", "out.tif", *map(str, words)])
    return rasterio.open("out.tif")


def in_memory(pixels, grid, output, **keywords):
    result = np.ma.zeros((output.count, *output.shape), pixels.dtype)
    grids = {"src_crs": grid.crs, "dst_crs": output.crs, "dst_transform": output.transform}
    return raster.reproject(pixels, result, grid.transform, **grids, **keywords)[0]


def test_all_that_describes_the_pixels_is_kept(command):
    pixels = image((2, *UTM.shape), "int16", -1)
    with create(pixels, nodata=-1, compress="zstd", predictor=2, bigtiff="yes") as source:
        source.update_tags(AUTHOR="Åsa <a&b>", AREA_OR_POINT="Point")
        source.update_tags(ns="IMAGERY", CLOUDCOVER="3")
        source.update_tags(ns="xml:XMP", **{"<note by": '"me"/>'})
        source.update_tags(2, WAVELENGTH="665", STATISTICS_MEAN="60")
        source.descriptions, source.units = ("green", "red"), ("K", None)
        source.scales, source.offsets = (0.5, 2), (1, -3)
        source.build_overviews([2])
    assert command("warp", "in.tif", "out.tif", "--to", "EPSG:3857", "-r", "cubic").stderr == ""
    assert sorted(os.listdir()) == ["in.tif", "out.tif"]
    with rasterio.open("in.tif") as source, rasterio.open("out.tif") as output:
        for name in (
            "descriptions",
            "units",
            "scales",
            "offsets",
            "nodata",
            "dtypes",
            "compression",
            "colorinterp",
        ):
            assert getattr(output, name) == getattr(source, name), name
        assert (output.tags(), output.tags(ns="IMAGERY")) == (source.tags(), {"CLOUDCOVER": "3"})
        assert output.tags(ns="xml:XMP") == {"xml:XMP": '<note by="me"/>'}
        assert (output.tags(2), output.overviews(1), output.crs.to_epsg()) == (
            {"WAVELENGTH": "665"},
            [2],
            3857,
        )
        assert np.array_equal(
            output.read(), in_memory(pixels, UTM, output, src_nodata=-1, resampling="cubic").data
        )


def test_small_windows_give_the_whole_images_bits(monkeypatch):
    monkeypatch.setattr(_raster_files, "_WRITTEN_BYTES", 1)
    monkeypatch.setattr(_raster_files, "_READ_BYTES", 20000)
    pixels = image((1, *WORLD.shape))
    create(pixels, WORLD).close()
    output = warp("--to", ARCTIC.crs, "--bounds", -4e6, -4e6, 4e6, 4e6, "--size", "300,280", "-r", "lanczos")
    assert (output.shape, output.bounds) == ((280, 300), pytest.approx((-4e6, -4e6, 4e6, 4e6)))
    assert np.array_equal(output.read(), in_memory(pixels, WORLD, output, resampling="lanczos"))


def test_a_colour_table():
    with create(image((1, *UTM.shape), "uint8")) as source:
        source.write_colormap(1, {index: (index, 0, 255 - index, 255) for index in range(256)})
    assert warp("--to", "EPSG:4326").colormap(1) == rasterio.open("in.tif").colormap(1)
    with pytest.raises(warpsmith.InvalidInput, match="colour table"):
        warp("--to", "EPSG:4326", "-r", "bilinear")


@pytest.mark.parametrize("kind", ["mask", "alpha", "none"])
def test_what_has_no_data_stays_hidden(kind):
    pixels = image((3, *UTM.shape), "uint8")
    hidden = image(UTM.shape, seed=1) < (0 if kind == "none" else 20)
    alpha = np.where(hidden, 0, 255).astype("uint8")
    with create(np.vstack([pixels, [alpha]]) if kind == "alpha" else pixels) as source:
        if kind == "mask":
            source.write_mask(alpha)
    output = warp("--to", "EPSG:3857", "-r", "bilinear")
    assert (ColorInterp.alpha in output.colorinterp) == (kind == "alpha")
    masked = np.ma.array(pixels[[0] * output.count], mask=[hidden] * output.count)
    wanted, result = in_memory(masked, UTM, output, resampling="bilinear")[0], output.read(1, masked=True)
    assert np.array_equal(result.mask, wanted.mask)
    assert np.array_equal(result.data, wanted.data)


def test_like_and_from():
    create(image((1, *UTM.shape)), crs=None).close()
    model = Grid.over("EPSG:4326", (12.5, 50.6, 13, 51), (30, 40))
    create(np.zeros((1, 30, 40), "uint8"), model, "model.tif").close()
    output = warp("--from", UTM.crs, "--like", "model.tif", "--nodata", "nan", "--co", "COMPRESS=LZW")
    assert (output.shape, output.transform, output.crs) == (model.shape, Affine(*model.transform), model.crs)
    assert (np.isnan(output.nodata), output.compression.name) == (True, "lzw")


def test_a_crs_that_geotiff_cannot_express_and_then_one_that_it_can():
    create(image((1, *UTM.shape))).close()
    assert "Equal Earth" in warp("--to", "+proj=eqearth +lon_0=13").crs.to_wkt(version="WKT2_2019")
    assert warp("--to", "WGS 84 / Pseudo-Mercator").crs.to_epsg() == 3857
    assert sorted(os.listdir()) == ["in.tif", "out.tif"]


def test_what_may_mislead_gets_a_warning(command):
    create(image((1, *UTM.shape)), crs="EPSG:32633+5773").close()
    said = command("warp", "in.tif", "out.png", "--to", "EPSG:4979", "--co", "COMPRES=ZSTD").stderr
    for words in ("still count from EGM96", "will be a GeoTIFF", "COMPRES"):
        assert words in said


POINTS = [GroundControlPoint(row, column, column, -row) for row, column in [(0, 0), (9, 0), (0, 9)]]


@pytest.mark.parametrize(
    ("profile", "words", "message"),
    [
        ({"transform": Affine(1, 2, 3, 2, 4, 5)}, [], "singular"),
        ({}, ["--bounds", "0,0,1000,1000"], "does not overlap in.tif"),
        ({}, ["--resolution", "0.01"], "the output would have 17"),
        ({}, ["--resolution", "1e-9"], "out of range"),
        ({}, ["--resolution", "0"], "positive"),
        ({}, ["--nodata", "-1"], "uint8"),
        ({"crs": None}, [], "give it with --from"),
        ({"transform": None}, [], "does not say where its pixels lie"),
        ({"transform": None, "gcps": POINTS}, [], "ground control points"),
        ({"dtype": "int64"}, [], "holds int64"),
        ("cut short", [], "in.tif"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_output_alone(profile, words, message):
    create(image((1, *UTM.shape), "uint8"), **{} if profile == "cut short" else profile).close()
    if profile == "cut short":
        os.truncate("in.tif", 30000)
    Path("out.tif").write_text("old")
    with pytest.raises(warpsmith.Error, match=message):
        warp("--to", "EPSG:3857", *words)
    assert (sorted(os.listdir()), Path("out.tif").read_text()) == (["in.tif", "out.tif"], "old")


def test_a_disk_that_is_full_by_the_time_of_closing_leaves_no_output(build):
    create(image((1, *UTM.shape)), nodata=0).close()
    result = subprocess.run(
        [sys.executable, "-m", "warpsmith", "warp", "in.tif", "out.tif", "--to", "EPSG:3857"],
        env=os.environ | {"PYTHONPATH": str(build / "python"), "WARPSMITH_CACHE_DIR": ""},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (250000, 250000)),
        check=False,
    )
    assert (result.returncode, os.listdir()) == (2, ["in.tif"])


def test_the_cpp_program_names_the_extra(cli):
    assert "warpsmith[raster]" in cli("warp", "a.tif", "b.tif", "--to", "EPSG:3857", status=2).stderr


def test_a_file_ten_times_the_size_takes_the_same_memory(build):
    script = "import sys, warpsmith._warp_command as c; c.main(sys.argv[1:])\n"
    script += "print(open('/proc/self/status').read())"
    environment = os.environ | {"PYTHONPATH": str(build / "python")}

    def peak(side):
        grid = UTM.zoomed(side / 220)
        profile = {"crs": grid.crs, "transform": Affine(*grid.transform), "tiled": True, "nodata": 0}
        # It has no blocks on disk, and reads as zeros.
        rasterio.open(
            "in.tif", "w", "GTiff", side, side, 1, dtype="float64", sparse_ok=True, **profile
        ).close()
        words = [
            sys.executable,
            "-c",
            script,
            "in.tif",
            "out.tif",
            "--to",
            "EPSG:3857",
            "--co",
            "SPARSE_OK=YES",
        ]
        return int(subprocess.check_output(words, env=environment, text=True).split("VmHWM:")[1].split()[0])

    assert peak(7000) < 1.1 * peak(2200)
