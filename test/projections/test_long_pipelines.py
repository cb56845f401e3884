"""A very long pipeline runs as a loop over its stages."""

import numpy as np
import pyproj
import pytest

import warpsmith


def pipeline(steps):
    return "+proj=pipeline +ellps=WGS84 " + " ".join(f"+step {step}" for step in steps)


def there_and_back(family, count):
    return [f"+proj={family} +lon_0={i / 50} +lat_0={i / 40} {'+inv' * (i % 2)}" for i in range(count)]


NESTED = [
    "+proj=push +v_1 +v_3",
    *there_and_back("tmerc", 6),
    "+proj=push +v_1 +v_2",
    *there_and_back("laea +towgs84=100,50,-20", 4),
    "+proj=pop +v_1",
    *there_and_back("stere", 2),
    "+proj=pop +v_3",
    "+proj=merc",
]


@pytest.mark.parametrize("policy", ["never", "always"])
@pytest.mark.parametrize("steps", [there_and_back("aeqd", 63), NESTED], ids=["aeqd", "nested"])
@pytest.mark.default_toolchain
def test_it_agrees_with_proj(monkeypatch, steps, policy):
    monkeypatch.setenv("WARPSMITH_INTERPRET", policy)
    x, y, z = np.random.default_rng(6).uniform((-9, -60, 0), (9, 60, 900), (40, 3)).T
    y[:2] = 95, np.nan
    ours = warpsmith.Transformer.from_pipeline(pipeline(steps), (-9, -60, 9, 60)).transform(x, y, z)
    theirs = pyproj.Transformer.from_pipeline(pipeline(steps)).transform(x, y, z)
    np.testing.assert_allclose(np.array(ours)[:, 2:], np.array(theirs)[:, 2:], rtol=0, atol=1e-5)
    assert np.isposinf(ours[0][0])
    assert np.isnan(ours[0][1])


def test_its_code_does_not_grow_with_it():
    steps = there_and_back("aeqd", 62)
    short, long = (
        len(warpsmith.Transformer.from_pipeline(pipeline(["+proj=push +v_3", *some, "+proj=pop +v_3"])).ptx())
        for some in (steps[:10], steps)
    )
    assert long < 1.1 * short
