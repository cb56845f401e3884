"""Compares Warpsmith with cs2cs on PROJ's real grids: the results, and the cost of one point from cold.

Usage: PROJ_DATA=DATABASE_FOLDER:GRID_FOLDER python benchmarks/real_grids.py build/bin/warpsmith [agree|cost]
The grids are conda-forge's proj-data, or those of `projsync --all`.
"""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Pair(NamedTuple):
    source: str
    target: str
    # The least and the greatest value of each column, in the authority's order.
    low: tuple[float, ...]
    high: tuple[float, ...]
    # The metres in a unit of the target's first two coordinates, at most.
    unit: float = 111_700


HEIGHTS = Pair("EPSG:4269+5703", "EPSG:4326+5773", (25, -125, 0), (49, -67, 500))
GEOID = Pair("EPSG:4326+3855", "EPSG:4979", (-90, -180, 0), (90, 180, 500))
PAIRS = [
    Pair("EPSG:2393", "EPSG:3067", (6.6e6, 3.0e6), (7.8e6, 3.8e6), 1),
    Pair("EPSG:4273", "EPSG:4258", (57, 4), (72, 32)),
    Pair("EPSG:7912", "EPSG:4977", (55, 10, 0, 1995), (69, 25, 500, 2030)),
    Pair("EPSG:4959", "EPSG:7912", (-48, 165, 0, 1995), (-34, 179.9, 500, 2030)),
    Pair("EPSG:4267", "EPSG:4269", (20, -170), (75, -55)),
    Pair("EPSG:25832+7837", "EPSG:4937", (3e5, 5.2e6, 0), (9e5, 6.1e6, 500)),
    GEOID,
    HEIGHTS,
]


def run(command: list[str], points: NDArray[np.float64]) -> tuple[NDArray[np.float64], float, float]:
    """The results, the CPU seconds and the peak megabytes, with no disk cache."""
    with tempfile.TemporaryFile("w+") as given:
        np.savetxt(given, points, "%.12f")
        given.seek(0)
        # Without GNU time in between, a child's peak would start at this process's own.
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%U %S %M", *command],
            stdin=given,
            env=os.environ | {"WARPSMITH_CACHE_DIR": ""},
            capture_output=True,
            text=True,
            check=True,
        )
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    rows = [line.replace("*", "inf").split()[: min(3, points.shape[1])] for line in done.stdout.splitlines()]
    return np.array(rows, float), user + system, kilobytes / 1024


def main() -> None:
    program, *parts = sys.argv[1:]
    generator = np.random.default_rng(1)

    def commands(pair: Pair) -> list[list[str]]:
        ours = [
            program,
            "transform",
            "--backend",
            "cpu",
            "--authority-axes",
            "--from",
            pair.source,
            "--to",
            pair.target,
        ]
        return [ours, ["cs2cs", "-d", "13", pair.source, pair.target]]

    for pair in PAIRS if parts != ["cost"] else []:
        points = generator.uniform(pair.low, pair.high, (2000, len(pair.low)))
        ours, theirs = (run(command, points)[0] for command in commands(pair))
        good, found = np.isfinite(theirs[:, 0]), np.isfinite(ours[:, 0])
        gaps = np.abs(ours[good & found] - theirs[good & found]) * [pair.unit, pair.unit, 1][: ours.shape[1]]
        print(f"{pair.source} to {pair.target}: {gaps.max():.1e} m; {(good != found).sum()} fail in one only")
    for pair in (GEOID, HEIGHTS) if parts != ["agree"] else ():
        costs = (run(command, np.array([[40.0, -100.0, 0.0]]))[1:] for command in commands(pair))
        print(
            f"{pair.source} to {pair.target}:", "; cs2cs ".join(f"{s:.2f} s, {mb:.0f} MB" for s, mb in costs)
        )


if __name__ == "__main__":
    main()
