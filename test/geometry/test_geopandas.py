"""warpsmith.geopandas.to_crs against GeoPandas's own."""

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely

from warpsmith import FailedPoints, InvalidInput, Transformer, WarpsmithWarning
from warpsmith.geopandas import to_crs

SHAPES = [
    "POINT (5 52)",
    "POINT Z (5 52 700)",
    "POINT EMPTY",
    None,
    "LINESTRING (5 52, 6 53)",
    "LINESTRING Z (5 52 1, 6 53 900)",
    "LINEARRING (5 52, 6 53, 6 52, 5 52)",
    "POLYGON ((5 52, 6 53, 6 52, 5 52))",
    "POLYGON Z ((5 52 1, 6 53 2, 6 52 3, 5 52 1))",
    "POLYGON ((4 51, 4 53, 6 53, 6 51, 4 51), (5 52, 5 52.5, 5.5 52, 5 52))",
    "POLYGON EMPTY",
    "MULTIPOINT ((5 52), EMPTY, (6 53))",
    "MULTIPOLYGON (((5 52, 6 53, 6 52, 5 52)), ((4 51, 4 52, 4.5 51, 4 51)))",
    "GEOMETRYCOLLECTION (POINT (5 52), GEOMETRYCOLLECTION (LINESTRING (5 52, 6 53)))",
]


def check(ours, theirs):
    assert (type(ours), ours.crs, ours.name) == (type(theirs), theirs.crs, theirs.name)
    assert ours.index.equals(theirs.index)
    assert ours.to_wkt(rounding_precision=0).equals(theirs.to_wkt(rounding_precision=0))
    np.testing.assert_allclose(
        *(one.get_coordinates(include_z=True) for one in (ours, theirs)), rtol=0, atol=1e-6
    )


@pytest.mark.parametrize("texts", [SHAPES, [], *([text] * 2 for text in SHAPES)])
def test_series(texts):
    series = geopandas.GeoSeries.from_wkt(texts, index=[7] * len(texts), crs=4326, name="place")
    before = series.to_wkb()
    check(to_crs(series, 28992), series.to_crs(28992))
    assert series.to_wkb().equals(before)


def test_a_frame_keeps_all_else():
    series = geopandas.GeoSeries.from_wkt(SHAPES, crs=4326)
    frame = geopandas.GeoDataFrame(
        {"place": series, "n": range(len(series)), "other": series}, geometry="place"
    )
    frame.index = pd.Index([1, 1, *range(len(series) - 2)], name="id")
    frame.attrs["origin"] = "survey"
    ours, theirs = to_crs(frame, epsg=32631), frame.to_crs(epsg=32631)
    check(ours.geometry, theirs.geometry)
    assert (list(ours.columns), ours.attrs, ours.active_geometry_name) == (
        list(frame.columns),
        frame.attrs,
        "place",
    )
    assert ours["other"].crs == frame.crs == "EPSG:4326"


def test_m_and_flat_members_are_kept():
    transformer = Transformer.from_crs(4326, 28992)
    flat, high = transformer.transform(5.0, 52.0), transformer.transform(5.0, 52.0, 700.0)
    mixed = shapely.GeometryCollection([shapely.Point(5, 52), shapely.Point(5, 52, 700)])
    series = geopandas.GeoSeries(
        [*shapely.from_wkt(["POINT M (5 52 9)", "POINT ZM (5 52 700 9)"]), mixed], crs=4326
    )
    np.testing.assert_array_equal(
        shapely.get_coordinates(to_crs(series, 28992).array, include_z=True, include_m=True),
        [[*flat, np.nan, 9], [*high, 9], [*flat, np.nan, np.nan], [*high, np.nan]],
    )


def test_failed_vertices():
    series = geopandas.GeoSeries.from_wkt(
        ["POINT (2 49)", "POLYGON ((2 95, 2 49, 3 49, 2 95))", "POINT (2 91)"], crs=4326
    )
    with pytest.warns(WarpsmithWarning, match="3 vertices .* row 1"):
        assert np.isinf(to_crs(series, 32631)[2].x)
    with pytest.raises(FailedPoints):
        to_crs(series, 32631, errcheck=True)


def test_keywords_choose_the_operation_and_never_the_direction():
    series = geopandas.GeoSeries.from_wkt(["POINT (5 52)"], crs=4326)
    wanted = Transformer.from_crs(4326, 28992).transform(5.0, 52.0, precision="fp32")
    assert to_crs(series, 28992, operation=0, precision="fp32")[0].coords[0] == wanted
    with pytest.raises(InvalidInput, match="no operation 99"):
        to_crs(series, 28992, operation=99)
    with pytest.raises(TypeError, match="direction"):
        to_crs(series, 28992, direction="INVERSE")


def test_geometries_without_a_crs_are_refused():
    with pytest.raises(InvalidInput, match="set_crs"):
        to_crs(geopandas.GeoSeries.from_wkt(SHAPES), 32631)


def test_a_ring_whose_ends_differ_in_height_gains_no_vertex():
    series = geopandas.GeoSeries.from_wkt(["POLYGON Z ((5 52 1, 6 53 2, 6 52 3, 5 52 9))"], crs=4326)
    ours, theirs = (
        shapely.get_coordinates(each, include_z=True) for each in (to_crs(series, 3857), series.to_crs(3857))
    )
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    "text", ["POLYGON Z (({}))", "MULTIPOLYGON Z ((({})))", "LINEARRING Z ({})"], ids=lambda text: text[:5]
)
def test_such_a_ring_stays_closed_in_a_datum_shift(text):
    series = geopandas.GeoSeries.from_wkt([text.format("5 52 1, 6 53 2, 6 52 3, 5 52 900")], crs=4326)
    ours = to_crs(series, 28992)
    by_proj = pyproj.Transformer.from_crs(4326, 28992, always_xy=True).transform
    wanted = np.transpose(by_proj([5, 6, 6, 5], [52, 53, 52, 52], [1, 2, 3, 1]))
    wanted[-1, 2] = 900
    assert ours[0].geom_type == series[0].geom_type
    np.testing.assert_allclose(ours.get_coordinates(include_z=True), wanted, rtol=0, atol=1e-6)


def test_a_ring_with_m_stays_a_ring():
    series = geopandas.GeoSeries.from_wkt(["LINEARRING M (5 52 1, 6 53 2, 6 52 3, 5 52 4)"], crs=4326)
    ours = to_crs(series, 3857)
    assert ours[0].geom_type == "LinearRing"
    wanted = np.column_stack([series.to_crs(3857).get_coordinates(), [1, 2, 3, 4]])
    np.testing.assert_allclose(shapely.get_coordinates(ours[0], include_m=True), wanted, rtol=0, atol=1e-6)
