"""Geod and the derivatives: on the CPU beside pyproj in the same run, or on a GPU with CuPy's arrays.

Usage: python benchmarks/geodesy.py core | cores | gpu

Every call makes its own outputs, as pyproj's do.
"""

import importlib
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyproj
from timing import Call, race, wall_seconds

import warpsmith

GEOD, PEER = warpsmith.Geod(), pyproj.Geod(ellps="WGS84")
PROJECTIONS = {
    "UTM": ("EPSG:32631", (0, 0, 6, 84)),
    "Lambert-93": ("EPSG:2154", (-5, 42, 8, 51)),
    "Web Mercator": ("EPSG:3857", (-180, -85, 180, 85)),
    "LAEA Europe": ("EPSG:3035", (-10, 35, 30, 70)),
    "Albers": ("EPSG:5070", (-125, 25, -67, 49)),
    "Mollweide": ("ESRI:54009", (-180, -89, 180, 89)),
}
# pyproj's time for a point does not depend on their number.
PEER_POINTS = 200_000

Case = tuple[Callable[..., object], Callable[..., object] | None, list[Any]]
"""Our function, pyproj's, and their arguments."""


def cases(xp: Any, count: int) -> dict[str, Case]:
    def between(low: float, high: float) -> Any:
        return xp.random.uniform(low, high, count)

    def anywhere() -> list[Any]:
        return [between(-180, 180), xp.degrees(xp.arcsin(between(-1, 1)))]

    lon, lat = anywhere()
    nearby = [lon + between(-0.5, 0.5), xp.clip(lat + between(-0.5, 0.5), -90, 90)]
    found: dict[str, Case] = {
        "Geod.inv, any two points": (GEOD.inv, PEER.inv, [lon, lat, *anywhere()]),
        "Geod.inv, within 0.5°": (GEOD.inv, PEER.inv, [lon, lat, *nearby]),
        "Geod.inv, within 0.5° of the antipode": (
            GEOD.inv,
            PEER.inv,
            [lon, lat, nearby[0] + 180, -nearby[1]],
        ),
        "Geod.fwd": (GEOD.fwd, PEER.fwd, [lon, lat, between(-180, 180), between(0, 2e7)]),
        "Geod.polygon_area_perimeter": (
            GEOD.polygon_area_perimeter,
            PEER.polygon_area_perimeter,
            [xp.linspace(-180, 180, count), between(50, 50.1)],
        ),
    }
    for name, (crs, (west, south, east, north)) in PROJECTIONS.items():
        peer, points = pyproj.Proj(crs), [between(west, east), between(south, north)]
        ours = warpsmith.Transformer.from_pipeline(peer.srs)
        found[f"factors, {name}"] = (ours.factors, peer.get_factors, points)
        if name == "UTM":
            found[f"jacobian, {name}"] = (ours.jacobian, None, points)
    return found


def on_cpu(threads: int | None, count: int) -> None:
    print("| Case | ns a point | pyproj's | Ratio |\n|---|---|---|---|")
    for name, (ours, peer, points) in cases(np, count).items():
        calls = {"ours": partial(ours, *points, backend="cpu", threads=threads)}
        if peer:
            calls["peer"] = partial(peer, *(column[:PEER_POINTS] for column in points))
        seconds = race(calls, wall_seconds, 3)
        own, theirs = seconds["ours"] / count * 1e9, seconds.get("peer", 0) / PEER_POINTS * 1e9
        print(f"| {name} | {own:.1f} | " + (f"{theirs:.0f} | {theirs / own:.0f} |" if peer else "| |"))


def on_gpu(count: int) -> None:
    cupy = importlib.import_module("cupy")

    def until_done(call: Call) -> float:
        return wall_seconds(lambda: (call(), cupy.cuda.Device().synchronize()))

    print("| Case | Gpt/s |\n|---|---|")
    for name, (ours, _, points) in cases(cupy, count).items():
        seconds = race({name: partial(ours, *points)}, until_done, 5)[name]
        print(f"| {name} | {count / seconds / 1e9:.1f} |")


def main() -> None:
    match sys.argv[1:]:
        case ["core"]:
            on_cpu(1, 1_000_000)
        case ["cores"]:
            on_cpu(None, 10_000_000)
        case ["gpu"]:
            on_gpu(1 << 26)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
