"""The operators of PyTorch and JAX, on the host and on a real GPU. Both libraries are too large for CI.

Without a GPU: pytest -m gpu -k cpu test/python/test_operators.py
"""

import os

import numpy as np
import pytest

import warpsmith

pytestmark = [pytest.mark.gpu, pytest.mark.parametrize("device", ["cpu", "cuda"])]

POINTS = np.random.default_rng(4).uniform((0, 40, 0), (6, 60, 900), (1001, 3))
LON, LAT, HEIGHT = np.ascontiguousarray(POINTS.T)


@pytest.fixture
def torch():
    import torch

    import warpsmith.torch  # noqa: F401

    torch.compiler.reset()
    return torch


@pytest.fixture
def jax(device):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)
    with jax.default_device(jax.devices(device)[0]):
        yield jax


@pytest.fixture(scope="module")
def geocentric():
    return warpsmith.Transformer.from_crs(4979, 4978)


def near(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-13, atol=2e-8)


def test_torch_opcheck(utm, geocentric, torch, device):
    from warpsmith._operators import job_text

    for transformer, columns in ((utm, (LON, LAT)), (geocentric, (LON, LAT, HEIGHT))):
        job = job_text(transformer, len(columns) == 3, {})
        for operator, gradients in (("transform", True), ("jacobian", False)):
            tensors = [torch.tensor(each[:12], device=device).reshape(3, 4).T for each in columns]
            tensors = [each.requires_grad_(gradients) for each in tensors]
            results = torch.library.opcheck(getattr(torch.ops.warpsmith, operator), (tensors, job))
            assert set(results.values()) == {"SUCCESS"}


def test_torch_gradcheck(utm, geocentric, torch, device):
    def tensors(*columns):
        return [torch.tensor(each[:4], device=device, requires_grad=True) for each in columns]

    def inverse(x, y):
        return utm.transform(1e5 * x, 1e5 * y, direction="INVERSE")

    assert torch.autograd.gradcheck(utm.transform, tensors(LON, LAT), eps=1e-4, atol=1e-4, rtol=1e-7)
    assert torch.autograd.gradcheck(inverse, tensors(LON, LAT))
    assert torch.autograd.gradcheck(geocentric.transform, tensors(POINTS), eps=1e-3, atol=1e-5, rtol=1e-7)


def test_torch_compile_has_no_graph_break(utm, torch, device):
    def loss(transformer, lon, lat):
        x, y = transformer.transform(lon + 1, lat)
        return (2 * x + y).sum()

    compiled = torch.compile(loss, fullgraph=True, backend="inductor" if device == "cuda" else "aot_eager")
    # The second transformer must not be taken for the first.
    for transformer in (utm, warpsmith.Transformer.from_crs(4326, 3857)):
        lon, lat = (torch.tensor(each, device=device, requires_grad=True) for each in (LON, LAT))
        value = compiled(transformer, lon, lat)
        value.backward()
        near(value.item(), np.dot([2, 1], transformer.transform(LON + 1, LAT)).sum())
        near(torch.stack([lon.grad, lat.grad], -1).cpu(), [2, 1] @ transformer.jacobian(LON + 1, LAT))


def test_torch_compile_leaves_errcheck_outside_the_graph(utm, torch, device):
    checked = torch.compile(lambda lon, lat: utm.transform(lon + 1, lat, errcheck=True), backend="eager")
    lon, lat = (torch.tensor(each, device=device) for each in (LON, LAT))
    near(checked(lon, lat)[0].cpu(), utm.transform(LON + 1, LAT)[0])
    with pytest.raises(warpsmith.FailedPoints):
        checked(lon, lat + 60)


def test_torch_broadcasts_batches_and_masks(utm, torch, device):
    lon = torch.tensor(3, dtype=torch.float32, device=device, requires_grad=True)
    y = utm.transform(lon + 1, torch.tensor([50, 91], device=device))[1]
    y[y.isfinite()].sum().backward()
    assert lon.grad.item() == pytest.approx(utm.jacobian(4, 50)[1, 0], rel=1e-6)
    lons = torch.tensor(LON[:6], device=device).reshape(2, 3)
    x = torch.vmap(lambda each: warpsmith.torch.transform(utm, each, 50.0)[0], in_dims=1)(lons)
    near(x.cpu(), utm.transform(LON[:6].reshape(2, 3).T, 50)[0])
    with pytest.raises(warpsmith.Unsupported, match="with respect to the time"):
        utm.transform(lons, 50, tt=lon)
    with pytest.raises(warpsmith.Unsupported, match="inplace"):
        utm.transform(lon, lon, inplace=True)


def test_torch_stays_on_the_device_and_its_stream(utm, torch, device):
    if device == "cpu":
        pytest.skip("there is one memory and no stream")
    lon, lat = (torch.tensor(each, device=device, requires_grad=True) for each in (LON, LAT))
    utm.transform(lon, lat)[0].sum().backward()
    torch.cuda.synchronize()
    with torch.profiler.profile() as profile, torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        x = utm.transform(lon + 1, lat)[0]
        (gradient,) = torch.autograd.grad(x.sum(), lon)
        torch.cuda.synchronize()
    names = [event.name for event in profile.events()]
    assert names.count("transform") == 2 and not [name for name in names if "Memcpy" in name]
    near(gradient.cpu(), utm.jacobian(LON + 1, LAT)[:, 0, 0])


def test_jax_jit_and_vmap(utm, jax, device):
    lon, lat = jax.numpy.asarray(LON), jax.numpy.asarray(LAT)
    x, y = jax.jit(lambda a, b: utm.transform(a + 1, b))(lon, lat)
    assert x.devices() == lon.devices()
    near([x, y], utm.transform(LON + 1, LAT))
    table = jax.vmap(jax.vmap(utm.transform, (0, None)), (None, 0))(lon[:3], lat[:4])
    near(table, utm.transform(LON[:3], LAT[:4, None]))
    rows = jax.jit(lambda points: utm.transform(points, radians=True))(np.radians(POINTS[:, :2]))
    near(rows, utm.transform(POINTS[:, :2]))
    assert jax.jit(utm.transform)(lon[:0], lat[:0])[0].shape == (0,)


def test_jax_derivatives(utm, geocentric, jax, device):
    from jax.test_util import check_grads

    gradients = jax.jit(jax.vmap(jax.grad(lambda a, b: utm.transform(a, b)[1], (0, 1))))(LON, LAT)
    near(np.transpose(gradients), utm.jacobian(LON, LAT)[:, 1])
    for mode in (jax.jacfwd, jax.jacrev):
        near(mode(geocentric.transform)(POINTS[0]), geocentric.jacobian(*POINTS[0]))
    check_grads(lambda lat: utm.transform(3.5, jax.numpy.asarray(lat)), (LAT[:5],), order=1)

    def masked(lon):
        y = utm.transform(lon, np.array([50, 91]))[1]
        return jax.numpy.where(jax.numpy.isfinite(y), y, 0).sum()

    near(jax.grad(masked)(4.0), utm.jacobian(4, 50)[1, 0])
    with pytest.raises(warpsmith.Unsupported, match="with respect to the time"):
        jax.grad(lambda t: utm.transform(t, 50.0, tt=t)[0])(3.0)


def test_jax_runs_one_call_on_its_own_buffers(utm, jax, device):
    lon, lat = jax.numpy.asarray(LON), jax.numpy.asarray(LAT)
    compiled = jax.jit(utm.transform).lower(lon, lat).compile()
    assert compiled.as_text().count("custom_call_target") == 1
    with jax.transfer_guard("disallow"):
        x, _ = jax.block_until_ready(compiled(lon, lat))
    near(x, utm.transform(LON, LAT)[0])
