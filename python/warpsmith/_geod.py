"""Geod: distances, azimuths and areas on an ellipsoid, with pyproj's methods."""

import array
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from warpsmith import _functions, _geod_parts, _native
from warpsmith._errors import InvalidInput
from warpsmith._libraries import HOST, library_of
from warpsmith._options import Backend, count_of

# The bits of pyproj's GeodIntermediateFlag.
_NPTS_CEIL, _NPTS_TRUNC, _DEL_S_NO_RECALC, _AZIS_KEEP = 0x1, 0x2, 0x10, 0x100

_SHAPES = ("b", "rf", "f", "es", "e")
_ENDS = ("lon1", "lat1", "lon2", "lat2")
_shared_core = lru_cache(maxsize=64)(_native.Geod)


@lru_cache(maxsize=256)
def _problem(
    core: _native.Geod, which: Callable[..., _native.ColumnFunction], radians: bool, back_azimuth: bool
) -> _native.ColumnFunction:
    """Cached, because asking the extension takes as long as solving for one point."""
    return which(core, bool(radians), bool(back_azimuth))


class GeodIntermediateReturn(NamedTuple):
    """`npts` points, `del_s` apart on a path of length `dist`. `azis` is None unless it was asked for."""

    npts: int
    del_s: float
    dist: float
    lons: Any
    lats: Any
    azis: Any


def _number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InvalidInput(f"{name} must be a number, not {value!r}") from None


def _flattening(a: float, shape: str, value: float) -> float:
    if shape == "b":
        return (a - value) / a
    if shape in ("rf", "f"):
        return value if shape == "f" or value == 0 else 1 / value
    es = value if shape == "es" else value * value
    return es / (1 + math.sqrt(max(1 - es, 0)))


def _figure(given: dict[str, Any]) -> tuple[Any, ...]:
    """A name, or else the equatorial radius and the flattening."""
    named = [key for key in ("ellps", "a", "R", *_SHAPES) if key in given]
    if named == ["ellps"]:
        return (str(given["ellps"]),)
    if named in (["a"], ["R"]):
        return _number(named[0], given[named[0]]), 0.0
    if named[:1] != ["a"] or "R" in named:
        raise InvalidInput(
            f"an ellipsoid is ellps, R, or a with one of {', '.join(_SHAPES)}; given were {', '.join(given)}"
        )
    a = _number("a", given["a"])
    first, *others = (_flattening(a or 1, shape, _number(shape, given[shape])) for shape in named[1:])
    if any(abs(other - first) > 1e-9 for other in others):
        raise InvalidInput(f"{' and '.join(named[1:])} give different ellipsoids")
    return a, first


class Geod:
    """Geodesics on an ellipsoid, for scalars or for arrays on the host or on a GPU.

    Name the ellipsoid with `ellps`, or give `a` and one of `b`, `rf`, `f`, `es` and `e`, as keywords or in a
    PROJ string. The default is WGS 84. Lengths are in the unit of `a`, and azimuths run clockwise from north.
    Arrays broadcast against each other, and results are float64 of the inputs' kind. A point that is not
    finite, or whose latitude is beyond 90 degrees, gives NaN. It is immutable, and pickles.
    """

    # Whether the azimuths of intermediate points are in degrees even with radians=True, as pyproj's are.
    _WALKS_GIVE_DEGREES = False

    def __init__(self, initstring: str | None = None, **parameters: Any) -> None:
        if unknown := set(parameters) - {"ellps", "a", "R", *_SHAPES}:
            raise InvalidInput(f"an ellipsoid has no parameter {', '.join(sorted(unknown))}")
        if not isinstance(initstring, str | None):
            raise InvalidInput(f"an ellipsoid is a PROJ string or keywords, not {initstring!r}")
        for word in (initstring or "").split():
            key, _, value = word.lstrip("+").partition("=")
            parameters[key] = value
        self._figure = _figure(parameters or {"ellps": "WGS84"})
        self._core = _shared_core(*self._figure)

    @property
    def a(self) -> float:
        """The equatorial radius."""
        return self._core.a()

    @property
    def b(self) -> float:
        """The polar radius."""
        return self.a * (1 - self.f)

    @property
    def f(self) -> float:
        """The flattening."""
        return self._core.f()

    @property
    def es(self) -> float:
        """The square of the eccentricity."""
        return self.f * (2 - self.f)

    @property
    def sphere(self) -> bool:
        return abs(self.f) < 1e-8

    @property
    def initstring(self) -> str:
        return f"+a={self.a!r} +f={self.f!r}"

    def fwd(
        self,
        lons: Any,
        lats: Any,
        az: Any,
        dist: Any,
        radians: bool = False,
        inplace: bool = False,
        return_back_azimuth: bool = True,
        *,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> tuple[Any, ...]:
        """The longitudes, latitudes and azimuths at the ends of paths of a given azimuth and length.

        The azimuth looks back along the path, unless `return_back_azimuth` is False. With `inplace`, the
        results overwrite those of the first three arguments that are writable float64 arrays.
        """
        function = _problem(self._core, _native.Geod.fwd, radians, return_back_azimuth)
        values, settings = (lons, lats, az, dist), _functions.settings(backend, threads)
        return function.run_point(values, settings) or _functions.apply(function, values, settings, inplace)

    def inv(
        self,
        lons1: Any,
        lats1: Any,
        lons2: Any,
        lats2: Any,
        radians: bool = False,
        inplace: bool = False,
        return_back_azimuth: bool = True,
        *,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> tuple[Any, ...]:
        """The azimuths at the start and at the end of the shortest paths, and their lengths. The keywords
        are those of `fwd`."""
        function = _problem(self._core, _native.Geod.inv, radians, return_back_azimuth)
        values, settings = (lons1, lats1, lons2, lats2), _functions.settings(backend, threads)
        return function.run_point(values, settings) or _functions.apply(function, values, settings, inplace)

    def npts(
        self,
        lon1: float,
        lat1: float,
        lon2: float,
        lat2: float,
        npts: int,
        radians: bool = False,
        initial_idx: int = 1,
        terminus_idx: int = 1,
    ) -> list[tuple[float, float]]:
        """`npts` equally spaced (longitude, latitude) pairs of the shortest path. An index of 0 includes that
        end of the path, and one of 1 leaves it out."""
        points = self.inv_intermediate(
            lon1, lat1, lon2, lat2, npts, 0, initial_idx, terminus_idx, radians, return_back_azimuth=True
        )
        return list(zip(points.lons, points.lats, strict=True))

    def inv_intermediate(
        self,
        lon1: float,
        lat1: float,
        lon2: float,
        lat2: float,
        npts: int = 0,
        del_s: float = 0,
        initial_idx: int = 1,
        terminus_idx: int = 1,
        radians: bool = False,
        flags: int = 0,
        out_lons: Any = None,
        out_lats: Any = None,
        out_azis: Any = None,
        return_back_azimuth: bool | None = None,
    ) -> GeodIntermediateReturn:
        """Equally spaced points of the shortest path: either `npts` of them, or as many as lie about `del_s`
        apart. `flags` is a pyproj GeodIntermediateFlag. The `out_` arrays receive the results."""
        if (npts == 0) == (del_s == 0):
            raise InvalidInput("npts and del_s are mutually exclusive: exactly one of them must not be 0")
        ends = [_number(name, value) for name, value in zip(_ENDS, (lon1, lat1, lon2, lat2), strict=True)]
        azimuth, _, length = _functions.apply(
            _problem(self._core, _native.Geod.inv, radians, True), ends, _functions.settings()
        )
        left_out = initial_idx + terminus_idx - 1
        if npts == 0:
            wanted = length / _number("del_s", del_s) - left_out
            if not (del_s > 0 and math.isfinite(wanted)):
                raise InvalidInput(f"a path of length {length} cannot be cut into steps of {del_s}")
            if not flags & (_NPTS_CEIL | _NPTS_TRUNC):
                wanted += 0.5
            npts = max(math.ceil(wanted) if flags & _NPTS_CEIL else int(wanted), 0)
        if del_s == 0 or not flags & _DEL_S_NO_RECALC:
            del_s = length / max(npts + left_out, 1)
        outputs = (out_lons, out_lats, out_azis)
        points = self._walk(
            (*ends[:2], azimuth), npts, del_s, initial_idx, radians, flags, outputs, return_back_azimuth
        )
        return GeodIntermediateReturn(npts, del_s, length, *points)

    def fwd_intermediate(
        self,
        lon1: float,
        lat1: float,
        azi1: float,
        npts: int,
        del_s: float,
        initial_idx: int = 1,
        terminus_idx: int = 1,
        radians: bool = False,
        flags: int = 0,
        out_lons: Any = None,
        out_lats: Any = None,
        out_azis: Any = None,
        return_back_azimuth: bool | None = None,
    ) -> GeodIntermediateReturn:
        """`npts` points, `del_s` apart, of the path that starts with the azimuth `azi1`. The rest is as in
        `inv_intermediate`."""
        start = _number("lon1", lon1), _number("lat1", lat1), _number("azi1", azi1)
        del_s, outputs = _number("del_s", del_s), (out_lons, out_lats, out_azis)
        points = self._walk(start, npts, del_s, initial_idx, radians, flags, outputs, return_back_azimuth)
        return GeodIntermediateReturn(npts, del_s, del_s * (npts + initial_idx + terminus_idx - 1), *points)

    def _walk(
        self,
        start: Sequence[float],
        count: int,
        step: float,
        first: int,
        radians: bool,
        flags: int,
        outputs: Sequence[Any],
        back_azimuth: bool | None,
    ) -> tuple[Any, Any, Any]:
        count = count_of("npts", count) or 0
        targets = [output if output is None else HOST.writable(output) for output in outputs]
        for output, target in zip(outputs, targets, strict=True):
            if output is not None and target is None:
                raise InvalidInput(f"an output must be a writable float64 array, not {type(output).__name__}")
            if target is not None and target.size < count:
                raise InvalidInput(f"Arrays are not long enough: {target.size} < {count}")
        function = _problem(self._core, _native.Geod.fwd, radians, back_azimuth is None or back_azimuth)
        distances = np.arange(first, first + count) * step
        results = _functions.apply(function, (*start, distances), _functions.settings())
        if radians and self._WALKS_GIVE_DEGREES:
            np.degrees(results[2], out=results[2])
        for target, result in zip(targets, results, strict=True):
            if target is not None:
                target.flat[:count] = result
        lons, lats, azis = (
            array.array("d", result.tobytes()) if output is None else output
            for output, result in zip(outputs, results, strict=True)
        )
        return lons, lats, azis if flags & _AZIS_KEEP or outputs[2] is not None else None

    def line_lengths(
        self,
        lons: Any,
        lats: Any,
        radians: bool = False,
        *,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> Any:
        """The length of each segment of a line. The vertices lie along the last axis."""
        function = _problem(self._core, _native.Geod.distance, radians, True)
        return _geod_parts.segment_lengths(function, lons, lats, _functions.settings(backend, threads))

    def line_length(
        self,
        lons: Any,
        lats: Any,
        radians: bool = False,
        *,
        offsets: Any = None,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> Any:
        """The length of a line. With `offsets`, host arrays hold many lines, of which line i has the vertices
        from offsets[i] up to offsets[i + 1], and the result is an array."""
        if offsets is None and library_of(lons) is not HOST:
            return float(self.line_lengths(lons, lats, radians, backend=backend, threads=threads).sum())
        vertices = _geod_parts.host_vertices(lons, lats, offsets)
        lengths = np.frombuffer(
            self._core.line_lengths(*vertices, _functions.settings(backend, threads, radians))
        )
        return float(lengths[0]) if offsets is None else lengths

    def polygon_area_perimeter(
        self,
        lons: Any,
        lats: Any,
        radians: bool = False,
        *,
        offsets: Any = None,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> tuple[Any, Any]:
        """The area and the perimeter of a ring, which need not repeat its first vertex. The area is positive
        if the ring runs counter-clockwise. With `offsets`, as in `line_length`, both are arrays."""
        settings = _functions.settings(backend, threads, radians)
        if offsets is None and library_of(lons) is not HOST:
            edges = _geod_parts.ring_edges(
                _problem(self._core, _native.Geod.edge, radians, True), lons, lats, settings
            )
            perimeter, areas, turns = (float(column.sum()) for column in edges)
            return self._core.ring_area(areas, turns), perimeter
        vertices = _geod_parts.host_vertices(lons, lats, offsets)
        area, length = np.frombuffer(self._core.ring_measures(*vertices, settings)).reshape(-1, 2).T
        return (float(area[0]), float(length[0])) if offsets is None else (area, length)

    def geometry_length(
        self, geometry: Any, radians: bool = False, *, backend: Backend = "auto", threads: int | None = None
    ) -> Any:
        """The length of a Shapely geometry, or of each in an array. A polygon's holes do not count."""
        parts = _geod_parts.Parts(geometry)
        lengths = self.line_length(
            parts.lons, parts.lats, radians, offsets=parts.offsets, backend=backend, threads=threads
        )
        return parts.totals(lengths, with_holes=False)

    def geometry_area_perimeter(
        self, geometry: Any, radians: bool = False, *, backend: Backend = "auto", threads: int | None = None
    ) -> tuple[Any, Any]:
        """The area and the outer perimeter of a Shapely geometry, or of each in an array.

        The signed areas of all rings are added, so outer rings must run counter-clockwise and holes
        clockwise, as `shapely.orient_polygons` makes them. A line counts as a ring.
        """
        parts = _geod_parts.Parts(geometry)
        areas, perimeters = self.polygon_area_perimeter(
            parts.lons, parts.lats, radians, offsets=parts.offsets, backend=backend, threads=threads
        )
        return parts.totals(areas, with_holes=True), parts.totals(perimeters, with_holes=False)

    def __repr__(self) -> str:
        described = f"ellps={self._figure[0]!r}" if len(self._figure) == 1 else repr(self.initstring)
        return f"{type(self).__name__}({described})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Geod) and (self.a, self.f) == (other.a, other.f)

    def __hash__(self) -> int:
        return hash((self.a, self.f))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (f"+ellps={self._figure[0]}" if len(self._figure) == 1 else self.initstring,)
