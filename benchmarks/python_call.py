"""The host time of a warm call from Python, for each array library that is installed.

Usage: python benchmarks/python_call.py
"""

import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import warpsmith

POINTS = 1024
# Few enough that the driver's queue never fills, which would make a launch wait for the GPU.
CALLS = 200
REPEATS = 51


def microseconds(call: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        times.append(time.perf_counter() - start)
        wait()
    return statistics.median(times) / CALLS * 1e6


def report(name: str, convert: Callable[[Any], Any], wait: Callable[[], object] = lambda: None) -> None:
    utm = warpsmith.Transformer.from_crs(4326, 32631)
    utm.compile(device="cpu")
    x, y, out_x, out_y = (convert(np.full(POINTS, value)) for value in (2.0, 49.0, 0.0, 0.0))
    times = [
        microseconds(lambda: utm.transform_buffers(x, y, out_x=out_x, out_y=out_y), wait),
        microseconds(lambda: utm.transform_buffers(x, y), wait),
        microseconds(lambda: utm.transform(x, y), wait),
    ]
    print(f"| {name} | " + " | ".join(f"{value:.1f}" for value in times) + " |")


def main() -> None:
    print(f"Median microseconds of host time a call, {POINTS} points\n")
    print("| Arrays | transform_buffers, given outputs | transform_buffers, new outputs | transform |")
    print("|---|---|---|---|")
    report("NumPy (the whole computation)", np.array)
    if warpsmith.cuda_availability() and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        report("CuPy", cupy.asarray, cupy.cuda.Device().synchronize)
    if warpsmith.cuda_availability() and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        report("PyTorch", lambda values: torch.tensor(values, device="cuda"), torch.cuda.synchronize)


if __name__ == "__main__":
    main()
