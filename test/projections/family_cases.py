"""One definition for every branch of every family: sphere and ellipsoid, each aspect, each option.

Prints a gie file of PROJ's results for them. With --changed it covers only the maths that needs PROJ 9.9,
and its output is test/golden/proj-9.9.gie.
"""

import math
import random
import sys

from proj_oracle import Proj, comparison, has_changed_maths

WORLD = (-180, -90, 180, 90)
FIGURES = ("+ellps=WGS84", "+R=6371000")
ASPECTS = ("+lat_0=0", "+lat_0=90", "+lat_0=-90", "+lat_0=52 +lon_0=10", "+lat_0=-35 +lon_0=170")


def on_both(text, box=WORLD):
    return [(f"+proj={text} {figure}", box) for figure in FIGURES]


def one(text, box=WORLD):
    return [(f"+proj={text}", box)]


# Each with the box of longitudes and latitudes in which it is compared.
CASES = [
    *(
        case
        for family in ("aeqd", "gnom", "laea", "ortho", "stere", "sterea")
        for aspect in ASPECTS
        for case in on_both(f"{family} {aspect}")
    ),
    *(
        case
        for family in ("aea", "eqdc", "lcc")
        for cone in ("+lat_1=30 +lat_2=60 +lat_0=40 +lon_0=-96", "+lat_1=-40 +lat_2=-40 +lat_0=-90")
        for case in on_both(f"{family} {cone}")
    ),
    *(
        case
        for text in (
            "bonne +lat_1=60",
            "bonne +lat_1=-90",
            "cea +lat_ts=30",
            "eck4 +lon_0=150",
            "eck6",
            "eqc +lat_ts=30 +lat_0=10",
            "eqearth +lon_0=-90",
            "geos +h=35785831",
            "geos +h=35786023 +sweep=x +lon_0=-75",
            "merc +lat_ts=-41 +lon_0=100",
            "moll",
            "natearth",
            "omerc +lat_0=4 +lonc=115 +alpha=53.3158 +gamma=53.1301 +k=0.99984",
            "omerc +lat_0=57 +lonc=-133.6667 +alpha=323.1301 +no_uoff",
            "omerc +lat_0=-30 +lonc=20 +gamma=-25",
            "omerc +lat_0=40 +lat_1=47.5 +lon_1=-122.3 +lat_2=25.7 +lon_2=-80.2",
            "ortho +lat_0=37 +lon_0=-122 +alpha=27.8 +k_0=0.9999968",
            "robin",
            "sinu +lon_0=-60",
            "somerc +lat_0=46.95 +lon_0=7.44",
            "stere +lat_0=-90 +lat_ts=-71",
            "tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000",
            "webmerc",
            "wintri",
            "wintri +lat_1=40",
        )
        for case in on_both(text)
    ),
    *on_both("cass +lat_0=52 +lon_0=13", (3, 30, 23, 80)),
    *on_both("col_urban +lat_0=4.68 +lon_0=-74.15 +h_0=2550", (-76, 3, -72, 7)),
    *on_both("poly +lat_0=30 +lon_0=-96", (-156, -80, -36, 80)),
    *one("aeqd +guam +lat_0=13.47 +lon_0=144.75 +ellps=clrk66", (144, 13, 146, 14)),
    *one("cass +hyperbolic +lat_0=-16.25 +lon_0=179.33 +ellps=clrk80", (178, -18, 182, -15)),
    *one("cea +a=71492000 +b=66854000"),
    *one("krovak +ellps=bessel", (0, 30, 40, 58)),
    *one("krovak +czech +ellps=bessel +lon_0=42.5 +pm=ferro +x_0=100 +y_0=200", (0, 30, 40, 58)),
    *one("labrd +lat_0=-18.9 +lon_0=46.44 +azi=18.9 +k=0.9995 +ellps=intl", (42, -26, 52, -11)),
    *one("laea +lat_0=90 +a=3396190 +b=3376200"),
    *one("merc +over +lon_0=150 +ellps=WGS84", (-360, -85, 360, 85)),
    *one("mod_krovak +x_0=5000000 +y_0=5000000 +ellps=bessel", (12, 48, 19, 52)),
    *one("nzmg +ellps=intl", (166, -48, 179, -34)),
    *one("omerc +lat_0=40 +lonc=-100 +alpha=30 +no_rot +ellps=GRS80"),
    *one("tmerc +approx +lat_0=20 +ellps=clrk66", (-10, -85, 10, 85)),
    *one("tmerc +axis=wsu +lon_0=29 +units=us-ft +ellps=WGS84", (20, -40, 40, -20)),
    *one("ups +south +ellps=WGS84"),
    *one("utm +zone=60 +south +ellps=intl", (150, -90, 210, 90)),
    *one("utm +lon_0=10d30'E +to_meter=0.3048/1 +ellps=GRS80", (0, -80, 20, 84)),
]

# PROJ's iteration stops 100 m short of Mollweide's poles.
NO_EDGES = ("+proj=moll",)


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
        forward, inverse = comparison(proj, definition, points)
        edges = edge_checks(proj, definition) if box == WORLD and not definition.startswith(NO_EDGES) else []
        print(*forward, *inverse, *edges, sep="\n")
    print("</gie-strict>")


if __name__ == "__main__":
    main()
