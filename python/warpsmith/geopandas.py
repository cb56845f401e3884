"""Reprojects GeoPandas's frames and series.

Nearly all of the time goes into Shapely's making of new geometries, so each kind is made in the quickest way
that Shapely has for it.
"""

from typing import Any, TypeVar

import geopandas
import numpy as np
import pyproj
import shapely
from shapely import GeometryType

from warpsmith import InvalidInput, Transformer, _arrow, _geometry
from warpsmith._options import Crs, crs_text

__all__ = ["to_crs"]

Frame = TypeVar("Frame")

_CRS_KEYWORDS = {
    "area_of_interest",
    "accuracy",
    "allow_ballpark",
    "only_best",
    "operation",
    "authority",
    "force_over",
}
_CALL_KEYWORDS = {"tolerance", "precision", "transcendentals", "strategy", "epoch", "backend", "threads"}

# Beside the types that are made from their coordinates alone: those that are copied with other coordinates,
# and those with M, which only WKB carries in and out of Shapely.
_COPIED = -1
_MEASURED = -2


def to_crs(
    frame: Frame,
    crs: Crs | None = None,
    epsg: int | None = None,
    *,
    errcheck: bool = False,
    **keywords: Any,
) -> Frame:
    """Like the `to_crs` method of a GeoDataFrame or a GeoSeries, but M is kept.

    Vertices that fail become inf and give a warning, or FailedPoints with `errcheck`. The other keywords are
    those of `Transformer.from_crs` that choose an operation, and those of `transform` that say how to
    compute.
    """
    given: Any = frame
    if not isinstance(given, geopandas.GeoDataFrame | geopandas.GeoSeries):
        raise InvalidInput(f"to_crs takes a GeoDataFrame or a GeoSeries, not a {type(given).__name__}")
    if given.crs is None:
        raise InvalidInput("the geometries have no CRS to start from: call set_crs first")
    if (target := epsg if crs is None else crs) is None:
        raise InvalidInput("give the target as crs or as epsg")
    if unknown := keywords.keys() - _CRS_KEYWORDS - _CALL_KEYWORDS:
        raise TypeError(f"to_crs() got an unexpected keyword argument {min(unknown)!r}")
    choice = {name: keywords.pop(name) for name in keywords.keys() & _CRS_KEYWORDS}
    transformer = Transformer.from_crs(given.crs, target, **choice)
    series = given.geometry
    geometries, failed = _transform(np.asarray(series.array), transformer, keywords)
    first_failed = int(np.argmax(failed > 0)) if failed.any() else None
    _geometry.report_failures(int(failed.sum()), first_failed, errcheck, stacklevel=2)

    array = geopandas.array.GeometryArray(geometries, crs=_to_pyproj(target))
    moved = geopandas.GeoSeries(array, index=series.index, name=series.name)
    result: Frame = (
        moved.__finalize__(given) if isinstance(given, geopandas.GeoSeries) else given.set_geometry(moved)
    )
    return result


def _to_pyproj(crs: Crs) -> Any:
    return pyproj.CRS.from_user_input(crs if isinstance(crs, pyproj.CRS) else crs_text(crs))


def _transform(geometries: Any, transformer: Transformer, keywords: dict[str, Any]) -> tuple[Any, Any]:
    """The new geometries, and the number of failed vertices in each."""
    counts = shapely.get_num_coordinates(geometries)
    has_z = shapely.get_coordinate_dimension(geometries) > 2
    kinds = _kinds(geometries, counts)
    kinds[np.flatnonzero(has_z)[shapely.has_m(geometries[has_z])]] = _MEASURED
    groups = 2 * (kinds - _MEASURED) + has_z
    sizes = np.bincount(groups)

    result, failed = np.empty_like(geometries), np.zeros_like(counts)
    for group in np.flatnonzero(sizes):
        rows = slice(None) if sizes[group] == len(groups) else groups == group
        kind, with_z = int(group) // 2 + _MEASURED, bool(group % 2)
        if kind == _MEASURED:
            made = _through_wkb(geometries[rows], transformer, keywords)
            coordinates = shapely.get_coordinates(made)
        else:
            coordinates = _moved(
                shapely.get_coordinates(geometries[rows], include_z=with_z), transformer, keywords
            )
            try:
                made = _make(kind, geometries[rows], coordinates, counts[rows])
            except shapely.errors.GEOSException:
                # A datum shift has parted the ends of a ring that differ in height. In WKB it stays closed.
                made = _through_wkb(geometries[rows], transformer, keywords)
        result[rows] = made
        if (infinite := np.isinf(coordinates[:, 0])).any():
            failed[rows] = np.bincount(
                np.repeat(np.arange(len(made)), counts[rows])[infinite], minlength=len(made)
            )
    return result, failed


def _kinds(geometries: Any, counts: Any) -> Any:
    types = shapely.get_type_id(geometries)
    polygons = (types == GeometryType.POLYGON) & (counts >= 4)
    polygons[polygons] = shapely.get_num_interior_rings(geometries[polygons]) == 0
    points = (types == GeometryType.POINT) & (counts == 1)
    lines = (types == GeometryType.LINESTRING) & (counts >= 2)
    return np.where(points | lines | polygons, types, _COPIED)


def _moved(coordinates: Any, transformer: Transformer, keywords: dict[str, Any]) -> Any:
    if coordinates.shape[1] == 2:
        job = transformer.describe()
        if len(coordinates) and "geocentric" in (job.input.kind, job.output.kind):
            raise InvalidInput("geocentric coordinates need a Z, which a geometry lacks")
        return transformer.transform(coordinates, inplace=True, **keywords)
    moved = transformer.transform(coordinates, **keywords)
    # The flat members of a collection with heights have a Z of NaN.
    if (flat := np.isnan(coordinates[:, 2])).any():
        moved[flat, :2] = _moved(coordinates[flat, :2], transformer, keywords)
    return moved


def _make(kind: int, geometries: Any, coordinates: Any, counts: Any) -> Any:
    if kind == GeometryType.POINT:
        return shapely.points(coordinates)
    offsets = np.concatenate([[0], np.cumsum(counts)])
    # Shapely would add a vertex to a new ring whose two ends have different heights.
    if kind == _COPIED or (
        kind == GeometryType.POLYGON
        and (coordinates[offsets[:-1], 2:] != coordinates[offsets[1:] - 1, 2:]).any()
    ):
        return shapely.set_coordinates(geometries.copy(), coordinates)
    levels = (offsets,) if kind == GeometryType.LINESTRING else (offsets, np.arange(len(offsets)))
    return shapely.from_ragged_array(GeometryType(kind), coordinates, levels)


def _through_wkb(geometries: Any, transformer: Transformer, keywords: dict[str, Any]) -> Any:
    import pyarrow as pa

    # WKB has rings only inside polygons.
    rings = shapely.get_type_id(geometries) == GeometryType.LINEARRING
    geometries = geometries.copy()
    geometries[rings] = shapely.polygons(geometries[rings])
    wkb = pa.array(shapely.to_wkb(geometries, output_dimension=4), pa.large_binary())
    outcome = _geometry.transform_quietly(transformer, wkb, keywords)
    made = shapely.from_wkb(_arrow.like(wkb, outcome.chunks).to_numpy(zero_copy_only=False))
    made[rings] = shapely.get_exterior_ring(made[rings])
    return made
