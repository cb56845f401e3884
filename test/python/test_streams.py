"""The stream rules of the device protocols, against the stand-in driver of test/driver. That driver runs no
kernel, so this shows only which calls are made; test_device_arrays.py checks results on a real GPU."""

import pytest

SETUP = """
import ctypes
from types import SimpleNamespace
import numpy as np, warpsmith
cuda = ctypes.CDLL("libcuda.so.1")

def create(function, *arguments):
    handle = ctypes.c_void_p()
    assert function(ctypes.byref(handle), *arguments) == 0
    return handle.value

assert cuda.cuInit(0) == 0
assert cuda.cuCtxPushCurrent_v2(ctypes.c_void_p(create(cuda.cuDevicePrimaryCtxRetain, 0))) == 0
mine, other = create(cuda.cuStreamCreate, 1), create(cuda.cuStreamCreate, 1)

class Interface:
    def __init__(self, stream=None, read_only=False):
        data = (create(cuda.cuMemAlloc_v2, ctypes.c_size_t(48)), read_only)
        self.__cuda_array_interface__ = dict(version=3, shape=(2, 3), typestr="<f8", data=data, stream=stream)

class Dlpack:
    def __dlpack_device__(self):
        return 2, 0
    def __dlpack__(self, stream, max_version):
        print({mine: "mine", other: "other", 1: "legacy"}[stream], end=" ")
        memory = (ctypes.c_double * 6).from_address(create(cuda.cuMemAlloc_v2, ctypes.c_size_t(48)))
        return np.frombuffer(memory).reshape(2, 3).__dlpack__(max_version=max_version)

def call(x, y, stream=None, out_x=None):
    outputs = dict(out_x=out_x or Interface(), out_y=Interface())
    try:
        warpsmith.Transformer.from_crs(4326, 3857).transform_buffers(x, y, stream=stream, **outputs)
        print("launched")
    except warpsmith.DeviceError as error:
        print("waited" if "cuStreamWaitEvent" in str(error) else error)
    except warpsmith.InvalidInput as error:
        print(error)
"""

CALLS = {
    "call(Interface(), Interface())": "launched",
    "call(Interface(mine), Interface(mine))": "launched",
    "call(Interface(mine), Interface(mine), mine)": "launched",
    "call(Interface(mine), Interface(mine), SimpleNamespace(ptr=mine))": "launched",
    "call(Interface(mine), Interface(mine), SimpleNamespace(cuda_stream=mine))": "launched",
    "call(Interface(mine), Interface(mine), SimpleNamespace(__cuda_stream__=lambda: (0, mine)))": "launched",
    "call(Dlpack(), Dlpack())": "legacy legacy launched",
    "call(Dlpack(), Interface(mine))": "mine launched",
    "call(Dlpack(), Dlpack(), other)": "other other launched",
    "call(Interface(), Interface(), 'fast')": "stream must be a CUDA stream or its handle, not 'fast'",
    "call(Interface(), Interface(), out_x=Interface(read_only=True))": (
        "out_x is read-only, so the result cannot be written to it"
    ),
}


@pytest.fixture
def run_calls(run_python, build, monkeypatch):
    """The first wait of one stream for another fails, which makes it visible."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(build / "fake-driver"), prepend=":")
    monkeypatch.setenv("FAKE_CUDA", "cuStreamWaitEvent")
    return lambda calls: run_python(SETUP + "\n".join(calls)).splitlines()


def test_the_stream_is_the_callers_or_else_the_arrays(run_calls):
    assert dict(zip(CALLS, run_calls(CALLS), strict=True)) == CALLS


@pytest.mark.parametrize(
    "call", ["call(Interface(mine), Interface(other))", "call(Interface(mine), Interface(), other)"]
)
def test_another_stream_is_waited_for(run_calls, call):
    assert run_calls([call]) == ["waited"]


def test_a_cupy_array_gives_the_stream_of_its_own_device(run_calls):
    script = """
import sys
current = [0]

class Device:
    def __enter__(self):
        current.append(1)
    def __exit__(self, *_):
        current.pop()

class ndarray:
    dtype, device, data = object(), Device(), SimpleNamespace(device_id=1)
    @property
    def __cuda_array_interface__(self):
        print(current, end=" ")
        return Interface().__cuda_array_interface__

runtime = SimpleNamespace(getDevice=lambda: current[-1])
sys.modules.update({"cupy": SimpleNamespace(ndarray=ndarray), "cupy.cuda.runtime": runtime})
call(ndarray(), Interface())
print(current)
"""
    assert run_calls([script]) == ["[0, 1] launched", "[0]"]


VIEWS = {
    "{}": "7 0 None",
    "{'stream': mine, 'descr': [('', '<i8')], 'strides': (8,)}": "7 0 None",
    "{'typestr': '|u1'}": "7 0 None",
    "{'descr': [('', '<f8')]}": "does not agree",
    "{'descr': [('a', '<i8')]}": "does not agree",
    "{'typestr': '<f8'}": "must hold integers",
    "{'typestr': '>i8'}": "must hold integers",
    "{'shape': (2, 3)}": "one dimension",
    "{'shape': (3,), 'strides': (16,)}": "contiguous",
    "{'shape': (7,)}": "allocation ends",
    "{'version': 2}": "version 3",
    "{'stream': 0}": "positive",
}


def test_a_view_of_integers_is_checked(run_calls):
    script = """
def view(changes):
    array = Interface()
    array.__cuda_array_interface__ |= {"shape": (6,), "typestr": "<i8"} | changes
    try:
        view = warpsmith.IntegerView(array, logical_id=7)
        print(view.logical_id, view.device, view.__cuda_array_interface__["stream"])
    except warpsmith.InvalidInput as error:
        print(error)
"""
    printed = run_calls([script, *(f"view({changes})" for changes in VIEWS)])
    assert [
        (wanted, line) for wanted, line in zip(VIEWS.values(), printed, strict=True) if wanted not in line
    ] == []
