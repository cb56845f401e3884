"""Compares every non-deprecated projected CRS of EPSG, ESRI, IGNF and IAU_2015 with PROJ, in both directions.

    ./dev python test/projections/sweep.py

PROJ supplies each CRS's pipeline from its own geodetic CRS, and its results at random points in the area of
use. They go into a gie file, which `warpsmith gie` runs. Exits with 1 if a CRS is refused, or
disagrees in a way that docs/projections.md does not explain.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from proj_oracle import Proj, comparison, has_changed_maths

AUTHORITIES = ("EPSG", "ESRI", "IGNF", "IAU_2015")
MICROMETRE = 1e-6
# The CRSs whose areas of use reach to where no two programs agree to a micrometre, with the metres by which
# they may differ.
ILL_CONDITIONED = {
    # The scale is in the thousands, so rounding the input moves the result by micrometres.
    "ESRI:53026": 1e-3,
    "ESRI:54026": 1e-3,
    "ESRI:102034": 1e-3,
    "ESRI:102036": 1e-3,
    # Cassini's series folds over on the far side of the world, where a map point has several preimages.
    "ESRI:54028": math.inf,
    # PROJ's formulas lose digits along some lines: see test_textbook_formulas.py.
    **dict.fromkeys(
        ("ESRI:53029", "ESRI:54029", "ESRI:54090", "ESRI:54091", "ESRI:54098", "ESRI:54099"), 1e-3
    ),
}
# The area of use of every map of IAU_2015 is its whole body, which may be the Sun. These families magnify
# rounding errors without limit towards a pole or an antipode.
ILL_CONDITIONED_BODIES = {
    "stere": 1e-2,
    **dict.fromkeys(("aea", "laea", "lcc", "moll", "ortho", "tmerc"), 1e-3),
}


@dataclass
class Half:
    """One direction of one CRS, which is one operation in the gie file."""

    code: str
    family: str
    metres: float  # In the unit of the runner's distances.
    lines: list


def random_points(pipeline, area, count, generator):
    """In the axis order and the unit that the pipeline takes."""
    west, south, east, north = area
    per_degree = 10 / 9 if "+xy_in=grad" in pipeline else 1
    latitude_first = pipeline.startswith("+proj=pipeline +step +proj=axisswap")
    points = []
    for _ in range(count):
        longitude = math.remainder(generator.uniform(west, east), 360) * per_degree
        latitude = generator.uniform(south, north) * per_degree
        points.append((latitude, longitude) if latitude_first else (longitude, latitude))
    return points


def projection_of(pipeline):
    others = {"pipeline", "axisswap", "unitconvert", "longlat", "geoc"}
    return next(name for name in re.findall(r"\+proj=(\w+)", pipeline) if name not in others)


def map_unit(proj, pipeline):
    unit = re.search(r"\+xy_in=m .*?\+xy_out=(\S+)", pipeline)
    return proj.transform(f"+proj=unitconvert +xy_in={unit[1]} +xy_out=m", [(1, 1)])[0][0] if unit else 1


def collect(proj, codes, count, seed):
    halves, left_out = [], Counter()
    for code in codes:
        pipeline, area = proj.describe(code)
        if not pipeline or proj.transform(pipeline, []) is None:
            left_out["PROJ has no pipeline"] += 1
        elif proj.version < (9, 9) and has_changed_maths(pipeline):
            left_out["this PROJ predates the current maths"] += 1
        else:
            points = random_points(pipeline, area, count, random.Random(f"{seed} {code}"))
            # The runner measures in grads where it cannot know that they are angles.
            units = (map_unit(proj, pipeline), 100_000 if "+xy_in=grad" in pipeline else 1)
            both = comparison(proj, pipeline, points, units)
            halves += [Half(code, projection_of(pipeline), *each) for each in zip(units, both, strict=True)]
    return halves, left_out


def run(halves, arguments):
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "sweep.gie"
        script.write_text("\n".join(["<gie-strict>", *(line for half in halves for line in half.lines)]))
        options = ["--backend", arguments.backend, "--transcendentals", arguments.transcendentals]
        result = subprocess.run(
            [arguments.program, "gie", "--json", *options, script], stdout=subprocess.PIPE, check=False
        )
    if result.returncode > 1:
        sys.exit(result.returncode)
    return json.loads(result.stdout)["operations"]


def excused_metres(code, family):
    if code.startswith("IAU_2015:"):
        return ILL_CONDITIONED_BODIES.get(family, 0)
    return ILL_CONDITIONED.get(code, 0)


def report(halves, outcomes):
    """Prints the findings, and returns whether they are good enough."""
    family, worst, refused, wrong = {}, defaultdict(float), {}, {}
    for half, outcome in zip(halves, outcomes, strict=True):
        family[half.code] = half.family
        worst[half.code] = max(worst[half.code], outcome["worst"] * half.metres)
        if outcome["unsupported"]:
            refused[half.code] = outcome["refusal"]
        elif outcome["failures"]:
            wrong[half.code] = f"{outcome['operation']}: {outcome['failures'][0]['message']}"
    for code, message in wrong.items():
        print(f"DIFFERS {code} {message}")

    print(f"{'step':12}{'CRSs':>6}{'worst (m)':>11}  CRSs over 1 µm")
    for name in sorted({family[code] for code in family if code not in refused}):
        errors = [worst[code] for code in family if family[code] == name and code not in refused]
        print(f"{name:12}{len(errors):6}{max(errors):11.1e}  {sum(error > MICROMETRE for error in errors)}")
    for code, message in refused.items():
        print(f"REFUSED {code} {message}")

    for authority in AUTHORITIES:
        codes = [code for code in family if code.startswith(authority)]
        agreeing = sum(code not in refused and code not in wrong for code in codes)
        print(f"{authority}: {agreeing} of {len(codes)} supported and in agreement")
    return not refused and all(worst[code] < excused_metres(code, family[code]) for code in wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("codes", nargs="*", help="take only these CRSs")
    parser.add_argument("--program", default=Path(__file__).parents[2] / "build/bin/warpsmith")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--transcendentals", default="native")
    parser.add_argument("--sample", type=int, help="take this many CRSs at random")
    parser.add_argument("--points", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    proj = Proj()
    codes = arguments.codes or [code for authority in AUTHORITIES for code in proj.projected_codes(authority)]
    if arguments.sample:
        codes = random.Random(arguments.seed).sample(codes, arguments.sample)
    halves, left_out = collect(proj, codes, arguments.points, arguments.seed)
    print("PROJ {}.{}.{}".format(*proj.version))
    for reason, count in left_out.items():
        print(f"{count} left out because {reason}")
    return 0 if report(halves, run(halves, arguments)) else 1


if __name__ == "__main__":
    sys.exit(main())
