"""The forms in which arrays come to `reproject`, and its refusals."""

import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.warp
from affine import Affine

import warpsmith
from warpsmith.raster import Plan, calculate_default_transform, reproject

sys.path.append(str(Path(__file__).parent))
from raster_scenes import MERCATOR, SCENES, UTM, WORLD, Grid, Scene, image

GRIDS = SCENES["utm"].keywords | {"resampling": "bilinear"}
LATITUDE_FIRST = warpsmith.Transformer.from_crs(4326, 3857, always_xy=False)
BANDS = image((3, *UTM.shape), "int16", nodata=-1)


def warp(source, dtype="int16", **keywords):
    destination = np.full((*np.shape(source)[:-2], *MERCATOR.shape), 5, dtype)
    assert reproject(source, destination, **GRIDS | keywords)[0] is destination
    return destination


@pytest.fixture(scope="module")
def wanted():
    return np.stack([warp(band, src_nodata=-1) for band in BANDS])


def test_each_band_is_warped_as_if_alone(wanted):
    assert np.array_equal(warp(BANDS, src_nodata=-1), wanted)
    assert np.array_equal(warp(np.stack([BANDS, BANDS[::-1]]), src_nodata=-1), [wanted, wanted[::-1]])
    pixels = np.empty((*MERCATOR.shape, 3), "int16")
    reproject(np.dstack(BANDS), pixels, **GRIDS, src_nodata=-1, interleaved=True)
    assert np.array_equal(pixels, np.dstack(wanted))


@pytest.mark.parametrize(
    "form",
    [np.asfortranarray, lambda bands: bands.astype(">i2"), lambda bands: np.repeat(bands, 2, -1)[..., ::2]],
)
def test_any_layout_of_the_source(form, wanted):
    assert np.array_equal(warp(form(BANDS), src_nodata=-1), wanted)


def test_a_view_as_the_destination_leaves_the_rest(wanted):
    canvas = np.full((3, 240, 500), 7, "int16")
    reproject(BANDS, canvas[:, 5:235, 10:490:2], **GRIDS, src_nodata=-1)
    assert np.array_equal(canvas[:, 5:235, 10:490:2], wanted)
    canvas[:, 5:235, 10:490:2] = 7
    assert (canvas == 7).all()


def test_a_destination_may_share_memory_with_the_source(wanted):
    canvas = np.zeros(wanted.shape, "int16")
    canvas[:, :220, :220] = BANDS
    assert np.array_equal(reproject(canvas[:, :220, :220], canvas, **GRIDS, src_nodata=-1)[0], wanted)


def test_a_south_up_source(wanted):
    south_up = Affine(*UTM.transform) @ Affine(1, 0, 0, 0, -1, 220)
    result = warp(BANDS[:, ::-1], src_nodata=-1, src_transform=south_up)
    assert (abs(result - wanted) > 1).mean() < 1e-3


def test_masks_do_what_no_data_does(wanted):
    destination = np.ma.zeros(wanted.shape, "int16")
    reproject(np.ma.masked_equal(BANDS, -1), destination, **GRIDS)
    assert np.array_equal(destination.filled(-1), wanted)
    missing = np.empty(wanted.shape, bool)
    assert np.array_equal(warp(BANDS, src_mask=BANDS == -1, dst_mask=missing, dst_nodata=-1), wanted)
    assert np.array_equal(missing, wanted == -1)


def test_a_mosaic_keeps_what_was_there(wanted):
    assert np.array_equal(
        warp(BANDS, src_nodata=-1, init_dest_nodata=False), np.where(wanted == -1, 5, wanted)
    )


def test_another_type_of_destination(wanted):
    floats = warp(BANDS, "float32", src_nodata=-1, dst_nodata=np.nan)
    assert np.array_equal(np.nan_to_num(np.floor(floats + 0.5), nan=-1), wanted)


def test_nan_and_infinity_are_values_unless_declared():
    source = np.ones(UTM.shape, np.float32)
    source[50, 50], source[150, 150] = np.nan, -np.inf
    result = warp(source, "float32")
    assert 3 <= np.isnan(result).sum() <= 6
    assert 3 <= np.isneginf(result).sum() <= 6


@pytest.mark.parametrize("src_alpha", [0, 4])
def test_alpha_bands(src_alpha, wanted):
    alpha = np.where(BANDS[:1] == -1, 0, 255).astype("uint8")
    source = np.concatenate([BANDS[[0, 0, 0]].astype("uint8"), alpha])
    result = np.ones((4, *MERCATOR.shape), "uint8")
    keywords = {"src_alpha": 4} if src_alpha else {"src_nodata": 255, "dst_nodata": 0}
    reproject(source if src_alpha else source[:3], result, **GRIDS, **keywords, dst_alpha=4)
    assert np.array_equal(result[2], np.maximum(wanted[0], 0))
    assert np.array_equal(result[3], np.where(wanted[0] == -1, 0, 255))


@pytest.mark.default_toolchain
def test_without_a_destination_the_grid_is_rasterios():
    keywords = {"src_transform": Affine(*UTM.transform), "src_crs": UTM.crs, "dst_crs": "EPSG:4326"}
    (ours, transform), (theirs, own) = (
        call(BANDS[0], **keywords, src_nodata=-1, tolerance=0)
        for call in (reproject, rasterio.warp.reproject)
    )
    assert transform.almost_equals(own, 1e-9)
    assert ours.shape == theirs.shape
    assert (ours != theirs).mean() < 1e-3
    assert np.array_equal(reproject(BANDS[0], **keywords, src_nodata=-1, masked=True)[0].mask, ours == -1)


def test_rasterios_bands(tmp_path, wanted):
    def created(name, grid):
        profile = {
            "count": 3,
            "dtype": "int16",
            "nodata": -1,
            "crs": grid.crs,
            "transform": Affine(*grid.transform),
        }
        return rasterio.open(tmp_path / name, "w+", height=grid.shape[0], width=grid.shape[1], **profile)

    with created("in.tif", UTM) as source, created("out.tif", MERCATOR) as output:
        source.write(BANDS)
        reproject(
            rasterio.band(source, 2), rasterio.band(output, 1), resampling=rasterio.warp.Resampling.bilinear
        )
        assert np.array_equal(output.read(1), wanted[1])


@pytest.mark.parametrize("method", ["nearest", "bilinear", "cubic", "lanczos", "average"])
def test_a_source_of_one_pixel(method):
    scene = Scene(Grid.over(UTM.crs, (0, 0, 10, 10), (1, 1)), Grid.over(UTM.crs, (-10, 0, 20, 10), (1, 6)))
    result, _ = reproject(np.full((1, 1), 3.0), np.ones((1, 6)), **scene.keywords, resampling=method)
    assert result.tolist() == [[0, 0, 3, 3, 0, 0]]


def test_the_mean_of_the_world():
    source, scene = (
        image(WORLD.shape, "float64"),
        Scene(WORLD, Grid.over(WORLD.crs, (-180, -90, 180, 90), (1, 1))),
    )
    assert reproject(source, np.ones((1, 1)), **scene.keywords, resampling="average")[0] == pytest.approx(
        source.mean()
    )


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"src_transform": (1, 2, 0, 2, 4, 0)}, "singular"),
        ({"dst_transform": (np.nan, 0, 0, 0, 1, 0)}, "not finite"),
        ({"src_transform": (3e5, 500, 0, 5.71e6, 0, -500)}, "GDAL's order"),
        ({"src_transform": None}, "src_transform is missing"),
        ({"src_crs": rasterio.CRS()}, "src_crs is missing"),
        ({"src_nodata": 0.5}, "0.5 is not a number that int16 can hold"),
        ({"dst_nodata": np.nan}, "nan is not a number that int16 can hold"),
        ({"resampling": rasterio.warp.Resampling.mode}, "resampling is 'mode'"),
        ({"gcps": [1]}, "not by gcps"),
        ({"CUTLINE": "x"}, "no option CUTLINE"),
        ({"scale": (0, 1)}, "must be positive"),
        ({"source": BANDS[:2]}, r"bands have the shape \(2,\)"),
        ({"source": BANDS.astype("int64")}, "the source is int64"),
        ({"source": BANDS[0, 0]}, "rows and columns"),
        ({"src_mask": np.ones((3, 3))}, "mask has the shape"),
        ({"destination": np.broadcast_to(np.int16(0), (3, 9, 9))}, "read-only"),
        ({"transformer": LATITUDE_FIRST}, "give it or them"),
        ({"transformer": LATITUDE_FIRST, "src_crs": None, "dst_crs": None}, "longitude first"),
    ],
)
def test_refusals(keywords, words):
    with pytest.raises(warpsmith.Error, match=words):
        reproject(**{"source": BANDS, "destination": np.empty((3, 9, 9), "int16")} | GRIDS | keywords)


@pytest.mark.parametrize("pair", [(4326, 25832), (25832, 4326), (3035, 25832), (25832, 3035)])
def test_a_transformer_with_y_first_is_refused(pair):
    transformer = warpsmith.Transformer.from_crs(*pair, always_xy=False)
    with pytest.raises(warpsmith.InvalidInput, match="easting or longitude first"):
        calculate_default_transform(None, None, 9, 9, 9, 50, 10, 51, transformer=transformer)
    with pytest.raises(warpsmith.InvalidInput, match="easting or longitude first"):
        Plan((9, 9), (9, 9), **GRIDS | {"src_crs": None, "dst_crs": None}, transformer=transformer)


def test_a_plans_refusals():
    with pytest.raises(warpsmith.InvalidInput, match="no part of a destination"):
        Plan(UTM.shape, MERCATOR.shape, **GRIDS, window=(200, 0, 50, 50))
    with pytest.raises(warpsmith.InvalidInput, match="too many for one plan"):
        Plan(UTM.shape, (10**7, 10**7), **GRIDS)
    with pytest.raises(warpsmith.InvalidInput, match="but the plan reads"):
        Plan(UTM.shape, MERCATOR.shape, **GRIDS).apply(BANDS[:, :9, :9], src_window=(0, 0, 9, 9))
