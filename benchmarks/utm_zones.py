"""A million points in 120 UTM zones, each in its own, beside pyproj: CPU seconds on one core of a new process
with no disk cache, after the imports.

Usage: python benchmarks/utm_zones.py
"""

import os
import statistics
import subprocess
import sys
import time
from typing import Any

import numpy as np
import pyproj

import warpsmith


def by_pyproj(lon: Any, lat: Any) -> None:
    """One sort gathers each zone's points, which is several times as fast as a mask for each zone."""
    codes = (np.floor(lon / 6) + np.where(lat < 0, 32731, 32631)).astype(np.int16)
    order = np.argsort(codes, kind="stable")
    x, y = np.empty_like(lon), np.empty_like(lon)
    for here in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        transformer = pyproj.Transformer.from_crs(4326, int(codes[here[0]]), always_xy=True)
        x[here], y[here] = transformer.transform(lon[here], lat[here])


def by_warpsmith(lon: Any, lat: Any) -> None:
    warpsmith.to_utm(lon, lat, backend="cpu", threads=1)


def main() -> None:
    runners = {"pyproj": by_pyproj, "warpsmith": by_warpsmith}
    if sys.argv[1:]:
        lon, lat = np.random.default_rng(1).uniform([[-180], [-80]], [[180], [84]], (2, 1_000_000))
        start = time.process_time()
        runners[sys.argv[1]](lon, lat)
        print(time.process_time() - start)
        return
    cold = os.environ | {"WARPSMITH_CACHE_DIR": "", "OPENBLAS_NUM_THREADS": "1"}
    rounds = [
        [float(subprocess.check_output([sys.executable, __file__, name], env=cold)) for name in runners]
        for _ in range(5)
    ]
    theirs, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"pyproj {theirs:.3f} s, Warpsmith {ours:.3f} s: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
