"""Draws the graticule of every projection family from Warpsmith's own output.

Usage: gallery.py WARPSMITH OUTPUT.svg
"""

import math
import subprocess
import sys
from pathlib import Path

Point = tuple[float, float]
Box = tuple[float, float, float, float]

WORLD = (-180, -90, 180, 90)
NORTH = (-180, -30, 180, 90)
EUROPE = (5, 35, 35, 55)
# The definition, the degrees that are drawn, and the spacing of the lines.
PANELS: list[tuple[str, Box, float]] = [
    *((name, WORLD, 30) for name in ("eqc", "cea +lat_ts=30", "sinu", "moll", "eck4", "eck6")),
    *((name, WORLD, 30) for name in ("eqearth", "robin", "natearth", "wintri", "bonne +lat_1=45", "poly")),
    ("merc", (-180, -80, 180, 80), 20),
    ("webmerc", (-180, -80, 180, 80), 20),
    ("tmerc", (-60, -90, 60, 90), 15),
    ("omerc +lat_0=30 +alpha=50", (-45, -15, 45, 75), 15),
    ("somerc +lat_0=47", (-45, 15, 45, 75), 15),
    ("cass", (-45, -90, 45, 90), 15),
    *((f"{name} +lat_1=20 +lat_2=50", NORTH, 30) for name in ("lcc", "aea", "eqdc")),
    ("krovak", EUROPE, 5),
    ("mod_krovak", EUROPE, 5),
    ("stere +lat_0=90", NORTH, 30),
    ("sterea +lat_0=52", (-90, 0, 90, 90), 15),
    ("laea +lat_0=52", WORLD, 30),
    ("aeqd +lat_0=40", WORLD, 30),
    ("gnom +lat_0=50", (-45, 15, 45, 90), 15),
    ("ortho +lat_0=35", WORLD, 15),
    ("geos +h=35786000", WORLD, 15),
    ("nzmg", (164, -48, 180, -34), 2),
    ("labrd +lat_0=-18.9 +lon_0=46.4 +azi=18.9", (35, -30, 60, -5), 5),
    ("col_urban +lat_0=4.7 +lon_0=-74 +h_0=2550", (-78, 0, -70, 8), 1),
]
COLUMNS, CELL, MARGIN = 6, 1500, 110
SEGMENTS = 120  # Of each line.


def divide(low: float, high: float, parts: int) -> list[float]:
    return [low + (high - low) * i / parts for i in range(parts + 1)]


def graticule(box: Box, spacing: float) -> list[list[Point]]:
    west, south, east, north = box
    meridians = divide(west, east, round((east - west) / spacing))
    parallels = divide(south, north, round((north - south) / spacing))
    return [[(lon, lat) for lat in divide(south, north, SEGMENTS)] for lon in meridians] + [
        [(lon, lat) for lon in divide(west, east, SEGMENTS)] for lat in parallels
    ]


def project(program: str, definition: str, lines: list[list[Point]]) -> list[list[Point]]:
    rows = "".join(f"{lon} {lat}\n" for line in lines for lon, lat in line)
    command = [program, "transform", "--backend", "reference", "--pipeline", f"+proj={definition}"]
    output = subprocess.run(command, input=rows, capture_output=True, text=True, check=True).stdout
    numbers = map(float, output.split())
    return [[(next(numbers), next(numbers)) for _ in line] for line in lines]


def visible_runs(line: list[Point]) -> list[list[Point]]:
    """Breaks a line at failed points, and where it leaps across the map."""
    runs: list[list[Point]] = [[]]
    for point in line:
        if not math.isfinite(point[0]) or (runs[-1] and math.dist(point, runs[-1][-1]) > 5e6):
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
    pitch = CELL + MARGIN
    width, height = COLUMNS * CELL, math.ceil(len(PANELS) / COLUMNS) * pitch
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width // 10}">',
        "<style>path{fill:none;stroke:#1f4e79;stroke-width:6}"
        "text{font:120px sans-serif;text-anchor:middle}</style>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for index, (definition, box, spacing) in enumerate(PANELS):
        lines = project(program, definition, graticule(box, spacing))
        data = path_data([run for line in lines for run in visible_runs(line)])
        row, column = divmod(index, COLUMNS)
        parts.append(
            f'<g transform="translate({column * CELL} {row * pitch})"><path d="{data}"/>'
            f'<text x="{CELL // 2}" y="{CELL + 30}">{definition.split()[0]}</text></g>'
        )
    Path(output).write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
