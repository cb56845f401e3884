"""The fast path through a grid, against the reference and PROJ, on smooth grids and on rough ones."""

import struct

import numpy as np
import pyproj
import pytest

from warpsmith import Transformer

BACKENDS = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
WEST, SOUTH, STEP, COLUMNS, ROWS = 170.0, -45.0, 0.25, 41, 30


def write_ctable2(path, roughness):
    """Shifts of about 200 m that change by `roughness` metres from node to node, with one gap. The east edge
    is the antimeridian."""
    shifts = (200 + roughness * np.random.default_rng(1).normal(size=(ROWS, COLUMNS, 2))) / 6.4e6
    shifts[9, 9] = np.nan
    head = b"CTABLE V2.0".ljust(96) + struct.pack(
        "<4d2i", *np.radians([WEST, SOUTH, STEP, STEP]), COLUMNS, ROWS
    )
    path.write_bytes(head.ljust(160, b"\0") + shifts.astype("<f4").tobytes())


def write_geoid(path):
    rasterio = pytest.importorskip("rasterio")
    corner = rasterio.Affine(STEP, 0, WEST, 0, -STEP, SOUTH + ROWS * STEP)
    with rasterio.open(path, "w", "GTiff", COLUMNS, ROWS, 1, "EPSG:4326", corner, "float32") as file:
        file.update_tags(TYPE="VERTICAL_OFFSET_GEOGRAPHIC_TO_VERTICAL")
        file.set_band_description(1, "geoid_undulation")
        file.write(np.arange(ROWS * COLUMNS, dtype="float32").reshape(1, ROWS, COLUMNS) / 100)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("direction", ["FORWARD", "INVERSE"])
@pytest.mark.parametrize("roughness", [0.5, 10, 100])
def test_points_anywhere_and_near_the_lines_of_the_grid(tmp_path, roughness, direction, backend):
    write_ctable2(tmp_path / "grid.ct2", roughness)
    pipeline = f"+proj=hgridshift +grids={tmp_path / 'grid.ct2'}"
    random = np.random.default_rng(2)
    cells = random.uniform(-1, [[COLUMNS], [ROWS]], (2, 6000))
    cells[:, :3000] = np.rint(cells[:, :3000]) + random.normal(0, 0.01, (2, 3000))
    lon, lat = WEST + STEP * cells[0], SOUTH + STEP * cells[1]
    lon[::2] -= 360

    transformer = Transformer.from_pipeline(pipeline)
    ours = np.array(transformer.transform(lon, lat, direction=direction, backend=backend))
    exact = np.array(transformer.transform(lon, lat, direction=direction, backend="reference"))
    theirs = np.array(pyproj.Transformer.from_pipeline(pipeline).transform(lon, lat, direction=direction))
    served = np.isfinite(exact[0])
    assert 0.8 < served.mean() < 0.99
    assert np.isfinite(ours[0, served]).all()
    # Beside a gap, the way back finds some points whose first guess has no shift. They are right.
    extra = np.isfinite(ours[0]) & ~served
    assert direction == "INVERSE" or not extra.any()
    there = np.array(transformer.transform(*ours[:, extra], backend="reference"))
    assert np.allclose(there, [lon[extra] % 360, lat[extra]], rtol=0, atol=1e-13)
    assert np.abs(ours[:, served] - exact[:, served]).max() * 111e3 < 1e-8
    assert np.abs(ours[:, served] - theirs[:, served]).max() * 111e3 < 1e-6


@pytest.mark.parametrize("direction", ["FORWARD", "INVERSE"])
@pytest.mark.parametrize(
    "step",
    [
        "hgridshift +grids={horizontal}",
        "vgridshift +grids={vertical}",
        "gridshift +grids={vertical}",
        "longlat +ellps=GRS80 +nadgrids={horizontal}",
        "longlat +ellps=GRS80 +geoidgrids={vertical}",
        "longlat +ellps=GRS80 +geoc",
        "geogoffset +dlon=1",
        "vertoffset +dh=1",
        "molodensky +ellps=GRS80 +dx=1 +dy=2 +dz=3 +da=1 +df=0",
    ],
)
@pytest.mark.default_toolchain
def test_over_keeps_the_turns_of_a_longitude_through_a_shift(tmp_path, step, direction):
    horizontal, vertical = tmp_path / "grid.ct2", tmp_path / "grid.tif"
    write_ctable2(horizontal, 0.5)
    write_geoid(vertical)
    pipeline = (
        "+proj=pipeline +over +step +proj=unitconvert +xy_in=deg +xy_out=rad "
        f"+step +proj={step.format(horizontal=horizontal, vertical=vertical)} "
        "+step +proj=unitconvert +xy_in=rad +xy_out=deg"
    )
    points = [-184.9, 175.1, 535.1], [-40.1] * 3, [0.0] * 3
    ours, theirs = (
        kind.from_pipeline(pipeline).transform(*points, direction=direction)
        for kind in (Transformer, pyproj.Transformer)
    )
    assert np.isfinite(theirs).all()
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)
