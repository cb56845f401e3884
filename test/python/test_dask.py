"""Dask arrays and data frames, in this process and on a cluster of worker processes."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import warpsmith
import warpsmith.dask

POINTS = np.random.default_rng(5).uniform((0, 40), (6, 60), (30, 40, 2))
LON, LAT = POINTS[..., 0], POINTS[..., 1]
FRAME = pd.DataFrame({"name": "a", "lat": LAT.ravel(), "lon": LON.ravel()}, index=np.arange(LON.size) // 3)


def assert_near(actual, wanted):
    np.testing.assert_allclose(actual, wanted, rtol=0, atol=1e-6)


def test_arrays_of_unequal_chunks(utm, oracle):
    x, y = warpsmith.dask.transform(utm, da.from_array(LON, (7, 40)), da.from_array(LAT, (30, 9)))
    assert (x.shape, x.dtype) == (LON.shape, np.float64)
    assert_near(dask.compute(x, y), oracle.transform(LON, LAT))


def test_rows_and_keywords(utm, oracle):
    there = warpsmith.dask.transform(utm, da.from_array(POINTS, (7, 40, 1)))
    assert_near(there.compute(), np.stack(oracle.transform(LON, LAT), -1))
    assert_near(warpsmith.dask.transform(utm, there, direction="INVERSE").compute(), POINTS)


def test_frames_and_series(utm, oracle):
    frame = dd.from_pandas(FRAME, npartitions=5)
    wanted = oracle.transform(LON.ravel(), LAT.ravel())
    result = warpsmith.dask.transform_frame(utm, frame, ["lon", "lat"], into=["x", "y"]).compute()
    assert list(result.columns) == ["name", "lat", "lon", "x", "y"]
    assert_near([result.x, result.y, result.lon], [*wanted, LON.ravel()])
    assert_near(dask.compute(*warpsmith.dask.transform(utm, frame.lon, frame.lat)), wanted)


@pytest.mark.parametrize("ordered", [False, True])
def test_fingerprints_do_not_depend_on_the_partitions(ordered):
    frame = dd.from_pandas(FRAME, npartitions=40)
    forms = [
        (da.from_array(LON, (7, 11)), da.from_array(LAT, (30, 9))),
        (da.from_array(POINTS, (4, 9, 1)),),
        (frame.lon, frame.lat),
        (frame[["lon", "lat"]],),
        (frame.lon.to_dask_array(), frame.lat.to_dask_array()),
    ]
    found = [warpsmith.dask.fingerprint(*form, ordered=ordered).compute() for form in forms]
    assert found == [warpsmith.fingerprint(POINTS, ordered=ordered)] * len(forms)


def test_mistakes_show_before_computing(utm):
    x = da.from_array(LON)
    with pytest.raises(warpsmith.InvalidInput, match="precision"):
        warpsmith.dask.transform(utm, x, x, precision="high")
    with pytest.raises(warpsmith.InvalidInput, match="shapes"):
        warpsmith.dask.transform(utm, x, x[1:])
    with pytest.raises(warpsmith.InvalidInput, match="'x'"):
        warpsmith.dask.transform_frame(utm, dd.from_pandas(FRAME), ["x", "y"])
    with pytest.raises(warpsmith.Unsupported, match="whole Dask collection"):
        utm.transform_chunked(x, x)
    with pytest.raises(warpsmith.InvalidInput, match="in place"):
        utm.transform(x, x, inplace=True)


def test_a_cluster_survives_the_loss_of_a_worker(utm, oracle, tmp_path):
    import distributed

    killed = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id == (15, 0) and not killed.exists():
            killed.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    def builds():
        from warpsmith._constructors import _build_once

        return os.getpid(), _build_once.cache_info().misses

    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path
    )
    with cluster, distributed.Client(cluster) as client:
        lon = da.from_array(LON, (1, 40)).map_blocks(die_once, meta=np.empty((0, 0)))
        x, y = warpsmith.dask.transform(utm, lon, da.from_array(LAT, (1, 40)))
        x, y, merged = dask.compute(x, y, warpsmith.dask.fingerprint(x, y, ordered=True))
        workers = dict(client.run(builds).values())

    assert int(killed.read_text()) not in workers
    assert max(workers.values()) == 1
    assert_near((x, y), oracle.transform(LON, LAT))
    assert merged == warpsmith.fingerprint(x, y, ordered=True)
