"""The Transformer and the Proj of warpsmith.pyproj."""

import contextlib
import functools
import importlib
import json
import math
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

import warpsmith
from warpsmith import _native
from warpsmith._derivatives import _check_failures
from warpsmith._errors import Error, FailedPoints, InvalidInput
from warpsmith._facts import Recipe
from warpsmith._libraries import HOST, library_of
from warpsmith._options import Area, Crs, Direction, crs_text, is_identity, proj_parameters, wkt_notation
from warpsmith._pyproj_arrays import as_pyproj, count_infinite, last_point
from warpsmith._pyproj_errors import (
    InvalidCrs,
    InvalidProjInput,
    ProjError,
    failed_points,
    raising,
    translated,
)

try:
    _pyproj: Any = importlib.import_module("pyproj")
except ImportError:
    _pyproj = None


_TRANSFORMING = ("FORWARD", "INVERSE")
_transform, _project = warpsmith.Transformer.transform, warpsmith.Proj.__call__
_as_pyproj = raising(InvalidProjInput)(as_pyproj)

_KIND_NAMES = {
    "conversion": "Conversion",
    "transformation": "Transformation",
    "concatenated": "Concatenated Operation",
    "other": "Other Coordinate Operation",
    None: "Unknown",
}


@raising(InvalidCrs)
def _crs_text(crs: Crs | None, **parameters: Any) -> str:
    """Where pyproj is installed it reads the CRS, so that its spellings, warnings and errors apply."""
    if _pyproj:
        return str(_pyproj.CRS.from_user_input(crs, **parameters).srs)
    text = " ".join(filter(None, ("" if crs is None else crs_text(crs), proj_parameters(parameters))))
    _native.write_crs(text, wkt_notation("WKT2_2019"))
    return text


def _pyproj_finds(grid: str) -> bool:
    if _pyproj is None:
        return False
    folders = _pyproj.datadir.get_data_dir().split(os.pathsep)
    return _pyproj.network.is_network_enabled() or any(os.path.exists(f"{one}/{grid}") for one in folders)


class _LastCall(threading.local):
    """The last point of a thread's last call of `transform`, its direction, and whether it was in radians."""

    found: tuple[Sequence[float | None], Direction, bool] = ((), "FORWARD", False)


class Transformer(warpsmith.Transformer):
    """A Transformer that behaves as pyproj's: above all, each CRS has its authority's axis order.

    The keywords and methods that Warpsmith adds are there too.
    """

    _last: _LastCall
    _is_noop: bool

    def __init__(self, transformer_maker: Any = None) -> None:
        """After `install`, pyproj's TransformerGroup and its pickles make their transformers in this way."""
        if not callable(transformer_maker):
            raise InvalidProjInput("Transformer must be initialized using from_crs or from_pipeline")
        if hasattr(transformer_maker, "crs_from"):
            fields = vars(transformer_maker).copy()
            made = Transformer.from_crs(
                fields.pop("crs_from").decode(), fields.pop("crs_to").decode(), **fields
            )
        else:
            made = self._like(transformer_maker())
        self._follow(made._recipe)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Transformer.__init__(self, state["_transformer_maker"])

    @staticmethod
    def _like(operation: Any) -> "Transformer":
        """PROJJSON keeps the name and the CRSs of an operation of pyproj's, but not always its pipeline."""
        pipeline = operation.to_proj4()
        with contextlib.suppress(ProjError):
            made = Transformer.from_pipeline(operation.to_json())
            if made._usable()[0]["pipeline"] == pipeline:
                return made
        return Transformer.from_pipeline(pipeline)

    @classmethod
    @raising(InvalidProjInput)
    def from_crs(
        cls,
        crs_from: Crs,
        crs_to: Crs,
        always_xy: bool = False,
        area_of_interest: Area | None = None,
        authority: str | None = None,
        accuracy: float | None = None,
        allow_ballpark: bool | None = None,
        force_over: bool = False,
        only_best: bool | None = None,
        *,
        operation: str | int | None = None,
    ) -> Self:
        return super().from_crs(
            _crs_text(crs_from),
            _crs_text(crs_to),
            always_xy,
            area_of_interest,
            authority=authority,
            accuracy=accuracy,
            allow_ballpark=allow_ballpark,
            force_over=force_over,
            only_best=only_best,
            operation=operation,
        )

    @classmethod
    def from_proj(
        cls, proj_from: Any, proj_to: Any, always_xy: bool = False, area_of_interest: Area | None = None
    ) -> Self:
        return super().from_proj(proj_from, proj_to, always_xy, area_of_interest)

    @classmethod
    @raising(InvalidProjInput)
    def from_pipeline(  # type: ignore[override]
        cls, proj_pipeline: str, always_xy: bool = False, *, area_of_interest: Area | None = None
    ) -> Self:
        try:
            return super().from_pipeline(proj_pipeline, area_of_interest, always_xy=always_xy)
        except InvalidInput as error:
            raise InvalidProjInput(f"Input is not a transformation that can be run: {error}") from None

    def _follow(self, recipe: Recipe) -> None:
        super()._follow(recipe)
        self._last = _LastCall()
        self._is_noop = [found["pipeline"] for found in self._usable().values()] == ["+proj=noop"]

    def _warn(self) -> Self:
        """pyproj does not warn of a poor operation. Neither does this, unless pyproj would have done better,
        with a grid from its network or its own folders."""
        return super()._warn() if any(map(_pyproj_finds, self._missing_grids())) else self

    def _missing_grids(self) -> list[str]:
        grids = (grid for operation in self._core.operations() for grid in operation["grids"])
        return list(dict.fromkeys(name for name, available in grids if not available))

    def transform(
        self,
        xx: Any,
        yy: Any = None,
        zz: Any = None,
        tt: Any = None,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        inplace: bool = False,
        **keywords: Any,
    ) -> Any:
        """The results have pyproj's kinds, and `inplace` overwrites only the arrays that allow it."""
        is_a_pair = type(xx) is float and type(yy) is float and zz is None and tt is None
        if is_a_pair and not (keywords or self._is_noop) and direction in _TRANSFORMING:
            # cartopy makes millions of these calls, so they take the shortest way.
            self._last.found = (xx, yy), direction, radians
            try:
                found = _transform(self, xx, yy, None, None, radians, False, direction)
            except Error as error:
                raise translated(error, InvalidProjInput) from None
            if errcheck and found[0] == math.inf and math.isfinite(xx + yy):
                raise self._failure(FailedPoints("the point could not be transformed", 1))
            return found
        given = {"x": xx, "y": yy, "z": keywords.pop("z", None) if zz is None else zz, "t": tt}
        call = functools.partial(self._transform_arrays, errcheck, direction, radians, keywords)
        if yy is None:
            return raising(InvalidProjInput)(call)(**given, inplace=inplace)
        return _as_pyproj(call, {name: one for name, one in given.items() if one is not None}, inplace)

    def _transform_arrays(
        self,
        errcheck: bool,
        direction: Direction,
        radians: bool,
        keywords: dict[str, Any],
        x: Any,
        y: Any,
        z: Any = None,
        t: Any = None,
        inplace: bool = False,
    ) -> Any:
        point = last_point(x, y, z, t)
        self._last.found = point, direction, radians
        are_host_columns = bool(point) and y is not None
        if are_host_columns and (is_identity(direction) or self._is_noop):
            # Unlike ours, pyproj's identity does not spread a NaN to the other coordinates.
            given = (one for one in (x, y, z, t) if one is not None)
            return tuple(one.astype(float) if type(one) is np.ndarray else one for one in given)
        try:
            return super().transform(x, y, z, t, radians, errcheck, direction, inplace, **keywords)
        except FailedPoints as error:
            # For pyproj, a point that comes in infinite has not failed.
            if not are_host_columns or error.count > count_infinite(x, y, z):
                raise self._failure(error) from None
        return super().transform(x, y, z, t, radians, False, direction, inplace, **keywords)

    def _failure(self, error: FailedPoints) -> Exception:
        only_best = self._crs_recipe().get("only_best")
        return failed_points(error, self._missing_grids() if only_best else ())

    def itransform(
        self,
        points: Iterable[Sequence[float]],
        switch: bool = False,
        time_3rd: bool = False,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        **keywords: Any,
    ) -> Iterator[tuple[float, ...]]:
        """Raises ValueError if there is no point."""
        found = super().itransform(points, switch, time_3rd, radians, errcheck, direction, **keywords)
        if (first := next(found, None)) is None:
            raise InvalidInput("there must be at least one point")
        yield first
        yield from found

    transform_bounds = raising(InvalidProjInput)(warpsmith.Transformer.transform_bounds)

    @property
    def operations(self) -> tuple[Any, ...]:
        """The steps of a concatenated operation: pyproj's CoordinateOperations, or else PROJJSON."""
        if self._definition()["kind"] != "concatenated":
            return ()
        text = str(self.to_json())
        return tuple(
            _pyproj.crs.CoordinateOperation.from_json(text).operations
            if _pyproj
            else json.loads(text)["steps"]
        )

    def get_last_used_operation(self) -> Self:
        """The operation that the last point of this thread's last call of `transform` took."""
        point, direction, radians = self._last.found
        if not point:
            raise InvalidProjInput(
                "Last used operation not found. This is likely due to not initiating a transform."
            )
        if len(self._usable()) == 1:
            return self
        position = (
            -1
            if is_identity(direction)
            else self.operations_taken(*point, direction=direction, radians=radians)
        )
        if position < 0:
            raise InvalidProjInput("no operation transformed the last point")
        return self._build(tuple((self._crs_recipe() | {"operation": str(position)}).values()))

    @staticmethod
    def _choice_text(count: int) -> str:
        return "unavailable until proj_trans is called"

    def __str__(self) -> str:
        return self.definition

    def __repr__(self) -> str:
        area = self.area_of_use
        lines = [
            f"<{_KIND_NAMES[self._definition()['kind']]} Transformer: {self.name}>",
            f"Description: {self.description}",
            "Area of Use:",
            *((f"- name: {area.name}", f"- bounds: {area.bounds}") if area else ("- undefined",)),
        ]
        return "\n".join(lines)

    def __eq__(self, other: object) -> bool:
        """Whether both run the same pipelines, however they were asked for."""
        return isinstance(other, Transformer) and self._effect() == other._effect()

    def __hash__(self) -> int:
        return hash(self._effect())

    def __reduce__(self) -> tuple[Any, ...]:
        restore, arguments = super().__reduce__()
        return restore, (*arguments, type(self))


class Proj(Transformer, warpsmith.Proj):
    """A Proj that behaves as pyproj's."""

    # pyproj replaces feet, of whichever kind, and no other unit.
    _OTHER_UNITS = re.compile(r" \+(units=\S*ft\b|to_meter=0\.304\d*)")

    @raising(InvalidProjInput)
    def __init__(self, projparams: Crs | None = None, preserve_units: bool = True, **kwargs: Any) -> None:
        self._define(_crs_text(projparams, **kwargs), preserve_units)

    @classmethod
    def _build(cls, recipe: Recipe) -> Any:
        return Transformer._build(recipe)

    __reduce__ = warpsmith.Proj.__reduce__

    def __call__(
        self,
        longitude: Any,
        latitude: Any,
        inverse: bool = False,
        errcheck: bool = False,
        radians: bool = False,
        **keywords: Any,
    ) -> Any:
        self._last.found = (longitude, latitude), "INVERSE" if inverse else "FORWARD", radians
        try:
            return _project(self, longitude, latitude, inverse, errcheck, radians, **keywords)
        except Error as error:
            raise translated(error, InvalidProjInput) from None

    @raising(InvalidProjInput)
    def get_factors(
        self, longitude: Any, latitude: Any, radians: bool = False, errcheck: bool = False, **keywords: Any
    ) -> warpsmith.Factors:
        """The results have pyproj's kinds, and are inf where a coordinate is NaN."""

        if type(longitude) is type(latitude) is float and math.isfinite(longitude + latitude):
            return self.factors(longitude, latitude, radians, errcheck, **keywords)

        def call(longitude: Any, latitude: Any) -> Any:
            if library_of(longitude) is not HOST:
                return self.factors(longitude, latitude, radians, errcheck, **keywords)
            factors = self.factors(longitude, latitude, radians, False, **keywords)
            if errcheck and np.isinf(factors[0]).sum() > count_infinite(longitude, latitude):
                _check_failures(factors[0])
            if np.isnan(factors[0]).any():
                return [np.where(np.isnan(factors[0]), np.inf, factor)[()] for factor in factors]
            return factors

        return warpsmith.Factors(
            *as_pyproj(call, {"longitude": longitude, "latitude": latitude}, like_first=True)
        )
