"""UTM on arrays in the layouts that people have, beside separate float64 columns in the same run.

Usage: python benchmarks/layouts.py gpu | core | cores
"""

import functools
import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from timing import Call, cpu_seconds, gpu_seconds, race, wall_seconds

import warpsmith

UTM = warpsmith.Transformer.from_crs(4326, 32631)


def layouts(xp: Any, count: int) -> dict[str, tuple[list[Any], list[Any]]]:
    """The input and the output columns of each layout."""
    x, y, z = (xp.random.uniform(low, high, count) for low, high in ((0, 6), (0, 84), (0, 3000)))
    pairs, triples = xp.stack([x, y], -1), xp.stack([x, y, z], -1)
    plain = [xp.ones(count) for _ in range(3)]
    return {
        "columns": ([x, y], plain[:2]),
        "(N, 2)": (list(pairs.T), list(xp.ones_like(pairs).T)),
        "views of (N, 2)": (list(pairs.T), plain[:2]),
        "views of (N, 3)": (list(triples.T)[:2], plain[:2]),
        "every other point": ([xp.repeat(x, 2)[::2], xp.repeat(y, 2)[::2]], plain[:2]),
        "float32 in": ([x.astype(np.float32), y.astype(np.float32)], plain[:2]),
        "three columns": ([x, y, z], plain),
        "(N, 3)": (list(triples.T), list(xp.ones_like(triples).T)),
    }


def with_outputs(inputs: list[Any], outputs: list[Any]) -> Call:
    keywords = dict(zip(("out_x", "out_y", "out_z"), outputs, strict=False))
    return lambda: UTM.transform_buffers(*inputs, **keywords)


def on_gpu() -> None:
    cupy = importlib.import_module("cupy")
    count = 2**25
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    print("| Layout | Gpt/s | Share of a copy of the same bytes |\n|---|---|---|")
    for name, (inputs, outputs) in layouts(cupy, count).items():
        half = sum(column.nbytes for column in inputs + outputs) // 2
        source, copy = cupy.random.random(half // 8), cupy.empty(half // 8)
        copying = functools.partial(copy.data.copy_from_device_async, source.data, half)
        times = race({"ours": with_outputs(inputs, outputs), "copy": copying}, gpu_seconds, 9)
        print(f"| {name} | {count / times['ours'] / 1e9:.1f} | {times['copy'] / times['ours']:.3f} |")


def on_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    count = 2**22
    calls = {name: with_outputs(*columns) for name, columns in layouts(np, count).items()}
    times = race(calls, cpu_seconds, 15)
    print("| Layout | Mpt/s | Speed over as many separate columns |\n|---|---|---|")
    for name, seconds in times.items():
        plain = times["three columns" if name in ("three columns", "(N, 3)") else "columns"]
        print(f"| {name} | {count / seconds / 1e6:.0f} | {plain / seconds:.2f} |")


def on_all_cores() -> None:
    count, cores = 2**25, len(os.sched_getaffinity(0))
    every = layouts(np, count)
    (x, y), pairs = every["columns"][0], every["(N, 2)"][0][0].base
    pool = ThreadPoolExecutor(cores)

    def touch() -> object:
        """Writes one number in each page of new outputs, on all cores."""
        fresh = np.empty(2 * count)
        list(pool.map(lambda part: part[::512].fill(0), np.array_split(fresh, cores)))
        return fresh

    calls: dict[str, Call] = {
        "columns, outputs given": with_outputs(*every["columns"]),
        "(N, 2), output given": with_outputs(*every["(N, 2)"]),
        "columns, new outputs": lambda: UTM.transform(x, y),
        "(N, 2), new output": lambda: UTM.transform(pairs),
        "first touch of new outputs alone": touch,
    }
    times = race(calls, wall_seconds, 9)
    print(f"| {cores} cores | Gpt/s | Speed over columns with outputs given |\n|---|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {count / seconds / 1e9:.2f} | {times['columns, outputs given'] / seconds:.2f} |")


if __name__ == "__main__":
    if sys.argv[1] != "gpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    {"gpu": on_gpu, "core": on_one_core, "cores": on_all_cores}[sys.argv[1]]()
