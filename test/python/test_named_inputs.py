"""Inputs whose meaning is easy to mistake: flags in a CRS, and frames with named columns."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyproj
import pytest

import warpsmith
import warpsmith.dask
from warpsmith import InvalidInput, Transformer


@pytest.mark.parametrize(
    ("south", "code"),
    [
        (np.False_, 32631),
        (np.array(False), 32631),
        (0, 32631),
        ("false", 32631),
        (np.True_, 32731),
        (1, 32731),
        (None, 32731),
    ],
)
def test_a_flag_in_a_crs_dict(south, code):
    crs = {"proj": "utm", "zone": np.int64(31), "south": south, "datum": "WGS84"}
    wanted = pyproj.Transformer.from_crs(4326, code, always_xy=True).transform(2, 49)
    assert Transformer.from_crs(4326, crs).transform(2.0, 49.0) == pytest.approx(wanted, abs=1e-6)


def test_a_flag_that_is_neither_true_nor_false():
    with pytest.raises(InvalidInput, match="south"):
        Transformer.from_crs(4326, {"proj": "utm", "zone": 31, "south": "no"})


@pytest.mark.parametrize("names", [("lat", "lon"), ("decimalLatitude", "decimalLongitude"), ("Y", "X")])
def test_a_frame_is_read_by_its_names(utm, oracle, names):
    frame = pd.DataFrame([(49.0, 2.0, 35.0)], columns=[*names, "h"])
    x, y = oracle.transform(2, 49)
    results = [
        utm.transform(frame),
        utm.transform(pa.table(frame)),
        warpsmith.dask.transform(utm, dd.from_pandas(frame, npartitions=1)).compute(),
    ]
    np.testing.assert_allclose(results, [[(y, x, 35)]] * 3, rtol=0, atol=1e-6)


def test_names_that_contradict_the_job_are_refused(utm, oracle):
    authority = Transformer.from_crs(4326, 32631, always_xy=False)
    frame = pd.DataFrame({"lat": [49.0], "lon": [2.0]})
    np.testing.assert_allclose(authority.transform(frame), [oracle.transform(2, 49)], rtol=0, atol=1e-6)
    with pytest.raises(InvalidInput, match="latitude first"):
        authority.transform(frame[["lon", "lat"]])
    with pytest.raises(InvalidInput, match=r"frame\['lon'\], frame\['lat'\]"):
        utm.transform(frame.assign(id=1)[["id", "lon", "lat"]])


@pytest.mark.parametrize("ends", [(49901, 49911), (49902, 49912)])
def test_names_are_held_against_a_latitude_that_always_xy_leaves_first(ends):
    source, target = (f"IAU_2015:{code}" for code in ends)
    mars, frame = Transformer.from_crs(source, target), pd.DataFrame({"lat": [60.0], "lon": [20.0]})
    expected = pyproj.Transformer.from_crs(source, target).transform(60, 20)
    np.testing.assert_allclose(mars.transform(frame), [expected], rtol=0, atol=1e-6)
    with pytest.raises(InvalidInput, match="latitude first"):
        mars.transform(frame[["lon", "lat"]])


def test_names_are_held_against_a_projected_crs_own_order():
    inverse = {"direction": "INVERSE"}
    east_first, north_first = (Transformer.from_crs(4258, code, always_xy=False) for code in (25832, 3044))
    latitude, longitude = pyproj.Transformer.from_crs(25832, 4258).transform(4e5, 5.5e6)
    frame = pd.DataFrame({"northing": [5.5e6], "easting": [4e5]})
    np.testing.assert_allclose(east_first.transform(frame, **inverse), [(longitude, latitude)], rtol=1e-13)
    for same in frame, frame.set_axis(["X", "Y"], axis=1):
        np.testing.assert_allclose(
            north_first.transform(same, **inverse), [(latitude, longitude)], rtol=1e-13
        )
    with pytest.raises(InvalidInput, match="northing first"):
        north_first.transform(frame[["easting", "northing"]], **inverse)
