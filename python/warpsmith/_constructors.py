"""How a Transformer is made. Each constructor writes a recipe, by which it is compared and made again."""

import os
import threading
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self, TypeVar, cast

from warpsmith import _native
from warpsmith._errors import InvalidInput, WarpsmithWarning
from warpsmith._facts import Facts, Recipe
from warpsmith._options import Area, Crs, crs_text, to_box


class Constructors(Facts):
    __slots__ = ("_few_points",)
    _few_points: _native.FewPoints

    def __init__(self) -> None:
        raise TypeError("use Transformer.from_crs or Transformer.from_pipeline")

    @classmethod
    def from_crs(
        cls,
        crs_from: Crs,
        crs_to: Crs,
        always_xy: bool = True,
        area_of_interest: Area | None = None,
        *,
        accuracy: float | None = None,
        allow_ballpark: bool | None = True,
        only_best: bool | None = None,
        operation: str | int | None = None,
        authority: str | None = None,
        force_over: bool = False,
    ) -> Self:
        """Looks up the operations between two CRSs.

        Unlike pyproj's, the default order is longitude or easting first. `area_of_interest` is west, south,
        east and north in degrees. `accuracy` leaves out operations that are worse than so many metres, and
        `operation` pins one by its name, its code or its position in `operations`. `only_best=None`
        follows PROJ's `only_best_default`. `authority` takes operations from one authority, or from "any".
        With `force_over`, longitudes beyond 180 degrees stay so.
        """
        recipe: Recipe = (
            "from_crs",
            crs_text(crs_from),
            crs_text(crs_to),
            bool(always_xy),
            to_box(area_of_interest),
            None if accuracy is None else float(accuracy),
            allow_ballpark is None or bool(allow_ballpark),
            bool(only_best),
            "" if operation is None else str(operation),
        )
        follows_default = only_best is None
        if authority or force_over or not (follows_default or only_best):
            recipe += (str(authority or ""), bool(force_over), follows_default)
        return cls._build(recipe)._warn()

    @classmethod
    def from_proj(
        cls, proj_from: Any, proj_to: Any, always_xy: bool = True, area_of_interest: Area | None = None
    ) -> Self:
        """Like `from_crs`, where either end may also be a Proj, ours or pyproj's."""
        crs_from, crs_to = (getattr(end, "crs", end) for end in (proj_from, proj_to))
        return cls.from_crs(crs_from, crs_to, always_xy, area_of_interest)

    @classmethod
    def from_pipeline(
        cls, proj_pipeline: str, area_of_interest: Area | None = None, *, always_xy: bool = False
    ) -> Self:
        """A PROJ pipeline, which takes and gives degrees where its end is angular.

        An operation's code, name, WKT or PROJJSON serves too, in its authority's axis order unless
        `always_xy` is given.
        """
        if not isinstance(proj_pipeline, str):
            raise InvalidInput(f"a pipeline is text, not {proj_pipeline!r}")
        if always_xy:
            proj_pipeline = _native.with_xy_order(proj_pipeline)
        return cls._build(("from_pipeline", proj_pipeline, to_box(area_of_interest)))._warn()

    @classmethod
    def _build(cls, recipe: Recipe) -> Self:
        transformer = cls.__new__(cls)
        transformer._follow(recipe)
        return transformer

    def _follow(self, recipe: Recipe) -> None:
        self._core = getattr(_native.Transformer, recipe[0])(*recipe[1:])
        self._few_points = _native.FewPoints(self._core)
        self._recipe = recipe

    def _warn(self) -> Self:
        for message in self._core.warnings() + _native.qualification_warnings():
            warnings.warn(message, WarpsmithWarning, stacklevel=3)
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constructors) and self._recipe == other._recipe

    def __hash__(self) -> int:
        return hash(self._recipe)

    def __dask_tokenize__(self) -> Recipe:
        return self._recipe


_Made = TypeVar("_Made", bound=Constructors)
_restoring = threading.Lock()


@lru_cache(maxsize=64)
def _build_once(build: Callable[[Recipe], Constructors], recipe: Recipe) -> Constructors:
    return build(recipe)


def _renew_lock() -> None:
    global _restoring
    _restoring = threading.Lock()


os.register_at_fork(after_in_child=_renew_lock)


def shared(kind: type[_Made], recipe: Recipe) -> _Made:
    """Equal recipes give one object, so that a worker compiles only once, unless PROJ's data or a grid has
    changed meanwhile."""
    with _restoring:
        transformer = _build_once(kind._build, recipe)
        if not transformer._core.is_current():
            _build_once.cache_clear()
            transformer = _build_once(kind._build, recipe)
        return cast(_Made, transformer)
