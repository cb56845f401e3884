"""The few things that a transform needs from each array library. None is imported before the caller has."""

import contextlib
import importlib
import importlib.util
import itertools
import math
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from warpsmith import _native
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._records import Scaled

Shape: TypeAlias = tuple[int, ...]

_COLUMN_TYPES = tuple(map(np.dtype, (np.float64, np.float32, np.int32)))

_ANY_DEVICE = contextlib.nullcontext()
_DLPACK_CUDA = (2, 13)


def is_subclass(kind: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def _refuse_type(name: str, dtype: object) -> InvalidInput:
    return InvalidInput(f"{name} must hold real numbers, not {dtype}")


def _is_evenly_spaced(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether one stride leads from each element to the next, in C's order."""
    axes = [(extent, stride) for extent, stride in zip(shape, strides, strict=True) if extent != 1]
    return all(outer == extent * stride for (_, outer), (extent, stride) in itertools.pairwise(axes))


def _has_only_dlpack(value: Any) -> bool:
    return hasattr(type(value), "__dlpack__") and not hasattr(value, "__array__")


class Library:
    """One that follows NumPy's names, as CuPy does."""

    unseen_writes = False
    """It knows nothing of work that others enqueue, so new arrays must be complete before it gets them."""

    def __init__(self, namespace: Any) -> None:
        self.xp = namespace

    def numbers(self, value: Any, name: str) -> Any:
        """The values as an array of real numbers: the same memory where it already is one."""
        if value.dtype.kind not in "iuf":
            raise _refuse_type(name, value.dtype)
        return value

    def doubles(self, value: Any, name: str) -> Any:
        """The same, as a contiguous float64 array."""
        return self.numbers(value, name).astype(np.float64, order="C", copy=False)

    def integers(self, array: Any) -> Any | None:
        """The result of `numbers` as a contiguous array of integers, if that is what it holds."""
        return array.astype(array.dtype, order="C", copy=False) if array.dtype.kind in "iu" else None

    def device_of(self, array: Any) -> contextlib.AbstractContextManager[Any]:
        """Makes the array's device the current one, where the library has such a thing."""
        return _ANY_DEVICE

    def broadcast(self, array: Any, shape: Shape) -> Any:
        return array if array.shape == shape else self.xp.broadcast_to(array, shape)

    def is_column(self, array: Any, rows: bool = False) -> bool:
        """Whether a kernel takes the array as it lies. With `rows`, its last axis holds the coordinates."""
        rank = array.ndim - rows
        return array.dtype in _COLUMN_TYPES and (
            rank < 2 or _is_evenly_spaced(array.shape[:rank], array.strides[:rank])
        )

    def column(self, array: Any, output: Any, rows: bool = False) -> Any:
        """What a kernel reads for the array, in the output's shape. An array that it cannot take as it lies
        is copied into the output, and transformed there."""
        array = self.broadcast(array, output.shape)
        if self.is_column(array, rows):
            return array
        output[...] = array
        return output

    def empty(self, like: Any, shape: Shape, kind: str = "float64") -> Any:
        """A new array, on the device of `like`."""
        return np.empty(shape, kind)

    def scalar(self, like: Any, value: float) -> Any:
        """A float64 array with no axes."""
        array = self.empty(like, ())
        array[...] = value
        return array

    def count_infinite(self, array: Any) -> int:
        return int(self.xp.isinf(array).sum())

    def writable(self, value: Any) -> Any | None:
        """A float64 array of the value's own memory, if it can be written."""
        return value if value.dtype == self.xp.float64 else None


class Host(Library):
    """NumPy, and all that converts to it."""

    def numbers(self, value: Any, name: str) -> Any:
        if isinstance(value, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(value), np.nan, self.doubles(value.data, name))
        try:
            array = np.from_dlpack(value) if _has_only_dlpack(value) else np.asarray(value)
        except (ValueError, TypeError, BufferError, RuntimeError) as error:
            raise InvalidInput(f"{name} is not an array: {error}") from None
        if array.dtype.kind == "O":
            array = self._from_objects(array, name)
        return super().numbers(array, name)

    def doubles(self, value: Any, name: str) -> Any:
        array = super().doubles(value, name)
        return array if array.flags.aligned else array.copy()

    def empty(self, like: Any, shape: Shape, kind: str = "float64") -> Any:
        is_large = kind == "float64" and math.prod(shape) >= 2**13
        return _native.large_output(shape) if is_large else np.empty(shape, kind)

    def integers(self, array: Any) -> Any | None:
        return np.require(array, array.dtype.kind + "8", ("C", "A")) if array.dtype.kind in "iu" else None

    @staticmethod
    def _from_objects(array: Any, name: str) -> Any:
        missing = getattr(sys.modules.get("pandas"), "NA", None)

        def convert(item: Any) -> float:
            if item is None or item is missing:
                return np.nan
            if not isinstance(item, str | bytes | complex) and hasattr(item, "__float__"):
                with contextlib.suppress(TypeError, ValueError, OverflowError):
                    return float(item)
            raise _refuse_type(name, repr(item))

        return np.fromiter(map(convert, array.flat), np.float64, array.size).reshape(array.shape)

    def writable(self, value: Any) -> Any | None:
        if isinstance(value, np.ma.MaskedArray):
            # Assigning through the mask would unmask; without it, the hidden values would be lost.
            value = value.data if not np.ma.is_masked(value) else None
        elif is_subclass(type(value), "xarray", "DataArray"):
            value = value.data
        try:
            array = np.from_dlpack(value) if _has_only_dlpack(value) else np.asarray(memoryview(value))
        except (TypeError, ValueError, BufferError):
            return None
        return array if array.flags.writeable and array.dtype.type is np.float64 else None


class Cupy(Library):
    def device_of(self, array: Any) -> Any:
        return array.device

    def empty(self, like: Any, shape: Shape, kind: str = "float64") -> Any:
        with like.device:
            return self.xp.empty(shape, kind)


class Torch(Library):
    def numbers(self, value: Any, name: str) -> Any:
        if value.is_complex() or value.dtype == self.xp.bool:
            raise _refuse_type(name, value.dtype)
        return value.resolve_neg()

    def doubles(self, value: Any, name: str) -> Any:
        return self.numbers(value, name).double().contiguous()

    def integers(self, array: Any) -> Any | None:
        if array.is_floating_point():
            return None
        # On the host, integers are hashed as words of 64 bits.
        return (array if array.is_cuda or array.element_size() == 8 else array.long()).contiguous()

    def is_column(self, array: Any, rows: bool = False) -> bool:
        rank = array.ndim - rows
        return array.dtype in (self.xp.float64, self.xp.float32, self.xp.int32) and (
            rank < 2 or _is_evenly_spaced(array.shape[:rank], array.stride()[:rank])
        )

    def empty(self, like: Any, shape: Shape, kind: str = "float64") -> Any:
        return like.new_empty(shape, dtype=getattr(self.xp, kind))


class Jax(Library):
    unseen_writes = True

    def numbers(self, value: Any, name: str) -> Any:
        if is_subclass(type(value), "jax.core", "Tracer"):
            raise Unsupported(
                "only Transformer.transform can be traced: call this outside jit, vmap and grad"
            )
        return self.real(value, name)

    def real(self, value: Any, name: str) -> Any:
        """The array, which may be traced, if it holds real numbers and the results can be float64."""
        if self.xp.issubdtype(value.dtype, np.complexfloating) or value.dtype == np.bool_:
            raise _refuse_type(name, value.dtype)
        if self.xp.result_type(float) != np.float64:
            raise Unsupported(
                'JAX holds no float64 results without jax.config.update("jax_enable_x64", True)'
            )
        return value

    def doubles(self, value: Any, name: str) -> Any:
        return self.numbers(value, name).astype(np.float64)

    def integers(self, array: Any) -> Any | None:
        if array.dtype.kind not in "iu":
            return None
        return array.astype(array.dtype.kind + "8")

    def column(self, array: Any, output: Any, rows: bool = False) -> Any:
        array = self.broadcast(array, output.shape)
        return array if array.dtype in _COLUMN_TYPES else array.astype(np.float64)

    def empty(self, like: Any, shape: Shape, kind: str = "float64") -> Any:
        # A copy is sure to have memory of its own, which JAX does not promise of zeros.
        return self.broadcast(like, shape).astype(kind, copy=False).copy()

    def scalar(self, like: Any, value: float) -> Any:
        return self.xp.full_like(like, value, dtype=np.float64)

    def writable(self, value: Any) -> None:
        return None


class Foreign(Library):
    """Any other device array, such as numba's. Its results are arrays of CuPy or PyTorch."""

    @staticmethod
    def adopt(value: Any) -> Any:
        """The same memory as an array of a library that can make more."""
        if isinstance(value, Scaled):
            return Scaled(Foreign.adopt(value.values), value.scale, value.offset)
        loaded = [name for name in ("cupy", "torch") if sys.modules.get(name)]
        maker = next(iter(loaded or filter(importlib.util.find_spec, ("cupy", "torch"))), None)
        if maker is None:
            raise Unsupported(
                f"the results for a {type(value).__name__} on a GPU need CuPy or PyTorch: install one, or "
                "use transform_buffers with out_x and out_y"
            )
        module = importlib.import_module(maker)
        try:
            if not hasattr(value, "__cuda_array_interface__"):
                return module.from_dlpack(value)
            return module.asarray(value) if maker == "cupy" else module.as_tensor(value, device="cuda")
        except (TypeError, ValueError, BufferError, RuntimeError, KeyError) as error:
            raise InvalidInput(f"a {type(value).__name__} cannot be borrowed: {error}") from error


HOST = Host(np)
FOREIGN = Foreign(None)


@lru_cache(maxsize=64)
def _library_of_type(kind: type) -> Library | None:
    """None where only the object can tell."""
    if issubclass(kind, np.ndarray | np.generic | list | tuple | float | int):
        return HOST
    if is_subclass(kind, "cupy", "ndarray"):
        return Cupy(sys.modules["cupy"])
    if is_subclass(kind, "torch", "Tensor"):
        return Torch(sys.modules["torch"])
    if kind.__module__.startswith("jax"):
        return Jax(sys.modules["jax.numpy"])
    return None


def _is_on_a_gpu(value: Any) -> bool:
    # An array that cannot be exported, such as Arrow's with nulls, raises whatever its library likes.
    with contextlib.suppress(Exception):
        if hasattr(type(value), "__cuda_array_interface__") or hasattr(value, "__cuda_array_interface__"):
            return True
        return hasattr(type(value), "__dlpack__") and value.__dlpack_device__()[0] in _DLPACK_CUDA
    return False


def library_of(value: object) -> Library:
    array = value.values if isinstance(value, Scaled) else value
    kind: type = type(array)
    return _library_of_type(kind) or (FOREIGN if _is_on_a_gpu(array) else HOST)
