"""Draws the graticule of every projection family from Warpsmith's own output.

Usage: gallery.py WARPSMITH OUTPUT.svg
"""

import itertools
import json
import math
import subprocess
import sys
from pathlib import Path

Point = tuple[float, float]
Box = tuple[float, float, float, float]

# The test of the inventory writes this from the families' records.
RECORDS = Path(__file__).parents[1] / "test/golden/families.json"
COLUMNS, CELL, MARGIN = 6, 1500, 110
SEGMENTS = 120  # Of each line.


def divide(low: float, high: float, parts: int) -> list[float]:
    return [low + (high - low) * i / parts for i in range(parts + 1)]


def graticule(box: Box) -> list[list[Point]]:
    west, south, east, north = box
    spacing = next((s for s in (30, 15, 10, 5, 2) if 8 * s <= max(east - west, north - south)), 1)
    meridians = divide(west, east, round((east - west) / spacing))
    parallels = divide(south, north, round((north - south) / spacing))
    return [[(lon, lat) for lat in divide(south, north, SEGMENTS)] for lon in meridians] + [
        [(lon, lat) for lon in divide(west, east, SEGMENTS)] for lat in parallels
    ]


def project(program: str, definition: str, lines: list[list[Point]]) -> list[list[Point]]:
    rows = "".join(f"{lon} {lat}\n" for line in lines for lon, lat in line)
    command = [program, "transform", "--backend", "reference", "--pipeline", definition]
    output = subprocess.run(command, input=rows, capture_output=True, text=True, check=True).stdout
    numbers = map(float, output.split())
    return [[(next(numbers), next(numbers)) for _ in line] for line in lines]


def visible_runs(line: list[Point]) -> list[list[Point]]:
    """Breaks a line at failed points, and at a seam, where one step is much longer than its neighbours."""
    steps = [0.0, *(math.dist(a, b) for a, b in itertools.pairwise(line)), 0.0]
    runs: list[list[Point]] = [[]]
    for i, point in enumerate(line):
        if not math.isfinite(point[0]) or steps[i] > 4 * max(steps[i - 1], steps[i + 1]):
            runs.append([])
        if math.isfinite(point[0]):
            runs[-1].append(point)
    return [run for run in runs if len(run) > 1]


def simplified(run: list[Point]) -> list[Point]:
    """Douglas and Peucker's method, to within a unit and a half of the picture."""
    (x0, y0), (x1, y1) = run[0], run[-1]
    length = math.dist(run[0], run[-1])
    offsets = [
        abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / length if length > 1 else math.dist((x, y), run[0])
        for x, y in run
    ]
    farthest = offsets.index(max(offsets))
    if offsets[farthest] < 1.5:
        return [run[0], run[-1]]
    return simplified(run[: farthest + 1])[:-1] + simplified(run[farthest:])


def path_data(runs: list[list[Point]]) -> str:
    xs, ys = zip(*(point for run in runs for point in run), strict=True)
    scale = (CELL - 2 * MARGIN) / max(max(xs) - min(xs), max(ys) - min(ys))
    centre_x, centre_y = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    placed = (
        [(CELL / 2 + (x - centre_x) * scale, CELL / 2 - (y - centre_y) * scale) for x, y in run]
        for run in runs
    )
    return "".join("M" + " ".join(f"{x:.0f} {y:.0f}" for x, y in simplified(run)) for run in placed)


def main(program: str, output: str) -> None:
    families = json.loads(RECORDS.read_text())
    pitch = CELL + MARGIN
    width, height = COLUMNS * CELL, math.ceil(len(families) / COLUMNS) * pitch
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width // 10}">',
        "<style>path{fill:none;stroke:#1f4e79;stroke-width:6}"
        "text{font:120px sans-serif;text-anchor:middle}</style>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for index, (name, family) in enumerate(families.items()):
        definition, box = family["picture"]
        lines = project(program, definition, graticule(box))
        data = path_data([run for line in lines for run in visible_runs(line)])
        row, column = divmod(index, COLUMNS)
        parts.append(
            f'<g transform="translate({column * CELL} {row * pitch})"><path d="{data}"/>'
            f'<text x="{CELL // 2}" y="{CELL + 30}">{name}</text></g>'
        )
    Path(output).write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
