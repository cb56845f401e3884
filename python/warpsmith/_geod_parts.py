"""The lines and rings that Geod measures, from arrays of vertices or from Shapely's geometries."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from warpsmith import _arrays, _functions, _native
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._libraries import HOST, library_of


def _vertices(lons: Any, lats: Any) -> tuple[Any, Any]:
    lons, lats = _arrays.adopted(lons), _arrays.adopted(lats)
    lons, lats = library_of(lons).numbers(lons, "lons"), library_of(lats).numbers(lats, "lats")
    if lons.shape != lats.shape:
        raise InvalidInput(f"lons has shape {tuple(lons.shape)}, but lats has shape {tuple(lats.shape)}")
    return lons, lats


def _one_row(lons: Any, lats: Any) -> tuple[Any, Any]:
    lons, lats = _vertices(lons, lats)
    if sum(extent != 1 for extent in lons.shape) > 1:
        raise InvalidInput(f"the vertices must lie along one axis, but have shape {tuple(lons.shape)}")
    return lons.reshape(-1), lats.reshape(-1)


def host_vertices(lons: Any, lats: Any, offsets: Any) -> tuple[Any, Any, Any]:
    """Contiguous longitudes, latitudes and offsets. Without offsets, the vertices are one part."""
    if any(library_of(value) is not HOST for value in (lons, lats, offsets)):
        raise Unsupported(
            "with offsets, the vertices must be host arrays; backend='cuda' sends them to a GPU"
        )
    lons, lats = _one_row(lons, lats)
    offsets = np.asarray([0, len(lons)] if offsets is None else offsets)
    if offsets.dtype.kind not in "iu" or offsets.ndim != 1 or len(offsets) == 0:
        raise InvalidInput("the offsets must be a list of integers, one more than there are parts")
    return HOST.doubles(lons, "lons"), HOST.doubles(lats, "lats"), np.ascontiguousarray(offsets, np.int64)


def segment_lengths(distance: _native.ColumnFunction, lons: Any, lats: Any, settings: _native.Options) -> Any:
    x, y = _vertices(lons, lats)
    if x.ndim == 0:
        return 0.0
    (lengths,) = _functions.apply(distance, (x[..., :-1], y[..., :-1], x[..., 1:], y[..., 1:]), settings)
    # A container with labels has one for each vertex, and there is one segment fewer.
    return lengths if hasattr(lons, "shape") else _arrays._like(lons, lengths)


def ring_edges(
    edge: _native.ColumnFunction, lons: Any, lats: Any, settings: _native.Options
) -> Sequence[Any]:
    """The function's results for each edge of one ring, in the arrays' own library."""
    x, y = _one_row(lons, lats)
    roll = library_of(x).xp.roll
    return _functions.apply(edge, (x, y, roll(x, -1), roll(y, -1)), settings)


class Parts:
    """The points, lines and rings of one Shapely geometry or of an array of them, with their vertices."""

    def __init__(self, geometries: Any) -> None:
        shapely = sys.modules.get("shapely")
        if shapely is None or geometries is None:
            raise InvalidInput(f"Invalid geometry provided: {geometries!r} is none of Shapely's")
        crs = getattr(geometries, "crs", None)
        if crs is not None and not (
            crs.is_geographic and crs.axis_info[0].unit_name.lower().startswith("deg")
        ):
            raise InvalidInput(
                f"Geod takes longitudes and latitudes in degrees, but the geometries are in {crs.name}"
            )
        given = np.asarray(geometries, dtype=object)
        if not shapely.is_valid_input(given).all():
            raise InvalidInput(
                f"Invalid geometry provided: a {type(geometries).__name__} is none of Shapely's"
            )
        self._missing = shapely.is_missing(given)
        parts, owners = given.reshape(-1), np.arange(given.size)
        while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
            parts, wholes = shapely.get_parts(parts, return_index=True)
            owners = owners[wholes]
        rings, polygons = shapely.get_rings(parts, return_index=True)
        others = np.flatnonzero(shapely.get_type_id(parts) != shapely.GeometryType.POLYGON)
        parts = np.concatenate([rings, parts[others]])
        self._owners = owners[np.concatenate([polygons, others])]
        self._is_hole = np.concatenate([np.diff(polygons, prepend=-1) == 0, np.zeros(len(others), bool)])
        self.lons, self.lats = shapely.get_coordinates(parts).T
        self.offsets = np.concatenate([[0], np.cumsum(shapely.get_num_coordinates(parts), dtype=np.int64)])

    def totals(self, measures: Any, with_holes: bool) -> Any:
        """For each geometry, the sum of its parts' measures. A missing one has NaN."""
        counted = measures if with_holes else np.where(self._is_hole, 0, measures)
        sums = np.bincount(self._owners, counted, self._missing.size).reshape(self._missing.shape)
        return np.where(self._missing, np.nan, sums) if sums.ndim else float(sums)
