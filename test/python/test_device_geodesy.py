"""Geod and the derivatives on a real GPU, which must give the bits of the CPU."""

import os

import numpy as np
import pytest

from warpsmith import Geod, Transformer

pytestmark = [pytest.mark.gpu, pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning")]

COUNT = 20_001
RNG = np.random.default_rng(5)
LON, LAT, OTHER_LON, OTHER_LAT = RNG.uniform((-180, -90) * 2, (180, 90) * 2, (COUNT, 4)).T.copy()
# Every third pair is nearly antipodal, and a few are special or bad.
OTHER_LON[::3] = LON[::3] + 180 + RNG.uniform(-1, 1, len(LON[::3]))
OTHER_LAT[::3] = -LAT[::3] * RNG.uniform(0.999, 1, len(LON[::3]))
LAT[:5] = 90, -90, 0, 91, np.nan
LON[5], LAT[5] = 10, 52


@pytest.fixture(scope="module", params=["cupy", "torch", "jax"])
def library(request):
    """From NumPy to the GPU, and back."""
    if request.param == "cupy":
        import cupy

        return cupy.asarray, cupy.asnumpy
    if request.param == "torch":
        import torch

        return (lambda array: torch.tensor(array, device="cuda")), (lambda tensor: tensor.cpu().numpy())
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)
    assert jax.default_backend() == "gpu"
    return jax.numpy.asarray, np.asarray


def calls():
    geod, pairs = Geod(), (LON, LAT, OTHER_LON, OTHER_LAT)
    laea = Transformer.from_pipeline("+proj=laea +lat_0=52 +lon_0=10 +ellps=GRS80")
    aeqd = Transformer.from_pipeline("+proj=aeqd +lat_0=52 +lon_0=10 +ellps=GRS80")
    near = LON / 30, 50 + LAT / 20
    return [
        (geod.inv, pairs),
        (geod.fwd, (*pairs[:3], 1e5 * OTHER_LAT)),
        (geod.line_lengths, pairs[2:]),
        (laea.factors, pairs[:2]),
        (Transformer.from_crs(4326, 32631).factors, near),
        (Transformer.from_crs(4326, 5070).factors, pairs[:2]),
        (Transformer.from_crs(4326, 3857).factors, pairs[:2]),
        (Transformer.from_pipeline("+proj=natearth +R=1").factors, pairs[:2]),
        (laea.transform_vectors, pairs),
        (aeqd.jacobian, pairs[:2]),
        (Transformer.from_crs(4314, 25832).jacobian, (near[0] + 9, near[1], OTHER_LAT)),
    ]


def test_device_arrays(library):
    to_device, to_host = library
    for method, arguments in calls():
        found = method(*map(to_device, arguments))
        found = list(map(to_host, found)) if isinstance(found, tuple) else to_host(found)
        np.testing.assert_array_equal(found, method(*arguments, backend="cpu"), err_msg=method.__name__)


def test_host_arrays_through_the_gpu():
    for method, arguments in calls():
        np.testing.assert_array_equal(method(*arguments, backend="cuda"), method(*arguments, backend="cpu"))
    rings = {"lons": OTHER_LON, "lats": OTHER_LAT, "offsets": range(0, COUNT, 5)}
    measure = Geod().polygon_area_perimeter
    np.testing.assert_array_equal(measure(**rings, backend="cuda"), measure(**rings, backend="cpu"))


def test_one_start_and_one_ring(library):
    to_device, to_host = library
    geod = Geod()
    found = geod.inv(2, 49.0, to_device(LON.astype(np.float32)), to_device(LAT))[2]
    np.testing.assert_array_equal(to_host(found), geod.inv(2, 49.0, LON.astype(np.float32), LAT)[2])
    ring = np.linspace(-180, 179, 1000), 70 + OTHER_LAT[:1000] / 90
    on_device = tuple(map(to_device, ring))
    assert geod.polygon_area_perimeter(*on_device) == pytest.approx(
        geod.polygon_area_perimeter(*ring), rel=1e-13
    )
    assert geod.line_length(*on_device) == pytest.approx(geod.line_length(*ring), rel=1e-14)
