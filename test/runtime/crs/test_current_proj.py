"""Awkward jobs, with PROJ's results. Linked to an older libproj than 9.9, many are refused or warned of."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest

from warpsmith import Error, Transformer, WarpsmithWarning

CASES = json.loads((Path(__file__).resolve().parents[2] / "data/faults/crs.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"].split()[0])
def test_the_result_is_right_or_an_old_libproj_is_blamed(case, is_current):
    may_fall_short = not is_current and not case["kind"].startswith("longitudes")
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            if "pipeline" in case:
                job = Transformer.from_pipeline(case["pipeline"])
            else:
                job = Transformer.from_crs(case["src"], case["dst"])
            result = job.transform(*np.transpose(case["points"]))
        except Error:
            assert may_fall_short
            return
    if "bounds" in case:
        box = np.array(job.transform_bounds(*case["bounds"]))
        np.testing.assert_allclose(
            np.clip(case["expected"], box[:2], box[2:]), case["expected"], rtol=0, atol=case["tolerance"]
        )
    elif not (may_fall_short and any("kilometres off" in str(one.message) for one in warned)):
        np.testing.assert_allclose(np.transpose(result), case["expected"], rtol=0, atol=case["tolerance"])


@pytest.mark.default_toolchain
def test_an_epoch_that_proj_ignores_in_xy_order_is_warned_of():
    # From `cs2cs EPSG:9989 EPSG:7931 --s_epoch 2024.5` of PROJ 9.9.
    lon, lat = 1.999991839073, 45.999994218863
    with pytest.warns(WarpsmithWarning, match="ignores the epoch"):
        xy = Transformer.from_crs("EPSG:9989@2024.5", 7931)
    assert xy.transform(2, 46, 100, epoch=2024.5)[:2] == pytest.approx((lon, lat), abs=1e-11)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        own_order = Transformer.from_crs("EPSG:9989@2024.5", 7931, always_xy=False)
        Transformer.from_crs("EPSG:9989", 7931)
    assert own_order.transform(46, 2, 100)[:2] == pytest.approx((lat, lon), abs=1e-11)
