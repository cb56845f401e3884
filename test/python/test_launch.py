"""Launches from Python: what is refused, and each kind of launch on a real GPU."""

import numpy as np
import pytest

import warpsmith
from warpsmith import builder as b
from warpsmith.device import DeviceModule, TensorMap, device_info


class Described:
    def __init__(self, shape, typestr="<f2", strides=None, address=4096):
        self.__cuda_array_interface__ = {
            "shape": shape,
            "typestr": typestr,
            "strides": strides,
            "data": (address, False),
        }


@pytest.mark.parametrize(
    ("array", "box", "swizzle", "cause"),
    [
        (Described((64, 64)), (64,), 0, "the array has 2 axes, but the box has 1"),
        (Described((2,) * 6), (2,) * 6, 0, "1 to 5 axes, not 6"),
        (Described((512, 64)), (257, 64), 0, "axis 0 of the box has 257"),
        (Described((64, 64)), (64, 4), 0, "row of the box has 8 bytes"),
        (Described((64, 128)), (64, 128), 128, "256 bytes, more than its swizzle's 128"),
        (Described((64, 100)), (64, 64), 0, "axis 0 has a stride of 200 bytes"),
        (Described((64, 64), strides=(2, 128)), (64, 64), 0, "last axis of a tensor map must be contiguous"),
        (Described((64, 64), address=4098), (64, 64), 0, "aligned to 16 bytes"),
        (np.zeros((64, 64)), (8, 8), 0, "ndarray, which is no array on a GPU"),
    ],
)
def test_a_tensor_map_names_the_rule_that_it_breaks(array, box, swizzle, cause):
    with pytest.raises(warpsmith.InvalidInput, match=cause):
        TensorMap(array, box, swizzle)


def test_arguments_that_do_not_fit_are_refused(run_python, build, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(build / "fake-driver"))
    printed = run_python("""if True:
        import warpsmith
        from warpsmith import builder as b, device
        module = b.Module("sm_90")
        module.kernel("k", [b.u32, b.f32, b.Parameter.block(16, 8)])
        loaded, block = device.DeviceModule(module.ptx()), bytes(16)
        calls = [(1, 2, block), (1, 2), (1.5, 2, block), (2**32, 2, block), (1, 2, bytes(8)), (1, [2], block)]
        for arguments, cluster in [*((call, None) for call in calls), (calls[0], 4), (calls[0], 0)]:
            try:
                print(loaded.launch("k", *arguments, grid=6, block=32, cluster=cluster))
            except warpsmith.InvalidInput as error:
                print(error)""")
    assert printed.splitlines() == [
        "None",
        "'k' takes 3 arguments, not 2",
        "argument 1 of 'k' is 1.5, which does not fit its .u32",
        "argument 1 of 'k' is 4294967296, which does not fit its .u32",
        "argument 3 of 'k' has 8 bytes, but its parameter has 16",
        "argument 2 of 'k' is a list, which is no array on a GPU",
        "a grid of 6 x 1 x 1 blocks is no whole number of clusters of 4 x 1 x 1",
        "cluster is one to three positive sizes, not 0",
    ]


def load(parameters, body):
    module = b.Module(device_info().target)
    k = module.kernel("k", parameters)
    body(k, *map(k.parameter, range(len(parameters))))
    return DeviceModule(module.ptx())


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_launch_follows_the_arrays_current_stream(library):
    import cupy
    import torch

    def scale(k, values, factor, offset):
        place = values.element(b.f32, b.thread_index(k))
        k.store(place, k.load(b.f32, place) * factor + offset.to(b.f32))

    module, busy = load([b.ptr_global, b.f32, b.s32], scale), torch.cuda.Stream()
    tensor = torch.zeros(32, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(busy), cupy.cuda.ExternalStream(busy.cuda_stream):
        values = tensor if library == "torch" else cupy.from_dlpack(tensor)
        torch.cuda._sleep(300_000_000)
        tensor.fill_(3)
        module.launch("k", values, 2, -1, grid=1, block=32)
        assert tensor.tolist() == [5] * 32


@pytest.mark.gpu
def test_a_cluster_sized_at_launch_shares_a_multicast():
    import cupy

    def copy(k, source, out):
        ring, words, thread = b.Ring(k, 1, 1, blocks=4), k.shared(4 * 128), b.thread_index(k)
        with k.when(thread == 0):
            own = k.special("%cluster_ctarank") * 128
            b.bulk_multicast(words + own, source + own, 128, ring.fill(4 * 128)[1], blocks=0b1111)
        with k.when(thread >= 32):
            ring.wait()
            k.store(
                out.element(b.u32, b.block_index(k) * 128 + thread - 32),
                k.load(b.u32, words + (thread - 32) * 4),
            )
        b.sync_cluster(k)

    source, out = cupy.arange(128, dtype=np.uint32) ** 2, cupy.zeros((8, 128), np.uint32)
    load([b.ptr_global] * 2, copy).launch("k", source, out, grid=8, block=160, cluster=4)
    assert (out == source).all()


@pytest.mark.gpu
def test_the_blocks_of_a_cooperative_launch_can_wait_for_each_other():
    import cupy

    def meet(k, counter, out):
        b.atomic(b.Operation.add, counter, k.constant(b.u32, 1))
        with k.loop_while(lambda: k.ptx("ld.acquire.gpu.global.u32", counter) < b.grid_size(k)):
            pass
        k.store(out.element(b.u32, b.block_index(k)), k.ptx("ld.acquire.gpu.global.u32", counter))

    module, blocks = load([b.ptr_global] * 2, meet), 2 * device_info().multiprocessors
    counter, out = cupy.zeros(1, np.uint32), cupy.zeros(blocks, np.uint32)
    module.launch("k", counter, out, grid=blocks, block=1, cooperative=True)
    assert (out == blocks).all()
    with pytest.raises(warpsmith.DeviceError, match="COOPERATIVE_LAUNCH_TOO_LARGE"):
        module.launch("k", counter, out, grid=10**6, block=1, cooperative=True)


@pytest.mark.gpu
def test_a_dependent_launch_starts_early_and_then_sees_the_result():
    import cupy

    def first(k, words):
        b.let_next_kernel_start(k)
        deadline = k.special("%globaltimer") + 300_000_000
        with k.loop_while(lambda: k.special("%globaltimer") < deadline):
            pass
        k.store(words, k.constant(b.u32, 7))

    def second(k, words):
        k.store(words + 4, k.ptx("ld.volatile.global.u32", words) + 1)
        b.wait_for_previous_kernel(k)
        k.store(words + 8, k.ptx("ld.volatile.global.u32", words) + 1)

    early, late = load([b.ptr_global], first), load([b.ptr_global], second)
    with cupy.cuda.Stream():
        words = cupy.zeros(3, np.uint32)
        # The first launch of a kernel loads it, which may wait for the device.
        late.launch("k", words, grid=1, block=1)
        early.launch("k", words, grid=1, block=1)
        late.launch("k", words, grid=1, block=1, overlap_previous=True)
        assert words.tolist() == [7, 1, 8]
