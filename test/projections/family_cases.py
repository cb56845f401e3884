"""The setups of every family's record: sphere and ellipsoid, each aspect, each option.

Prints a gie file of PROJ's results for them. With --changed it covers only the maths that needs PROJ 9.9,
and its output is test/golden/proj-9.9.gie.
"""

import json
import math
import random
import re
import sys
from pathlib import Path

from proj_oracle import Proj, comparison, has_changed_maths

WORLD = [-180, -90, 180, 90]
FAMILIES = json.loads((Path(__file__).parents[1] / "golden/families.json").read_text())
# Each definition, with the box of longitudes and latitudes in which it is compared.
CASES = [setup for family in FAMILIES.values() for setup in family["setups"]]

# PROJ's iteration stops 100 m short of Mollweide's poles, and its formulas for tpeqd and the squares lose
# half their digits on the very lines that the edges are on.
NO_EDGES = re.compile(r"proj=(moll|igh|igh_o|tpeqd|peirce_q)\b")


def rounding_of(pipeline):
    """The metres to which PROJ's own arithmetic is good. For these four families its formulas lose digits
    along some lines, so test_textbook_formulas.py checks ours to nanometres in its place."""
    return 1e-3 if re.search(r"\+proj=(vandg|tpeqd|peirce_q|spilhaus)\b", pipeline) else 1e-6


def interior_points(proj, definition, box, count):
    """Random points, short of where an unbounded map or a pole magnifies rounding errors to micrometres."""
    generator = random.Random(definition)
    west, south, east, north = box
    points = [
        (generator.uniform(west, east), generator.uniform(max(south, -85), min(north, 85)))
        for _ in range(count)
    ]
    images = proj.transform(definition, points)
    return [
        point for point, image in zip(points, images, strict=True) if not 4e7 < math.hypot(*image) < math.inf
    ]


def edge_checks(proj, definition):
    """The poles, the date line, the origin's antipode, longitudes past 180°, and invalid input."""
    points = [
        (0, 90),
        (30, -90),
        (0, 0),
        (180, 0),
        (-180, 20),
        (180, 20),
        (-170, -52),
        (350, 50),
        (0, 91),
        (600, 0),
    ]
    if definition.startswith("+proj=stere"):
        # At the antipode PROJ divides one rounding error by another.
        points.remove((-170, -52))
    lines = [f"operation {definition}", "tolerance 0.1 mm"]
    for point, image in zip(points, proj.transform(definition, points), strict=True):
        size = math.hypot(*image)
        if size < 4e7 or size == math.inf:
            result = "{!r} {!r}".format(*image) if size < math.inf else "failure"
            lines += ["accept {} {}".format(*point), f"expect {result}"]
    return lines


def main():
    changed_only = "--changed" in sys.argv
    proj = Proj()
    assert proj.version >= (9, 9) or not changed_only
    print("# Computed by PROJ {}.{}.{}; see test/projections/family_cases.py.".format(*proj.version))
    print("<gie-strict>")
    for definition, box in CASES:
        if has_changed_maths(definition) != changed_only:
            continue
        points = interior_points(proj, definition, box, 5 if changed_only else 40)
        forward, inverse = comparison(proj, definition, points, rounding=rounding_of(definition))
        edges = edge_checks(proj, definition) if box == WORLD and not NO_EDGES.search(definition) else []
        print(*forward, *inverse, *edges, sep="\n")
    print("</gie-strict>")


if __name__ == "__main__":
    main()
