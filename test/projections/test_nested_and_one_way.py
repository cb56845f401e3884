"""A family that contains another, and one that has no inverse."""

import numpy as np
import pyproj
import pytest

import warpsmith

CF = {
    "grid_mapping_name": "rotated_latitude_longitude",
    "grid_north_pole_latitude": 39.25,
    "grid_north_pole_longitude": -162,
    "north_pole_grid_longitude": 10,
}
ANGLE = 'ANGLEUNIT["degree",0.0174532925199433]'
GRIB = f"""GEOGCRS["rotated",BASEGEOGCRS["sphere",DATUM["unnamed",ELLIPSOID["sphere",6371229,0]]],
    DERIVINGCONVERSION["pole",METHOD["Pole rotation (GRIB convention)"],
        PARAMETER["Latitude of the southern pole (GRIB convention)",-40,{ANGLE}],
        PARAMETER["Longitude of the southern pole (GRIB convention)",10,{ANGLE}],
        PARAMETER["Axis rotation (GRIB convention)",0,{ANGLE}]],
    CS[ellipsoidal,2],AXIS["latitude",north,{ANGLE}],AXIS["longitude",east,{ANGLE}]]"""
ROTATED = {
    "cf": pyproj.CRS.from_cf(CF).to_wkt(),
    "grib": GRIB,
    "cartopy": "+proj=ob_tran +ellps=WGS84 +o_proj=latlon +o_lon_p=0 +o_lat_p=37.5 +lon_0=357.5"
    " +to_meter=0.0174532925199433",
}


@pytest.mark.parametrize("backend", ["cpu", "reference", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(("target", "tolerance"), [("EPSG:4326", 1e-11), ("EPSG:3035", 1e-6)])
@pytest.mark.parametrize("name", ROTATED)
@pytest.mark.filterwarnings("ignore:.*ballpark")
def test_a_rotated_pole_matches_proj(name, target, tolerance, backend):
    points = np.random.default_rng(1).uniform(-20, 20, (2, 200))
    images = pyproj.Transformer.from_crs(ROTATED[name], target, always_xy=True).transform(*points)
    transformer = warpsmith.Transformer.from_crs(ROTATED[name], target)
    np.testing.assert_allclose(
        transformer.transform(*points, backend=backend), images, rtol=0, atol=tolerance
    )
    back = transformer.transform(*images, direction="INVERSE", backend=backend)
    np.testing.assert_allclose(back, points, rtol=0, atol=1e-11)


def test_a_fit_measures_a_rotated_pole_in_metres(cli):
    job = ["--pipeline", "+proj=ob_tran +o_proj=longlat +o_lat_p=40 +R=6371000", "--area", "4,50,5,51"]
    assert "fit of" in cli("explain", *job, "--device", "cpu").stdout
    rows = "".join(f"{x} {y}\n" for x, y in np.random.default_rng(1).uniform((4, 50), (5, 51), (200, 2)))
    fitted, exact = (
        np.array(cli("transform", *job, "--backend", backend, stdin=rows).stdout.split(), float)
        for backend in ("cpu", "reference")
    )
    np.testing.assert_allclose(fitted, exact, rtol=0, atol=1e-8 / 6_371_000)


@pytest.mark.parametrize("inner", ["ob_tran", "helmert", "atlantis"])
def test_only_a_projection_can_be_rotated(inner):
    with pytest.raises(warpsmith.Error, match=f"o_proj={inner} is not a projection"):
        warpsmith.Transformer.from_pipeline(f"+proj=ob_tran +o_proj={inner} +o_lat_p=40")


@pytest.mark.parametrize("start", ["+proj=peirce_q", "+proj=ob_tran +o_lat_p=40 +o_proj=peirce_q"])
@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_a_missing_inverse_is_an_error_that_leaves_the_way_forward(start, backend):
    transformer = warpsmith.Transformer.from_pipeline(f"{start} +shape=vertical")
    transformer.compile()
    assert np.isfinite(transformer.transform(10, 20, backend=backend)).all()
    with pytest.raises(warpsmith.Error, match="has no inverse"):
        transformer.transform(0, 0, direction="INVERSE", backend=backend)
