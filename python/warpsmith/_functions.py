"""Runs a function of columns other than a transform, such as a geodesic problem, on values of any kind."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from warpsmith import _arrays, _native
from warpsmith._containers import in_their_containers
from warpsmith._errors import InvalidInput
from warpsmith._libraries import HOST, Shape
from warpsmith._options import Backend, options


@lru_cache(maxsize=64)
def settings(backend: Backend = "auto", threads: int | None = None, radians: bool = False) -> _native.Options:
    return options("FORWARD", "auto", "auto", radians=bool(radians), backend=backend, threads=threads)


def _host_outputs(function: _native.ColumnFunction, shape: Shape) -> list[Any]:
    count, size = len(function.outputs()), math.prod(shape)
    # Fresh memory is cheapest in huge pages, which arrays below 4 MiB fill only if they share one block.
    # Larger ones stay apart, so that each is freed when its caller drops it.
    if 2**15 <= size < 2**19:
        # Each row starts five cache lines further into a page than the one before.
        block = HOST.empty(None, (count, size + -size % 512 + 40))
        return [row[:size].reshape(shape) for row in block]
    return [HOST.empty(None, shape) for _ in range(count)]


class Call:
    """The inputs of one call, broadcast against each other, as arrays that a kernel reads."""

    def __init__(self, function: _native.ColumnFunction, values: Sequence[Any]) -> None:
        for name, value in zip(function.inputs(), values, strict=True):
            if value is None:
                raise InvalidInput(f"{name} is None")
        self._function = function
        self._values = [_arrays.adopted(value) for value in values]
        self.library = library = _arrays._common_library(self._values)
        with _arrays.on_their_device(self._values):
            arrays, self._like, self.shape = _arrays._to_numbers(library, self._values, function.inputs())
            self._inputs = [
                _arrays._scaled_like(value, self._column(array))
                for value, array in zip(self._values, arrays, strict=True)
            ]

    def _column(self, array: Any) -> Any:
        array = self.library.broadcast(array, self.shape)
        as_it_lies = not self.library.unseen_writes and self.library.is_column(array)
        return array if as_it_lies else self.library.doubles(array, "an input")

    def empty(self, *more_axes: int, kind: str = "float64") -> Any:
        return self.library.empty(self._like, (*self.shape, *more_axes), kind)

    def _new_outputs(self) -> list[Any]:
        if self.library is HOST:
            return _host_outputs(self._function, self.shape)
        return [self.empty() for _ in self._function.outputs()]

    def overwritable(self, value: Any) -> Any | None:
        """The value's own memory, if a kernel can write an output there."""
        target = None if _arrays._is_scalar(value) else self.library.writable(_arrays.adopted(value))
        fits = target is not None and tuple(target.shape) == self.shape and self.library.is_column(target)
        return target if fits else None

    def run(self, settings: _native.Options, outputs: Sequence[Any] | None = None) -> Sequence[Any]:
        """Writes the outputs, or else new arrays, and returns them."""
        with _arrays.on_their_device(self._values):
            outputs = outputs or self._new_outputs()
            self._function.run((*self._inputs, *outputs), settings, None, self.library.unseen_writes)
        return outputs

    def mask(self) -> Any | None:
        """Where any input is masked, if one is a masked array."""
        return _arrays._mask(self._values, self.shape) if self.library is HOST else None

    def like_inputs(self, results: Sequence[Any]) -> tuple[Any, ...]:
        """Each result as the kind of thing that the input in its position is, or else the first whole one."""
        if self.library is not HOST:
            return tuple(results)
        if (mask := self.mask()) is not None:
            return tuple(np.ma.MaskedArray(result, mask.copy()) for result in results)
        return tuple(map(_arrays._like, _arrays.models_of(self._values, results[0]), results))


def apply(
    function: _native.ColumnFunction, values: Sequence[Any], settings: _native.Options, inplace: bool = False
) -> tuple[Any, ...]:
    """One float64 result for each of the function's outputs, of the inputs' kind. With `inplace`, a result
    overwrites the input in its position, if that can hold it."""
    if point := function.run_point(tuple(values), settings):
        return point
    # The usual call on arrays takes a third of the time this way.
    if not inplace and all(
        type(value) is np.ndarray and value.shape == values[0].shape and HOST.is_column(value)
        for value in values
    ):
        outputs = _host_outputs(function, values[0].shape)
        function.run((*values, *outputs), settings, None, False)
        return tuple(outputs)
    on_arrays = partial(_apply_to_arrays, function, settings, inplace)
    return tuple(in_their_containers(on_arrays, values, len(function.outputs())))


def _apply_to_arrays(
    function: _native.ColumnFunction, settings: _native.Options, inplace: bool, *values: Any
) -> tuple[Any, ...]:
    call = Call(function, values)
    if not inplace:
        return call.like_inputs(call.run(settings))
    given = values[: len(function.outputs())]
    targets = list(map(call.overwritable, given))
    results = call.like_inputs(
        call.run(settings, [call.empty() if each is None else each for each in targets])
    )
    return tuple(
        result if target is None else value
        for value, target, result in zip(given, targets, results, strict=True)
    )
