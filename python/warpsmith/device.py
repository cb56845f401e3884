"""Loads PTX, and launches it on the arrays and streams of PyTorch, CuPy and their like."""

import numbers
import operator
import struct
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from warpsmith import _native
from warpsmith._errors import InvalidInput
from warpsmith._libraries import is_subclass

__all__ = ["DeviceInfo", "DeviceModule", "TensorMap", "device_info"]

Extent: TypeAlias = int | Sequence[int]
"""One to three sizes: x, y and z."""


class DeviceInfo(NamedTuple):
    """`target` is the newest plain target that the device runs, such as "sm_90"."""

    ordinal: int
    name: str
    target: str
    multiprocessors: int
    memory_bytes: int


def device_info(device: int | None = None) -> DeviceInfo:
    """By default the device of the caller's context, else the first."""
    return DeviceInfo(**_native.device_info(device))


class _Array(NamedTuple):
    address: int
    shape: tuple[int, ...]
    byte_strides: tuple[int, ...]
    """Empty when the array is contiguous."""
    element_bytes: int


def _is_tensor(array: Any) -> bool:
    return is_subclass(type(array), "torch", "Tensor") and array.is_cuda


def _current_stream(array: Any) -> Any:
    if _is_tensor(array):
        return sys.modules["torch"].cuda.current_stream(array.device)
    return array.__cuda_array_interface__.get("stream")


def _describe(array: Any, place: str) -> _Array:
    # PyTorch's own interface has no bfloat16.
    if _is_tensor(array):
        size = array.element_size()
        strides = () if array.is_contiguous() else tuple(stride * size for stride in array.stride())
        return _Array(array.data_ptr(), tuple(array.shape), strides, size)
    if (interface := getattr(array, "__cuda_array_interface__", None)) is None:
        raise InvalidInput(f"{place} is a {type(array).__name__}, which is no array on a GPU")
    strides, size = tuple(interface.get("strides") or ()), int(interface["typestr"][2:])
    return _Array(interface["data"][0], tuple(interface["shape"]), strides, size)


class TensorMap:
    """Describes an array to the copy engine of sm_90 and later, for a `Parameter.grid_constant(128, 64)`.

    `box` is the part that one copy moves, with its axes in the array's order; a kernel's coordinates go the
    other way. `swizzle_bytes` is 0, 32, 64 or 128. The map keeps its array alive.
    """

    def __init__(self, array: Any, box: Sequence[int], swizzle_bytes: int = 0) -> None:
        found = _describe(array, "the array")
        if min((*found.byte_strides, *box), default=0) < 0:
            raise InvalidInput("a tensor map takes no negative strides or sizes")
        self.array = array
        self._bytes = _native.tensor_map(
            found.address, found.element_bytes, found.shape, box, swizzle_bytes, found.byte_strides
        )

    def __bytes__(self) -> bytes:
        return self._bytes


def _sizes(extent: Extent, name: str) -> tuple[int, ...]:
    sizes = tuple(map(operator.index, extent if isinstance(extent, Sequence) else [extent]))
    if not 1 <= len(sizes) <= 3 or not all(0 < size < 2**32 for size in sizes):
        raise InvalidInput(f"{name} is one to three positive sizes, not {extent!r}")
    return (*sizes, 1, 1)[:3]


def _number(value: Any, kind: str, size: int, place: str) -> bytes:
    """The bytes of a number for a parameter of this PTX type, such as "u32"."""
    is_integer = isinstance(value, numbers.Integral)
    if kind in ("f32", "f64") or (kind in ("b32", "b64") and not is_integer):
        return struct.pack("f" if size == 4 else "d", value)
    # The builder declares signed integers as unsigned too, so either reading may be meant.
    if not is_integer or not -(2 ** (8 * size - 1)) <= value < 2 ** (8 * size):
        raise InvalidInput(f"{place} is {value!r}, which does not fit its .{kind}")
    return int(value).to_bytes(size, "little", signed=bool(value < 0))


class DeviceModule:
    """PTX, compiled by the driver and loaded into the current context. A DeviceError carries the compiler's
    log."""

    def __init__(self, ptx: str, device: int | None = None) -> None:
        self._core = _native.DeviceModule.load(ptx, device)

    def launch(
        self,
        entry: str,
        *arguments: Any,
        grid: Extent,
        block: Extent,
        shared_bytes: int = 0,
        cluster: Extent | None = None,
        cooperative: bool = False,
        overlap_previous: bool = False,
        stream: Any = None,
    ) -> None:
        """Enqueues a kernel, on `stream` or else on the current stream of the first array.

        An array is passed as its address, and must be contiguous. A number takes its parameter's type. A
        `TensorMap` or bytes fill a block. `cooperative` makes sure that all blocks run at once.
        `overlap_previous` lets the kernel start before the one before it has ended, so it must call
        `wait_for_previous_kernel` before it touches that one's data.
        """
        parameters = self._core.parameters(entry)
        if len(arguments) != len(parameters):
            raise InvalidInput(f"'{entry}' takes {len(parameters)} arguments, not {len(arguments)}")
        packed: list[bytes] = []
        arrays = []
        for value, (kind, size) in zip(arguments, parameters, strict=True):
            place = f"argument {len(packed) + 1} of '{entry}'"
            if isinstance(value, numbers.Real):
                packed.append(_number(value, kind, size, place))
            elif isinstance(value, bytes | bytearray | memoryview):
                packed.append(bytes(value))
            elif isinstance(value, TensorMap):
                packed.append(bytes(value))
                arrays.append(value.array)
            elif (array := _describe(value, place)).byte_strides:
                raise InvalidInput(f"{place} is not contiguous; if the kernel expects that, pass its address")
            else:
                packed.append(struct.pack("Q", array.address))
                arrays.append(value)
        if stream is None and arrays:
            stream = _current_stream(arrays[0])
        self._core.launch(
            entry,
            _sizes(grid, "grid"),
            _sizes(block, "block"),
            None if cluster is None else _sizes(cluster, "cluster"),
            shared_bytes,
            cooperative,
            overlap_previous,
            0 if stream is None else stream,
            packed,
        )
