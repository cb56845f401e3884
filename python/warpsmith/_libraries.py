"""The few things that a transform needs from each array library. None is imported before the caller has."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from warpsmith._errors import InvalidInput, Unsupported


def is_subclass(kind: type, module: str, name: str) -> bool:
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def _refuse_type(name: str, dtype: object) -> InvalidInput:
    return InvalidInput(f"{name} must hold real numbers, not {dtype}")


class Library:
    """One that follows NumPy's names, as CuPy does."""

    unseen_writes = False
    """It knows nothing of work that others enqueue, so new arrays must be complete before it gets them."""

    def __init__(self, namespace: Any) -> None:
        self.xp = namespace

    def doubles(self, value: Any, name: str) -> Any:
        """The values as a contiguous float64 array: the same memory where it already is one."""
        if value.dtype.kind not in "iuf":
            raise _refuse_type(name, value.dtype)
        return value.astype(np.float64, order="C", copy=False)

    def empty(self, like: Any) -> Any:
        return self.xp.empty_like(like)

    def full(self, like: Any, value: float) -> Any:
        return self.xp.full_like(like, value)

    def stack(self, columns: Sequence[Any]) -> Any:
        return self.xp.stack(columns, -1)

    def count_infinite(self, array: Any) -> int:
        return int(self.xp.isinf(array).sum())

    def writable(self, value: Any) -> Any | None:
        """A float64 array of the value's own memory, if it can be written."""
        return value if value.dtype == self.xp.float64 else None


class Host(Library):
    """NumPy, and all that converts to it."""

    def doubles(self, value: Any, name: str) -> Any:
        if isinstance(value, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(value), np.nan, self.doubles(value.data, name))
        try:
            array = np.asarray(value)
        except ValueError as error:
            raise InvalidInput(f"{name} is not an array: {error}") from None
        if array.dtype.kind == "O":
            array = self._from_objects(array, name)
        array = super().doubles(array, name)
        return array if array.flags.aligned else array.copy()

    @staticmethod
    def _from_objects(array: Any, name: str) -> Any:
        missing = getattr(sys.modules.get("pandas"), "NA", None)

        def convert(item: Any) -> float:
            if item is None or item is missing:
                return np.nan
            if isinstance(item, str | bytes | complex) or not hasattr(item, "__float__"):
                raise _refuse_type(name, repr(item))
            return float(item)

        return np.fromiter(map(convert, array.flat), np.float64, array.size).reshape(array.shape)

    def empty(self, like: Any) -> Any:
        return np.empty(np.shape(like))

    def writable(self, value: Any) -> Any | None:
        if isinstance(value, np.ma.MaskedArray):
            # Assigning through the mask would unmask; without it, the hidden values would be lost.
            value = value.data if not np.ma.is_masked(value) else None
        elif is_subclass(type(value), "xarray", "DataArray"):
            value = value.data
        try:
            array = np.asarray(memoryview(value))
        except (TypeError, ValueError):
            return None
        return array if array.flags.writeable and array.dtype.type is np.float64 else None


class Cupy(Library):
    def empty(self, like: Any) -> Any:
        with like.device:
            return self.xp.empty(like.shape)


class Torch(Library):
    def doubles(self, value: Any, name: str) -> Any:
        if value.is_complex() or value.dtype == self.xp.bool:
            raise _refuse_type(name, value.dtype)
        return value.double().resolve_neg().contiguous()


class Jax(Library):
    unseen_writes = True

    def doubles(self, value: Any, name: str) -> Any:
        if is_subclass(type(value), "jax.core", "Tracer"):
            raise Unsupported("a transform cannot be traced: call it outside jit, vmap and grad")
        if self.xp.issubdtype(value.dtype, np.complexfloating) or value.dtype == np.bool_:
            raise _refuse_type(name, value.dtype)
        if self.xp.result_type(float) != np.float64:
            raise Unsupported(
                'JAX holds no float64 results without jax.config.update("jax_enable_x64", True)'
            )
        return value if value.dtype == np.float64 else value.astype(np.float64)

    def empty(self, like: Any) -> Any:
        # A copy is sure to have memory of its own, which JAX does not promise of zeros.
        return like.copy()

    def writable(self, value: Any) -> None:
        return None


class Foreign(Library):
    """Any other device array, such as numba's: it is taken as it is, and cannot be made."""

    def doubles(self, value: Any, name: str) -> Any:
        return value

    def writable(self, value: Any) -> Any:
        return value

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise Unsupported(
            f"Warpsmith cannot make or inspect arrays of type {self.xp.__name__}: "
            "use transform_buffers with out_x and out_y"
        )

    empty = full = stack = count_infinite = _refuse


HOST = Host(np)


@lru_cache(maxsize=64)
def _library_of_type(kind: type) -> Library:
    if is_subclass(kind, "cupy", "ndarray"):
        return Cupy(sys.modules["cupy"])
    if is_subclass(kind, "torch", "Tensor"):
        return Torch(sys.modules["torch"])
    if kind.__module__.startswith("jax"):
        return Jax(sys.modules["jax.numpy"])
    return Foreign(kind) if hasattr(kind, "__cuda_array_interface__") else HOST


def library_of(value: object) -> Library:
    kind: type = type(value)
    return _library_of_type(kind)
