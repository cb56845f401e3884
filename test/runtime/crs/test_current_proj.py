"""CRSs and points that PROJ 9.1 refuses or gets wrong. The expected values are those of PROJ 9.9.0."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pytest

from warpsmith import Error, Transformer

CASES = json.loads(Path(__file__).with_name("current-proj.json").read_text())


@pytest.fixture(scope="module")
def is_current(build):
    header = Path(re.search(r"^PROJ_INCLUDE_DIR:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[1])
    version = re.findall(r"#define PROJ_VERSION_(?:MAJOR|MINOR) (\d+)", (header / "proj.h").read_text())
    return tuple(map(int, version)) >= (9, 9)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"].split()[0])
def test_the_result_is_right_or_an_old_libproj_is_blamed(case, is_current):
    may_fall_short = not is_current and not case["kind"].startswith("longitudes")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            result = Transformer.from_crs(case["src"], case["dst"]).transform(*np.transpose(case["points"]))
        except Error:
            assert may_fall_short
            return
    if not (may_fall_short and any("kilometres off" in str(one.message) for one in warned)):
        np.testing.assert_allclose(np.transpose(result), case["expected"], rtol=0, atol=case["tolerance"])
