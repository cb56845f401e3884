"""A pixel's bits depend on nothing but the job and the source. The file needs only NumPy and pyproj."""

import hashlib
import itertools
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from warpsmith import raster

sys.path.append(str(Path(__file__).parent))
from raster_scenes import HORIZONS, METHODS, SCENES, image, photograph

pytestmark = pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning")


def plan_for(scene, method, **keywords):
    return raster.Plan(
        scene.source.shape, scene.destination.shape, **scene.keywords, resampling=method, **keywords
    )


def random_windows(shape, random):
    rows, columns = ([0, *np.unique(random.integers(1, side, 3)), side] for side in shape)
    for (top, bottom), (left, right) in itertools.product(
        itertools.pairwise(rows), itertools.pairwise(columns)
    ):
        yield raster.Window(left, top, right - left, bottom - top)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("zoom", [1.3, 0.31])
@pytest.mark.parametrize("name", [*SCENES, *HORIZONS])
def test_a_tiling_gives_the_whole_images_bits_from_its_source_windows(name, zoom, method):
    scene = (SCENES | HORIZONS)[name].zoomed(zoom)
    source = (
        photograph(scene.source, "f4", -9999) if name in HORIZONS else image(scene.source.shape, nodata=-9999)
    )
    whole = plan_for(scene, method, num_threads=1).apply(source, src_nodata=-9999, num_threads=1)
    for window in random_windows(whole.shape, np.random.default_rng(len(name) + len(method))):
        plan = plan_for(scene, method, window=window, num_threads=3)
        parts = [source[part.toslices()] for part in plan.source_parts] or [source[:0, :0]]
        tile = plan.apply(np.hstack(parts), src_nodata=-9999, num_threads=3)
        assert tile.tobytes() == whole[window.toslices()].tobytes(), window


@pytest.mark.parametrize("method", ["nearest", "bilinear"])
def test_the_source_window_of_one_pixel_holds_the_neighbours_of_a_hole(method):
    scene = HORIZONS["a whole disk"]
    source = photograph(scene.source, "f4", -9999)
    whole = plan_for(scene, method).apply(source, src_nodata=-9999)
    columns, rows = np.nan_to_num(scene.positions()).astype(int).clip(0, 239)
    filled = np.argwhere((source[rows, columns] == -9999) & (whole != -9999))
    assert len(filled) > 1000
    for row, column in filled[::50]:
        plan = plan_for(scene, method, window=(column, row, 1, 1))
        assert plan.apply(source[plan.source_window.toslices()], src_nodata=-9999) == whole[row, column]


def test_a_source_window_is_small_even_across_the_seam():
    plan = plan_for(SCENES["polar"], "cubic", window=(20, 20, 10, 10))
    assert plan.source_window.width < 60
    assert plan.source_window.height < 40
    western, eastern = plan.source_parts
    assert (western.col_off + western.width, eastern.col_off) == (720, 0)


def test_a_plan_pickles():
    scene = SCENES["utm"]
    plan, source = plan_for(scene, "cubic", window=(5, 6, 70, 80)), image(scene.source.shape)
    assert np.array_equal(pickle.loads(pickle.dumps(plan)).apply(source), plan.apply(source))


def cases(count):
    """Plans with sources and keywords, which between them use every part of the kernels."""
    types = ["float32", "uint16", "float64", "uint8", "int32", "int16", "uint32", "int8"]
    for index in range(count):
        scene = [*SCENES.values()][index % 7].zoomed(0.4 if index // 5 % 2 else 1.2)
        dtype = np.dtype(types[index % 8])
        nodata = [np.nan if dtype.kind == "f" else 50, 50, None][index % 3]
        source = image((1 + index % 3 % 2, *scene.source.shape), dtype, nodata)
        if dtype.kind == "f":
            source[:, ::17, ::13] = [np.inf, np.nan, 1e-42][index % 3]
        window = (3, 5, scene.destination.shape[1] - 4, scene.destination.shape[0] - 7)
        plan = plan_for(scene, METHODS[index % 5], window=window)
        destination = np.ones((len(source), window[3], window[2]), types[(index + index // 16) % 8])
        arrays = {"source": source, "destination": destination}
        if index % 4 == 3:
            arrays |= {
                "src_mask": image(source.shape, seed=1) < 12,
                "dst_mask": np.ones(destination.shape, bool),
            }
        if interleaved := index % 6 == 4:
            arrays = {name: np.moveaxis(each, 0, 2).copy() for name, each in arrays.items()}
        keywords = {"src_nodata": nodata, "dst_nodata": 60, "interleaved": interleaved}
        yield plan, arrays, keywords | {"init_dest_nodata": index % 9 != 8}
    for index in range(count // 5):
        scene = [*HORIZONS.values()][index % 3].zoomed(0.4 if index > 4 else 1.2)
        source = np.stack([photograph(scene.source, types[index % 4], 0)] * (1 + index % 2))
        arrays = {
            "source": source,
            "destination": np.ones((len(source), *scene.destination.shape), source.dtype),
        }
        is_masked = index % 3 == 1
        if is_masked:
            arrays["src_mask"] = source == 0
        yield plan_for(scene, METHODS[index % 4]), arrays, {"src_nodata": None if is_masked else 0}


def digest(count):
    total = hashlib.sha256()
    for plan, arrays, keywords in cases(count):
        total.update(plan.apply(**arrays, **keywords).tobytes())
    return total.hexdigest()


@pytest.mark.parametrize("isa", ["avx2", "baseline"])
def test_other_instruction_sets_give_the_same_bits(isa):
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "WARPSMITH_CPU_ISA": isa,
    }
    script = "import test_raster_bits; print(test_raster_bits.digest(10))"
    assert subprocess.check_output(
        [sys.executable, "-c", script], env=environment, text=True
    ).strip() == digest(10)


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_gpu_gives_the_same_bits(library):
    xp = __import__(library)
    for index, (plan, arrays, keywords) in enumerate(cases(40 if library == "cupy" else 8)):
        uploaded = {
            name: xp.asarray(each, **{"device": "cuda"} if library == "torch" else {})
            for name, each in arrays.items()
        }
        plan.apply(**uploaded, **keywords)
        plan.apply(**arrays, **keywords)
        for name, each in uploaded.items():
            downloaded = each.cpu().numpy() if library == "torch" else each.get()
            assert downloaded.tobytes() == arrays[name].tobytes(), (index, name)


@pytest.mark.gpu
@pytest.mark.parametrize("method", METHODS)
def test_a_call_on_a_gpu_follows_the_current_stream(method):
    import cupy
    import torch

    scene = SCENES["utm"].zoomed(13)
    source = image(scene.source.shape)
    wanted, _ = raster.reproject(
        source, np.empty(scene.destination.shape, "f4"), **scene.keywords, resampling=method
    )
    with cupy.cuda.Stream(non_blocking=True):
        flipped = cupy.asarray(source[::-1].copy())[::-1]
        result, _ = raster.reproject(
            flipped, cupy.empty(wanted.shape, "f4"), **scene.keywords, resampling=method
        )
        assert np.array_equal(result.get(), wanted)
    with torch.cuda.stream(torch.cuda.Stream()):
        assert np.array_equal(
            plan_for(scene, method).apply(torch.asarray(source, device="cuda")).cpu(), wanted
        )
    with pytest.raises(ValueError, match="on the host"):
        plan_for(scene, method).apply(source, cupy.empty(wanted.shape, "f4"))
