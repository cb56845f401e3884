"""CuPy, PyTorch and JAX arrays on a real GPU."""

import os

import numpy as np
import pytest

import warpsmith

pytestmark = pytest.mark.gpu

POINTS = np.random.default_rng(4).uniform((0, 40), (6, 60), (100_001, 2))
LON, LAT = np.ascontiguousarray(POINTS.T)
# Long enough that a kernel on another stream would finish first.
BUSY_CYCLES = 500_000_000


@pytest.fixture(scope="module")
def cupy():
    import cupy

    return cupy


@pytest.fixture(scope="module")
def torch():
    import torch

    return torch


@pytest.fixture(scope="module")
def jax():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    jax.config.update("jax_enable_x64", True)
    assert jax.default_backend() == "gpu"
    return jax


@pytest.fixture(scope="module")
def check(oracle):
    wanted = oracle.transform(LON, LAT)

    def compare(results):
        np.testing.assert_allclose([to_host(result) for result in results], wanted, rtol=0, atol=1e-6)

    return compare


@pytest.fixture(params=["cupy", "torch", "jax"])
def upload(request):
    library = request.getfixturevalue(request.param)
    if request.param == "torch":
        return lambda values: library.tensor(values, device="cuda")
    return library.asarray if request.param == "cupy" else library.numpy.asarray


def to_host(array):
    return (
        array.get() if hasattr(array, "get") else np.asarray(array.cpu() if hasattr(array, "cpu") else array)
    )


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("method", ["transform", "transform_buffers"])
def test_results_are_arrays_of_the_same_library(utm, check, upload, method):
    x, y = upload(LON), upload(LAT)
    results = getattr(utm, method)(x, y)
    assert [type(result) for result in results] == [type(x)] * 2
    check(results)
    assert np.array_equal(to_host(x), LON)


def test_transform_converts_on_the_device(utm, oracle, upload):
    points = POINTS[:1000].astype(np.float32)
    wanted = np.stack(oracle.transform(*points.astype(float).T), -1)
    np.testing.assert_allclose(to_host(utm.transform(upload(points))), wanted, rtol=0, atol=1e-6)
    with pytest.raises(warpsmith.FailedPoints, match="1 of 2"):
        utm.transform(upload(np.array([2, 2])), upload(np.array([49, 100])), errcheck=True)
    with pytest.raises(warpsmith.InvalidInput, match="float16"):
        utm.transform_buffers(*map(upload, points[:2].astype(np.float16)))


def test_fingerprints_are_those_of_the_host(upload):
    found = warpsmith.fingerprint(upload(LON), upload(LAT), ordered=True)
    assert (found, found.backend) == (warpsmith.fingerprint(LON, LAT, ordered=True), "cuda")


def test_nothing_is_copied(utm, check, upload, cupy, torch, jax):
    def allocations():
        pool = cupy.get_default_memory_pool()
        return (
            pool.total_bytes(),
            torch.cuda.memory_stats()["allocation.all.allocated"],
            jax.devices()[0].memory_stats()["num_allocs"],
        )

    x, y = jax.block_until_ready((upload(LON), upload(LAT)))
    out_x, out_y = torch.zeros((2, len(LON)), dtype=torch.float64, device="cuda")
    cupy.get_default_memory_pool().free_all_blocks()
    before = allocations()
    results = utm.transform_buffers(x, y, out_x=out_x, out_y=out_y)
    assert allocations() == before
    assert results[0] is out_x and results[1] is out_y
    check(results)


@pytest.mark.parametrize("way", ["current stream", "other stream", "dlpack"])
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_busy_stream_is_waited_for(utm, check, cupy, torch, library, way):
    busy, other = torch.cuda.Stream(), torch.cuda.Stream()
    source = torch.tensor(np.stack([LON, LAT]), device="cuda")
    columns = torch.zeros_like(source)
    utm.transform_buffers(*source)
    torch.cuda.synchronize()
    with torch.cuda.stream(busy), cupy.cuda.ExternalStream(busy.cuda_stream):
        x, y = columns if library == "torch" else cupy.from_dlpack(columns)
        torch.cuda._sleep(BUSY_CYCLES)
        columns.copy_(source)
        if way == "dlpack":
            x, y = OnlyDlpack(x), OnlyDlpack(y)
        utm.transform_buffers(x, y, out_x=x, out_y=y, stream=None if way == "current stream" else other)
        assert not busy.query(), "the call waited on the host"
        # DLPack orders only the consumer after the producer.
        if way == "dlpack":
            busy.wait_stream(other)
        check(columns.clone())


def test_pending_jax_work_is_waited_for(utm, check, jax, cupy):
    @jax.jit
    def slowly(values, matrix):
        product = jax.lax.fori_loop(0, 100, lambda _, product: product @ matrix, matrix)
        return values * product[0, 0]

    identity = jax.numpy.eye(2048)
    stream = cupy.cuda.Stream(non_blocking=True)
    outputs = {"out_x": cupy.empty(len(LON)), "out_y": cupy.empty(len(LON))}
    x, y = slowly(LON, identity), slowly(LAT, identity)
    results = utm.transform_buffers(x, y, **outputs, stream=stream)
    stream.synchronize()
    check(results)


def test_jax_arrays_are_never_written(utm, jax):
    x, y = jax.numpy.asarray(LON), jax.numpy.asarray(LAT)
    with pytest.raises(warpsmith.InvalidInput, match="read-only"):
        utm.transform_buffers(x, y, out_x=x, out_y=y)
    with pytest.raises(warpsmith.InvalidInput, match="inplace"):
        utm.transform(x, y, inplace=True)


def test_in_place_on_strided_columns(utm, check, cupy, torch):
    for points in (cupy.asarray(POINTS), torch.tensor(POINTS, device="cuda")):
        assert utm.transform(points, inplace=True) is points
        check(points.T)


def test_a_call_can_be_captured_in_a_graph(utm, check, torch):
    x, y = torch.tensor(LON, device="cuda"), torch.tensor(LAT, device="cuda")
    out_x, out_y = utm.transform_buffers(x, y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        utm.transform_buffers(x, y, out_x=out_x, out_y=out_y)
    out_x.zero_()
    graph.replay()
    check((out_x, out_y))


class Described:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


@pytest.mark.parametrize("wrap", [Described, OnlyDlpack])
def test_a_protocol_alone_is_enough(utm, check, cupy, wrap):
    columns = cupy.asarray(LON), cupy.asarray(LAT)
    x, y = map(wrap, columns)
    check(utm.transform(x, y))
    check(utm.transform_buffers(x, y))
    check(utm.transform(wrap(cupy.asarray(POINTS))).T)
    assert warpsmith.fingerprint(x, y) == warpsmith.fingerprint(LON, LAT)
    assert utm.transform(x, y, inplace=True) == (x, y)
    check(columns)


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8", "u1"])
def test_integers_are_hashed_where_they_are(upload, dtype):
    limits = np.iinfo(dtype)
    column = np.array([limits.min, 1, limits.max - 1, limits.max], dtype)
    found = warpsmith.fingerprint_columns([upload(column), upload(LON[:4])])
    assert found == warpsmith.fingerprint_columns([column, LON[:4]])
    assert found.transfers[:2] == (0, 32)


def test_a_view_of_integers(cupy):
    view = warpsmith.IntegerView(cupy.arange(5), logical_id=3)
    assert warpsmith.fingerprint_columns([view]) == warpsmith.fingerprint_columns([np.arange(5)])


def test_managed_memory(utm, check, cupy):
    with cupy.cuda.using_allocator(cupy.cuda.MemoryPool(cupy.cuda.malloc_managed).malloc):
        x, y = cupy.asarray(LON), cupy.asarray(LAT)
        check(utm.transform(x, y))
        assert warpsmith.fingerprint(x, y) == warpsmith.fingerprint(LON, LAT)
        with pytest.raises(warpsmith.InvalidInput, match="managed"):
            warpsmith.IntegerView(cupy.arange(5))


@pytest.mark.parametrize("device", ["cuda", "cpu"])
def test_autograd_notices_a_write(utm, torch, device):
    for write in (
        lambda x, y: utm.transform(x, y, inplace=True),
        lambda x, y: utm.transform_buffers(x, y, out_x=x, out_y=y),
    ):
        x, y = torch.tensor(LON, device=device), torch.tensor(LAT, device=device)
        loss = (torch.ones_like(x, requires_grad=True) * x).sum()
        write(x, y)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
        with torch.inference_mode():
            write(x.clone(), y.clone())


def test_dropping_a_transformer_waits_for_no_python_callback(run_python):
    script = """
import faulthandler, threading
import cupy, numpy as np, warpsmith
faulthandler.dump_traceback_later(100, exit=True)
grid = warpsmith.Transformer.from_pipeline("+proj=hgridshift +grids=BETA2007.gsb")
wanted = grid.transform(np.full(9, 9.0), np.full(9, 50.0), backend="cuda")
dropped, in_time = threading.Event(), []
with cupy.cuda.Stream(non_blocking=True) as stream:
    x, y = cupy.full(9, 9.0), cupy.full(9, 50.0)
    grid.transform_buffers(x, y)
    stream.launch_host_func(lambda _: in_time.append(dropped.wait(20)), None)
    grid.transform_buffers(x, y, out_x=x, out_y=y)
    del grid
    dropped.set()
    stream.synchronize()
print(in_time, np.allclose([x.get(), y.get()], wanted, rtol=0, atol=1e-12))
"""
    assert run_python(script) == "[True] True\n"


def test_host_tensors_and_gradients(utm, check, torch):
    results = utm.transform(torch.tensor(LON), torch.tensor(LAT))
    assert results[0].device.type == "cpu"
    check(results)
    with pytest.raises(warpsmith.InvalidInput, match="detach"):
        utm.transform_buffers(
            torch.tensor(LON, device="cuda", requires_grad=True), torch.tensor(LAT, device="cuda")
        )


def test_host_arrays_through_the_gpu(utm, check):
    check(utm.transform_chunked(LON, LAT, backend="cuda", chunk_size=30_000))
