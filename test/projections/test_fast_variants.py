"""The general variant of every branch of every family, against the reference, all over the world.

Far outside its area of use a map magnifies rounding errors past 1e-8 m in any fp64 kernel, so this looks for
wrong formulas. test/runtime/general_test.cpp holds the variants to their bound where maps are used.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import warpsmith

sys.path.append(str(Path(__file__).parent))
CASES = importlib.import_module("family_cases").CASES
METRES_PER_DEGREE = 111_320


def errors(results, exact, geographic):
    across, up = results - exact
    if geographic:
        return METRES_PER_DEGREE * np.hypot(across * np.cos(np.radians(exact[1])), up)
    return np.hypot(across, up)


@pytest.mark.parametrize(("definition", "box"), CASES, ids=[definition for definition, _ in CASES])
def test_general_errs_like_native(definition, box):
    transformer = warpsmith.Transformer.from_pipeline(definition)
    points = np.random.default_rng(1).uniform(box[:2], box[2:], (300, 2)).T.copy()
    for direction in ("FORWARD", "INVERSE"):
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
            errors(each[:, good], exact[:, good], direction == "INVERSE") for each in (general, native)
        )
        assert ours.max() <= max(1e-8, 3 * theirs.max()), (direction, points[:, good][:, ours.argmax()])
        points = exact[:, good].copy()
