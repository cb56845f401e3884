"""Warps a Sentinel-2 band of 10,980² pixels from UTM to Web Mercator, beside the peers in the same run.

Usage: python benchmarks/rasters.py core | tile | grid | gpu [SIDE]
"""

import functools
import importlib
import sys
from typing import Any

import numpy as np
from timing import Call, cpu_seconds, gpu_seconds, race

import warpsmith
from warpsmith import raster

METHODS = ("nearest", "bilinear", "cubic")


def scene(
    side: int, source: str = "EPSG:32633", destination: str = "EPSG:3857", west: int = 300000
) -> dict[str, Any]:
    """By default tile 33UUS, and the box around its image with as many pixels."""
    north, extent = 5700000, 109800
    transformer = warpsmith.Transformer.from_crs(source, destination, always_xy=True)
    left, bottom, right, top = transformer.transform_bounds(west, north - extent, west + extent, north)
    return {
        "src_crs": source,
        "src_transform": (extent / side, 0, west, 0, -extent / side, north),
        "dst_crs": destination,
        "dst_transform": ((right - left) / side, 0, left, 0, (bottom - top) / side, top),
    }


def beside_rasterio(source: Any, shape: tuple[int, int], grids: dict[str, Any], rounds: int) -> None:
    """The CPU time of one core, planning included, with rasterio's defaults."""
    rasterio, warp = importlib.import_module("rasterio"), importlib.import_module("rasterio.warp")
    grids = {
        name: rasterio.CRS.from_string(value) if name.endswith("crs") else rasterio.Affine(*value)
        for name, value in grids.items()
    }
    destination = np.ones(shape, source.dtype)
    for method in METHODS:
        keywords = grids | {"resampling": warp.Resampling[method], "num_threads": 1}
        calls: dict[str, Call] = {
            name: functools.partial(module.reproject, source, destination, **keywords)
            for name, module in (("ours", raster), ("rasterio", warp))
        }
        ours, theirs = race(calls, cpu_seconds, rounds).values()
        times = f"{ours * 1e3:8.2f} ms, rasterio {theirs * 1e3:8.2f} ms"
        print(f"{source.dtype} {method:9} {times}: {theirs / ours:.1f}x")


def core(side: int) -> None:
    for dtype in (np.float32, np.uint16):
        source = np.random.default_rng(0).integers(1, 10000, (side, side), np.uint16).astype(dtype)
        beside_rasterio(source, (side, side), scene(side), rounds=1)


def tile(side: int) -> None:
    """One tile of a web map from the middle of the scene, whose source is a window of 512² pixels."""
    grids = scene(side)
    for name, corner in (("src_transform", side // 2 - 256), ("dst_transform", side // 2 - 128)):
        a, b, c, d, e, f = grids[name]
        grids[name] = (a, b, c + a * corner, d, e, f + e * corner)
    beside_rasterio(np.random.default_rng(0).random((512, 512), np.float32), (256, 256), grids, rounds=100)


def grid(side: int) -> None:
    """A job that reads the datum grid BETA2007."""
    source = np.random.default_rng(0).random((side, side), np.float32)
    beside_rasterio(source, source.shape, scene(side, "EPSG:31467", "EPSG:25832", 3450000), rounds=3)


def gpu(side: int) -> None:
    """A kept plan, as a share of the speed of a device-to-device copy of the source."""
    cupy = importlib.import_module("cupy")
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    for dtype in (np.float32, np.uint16):
        source = cupy.random.randint(1, 10000, (side, side), np.int32).astype(dtype)
        destination = cupy.empty_like(source)
        copy = destination.data.copy_from_device_async
        calls: dict[str, Call] = {"copy": functools.partial(copy, source.data, source.nbytes)}
        for method in (*METHODS, "lanczos", "average"):
            plan = raster.Plan(source.shape, source.shape, **scene(side), resampling=method)
            calls[method] = functools.partial(plan.apply, source, destination)
        times = race(calls, gpu_seconds, rounds=5)
        for name, taken in times.items():
            print(f"{source.dtype} {name:9} {taken * 1e3:6.3f} ms: {times['copy'] / taken:.2f} of a copy")


if __name__ == "__main__":
    {"core": core, "tile": tile, "grid": grid, "gpu": gpu}[sys.argv[1]](
        int(sys.argv[2]) if sys.argv[2:] else 10980
    )
