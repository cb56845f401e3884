"""The Transformer: how one is made and pickled, and the calls that transform coordinates."""

import itertools
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, Self

from warpsmith import _arrays, _native
from warpsmith._containers import in_their_containers, is_lazy, require_same_labels
from warpsmith._derivatives import Derivatives
from warpsmith._errors import FailedPoints, InvalidInput, Unsupported, WarpsmithWarning
from warpsmith._facts import Facts, Recipe
from warpsmith._frames import column_names, first_axis, is_named_x, names_north_first
from warpsmith._geometry import Geometries
from warpsmith._kernels import Kernels
from warpsmith._libraries import HOST, library_of
from warpsmith._operators import PLAIN_TYPES, operator_for
from warpsmith._options import (
    Area,
    Backend,
    Crs,
    Direction,
    Precision,
    Transcendentals,
    crs_text,
    direction_name,
    is_identity,
    options,
    to_box,
)
from warpsmith._records import Box
from warpsmith._short_way import with_short_way

PICKLE_VERSION = 1


class Transformer(Facts, Geometries, Kernels, Derivatives):
    """Reprojects coordinates with one generated kernel, on the GPU or the CPU.

    Make one with `from_crs` or `from_pipeline`. It is immutable, may be shared between threads, and pickles.
    A point that cannot be transformed is inf in every component, and NaN stays NaN.
    """

    __slots__ = ("__weakref__", "_few_points")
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

    @with_short_way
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
        *,
        z: Any = None,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> Any:
        """Transforms scalars, sequences or arrays, on the host or on a GPU.

        Returns a tuple with one float64 result for each coordinate given, of the input's kind. The
        coordinates broadcast against each other, and arrays of float64, float32 or int32 are read where they
        lie. With `xx` alone, its last axis holds the coordinates and the result is one such array. `z` is
        another name for `zz`. `errcheck` raises FailedPoints instead of returning inf. `inplace` overwrites
        the inputs, and raises InvalidInput if they are not writable float64 arrays. `tolerance` is how
        many metres a result may lie from the exact answer, 1e-8 by default; a looser one is faster.
        """
        if z is not None:
            if zz is not None:
                raise InvalidInput("give z or zz, not both")
            zz = z
        plain = type(xx) in PLAIN_TYPES and type(yy) in PLAIN_TYPES
        if not plain and ((operator := operator_for(xx, yy, zz, tt)) or is_lazy(xx) or is_lazy(yy)):
            keywords = {"direction": direction, "radians": radians, "epoch": epoch, "tolerance": tolerance}
            keywords |= {"precision": precision, "transcendentals": transcendentals, "strategy": strategy}
            keywords |= {"backend": backend, "threads": threads, "errcheck": errcheck, "inplace": inplace}
            if operator:
                return operator(self, xx, yy, zz, tt, **keywords)
            return self._transform_lazily((xx, yy, zz, tt), **keywords)
        if direction != "FORWARD" and is_identity(direction):
            self, direction = _identity(), "FORWARD"
        settings = options(
            direction, precision, transcendentals, strategy, tolerance, radians, epoch, backend, None, threads
        )
        if not inplace and (few := self._few_points.run(xx, yy, zz, tt, settings, errcheck)):
            return few
        return self._transform((xx, yy, zz, tt), direction, settings, inplace, errcheck, False, None)

    def _transform_lazily(self, values: Sequence[Any], **keywords: Any) -> Any:
        # Importing Dask takes long, and only its users have it.
        from warpsmith.dask import transform

        return in_their_containers(partial(transform, self, **keywords), values)

    def transform_chunked(
        self,
        x: Any,
        y: Any = None,
        z: Any = None,
        t: Any = None,
        *,
        direction: Direction = "FORWARD",
        radians: bool = False,
        errcheck: bool = False,
        inplace: bool = False,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
        device: int | None = None,
        chunk_size: int | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> Any:
        """Like `transform`, for host arrays of any size: streams them through the GPU in bounded memory, or
        uses the CPU where the back end is "auto" and that is faster.

        `progress(done, total)` is called between chunks. If it returns False, the call raises Cancelled.
        """
        if direction != "FORWARD" and is_identity(direction):
            self, direction = _identity(), "FORWARD"
        settings = options(
            direction,
            precision,
            transcendentals,
            strategy,
            tolerance,
            radians,
            epoch,
            backend,
            device,
            threads,
            chunk_size,
        )
        return self._transform((x, y, z, t), direction, settings, inplace, errcheck, True, progress)

    def _transform(
        self,
        values: tuple[Any, Any, Any, Any],
        direction: Direction,
        settings: _native.Options,
        inplace: bool,
        errcheck: bool,
        chunked: bool,
        progress: Callable[[int, int], object] | None,
    ) -> Any:
        def kernel(columns: tuple[Any, ...], unseen: bool) -> None:
            self._core.run(columns, settings, None, unseen, chunked, progress)

        def on_arrays(*arrays: Any) -> Any:
            with _arrays.on_their_device(arrays):
                if not _arrays.is_packed(arrays):
                    return _arrays.transform_columns(kernel, arrays, inplace, errcheck)
                names = column_names(arrays[0])
                swapped = names is not None and self._is_swapped(names, direction)
                return _arrays.transform_rows(kernel, arrays[0], inplace, errcheck, swapped)

        if inplace:
            require_same_labels(values)
            return on_arrays(*values)
        return in_their_containers(on_arrays, values)

    def _is_swapped(self, names: Sequence[Any], direction: Direction) -> bool:
        """Whether a frame with these columns has y before x."""
        north_first = names_north_first(names)
        if north_first is None:
            return False
        asked = self._crs_recipe()
        if asked.get("always_xy"):
            return north_first
        end = self.describe(direction).input
        first: str | None = "latitude" if end.latitude_first else "easting"
        if asked and end.turn == 0:
            first = first_axis(asked["target" if direction_name(direction) == "INVERSE" else "source"])
        if first == "easting":
            return north_first
        # Where the northing comes first, it is often called x.
        if first and not north_first and not (first == "northing" and is_named_x(names[0])):
            raise InvalidInput(f"this transformer takes the {first} first, but the columns are {list(names)}")
        return False

    def transform_buffers(
        self,
        x: Any,
        y: Any,
        z: Any = None,
        t: Any = None,
        *,
        out_x: Any = None,
        out_y: Any = None,
        out_z: Any = None,
        out_t: Any = None,
        stream: Any = None,
        direction: Direction = "FORWARD",
        radians: bool = False,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
    ) -> tuple[Any, ...]:
        """Transforms arrays of one shape with no copy, and returns the output objects.

        The arrays offer DLPack, the CUDA Array Interface or a buffer. They hold float64 or float32, or are
        `Scaled`, and may have any stride. An output may be one of the inputs; one
        that is missing is made by the input's library. On a GPU this enqueues one kernel, on `stream` or else
        on the arrays' current stream, and returns without waiting.
        """
        if direction != "FORWARD" and is_identity(direction):
            self, direction = _identity(), "FORWARD"
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        if (
            out_x is None
            or out_y is None
            or (z is not None and out_z is None)
            or (t is not None and out_t is None)
        ):
            return self._transform_into_new((x, y, z, t), (out_x, out_y, out_z, out_t), settings, stream)
        self._core.run((x, y, z, t, out_x, out_y, out_z, out_t), settings, stream, False, False, None)
        if out_z is None and out_t is None:
            return out_x, out_y
        return tuple(output for output in (out_x, out_y, out_z, out_t) if output is not None)

    def _transform_into_new(
        self, inputs: Sequence[Any], given: Sequence[Any], settings: _native.Options, stream: Any
    ) -> tuple[Any, ...]:
        like = _arrays.adopted(_arrays.unscaled(inputs[0]))
        library = library_of(like)
        if library.unseen_writes and any(output is not None for output in given):
            raise InvalidInput("with immutable inputs, give every output or none")
        shape = HOST.numbers(like, "x").shape if library is HOST else like.shape
        outputs = [
            library.empty(like, shape) if output is None and column is not None else output
            for column, output in zip(inputs, given, strict=True)
        ]
        self._core.run((*inputs, *outputs), settings, stream, library.unseen_writes, False, None)
        return tuple(output for output in outputs if output is not None)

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
        """Transforms an iterable of points lazily. `switch` swaps x and y on the way in and out. With
        `time_3rd`, the points are x, y and t. The other keywords are those of `transform`."""
        keywords |= {"radians": radians, "errcheck": errcheck, "direction": direction}
        order = (lambda point: (point[1], point[0], *point[2:])) if switch else tuple
        remaining = iter(points)
        while batch := [order(point) for point in itertools.islice(remaining, 4096)]:
            if not time_3rd:
                yield from map(order, self.transform(batch, **keywords))
            elif all(len(point) == 3 for point in batch):
                x, y, t = zip(*batch, strict=True)
                yield from map(order, zip(*self.transform(x, y, tt=t, **keywords), strict=True))
            else:
                raise InvalidInput("'time_3rd' is only valid for 3 coordinates.")

    def transform_bounds(
        self,
        left: float,
        bottom: float,
        right: float,
        top: float,
        densify_pts: int = 21,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        *,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
    ) -> Box:
        """The box around the image of a box whose edges each have `densify_pts` more points. In degrees,
        left > right means that it crosses the antimeridian."""
        if is_identity(direction):
            return float(left), float(bottom), float(right), float(top)
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        box = self._core.bounds((float(left), float(bottom), float(right), float(top)), densify_pts, settings)
        if errcheck and not all(map(math.isfinite, box)):
            raise FailedPoints("the box could not be transformed")
        return box

    def get_last_used_operation(self) -> Self:
        """This transformer, if every point takes one operation. It keeps no record of its calls, so with
        several, use `operations_taken`."""
        if len(self._usable()) > 1:
            raise Unsupported(
                "points choose among several operations: operations_taken says which each takes"
            )
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Transformer) and self._recipe == other._recipe

    def __hash__(self) -> int:
        return hash(self._recipe)

    def __reduce__(self) -> tuple[Any, ...]:
        subclass = () if type(self) is Transformer else (type(self),)
        return restore_transformer, (PICKLE_VERSION, self._recipe, *subclass)

    def __dask_tokenize__(self) -> Recipe:
        return self._recipe


@cache
def _identity() -> Transformer:
    """What every transformer is in the direction "IDENT"."""
    return Transformer.from_pipeline("+proj=noop")


_restoring = threading.Lock()


@lru_cache(maxsize=64)
def _build_once(build: Callable[[Recipe], Transformer], recipe: Recipe) -> Transformer:
    return build(recipe)


def _renew_lock() -> None:
    global _restoring
    _restoring = threading.Lock()


os.register_at_fork(after_in_child=_renew_lock)


def restore_transformer(version: int, recipe: Recipe, kind: type[Transformer] = Transformer) -> Transformer:
    """Pickles call this by name. Equal ones give one object, so that a worker compiles only once, unless
    PROJ's data or a grid has changed meanwhile.
    """
    if version != PICKLE_VERSION or recipe[0] not in ("from_crs", "from_pipeline"):
        raise Unsupported(f"this Transformer was pickled in format {version}; only {PICKLE_VERSION} is known")
    with _restoring:
        transformer = _build_once(kind._build, recipe)
        if not transformer._core.is_current():
            _build_once.cache_clear()
            transformer = _build_once(kind._build, recipe)
        return transformer
