"""Large results reuse the memory of freed ones, and are ordinary arrays all the same."""

import itertools
import resource

import numpy as np
import pytest

from warpsmith import _native


def address(array):
    return array.__array_interface__["data"][0]


def resident_megabytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * resource.getpagesize() >> 20


@pytest.mark.parametrize("count", [10_000, 40_000, 600_000])
def test_results_are_independent_of_each_other_and_of_later_calls(utm, count):
    lon, lat = np.linspace(0, 6, count).reshape(2, -1), np.linspace(0, 80, count).reshape(2, -1)
    results = [*utm.factors(lon, lat, backend="cpu"), *utm.transform(lon, lat, backend="cpu")]
    assert all(one.shape == lon.shape and one.flags.writeable and one.flags.c_contiguous for one in results)
    assert not any(np.shares_memory(*pair) for pair in itertools.combinations(results, 2))
    view, expected = results[0][1], results[0][1].copy()
    del results
    for _ in range(2):
        utm.factors(lon + 20, lat, backend="cpu")
    np.testing.assert_array_equal(view, expected)


@pytest.mark.parametrize("count", [10_000, 600_000])
def test_an_array_owns_its_data_and_can_be_resized(count):
    array = _native.large_output([count])
    assert array.flags.owndata and address(array) % 64 == 0
    array[:] = np.arange(count)
    array.resize(2 * count, refcheck=False)
    np.testing.assert_array_equal(array, np.r_[np.arange(count), np.zeros(count)])
    array.resize(5, refcheck=False)
    assert array.tolist() == [0, 1, 2, 3, 4]


def test_freed_memory_is_reused():
    first = _native.large_output([700_000])
    first[:] = 1
    before = address(first)
    del first
    assert address(_native.large_output([690_000])) == before


def test_only_so_much_is_kept():
    before = resident_megabytes()
    arrays = [_native.large_output([4 << 20]) for _ in range(12)]
    for array in arrays:
        array[:] = 1
    del arrays, array
    assert resident_megabytes() - before < 300


def test_numpy_keeps_its_own_allocator_even_when_memory_runs_out():
    with pytest.raises(MemoryError):
        _native.large_output([1 << 55])
    multiarray = (np.core if np.__version__ < "2" else np._core).multiarray
    assert multiarray.get_handler_name() == "default_allocator"
