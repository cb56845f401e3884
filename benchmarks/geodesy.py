"""Geod and the derivatives: on the CPU beside pyproj in the same run, or on a GPU with CuPy's arrays.

Usage: python benchmarks/geodesy.py core | cores | gpu | sizes | families | points

Every call makes its own outputs, as pyproj's do. Both libraries get the same points, except that in `cores`
pyproj, which uses one core, gets only the first few.
"""

import importlib
import json
import sys
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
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
FAMILIES = Path(__file__).parents[1] / "test/golden/families.json"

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
        ours = warpsmith.Proj(crs)
        found[f"factors, {name}"] = (ours.get_factors, peer.get_factors, points)
        if name == "UTM":
            found[f"jacobian, {name}"] = (ours.jacobian, None, points)
    return found


def on_cpu(threads: int | None, count: int, peer_count: int) -> None:
    print("| Case | ns a point | pyproj's | Ratio |\n|---|---|---|---|")
    for name, (ours, peer, points) in cases(np, count).items():
        calls = {"ours": partial(ours, *points, backend="cpu", threads=threads)}
        if peer:
            calls["peer"] = partial(peer, *(column[:peer_count] for column in points))
        seconds = race(calls, wall_seconds, 3)
        own, theirs = seconds["ours"] / count * 1e9, seconds.get("peer", 0) / peer_count * 1e9
        print(f"| {name} | {own:.1f} | " + (f"{theirs:.0f} | {theirs / own:.0f} |" if peer else "| |"))


def race_factors(definition: str, box: Sequence[float], count: int, keep: bool = False) -> dict[str, float]:
    """The ns a point of ours and of pyproj. With `keep` no result is freed, so all get fresh memory."""
    points = np.random.uniform(box[:2], box[2:], (count, 2)).T.copy()
    ours = partial(warpsmith.Transformer.from_pipeline(definition).factors, *points, backend="cpu", threads=1)
    # Enough points to have the kernel compiled.
    for _ in range(1_000_000 // count):
        ours()
    # These use up the memory that earlier calls have left.
    kept: list[object] = [ours(), ours()] if keep else []

    def seconds(call: Call) -> float:
        return wall_seconds((lambda: kept.append(call())) if keep else call)

    calls: dict[str, Call] = {"ours": ours, "peer": partial(pyproj.Proj(definition).get_factors, *points)}
    return {
        name: each / count * 1e9 for name, each in race(calls, seconds, 3 if count > 10_000 else 15).items()
    }


def by_size() -> None:
    calls = [(1_000, False), (10_000, False), (100_000, False), (1_000_000, True)]
    titles = [f"{count:,} points{', results kept' if keep else ''} |" for count, keep in calls]
    print("| Times pyproj |", *titles, "\n|---" + "|---" * len(calls) + "|")
    for name, (crs, box) in PROJECTIONS.items():
        times = [race_factors(pyproj.Proj(crs).srs, box, *call) for call in calls]
        print(f"| {name} |", *(f"{ns['peer'] / ns['ours']:.0f} |" for ns in times))


def by_family() -> None:
    print("| Factors | ns a point | pyproj's | Ratio |\n|---|---|---|---|")
    for name, family in json.loads(FAMILIES.read_text()).items():
        # pyproj gives no factors of these.
        if name not in ("ob_tran", "tmerczoned"):
            definition, box = family["example"]
            ns = race_factors(definition, box, 100_000)
            print(f"| {name} | {ns['ours']:.1f} | {ns['peer']:.0f} | {ns['peer'] / ns['ours']:.0f} |")


def on_points() -> None:
    statements = (
        "geod.inv(2.0, 49.0, -74.0, 40.7)",
        "geod.inv(2.0, 49.0, 2.3, 48.7)",
        "geod.fwd(2.0, 49.0, 30.0, 1e6)",
        "proj(2.0, 49.0)",
        "proj.get_factors(2.0, 49.0)",
    )
    modules, repeats = ("pyproj", "warpsmith", "warpsmith.pyproj"), 10_000
    print("| µs a call |", *(f"{name} |" for name in modules), "\n|---|---|---|---|")
    for statement in statements:
        calls = {}
        for module in map(importlib.import_module, modules):
            names = {"geod": module.Geod(ellps="WGS84"), "proj": module.Proj("EPSG:32631")}
            calls[module.__name__] = partial(timeit.Timer(statement, globals=names).timeit, repeats)
        seconds = race(calls, wall_seconds, 5)
        print(f"| {statement} |", *(f"{seconds[name] / repeats * 1e6:.2f} |" for name in modules))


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
            on_cpu(1, 1_000_000, 1_000_000)
        case ["cores"]:
            on_cpu(None, 10_000_000, 200_000)
        case ["gpu"]:
            on_gpu(1 << 26)
        case ["sizes"]:
            by_size()
        case ["families"]:
            by_family()
        case ["points"]:
            on_points()
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
