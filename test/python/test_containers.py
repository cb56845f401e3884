"""Columns of xarray, Dask, Polars and Arrow come back as what they were."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import warpsmith

LON, LAT = np.array([1.0, 2.0, 4.0]), np.array([48.0, 49.0, 51.0])
GRID = xr.Dataset(coords={"lon": ("lon", LON, {"units": "degrees_east"}), "lat": LAT})


def assert_near(actual, wanted):
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=1e-6)


def never_compute(*_arguments, **_keywords):
    pytest.fail("a lazy input was computed")


def test_xarray_broadcasts_by_the_names_of_dimensions(utm, oracle):
    x, y, z = utm.transform(GRID.lon, GRID.lat, 35)
    assert (x.dims, x.name, y.name, x.attrs) == (("lon", "lat"), "lon", "lat", {})
    assert GRID.lon.attrs == x.lon.attrs == {"units": "degrees_east"}
    assert_near([x, y], oracle.transform(*np.meshgrid(LON, LAT, indexing="ij")))
    assert z.shape == (3, 3) and (z == 35).all()


def test_xarray_pairs_transposed_arrays_by_their_labels(utm, oracle):
    lon, lat = xr.broadcast(GRID.lon, GRID.lat)
    for call in (utm.transform, utm.transform_chunked):
        assert_near(call(lon, lat.transpose()), oracle.transform(lon.values, lat.values))
    with pytest.raises(warpsmith.InvalidInput, match="labels"):
        utm.transform(lon, lat.sortby("lat", ascending=False))
    with pytest.raises(warpsmith.InvalidInput, match="same dimensions"):
        utm.transform(lon.copy(), lat.transpose().copy(), inplace=True)
    assert utm.operations_taken(GRID.lon, GRID.lat).dims == ("lon", "lat")


def test_xarray_rows(utm, oracle):
    rows = xr.DataArray(np.c_[LON, LAT], dims=("point", "axis"), name="where")
    for given in (rows, rows.chunk(2)):
        result = utm.transform(given)
        assert (result.dims, result.name, result.chunks is None) == (rows.dims, "where", given is rows)
        assert_near(result.T, oracle.transform(LON, LAT))


def test_dask_stays_lazy(utm, oracle):
    frame = dd.from_pandas(pd.DataFrame({"lon": LON, "lat": LAT}), npartitions=2)
    labelled = [
        xr.DataArray(da.from_array(values, 2), dims=name) for values, name in [(LON, "a"), (LAT, "b")]
    ]
    with dask.config.set(scheduler=never_compute):
        arrays = utm.transform(LON, da.from_array(LAT, 2), 35, tolerance=1e-7)
        series = utm.transform(frame.lon, frame.lat)
        grid = utm.transform(*labelled)
        back = utm.transform(utm.transform(frame), direction="INVERSE")
    assert all(isinstance(one, da.Array) for one in (*arrays, *(one.data for one in grid)))
    assert isinstance(series[0], dd.Series) and isinstance(back, dd.DataFrame)
    assert_near(dask.compute(*arrays), [*oracle.transform(LON, LAT), [35] * 3])
    assert_near(dask.compute(*series), oracle.transform(LON, LAT))
    assert_near(grid, oracle.transform(*np.meshgrid(LON, LAT, indexing="ij")))
    assert_near(back.compute(), np.c_[LON, LAT])


@pytest.mark.parametrize(
    "make",
    [pl.Series, pa.array, lambda values: pa.chunked_array([values[:1], values[1:]])],
    ids=["polars", "arrow", "chunked"],
)
def test_columns_keep_their_kind_and_their_nulls(utm, oracle, make):
    given = make([2, None, 3, 4]), make([49.0, 49.0, float("nan"), 100.0])
    results = utm.transform(*given, 35.0)
    for result, wanted in zip(results, oracle.transform(2, 49, 35), strict=True):
        assert type(result) is type(given[1])
        first, null, nan, failed = result.to_list() if make is pl.Series else result.to_pylist()
        assert (first, null, failed) == (pytest.approx(wanted, abs=1e-6), None, np.inf) and np.isnan(nan)
    assert [len(result) for result in utm.transform(given[0][:0], given[1][:0])] == [0, 0]


def test_a_polars_series_keeps_its_name_and_its_values(utm):
    lon = pl.Series("lon", LON)
    x, y = utm.transform(lon, LAT)
    assert (x.name, type(y), lon.to_list()) == ("lon", np.ndarray, list(LON))


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table, pa.record_batch])
def test_tables_keep_their_kind_and_their_names(utm, oracle, make):
    given = make({"lat": [49, 50], "lon": [2.0, None]})
    result = utm.transform(given)
    x, y = oracle.transform(2, 49)
    assert type(result) is type(given)
    assert pa.table(result).to_pylist() == [pytest.approx({"lat": y, "lon": x}), {"lat": None, "lon": None}]
