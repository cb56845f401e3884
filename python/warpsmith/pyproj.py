"""Transformer, Proj and Geod with pyproj's defaults, results and exceptions.

    from warpsmith.pyproj import CRS, Transformer

Any other name, such as CRS, is pyproj's own, and needs pyproj. `install` makes other libraries use these
classes.
"""

import contextlib
import functools
import importlib
import json
import os
import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np

import warpsmith
from warpsmith import _native
from warpsmith._errors import FailedPoints, InvalidInput
from warpsmith._facts import Recipe
from warpsmith._options import Area, Crs, Direction, crs_text, is_identity, proj_parameters, wkt_notation
from warpsmith._pyproj_arrays import as_pyproj, count_infinite, last_point
from warpsmith._pyproj_errors import (
    CRSError,
    GeodError,
    InvalidCrs,
    InvalidProjInput,
    ProjError,
    failed_points,
    raising,
)
from warpsmith._pyproj_geod import Geod

try:
    _pyproj: Any = importlib.import_module("pyproj")
except ImportError:
    _pyproj = None

__all__ = [
    "CRSError",
    "Geod",
    "GeodError",
    "Proj",
    "ProjError",
    "Transformer",
    "install",
    "itransform",
    "transform",
]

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

    @raising(InvalidProjInput)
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
        if zz is None:
            zz = keywords.pop("z", None)
        keywords.update(radians=radians, direction=direction)

        def call(x: Any, y: Any, z: Any = None, t: Any = None, inplace: bool = False) -> Any:
            point = last_point(x, y, z, t)
            self._last.found = point, direction, radians
            if point and y is not None and (is_identity(direction) or self._is_noop):
                # Unlike ours, pyproj's identity does not spread a NaN to the other coordinates.
                return tuple(
                    one.astype(float) if type(one) is np.ndarray else one
                    for one in (x, y, z, t)
                    if one is not None
                )
            run = functools.partial(
                warpsmith.Transformer.transform, self, x, y, z, t, inplace=inplace, **keywords
            )
            try:
                return run(errcheck=errcheck)
            except FailedPoints as error:
                # For pyproj, a point that comes in infinite has not failed.
                if point and y is not None and error.count == count_infinite(x, y, z):
                    return run()
                only_best = self._recipe[0] == "from_crs" and self._recipe[7]
                raise failed_points(error, self._missing_grids() if only_best else ()) from None

        if yy is None:
            return call(xx, yy, zz, tt, inplace)
        if type(xx) is float and type(yy) is float and zz is None and tt is None:
            return call(xx, yy)
        given = {"x": xx, "y": yy, "z": zz, "t": tt}
        return as_pyproj(call, {name: one for name, one in given.items() if one is not None}, inplace)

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
        return self._build((*self._recipe[:8], str(position), *self._recipe[9:]))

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


def _deprecated() -> None:
    warnings.warn("this function is deprecated: use a Transformer", FutureWarning, stacklevel=3)


def transform(
    p1: Any,
    p2: Any,
    x: Any,
    y: Any,
    z: Any = None,
    tt: Any = None,
    radians: bool = False,
    errcheck: bool = False,
    always_xy: bool = False,
) -> Any:
    """pyproj's deprecated function, which makes a Transformer for each call."""
    _deprecated()
    return Transformer.from_proj(p1, p2, always_xy).transform(x, y, z, tt, radians, errcheck)


def itransform(
    p1: Any,
    p2: Any,
    points: Iterable[Sequence[float]],
    switch: bool = False,
    time_3rd: bool = False,
    radians: bool = False,
    errcheck: bool = False,
    always_xy: bool = False,
) -> Iterator[tuple[float, ...]]:
    """pyproj's deprecated function, which makes a Transformer for each call."""
    _deprecated()
    return Transformer.from_proj(p1, p2, always_xy).itransform(points, switch, time_3rd, radians, errcheck)


def install() -> None:
    """Puts these classes in place of pyproj's, in this process. Call it before importing the libraries that
    should use them, such as GeoPandas or cartopy."""
    for module, kind in (("transformer", Transformer), ("proj", Proj), ("geod", Geod)):
        for holder in ("pyproj", f"pyproj.{module}"):
            setattr(importlib.import_module(holder), kind.__name__, kind)


def __getattr__(name: str) -> Any:
    if name.startswith("_") and not name.endswith("version__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _pyproj is None:
        raise AttributeError(f"{name} is not part of {__name__}, and pyproj is not installed")
    return getattr(_pyproj, name)
