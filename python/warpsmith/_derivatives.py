"""The members of Transformer that differentiate it: the Jacobian, scale factors and vector fields."""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from warpsmith import _arrays, _functions, _native
from warpsmith._containers import broadcast_by_names
from warpsmith._libraries import library_of
from warpsmith._options import Backend, Direction, options


class Factors(NamedTuple):
    """A projection's distortion at some points, as in pyproj. Angles are in degrees. The four derivatives are
    in semi-major axes for each radian."""

    meridional_scale: Any
    parallel_scale: Any
    areal_scale: Any
    angular_distortion: Any
    meridian_parallel_angle: Any
    meridian_convergence: Any
    tissot_semimajor: Any
    tissot_semiminor: Any
    dx_dlam: Any
    dx_dphi: Any
    dy_dlam: Any
    dy_dphi: Any


_traced: weakref.WeakKeyDictionary[_native.Transformer, Callable[..., _native.ColumnFunction]] = (
    weakref.WeakKeyDictionary()
)


def _trace(
    core: "weakref.ref[Any]", name: str, direction: Direction, radians: bool, epoch: float | None, *more: bool
) -> Any:
    return getattr(_native, name)(
        core(), options(direction, "auto", "auto", radians=radians, epoch=epoch), *more
    )


def function_of(core: _native.Transformer, name: str, *arguments: Any) -> _native.ColumnFunction:
    """The extension's function of this name for the transformer, traced once for each direction, unit of
    angles, epoch and further argument."""
    if core not in _traced:
        _traced[core] = lru_cache(maxsize=16)(partial(_trace, weakref.ref(core)))
    return _traced[core](name, *arguments)


def _check_failures(result: Any) -> None:
    library = library_of(result)
    _arrays._check_failures(library, library.numbers(result, "the result"))


class Derivatives:
    __slots__ = ()
    _core: _native.Transformer

    def jacobian(
        self,
        xx: Any,
        yy: Any,
        zz: Any = None,
        tt: Any = None,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        *,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> Any:
        """The exact derivatives of `transform` at the same points.

        The result is an array of the inputs' library with two more axes: `result[..., i, j]` is the
        derivative of output i with respect to input j, in the units of the coordinates. It is 2 by 2, or 3 by
        3 with `zz`. A time is held fixed.
        """
        function = function_of(
            self._core, "jacobian", direction, radians, epoch, zz is not None, tt is not None
        )
        given = [xx, yy, *(value for value in (zz, tt) if value is not None)]
        call = _functions.Call(function, broadcast_by_names(given))
        settings = _functions.settings(backend, threads)
        size = 2 if zz is None else 3
        if call.library.unseen_writes:
            matrices = call.library.xp.stack(call.run(settings), axis=-1).reshape(*call.shape, size, size)
        else:
            matrices = call.empty(size, size)
            call.run(settings, [matrices[..., row, column] for row, column in np.ndindex(size, size)])
        if errcheck:
            _check_failures(matrices[..., 0, 0])
        if (mask := call.mask()) is not None:
            return np.ma.MaskedArray(matrices, np.broadcast_to(mask[..., None, None], matrices.shape).copy())
        return matrices

    def factors(
        self,
        longitude: Any,
        latitude: Any,
        radians: bool = False,
        errcheck: bool = False,
        *,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> Factors:
        """The scales, the convergence and Tissot's axes of the job's last projection.

        The longitude and the latitude are on that projection's own datum and prime meridian, whatever the
        job's axis order.
        """
        function = function_of(self._core, "factors", "FORWARD", radians, None)
        results = _functions.apply(function, (longitude, latitude), _functions.settings(backend, threads))
        if errcheck:
            _check_failures(results[0])
        return Factors(*results)

    def transform_vectors(
        self,
        xx: Any,
        yy: Any,
        uu: Any,
        vv: Any,
        radians: bool = False,
        direction: Direction = "FORWARD",
        *,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> tuple[Any, ...]:
        """Turns the vectors (uu, vv) at the points (xx, yy), such as winds, and keeps their lengths.

        The components are in the order of the coordinates. At a geographic end they are eastward and
        northward lengths on the ground, not angles; at a projected end they lie along the map's axes.
        """
        function = function_of(self._core, "vector_transform", direction, radians, epoch)
        return _functions.apply(function, (xx, yy, uu, vv), _functions.settings(backend, threads))
