"""GeoArrow arrays on a real GPU, against the same arrays on the host."""

import gc
import importlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyproj
import pytest

from warpsmith import FailedPoints, InvalidInput, Transformer, Unsupported

pytestmark = pytest.mark.gpu


@pytest.fixture
def device_arrow(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("device_arrow")


@pytest.fixture(scope="module")
def utm():
    return Transformer.from_crs(4326, 32631)


def vertices(axes, interleaved, count=600):
    numbers = np.random.default_rng(7).uniform((4, 51, 0, 0), (6, 53, 900, 900), (count, 4))[:, : len(axes)]
    if interleaved:
        return pa.FixedSizeListArray.from_arrays(
            numbers.ravel(), type=pa.list_(pa.field(axes, pa.float64()), len(axes))
        )
    return pa.StructArray.from_arrays([pa.array(column.copy()) for column in numbers.T], list(axes))


def polygons(points):
    rings = pa.ListArray.from_arrays(np.arange(0, len(points) + 1, 6), points)
    return pa.LargeListArray.from_arrays(
        np.arange(0, len(rings) + 1, 2), rings, mask=pa.array(np.arange(len(rings) // 2) % 7 == 3)
    )


@pytest.mark.parametrize("target", [32631, 28992])
@pytest.mark.parametrize("axes", ["xy", "xyz", "xym", "xyzm"])
@pytest.mark.parametrize("interleaved", [False, True])
def test_every_layout_has_the_bits_of_the_host(device_arrow, target, axes, interleaved):
    transformer, points = Transformer.from_crs(4326, target), vertices(axes, interleaved)
    types, positions = pa.array([1, 3, 1], pa.int8()), pa.array([0, 2, 1], pa.int32())
    mixed = pa.UnionArray.from_dense(
        types, positions, [points, polygons(vertices(axes, interleaved))], type_codes=[1, 3]
    )
    for host in (points, points[5:99], polygons(points), polygons(points)[3:20], mixed):
        given = device_arrow.OnDevice(host)
        wanted, wanted_boxes = transformer.transform_geometry(host, boxes=True)
        result, boxes = transformer.transform_geometry(given, boxes=True)
        np.testing.assert_array_equal(boxes, wanted_boxes)
        if host.offset == 0:
            assert given.download(result) == wanted.to_pylist()


def test_the_result_stays_on_the_device_and_shares_the_offsets(device_arrow, utm):
    given = device_arrow.OnDevice(polygons(vertices("xy", True)))
    result = utm.transform_geometry(given)
    capsule = result.__arrow_c_device_array__()[1]
    device = device_arrow.content_of(capsule)
    shared = [
        buffers[index] == own.data.ptr
        for (buffers, index), own in zip(device_arrow.slots(device.array), given.buffers, strict=True)
    ]
    assert (device.device_type, shared, hasattr(result, "__arrow_c_array__")) == (
        2,
        [True, True, True, False],
        False,
    )
    wanted = pyproj.Transformer.from_crs(4326, 32631, always_xy=True).transform(*given.host[0].as_py()[0][0])
    assert given.download(result)[0][0][0] == pytest.approx(wanted, rel=0, abs=1e-6)
    back = utm.transform_geometry(result, direction="INVERSE")
    del result, capsule, device
    gc.collect()
    assert given.download(back)[0][0][0] == pytest.approx(given.host[0].as_py()[0][0], rel=0, abs=1e-11)


def test_the_work_waits_for_the_producer(device_arrow, utm):
    import cupy

    consumer, ready = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Event()
    given = device_arrow.OnDevice(vertices("xy", True), ready)
    utm.transform_geometry(given)
    wait = "long long start = clock64(); while (clock64() - start < 500000000);"
    busy = cupy.RawKernel(f'extern "C" __global__ void busy() {{ {wait} }}', "busy")
    numbers = given.buffers[0].copy()
    given.buffers[0][:] = 0
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as producer:
        busy((1,), (1,), ())
        given.buffers[0][:] = numbers
        ready.record(producer)
    result = utm.transform_geometry(given, stream=consumer)
    assert not ready.done
    assert given.download(result) == utm.transform_geometry(given.host).to_pylist()


def test_failures_are_counted_on_request_and_wkb_is_refused(device_arrow, utm):
    given = device_arrow.OnDevice(pa.FixedSizeListArray.from_arrays([2.0, 49.0, 2.0, 95.0], 2))
    assert given.download(utm.transform_geometry(given))[1] == [np.inf, np.inf]
    with pytest.raises(FailedPoints, match="row 1"):
        utm.transform_geometry(given, errcheck=True)
    with pytest.raises(InvalidInput, match="on a GPU"):
        utm.transform_geometry(given, backend="cpu")
    with pytest.raises(Unsupported, match="WKB"):
        utm.transform_geometry(device_arrow.OnDevice(pa.array([b"\1\7\0\0\0\0\0\0\0"])))


def test_host_arrays_can_go_through_the_gpu(utm):
    lines = pa.array(
        [
            b"\1\2\0\0\0"
            + (300).to_bytes(4, "little")
            + vertices("xy", True, 300).values.buffers()[1].to_pybytes()
        ]
        * 99
    )
    for host in (lines, polygons(vertices("xyz", True, 60_000))):
        assert utm.transform_geometry(host, backend="cuda").equals(utm.transform_geometry(host))
