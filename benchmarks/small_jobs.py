"""Small jobs beside pyproj, in CPU time: one point with cold caches, and warm calls of a few points.

Usage: python benchmarks/small_jobs.py [cold] [warm] [plans] [--seed N] [--pairs N]
"""

import argparse
import importlib
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import timeit
import warnings
from functools import partial
from typing import Any

import numpy as np
from timing import Call, cpu_seconds, race

Job = tuple[int, int, float, float]
"""Two EPSG codes, and a longitude and latitude to take from the first to the second."""

# They are imported where they are needed, so that a new process can time that.
LIBRARIES = ("warpsmith", "pyproj")
FAMILIES = "aeqd gnom tmerc laea stere sterea ortho cass poly moll eck4 robin wintri vandg igh eqearth"
ZONES = [(4326, 32600 + zone, 6.0 * zone - 183, 45.0) for zone in range(1, 61)]
SYSTEMS = {
    "Gauss-Krüger zones of Pulkovo 1942": (4284, range(28404, 28433)),
    "MGA zones of GDA2020": (7844, range(7846, 7860)),
    "UTM zones of ETRS89": (4258, range(25828, 25838)),
    "state planes of NAD83": (4269, range(26948, 26979)),
}
"""Other systems of like CRSs: the geographic CRS of each, and its projected ones."""


def time_jobs(library: str, jobs: list[Job]) -> list[float]:
    """The seconds that importing takes, and then those from naming each pair to its first result."""

    def first_result(source: int, code: int, longitude: float, latitude: float) -> object:
        transformer = sys.modules[library].Transformer.from_crs(source, code, always_xy=True)
        return transformer.transform(longitude, latitude)

    calls: list[Call] = [
        partial(importlib.import_module, library),
        *(partial(first_result, *job) for job in jobs),
    ]
    return [cpu_seconds(call) for call in calls]


def in_new_process(library: str, jobs: list[Job]) -> list[float]:
    with tempfile.TemporaryDirectory() as cache:
        # NumPy's threads would spin for a while after the import, and count as CPU time.
        environment = os.environ | {"WARPSMITH_CACHE_DIR": cache, "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, __file__, "--child", json.dumps([library, jobs])]
        return list(json.loads(subprocess.check_output(command, env=environment)))


def in_the_middle(source: int, code: int) -> Job:
    west, south, east, north = importlib.import_module("pyproj").CRS(code).area_of_use.bounds
    return source, code, west + (east - west) % 360 / 2, (south + north) / 2


def random_jobs(seed: int, count: int) -> list[Job]:
    """Projected CRSs of EPSG that both libraries can reach, each at the middle of its area."""
    warpsmith, pyproj = map(importlib.import_module, LIBRARIES)
    known = pyproj.database.query_crs_info("EPSG", pyproj.enums.PJType.PROJECTED_CRS)
    random.Random(seed).shuffle(known)
    jobs: list[Job] = []
    while len(jobs) < count:
        crs = known.pop()
        west, _, east, _ = crs.area_of_use.bounds if crs.area_of_use else (0, 0, 0, 0)
        try:
            warpsmith.Transformer.from_crs(4326, crs.code)
        except warpsmith.Error:
            continue
        if west < east:
            jobs.append(in_the_middle(4326, int(crs.code)))
    return jobs


def report_cold(seed: int, pairs: int) -> None:
    print("| Cold caches, one point | Warpsmith, ms | pyproj, ms | Speed over pyproj's | The worst |")
    print("|---|---|---|---|---|")

    def row(name: str, ours: list[float], theirs: list[float]) -> None:
        ratios = [b / a for a, b in zip(ours, theirs, strict=True)]
        means = [statistics.geometric_mean(times) for times in (ours, theirs, ratios)]
        worst = f"{min(ratios):.2f}" if len(ratios) > 1 else ""
        print(f"| {name} | {means[0] * 1e3:.3g} | {means[1] * 1e3:.3g} | {means[2]:.2f} | {worst} |")

    def best_runs(jobs: list[Job]) -> list[list[float]]:
        """The libraries take turns, so that both see the same machine."""
        rounds = [[in_new_process(library, jobs) for library in LIBRARIES] for _ in range(7)]
        return [min(runs, key=sum) for runs in zip(*rounds, strict=True)]

    jobs = random_jobs(seed, pairs)
    firsts = [[in_new_process(library, [job])[1] for library in LIBRARIES] for job in jobs[:8]]
    row("A random pair, the first of its process", *map(list, zip(*firsts, strict=True)))
    row("A random pair, after others", *(in_new_process(library, jobs)[2:] for library in LIBRARIES))
    zones = best_runs(ZONES)
    row("The first UTM zone of a process", *([times[1]] for times in zones))
    row("A later zone", *([statistics.median(times[2:])] for times in zones))
    row("All 60 northern zones", *([sum(times[1:])] for times in zones))
    row("The same with the import, NumPy's apart", *([sum(times)] for times in zones))
    for name, (source, codes) in SYSTEMS.items():
        runs = best_runs([in_the_middle(source, code) for code in codes])
        row(f"{len(codes)} {name}", *([sum(times[1:])] for times in runs))


def microseconds(calls: list[Call]) -> list[float]:
    number = 200
    repeated: dict[str, Call] = {
        library: partial(timeit.Timer(call).timeit, number)
        for library, call in zip(LIBRARIES, calls, strict=True)
    }
    return [seconds / number * 1e6 for seconds in race(repeated, cpu_seconds, 15).values()]


def report_warm() -> None:
    x, y = np.linspace(0, 1.5, 1000), np.linspace(51, 53, 1000)
    cases: dict[str, tuple[Any, ...]] = {
        "Two floats": (1.0, 52.0),
        "Two ints": (1, 52),
        "Three floats": (1.0, 52.0, 35.0),
        "NumPy's float64": (x[0], y[0]),
        "NumPy's float32": (np.float32(1), np.float32(52)),
        "Arrays with no axes": (np.array(1.0), np.array(52.0)),
        "Arrays of 10": (x[:10], y[:10]),
        "Lists of 10": (x[:10].tolist(), y[:10].tolist()),
        "Arrays of 1,000": (x, y),
    }
    print("| A warm call: µs, and speed over pyproj's | Web Mercator | UTM | British National Grid |")
    print("|---|---|---|---|")
    pairs = [
        [
            each.Transformer.from_crs(4326, code, always_xy=True)
            for each in map(importlib.import_module, LIBRARIES)
        ]
        for code in (3857, 32631, 27700)
    ]
    for name, arguments in cases.items():
        times = [microseconds([partial(job.transform, *arguments) for job in pair]) for pair in pairs]
        print(
            f"| {name} | " + " | ".join(f"{ours:.2f}, {theirs / ours:.2f}×" for ours, theirs in times) + " |"
        )


def report_plans() -> None:
    print("| A pipeline of 64 steps, there and back: seconds | To one point | To both CPU kernels | To PTX |")
    print("|---|---|---|---|")
    transformer = importlib.import_module("warpsmith").Transformer
    choices = {
        "aeqd": ["aeqd"],
        "tmerc with datum shifts": ["tmerc +towgs84=1,2,3"],
        "16 families": FAMILIES.split(),
    }
    for name, families in choices.items():
        steps = (
            f"+step +proj={families[i // 2 % len(families)]} +lon_0={i / 9} {'+inv' * (i % 2)}"
            for i in range(64)
        )
        job = transformer.from_pipeline(f"+proj=pipeline +ellps=WGS84 {' '.join(steps)}")
        works = (partial(job.transform, 2.0, 9.0), partial(job.compile, device="cpu"), job.ptx)
        print(f"| {name} | " + " | ".join(f"{cpu_seconds(work):.2f}" for work in works) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["cold", "warm", "plans"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pairs", type=int, default=40)
    parser.add_argument("--child", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.child:
        print(json.dumps(time_jobs(*json.loads(arguments.child))))
        return
    os.environ["WARPSMITH_CACHE_DIR"] = ""
    reports = {
        "cold": lambda: report_cold(arguments.seed, arguments.pairs),
        "warm": report_warm,
        "plans": report_plans,
    }
    for part in arguments.parts:
        reports[part]()
        print()


if __name__ == "__main__":
    main()
