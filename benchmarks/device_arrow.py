"""Moves pyarrow's arrays to a GPU and back with CuPy, for the tests and the benchmark of device geometries.

pyarrow's wheels lack CUDA, so the addresses in the structures that it exports are replaced.
"""

import ctypes
import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

CPU, CUDA = 1, 2


class Array(ctypes.Structure):
    pass


Array._fields_ = [
    *((name, ctypes.c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
    ("buffers", ctypes.POINTER(ctypes.c_void_p)),
    ("children", ctypes.POINTER(ctypes.POINTER(Array))),
    *((name, ctypes.c_void_p) for name in ("dictionary", "release", "private_data")),
]


class DeviceArray(ctypes.Structure):
    _fields_ = (
        ("array", Array),
        ("device_id", ctypes.c_int64),
        ("device_type", ctypes.c_int32),
        ("sync_event", ctypes.POINTER(ctypes.c_void_p)),
    )


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.POINTER(DeviceArray), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def content_of(capsule: object) -> Any:
    return _capsule_pointer(capsule, b"arrow_device_array").contents


def slots(array: Any) -> Iterator[tuple[Any, int]]:
    """Each list of buffers and a position in it that is not null, depth first."""
    yield from ((array.buffers, index) for index in range(array.n_buffers) if array.buffers[index])
    for child in array.children[: array.n_children]:
        yield from slots(child.contents)


class OnDevice:
    """A copy of an array. With `ready`, a CuPy event, it is handed over as unfinished."""

    def __init__(self, host: Any, ready: Any = None) -> None:
        cupy = importlib.import_module("cupy")
        self.host, self._event = host, ready and ctypes.c_void_p(ready.ptr)
        by_address = {buffer.address: buffer for buffer in host.buffers() if buffer is not None}
        capsule = host.__arrow_c_device_array__()[1]
        own = [by_address[buffers[index]] for buffers, index in slots(content_of(capsule).array)]
        self.buffers = [cupy.asarray(np.frombuffer(buffer, np.uint8)) for buffer in own]

    def __arrow_c_device_array__(self) -> tuple[object, object]:
        schema, capsule = self.host.__arrow_c_device_array__()
        device = content_of(capsule)
        for (buffers, index), copy in zip(slots(device.array), self.buffers, strict=True):
            buffers[index] = copy.data.ptr
        device.device_type, device.device_id = CUDA, 0
        if self._event:
            device.sync_event = ctypes.pointer(self._event)
        return schema, capsule

    def download(self, result: Any) -> Any:
        """A result of this array, which has buffers of the same sizes, as Python's values."""
        runtime = importlib.import_module("cupy.cuda.runtime")
        schema, capsule = result.__arrow_c_device_array__()
        device = content_of(capsule)
        runtime.eventSynchronize(device.sync_event[0])
        copies = [np.empty(buffer.size, np.uint8) for buffer in self.buffers]
        for (buffers, index), copy in zip(slots(device.array), copies, strict=True):
            runtime.memcpy(copy.ctypes.data, buffers[index], copy.size, runtime.memcpyDeviceToHost)
            buffers[index] = copy.ctypes.data
        device.device_type, device.device_id, device.sync_event = CPU, -1, None
        return pa.Array._import_from_c_device_capsule(schema, capsule).to_pylist()
