"""Scalars and small arrays take a short way through `transform`, which must not show in the result."""

import enum
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import warpsmith

TABLE = np.random.default_rng(4).uniform(1, 5, (6, 4))
COLUMN = TABLE[:, 0]
SCALARS = [
    2.5,
    3,
    enum.IntEnum("Meridian", {"CENTRAL": 3}).CENTRAL,
    Fraction(7, 3),
    *(kind(2.7) for kind in (np.float64, np.float32, np.float16, np.longdouble, np.int8, np.uint64)),
    np.array(2.5),
    np.array(2, np.int16),
    np.nan,
    95.0,
    -1.0,
]
SEQUENCES = [
    COLUMN,
    COLUMN[::-1],
    COLUMN.astype(np.float32),
    COLUMN.astype(np.int64),
    COLUMN.astype(">f8"),
    np.broadcast_to(2.0, 6),
    np.ma.masked_greater(COLUMN, 3),
    COLUMN.tolist(),
    tuple(COLUMN),
    [1, 2.5, np.float32(3.1), np.int64(4), None, 5],
    [2.0],
    np.array([2.0]),
]
TABLES = [TABLE, TABLE.astype(np.float32), np.asfortranarray(TABLE), TABLE[::-1], TABLE[:1], TABLE.tolist()]


def assert_as_the_general_way(job, *coordinates, **keywords):
    expected = job.transform_chunked(*coordinates, **keywords)
    # The first, the second and later calls on one point each go their own way.
    for _ in range(3):
        results = job.transform(*coordinates, **keywords)
        assert type(results) is tuple
        for result, wanted in zip(results, expected, strict=True):
            assert (type(result), np.shape(result)) == (type(wanted), np.shape(wanted)), coordinates
            assert np.asarray(result).tobytes() == np.asarray(wanted).tobytes(), coordinates


def test_every_pair_of_kinds(utm):
    for group in (SCALARS + SEQUENCES, SCALARS[:5] + TABLES):
        for x, y in itertools.product(group, repeat=2):
            assert_as_the_general_way(utm, x, y)


def test_results_with_no_axes_are_ordinary_arrays(utm):
    expected = utm.transform(2.5, 48.0, 7.0)
    x, y, z = utm.transform(np.array(2.5), np.array(48.0), np.array(7.0))
    assert x.flags == np.array(0.0).flags and x.base is None
    assert memoryview(x).tolist() == pickle.loads(pickle.dumps(x)) == expected[0]
    utm.transform(np.array(3.5), np.array(49.0))
    y += 1
    del x
    assert (y, z) == (expected[1] + 1, expected[2])
    z.resize(3000, refcheck=False)
    assert z.tolist() == [expected[2]] + [0] * 2999


@pytest.mark.parametrize("number", [49, 49.0, np.float32(49)])
def test_a_number_beside_an_array_with_no_axes_comes_back_as_one(utm, number):
    array = np.array(2.0)
    for call in [utm.transform_chunked, *[utm.transform] * 3]:
        for given in [(array, number), (number, array), (2, number, array), (number, array, None, 2020)]:
            assert {(type(result), result.shape) for result in call(*given)} == {(np.ndarray, ())}


def test_heights_times_and_options():
    job = warpsmith.Transformer.from_pipeline(
        "+proj=pipeline +ellps=GRS80 +step +proj=cart +step +proj=helmert +x=9 +dx=1 +dz=2 +t_epoch=2000"
        " +step +inv +proj=cart"
    )
    for keywords in [
        {},
        {"direction": "INVERSE"},
        {"radians": True},
        *({"epoch": year} for year in (1, 2, 3)),
    ]:
        for rest in [(), (30,), (30.0, 2020), (None, 2020.0), (COLUMN, np.float32(2020))]:
            assert_as_the_general_way(job, 0.5, 0.7, *rest, **keywords)


@pytest.mark.parametrize(
    "bad", [True, np.True_, "2", 2j, np.timedelta64(2, "s"), 10**400, [1.0, "2"], [1, 2, 3]], ids=type
)
def test_bad_input_is_refused(utm, bad):
    with pytest.raises(warpsmith.InvalidInput):
        utm.transform(bad, [48.0, 49.0])


def test_a_failed_point_is_reported(utm):
    for x, y in [(2.0, 95.0), ([2, 2], [49, 95])] * 3:
        with pytest.raises(warpsmith.FailedPoints):
            utm.transform(x, y, errcheck=True)


def test_threads_with_many_kinds_of_call(oracle):
    job = warpsmith.Transformer.from_crs(4326, 32631)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: job.transform(2.0, 49.0, threads=i // 3 % 7), range(500)))
    assert set(results) == {results[0]}
    assert results[0] == pytest.approx(oracle.transform(2.0, 49.0), abs=1e-6)
