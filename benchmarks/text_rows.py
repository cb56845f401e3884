"""`warpsmith transform` beside cs2cs on rows of text, and its peak memory. The rows go through pipes.

Usage: python benchmarks/text_rows.py [PATH OF THE warpsmith PROGRAM]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

BLOCK_ROWS = 100_000


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str], block: bytes, rows: int) -> Cost:
    with tempfile.NamedTemporaryFile("r") as usage:
        # A child of this process would inherit its peak memory, so the smaller GNU time starts the program.
        timed = ["time", "-o", usage.name, "-f", "%U %S %M", *command]
        start = time.perf_counter()
        with subprocess.Popen(timed, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            assert process.stdin is not None
            for _ in range(rows // BLOCK_ROWS):
                process.stdin.write(block)
        wall = time.perf_counter() - start
        if process.returncode != 0:
            sys.exit(f"{command[0]} failed")
        user, system, kilobytes = map(float, usage.read().split())
    return Cost(wall, user + system, kilobytes * 1024 / 1e6)


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).parent.parent / "build/bin/warpsmith")
    points = np.random.default_rng(0).uniform((0, 0), (6, 84), (BLOCK_ROWS, 2))
    block = "".join(f"{x:.9f} {y:.9f}\n" for x, y in points.tolist()).encode()
    ours = [program, "transform", "--from", "OGC:CRS84", "--to", "EPSG:32631", "--backend", "cpu"]
    # cs2cs prints two decimals by default, which is less work than the 17 digits that warpsmith prints.
    theirs = ["cs2cs", "OGC:CRS84", "EPSG:32631"]
    measure(ours, block, BLOCK_ROWS)

    print("| Program | Rows | Wall s | CPU s | Peak MB |\n|---|---|---|---|---|")
    costs = []
    for command, rows in ((theirs, 5_000_000), (ours, 5_000_000), (ours, 50_000_000)):
        costs.append(cost := measure(command, block, rows))
        print(f"| {Path(command[0]).name} | {rows:,} | {cost[0]:.2f} | {cost[1]:.2f} | {cost[2]:.0f} |")
    wall, cpu = (costs[0][index] / costs[1][index] for index in (0, 1))
    print(f"\n{wall:.1f} times as fast as cs2cs by the clock, {cpu:.1f} times by CPU time")


if __name__ == "__main__":
    main()
