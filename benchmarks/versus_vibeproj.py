"""Warpsmith and vibeProj on the benchmark's cases, in one process and on the same CuPy arrays.

Usage: python benchmarks/versus_vibeproj.py REPORT.json
"""

import importlib
import json
import sys
import warnings
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from timing import gpu_seconds, race

import warpsmith

CASES = Path(__file__).resolve().parent.parent / "tools/cli/bench/cases.json"
POINTS = 1 << 25
cupy = importlib.import_module("cupy")
vibeproj = importlib.import_module("vibeproj")


def copy(sources: tuple[Any, Any], targets: tuple[Any, Any]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.data.copy_from_device_async(source.data, source.nbytes)


def measure(case: dict[str, Any]) -> list[dict[str, Any]]:
    box, random = case["box"], cupy.random.RandomState(1)
    x, y = (random.uniform(box[f"{axis}min"], box[f"{axis}max"], POINTS) for axis in "xy")
    ours = warpsmith.Transformer.from_crs(case["src"], case["dst"])
    theirs = vibeproj.Transformer.from_crs(case["src"], case["dst"], always_xy=True)
    rows = []
    for direction in ("FORWARD", "INVERSE"):
        out_x, out_y = cupy.empty_like(x), cupy.empty_like(y)
        options: dict[str, Any] = {"direction": direction, "out_x": out_x, "out_y": out_y}
        # Ours runs last, and so leaves the points for the way back.
        seconds = race(
            {
                "copy": partial(copy, (x, y), (out_x, out_y)),
                "vibeproj": partial(theirs.transform_buffers, x, y, **options),
                "warpsmith": partial(ours.transform_buffers, x, y, **options),
            },
            partial(gpu_seconds, repeats=1),
            9,
        )
        shares = {name: round(seconds["copy"] / seconds[name], 3) for name in ("warpsmith", "vibeproj")}
        rows.append({"name": case["name"], "kind": case["kind"], "direction": direction.lower(), **shares})
        print(*rows[-1].values(), f"{seconds['vibeproj'] / seconds['warpsmith']:.2f}x")
        x, y = out_x, out_y
    return rows


def main() -> None:
    warnings.simplefilter("ignore")
    report = {
        "hardware": cupy.cuda.runtime.getDeviceProperties(0)["name"].decode(),
        "vibeproj": metadata.version("vibeproj"),
        "rows": [row for case in json.loads(CASES.read_text()) for row in measure(case)],
    }
    Path(sys.argv[1]).write_text(json.dumps(report) + "\n")


if __name__ == "__main__":
    main()
