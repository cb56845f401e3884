"""The general strategy of every branch of every family, against the reference, all over the world.

Far outside its area of use a map magnifies rounding errors past 1e-8 m in any fp64 kernel, so this looks for
wrong formulas. test/runtime/general_test.cpp holds the strategies to their bound where maps are used.
"""

import importlib
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import warpsmith

sys.path.append(str(Path(__file__).parent))
family_cases = importlib.import_module("family_cases")
CASES, FAMILIES = family_cases.CASES, family_cases.FAMILIES
FILES = sorted((Path(__file__).parents[2] / "projections/families").glob("*.h"))
METRES_PER_DEGREE = 111_320
ONE_WAY = re.compile(r"\+shape=(.hemisphere|horizontal|vertical)")


def gives_degrees(definition, direction):
    return direction == "INVERSE" or definition.endswith("+xy_out=deg")


def errors(results, exact, geographic):
    across, up = results - exact
    if geographic:
        return METRES_PER_DEGREE * np.hypot(across * np.cos(np.radians(exact[1])), up)
    return np.hypot(across, up)


@pytest.mark.parametrize(("definition", "box"), CASES, ids=[definition for definition, _ in CASES])
def test_general_errs_like_native(definition, box):
    transformer = warpsmith.Transformer.from_pipeline(definition)
    points = np.random.default_rng(1).uniform(box[:2], box[2:], (300, 2)).T.copy()
    for direction in ("FORWARD",) if ONE_WAY.search(definition) else ("FORWARD", "INVERSE"):
        exact, native, general = (
            np.array(transformer.transform(*points, direction=direction, **options))
            for options in (
                {"backend": "reference"},
                {"backend": "cpu", "strategy": "native"},
                {"backend": "cpu", "strategy": "general"},
            )
        )
        good = np.isfinite(exact[0])
        np.testing.assert_array_equal(np.isfinite(general[0]), good)
        ours, theirs = (
            errors(each[:, good], exact[:, good], gives_degrees(definition, direction))
            for each in (general, native)
        )
        assert ours.max() <= max(1e-8, 3 * theirs.max()), (direction, points[:, good][:, ours.argmax()])
        points = exact[:, good].copy()


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_error_at_the_head_of_a_file_holds(path):
    definition, box = FAMILIES[path.stem]["example"]
    transformer = warpsmith.Transformer.from_pipeline(definition)
    count = 20_000 if "WARPSMITH_THOROUGH" in os.environ else 500
    points = np.random.default_rng(1).uniform(box[:2], box[2:], (count, 2)).T.copy()
    measured = []
    for direction in ("FORWARD", "INVERSE"):
        exact, general = (
            np.array(transformer.transform(*points, direction=direction, **options))
            for options in ({"backend": "reference"}, {"backend": "cpu", "strategy": "general"})
        )
        measured.append(1e9 * errors(general, exact, gives_degrees(definition, direction)).max())
        points = exact
    stated = re.search(r"^// Error: ([\d.]+) nm forward and ([\d.]+) nm back", path.read_text(), re.MULTILINE)
    assert stated and all(m <= float(s) for m, s in zip(measured, stated.groups(), strict=True)), (
        "measured {:.2f} nm forward and {:.2f} nm back".format(*measured)
    )


@pytest.mark.parametrize(
    "definition", ["igh", "igh_o", "healpix", "rhealpix +north_square=1 +south_square=2"]
)
def test_a_point_on_a_seam_lands_on_the_same_side_everywhere(definition):
    transformer = warpsmith.Transformer.from_pipeline(f"+proj={definition} +ellps=WGS84")
    points = np.reshape(np.meshgrid(np.arange(-180.0, 181, 10), np.arange(-80.0, 81, 10)), (2, -1))
    exact = transformer.transform(*points, backend="reference")
    for strategy in ("native", "general"):
        images = transformer.transform(*points, backend="cpu", strategy=strategy)
        np.testing.assert_allclose(images, exact, rtol=0, atol=2e-8)
        back = transformer.transform(*images, direction="INVERSE", backend="cpu", strategy=strategy)
        assert np.isfinite(back).all()
