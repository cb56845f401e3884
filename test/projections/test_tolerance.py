"""A result lies within the tolerance of the exact answer, at every point and on every processor.

The yardstick is the native strategy, which has neither fits nor series, and is exact to nanometres wherever a
map does not magnify roundings. The quadruple-precision reference settles the worst points.
"""

import importlib
import os
import random
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import pyproj
import pytest
from pyproj.enums import PJType

import warpsmith

sys.path.append(str(Path(__file__).parent))
CASES = importlib.import_module("family_cases").CASES
THOROUGH = "WARPSMITH_THOROUGH" in os.environ
TOLERANCES = [1e-8, 1e-6, 1e-3, 1.0]
METRES_PER_DEGREE = 111_320
ONE_WAY = re.compile(r"\+shape=(.hemisphere|horizontal|vertical)")


class Job:
    height_metres = 1

    def __init__(self, transformer, direction, metres):
        self.transformer, self.direction, self.metres = transformer, direction, metres

    def run(self, points, **options):
        options = {"backend": "cpu", "direction": self.direction, **options}
        return np.array(self.transformer.transform(*points, **options))

    def apart(self, first, second):
        """In metres; 0 where both failed, and infinite where one did."""
        both_failed = ~np.isfinite(first[0]) & ~np.isfinite(second[0])
        with np.errstate(invalid="ignore"):
            gaps = first - second
            if self.metres == METRES_PER_DEGREE:
                gaps[0] = (gaps[0] - 360 * np.round(gaps[0] / 360)) * np.cos(np.radians(second[1]))
        gaps[:2] *= self.metres
        gaps[2:] *= self.height_metres
        return np.where(both_failed, 0, np.nan_to_num(np.linalg.norm(gaps, axis=0), nan=np.inf))

    def check(self, points, tolerance):
        """Returns the points that came out worst, the worst first."""
        ours, native = self.run(points, tolerance=tolerance), self.run(points, strategy="native")
        worst = np.argsort(-self.apart(ours, native))[:24]
        points = points[:, worst]
        exact = self.run(points, backend="reference")
        # Where doubles cannot keep the tolerance, as at the rim of a map, no kernel does.
        unavoidable = np.maximum(
            self.apart(native[:, worst], exact), self.apart(self.run(points, strategy="general"), exact)
        )
        errors = self.apart(ours[:, worst], exact)
        over = errors > np.maximum(tolerance, 3 * unavoidable * (unavoidable > tolerance / 3))
        assert not over.any(), (self.direction, tolerance, points[:, over][:, 0].tolist(), errors[over][0])
        return points


def scatter(box, count, generator):
    return generator.uniform(box[:2], box[2:], (count, 2)).T.copy()


def edges(box, count, generator):
    """Points on the sides and corners of a box, and just inside and outside them."""
    points, size = scatter(box, count, generator), np.subtract(box[2:], box[:2])
    for axis, chosen in enumerate((np.arange(count) % 8 < 5, np.arange(count) % 8 > 3)):
        sides = generator.choice([box[axis], box[axis + 2]], count)
        shifts = generator.choice([0, 1e-12, -1e-12, 1e-4, -1e-4], count) * size[axis]
        points[axis, chosen] = (sides + shifts)[chosen]
    return points


def sample_of_epsg():
    listed = pyproj.database.query_crs_info("EPSG", PJType.PROJECTED_CRS)
    codes = sorted(each.code for each in listed)
    return random.Random(20).sample(codes, 400 if THOROUGH else 30)


@pytest.mark.parametrize("code", sample_of_epsg())
def test_epsg_keeps_each_tolerance_inside_and_at_the_edges_of_fits(code):
    crs = pyproj.CRS.from_epsg(code)
    with warnings.catch_warnings(action="ignore"):
        try:
            transformer = warpsmith.Transformer.from_crs("EPSG:4326", f"EPSG:{code}", always_xy=True)
        except warpsmith.Error as error:
            pytest.skip(str(error))
    generator = np.random.default_rng(int(code))
    west, south, east, north = crs.area_of_use.bounds
    points = scatter((west, south, east + 360 * (east < west), north), 2000, generator)
    if int(code) % 3 == 0:
        points = np.vstack([points, generator.uniform(-400, 9000, 2000)])
    units = {"FORWARD": crs.axis_info[0].unit_conversion_factor, "INVERSE": METRES_PER_DEGREE}
    for direction, metres in units.items():
        job = Job(transformer, direction, metres)
        for tolerance in TOLERANCES:
            job.check(points, tolerance)
            found = transformer.explain_strategy(
                direction=direction, tolerance=tolerance, device="cpu", dimensions=len(points)
            )
            for fit in filter(None, (decision.fit for decision in found.decisions)):
                job.check(np.vstack([edges(fit.domain, 2000, generator), points[2:]]), tolerance)
        points = job.run(points)


@pytest.mark.parametrize(("definition", "box"), CASES, ids=[definition for definition, _ in CASES])
def test_a_family_keeps_a_tolerance_all_over_the_world(definition, box):
    """With no area of use. Each round closes in on the worst points of the one before."""
    transformer = warpsmith.Transformer.from_pipeline(definition)
    generator = np.random.default_rng(1)
    points = np.hstack([scatter(box, 20_000 if THOROUGH else 1500, generator), edges(box, 500, generator)])
    for direction in ("FORWARD",) if ONE_WAY.search(definition) else ("FORWARD", "INVERSE"):
        degrees = direction == "INVERSE" or definition.endswith("+xy_out=deg")
        job = Job(transformer, direction, METRES_PER_DEGREE if degrees else 1)
        for tolerance in TOLERANCES[1:] if THOROUGH else [random.Random(definition).choice(TOLERANCES[1:])]:
            worst = job.check(points, tolerance)
            for reach in (1, 0.03, 0.001):
                nearby = np.repeat(worst, 20, axis=1)
                unit = 1 if direction == "FORWARD" else METRES_PER_DEGREE
                worst = job.check(nearby + generator.normal(0, reach * unit, nearby.shape), tolerance)
        points = job.run(points)
        points = points[:, np.isfinite(points[0])]


@pytest.mark.parametrize("heights", [[], [1000.0]])
@pytest.mark.parametrize("tolerance", [1e-5, 1e-3])
def test_the_search_follows_the_rim_of_a_map_to_its_pole(heights, tolerance):
    """With no fit, even the longitude itself keeps the tolerance, as a length along the equator."""
    transformer = warpsmith.Transformer.from_pipeline("+proj=sinu +ellps=WGS84")
    places = scatter((-179, 89, 179, 89.95), 500, np.random.default_rng(1))
    images = transformer.transform(*places, *heights)
    longitudes = transformer.transform(*images, direction="INVERSE", tolerance=tolerance)[0]
    assert np.abs(longitudes - places[0]).max() * METRES_PER_DEGREE < tolerance


SHIFT = (
    "+step +proj=cart +ellps=intl +step +proj=helmert +x=-87 +y=-98 +z=-121 +rz=0.5 +s=2"
    " +convention=position_vector +step +inv +proj=cart +ellps=WGS84"
)
SWAP, KILOMETRES = "+step +proj=axisswap +order=2,1", "+step +proj=unitconvert +z_in=m +z_out=km"


@pytest.mark.parametrize(
    ("steps", "box", "metres"),
    [
        (f"{SHIFT} +step +proj=utm +zone=30 +ellps=WGS84", (-40, -89, 30, 89), 1),
        (f"{SWAP} {SHIFT} +step +proj=merc +ellps=WGS84 +units=km", (-90, -360, 90, 360), 1000),
        (f"{SHIFT} {KILOMETRES}", (-180, -90, 180, 90), METRES_PER_DEGREE),
        (
            "+step +inv +proj=tmerc +x_0=39500000 +units=us-ft +ellps=GRS80"
            " +step +proj=laea +lat_0=52 +ellps=GRS80",
            (1.1e8, -4e7, 1.5e8, 4e7),
            1,
        ),
    ],
)
@pytest.mark.parametrize("tolerance", TOLERANCES[1:])
def test_a_chain_with_heights_keeps_a_tolerance_in_any_units(steps, box, metres, tolerance):
    job = Job(warpsmith.Transformer.from_pipeline(f"+proj=pipeline {steps}"), "FORWARD", metres)
    job.height_metres = 1000 if KILOMETRES in steps else 1
    generator = np.random.default_rng(1)
    heights = generator.choice([-6e6, -9e4, -400, 0, 9000, 4e5, 3.6e7, 1e9], 4000)
    job.check(np.vstack([scatter(box, 4000, generator), heights]), tolerance)


def fp64_instructions(ptx):
    hot = ptx[ptx.index(".entry") :].split("// off the hot path")[0]
    return len(re.findall(r"\b(?:fma|mul|add|sub)\.rn\.f64", hot))


@pytest.mark.parametrize("job", ["EPSG:32631", "EPSG:2154", "+proj=eqearth", "+proj=moll"])
def test_a_looser_tolerance_gives_a_cheaper_kernel_and_explains_its_error(job):
    transformer = (
        warpsmith.Transformer.from_crs("EPSG:4326", job)
        if job.startswith("EPSG")
        else warpsmith.Transformer.from_pipeline(f"{job} +ellps=WGS84")
    )
    costs = [fp64_instructions(transformer.ptx(tolerance=tolerance)) for tolerance in (1e-8, 1e-3)]
    assert costs[1] < 0.8 * costs[0]
    assert 1e-6 < transformer.explain_strategy(tolerance=1e-3).error < 1e-3


@pytest.mark.parametrize("tolerance", [0, 1e-9, -1, float("nan"), float("inf")])
def test_a_tolerance_that_cannot_be_kept_is_refused(tolerance):
    with pytest.raises(warpsmith.InvalidInput, match="tolerance must be"):
        warpsmith.Transformer.from_pipeline("+proj=merc +ellps=WGS84").transform(1, 2, tolerance=tolerance)


@pytest.mark.parametrize("precision", ["fp32", "ds"])
def test_a_narrow_precision_cannot_promise_a_tolerance(precision):
    transformer = warpsmith.Transformer.from_pipeline("+proj=merc +ellps=WGS84")
    with pytest.raises(warpsmith.InvalidInput, match="cannot promise a tolerance"):
        transformer.transform(1, 2, tolerance=1e-3, precision=precision)
