"""Reads and writes where an xarray object lies, by the conventions of CF, rioxarray and odc-geo."""

import math
import re
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pyproj
import xarray as xr

from warpsmith._errors import InvalidInput
from warpsmith._options import Crs, crs_text
from warpsmith._raster_plan import Grid, wkt_of

Labelled = xr.DataArray | xr.Dataset

_AXIS_NAMES = (("y", "x"), ("latitude", "longitude"), ("lat", "lon"))
_STANDARD_NAMES = {
    "X": ("longitude", "grid_longitude", "projection_x_coordinate"),
    "Y": ("latitude", "grid_latitude", "projection_y_coordinate"),
}
# Patterns for the names of lengths, with their metres.
_LENGTHS = {
    "m|met(er|re)s?": 1,
    "km|kilomet(er|re)s?": 1000,
    "ft|(international.)?f(oo|ee)t": 0.3048,
    "us.survey.f(oo|ee)t": 1200 / 3937,
}
_GREATEST_FALSE_ORIGIN = 7e7
# How far a label may be from an even spacing, in pixels.
_UNEVENNESS = 0.01


class Layout(NamedTuple):
    crs: str
    grid: Grid
    dims: tuple[Hashable, Hashable]
    """Those of the rows and of the columns."""
    mapping: Hashable
    """The name of the variable that holds the CRS."""


def _spatial_dims(labelled: Labelled) -> tuple[Hashable, Hashable]:
    lower = {str(name).lower(): name for name in labelled.dims}
    for y, x in _AXIS_NAMES:
        if y in lower and x in lower:
            return lower[y], lower[x]

    def marked(axis: str) -> Hashable:
        for name in labelled.dims:
            attrs = labelled[name].attrs
            if attrs.get("axis") == axis or attrs.get("standard_name") in _STANDARD_NAMES[axis]:
                return name
        raise InvalidInput(
            f"none of the dimensions {tuple(labelled.dims)} is known as {axis.lower()}: rename it"
        )

    return marked("Y"), marked("X")


def _holders(labelled: Labelled) -> list[Any]:
    """The object, and its variables."""
    return [labelled, *labelled.data_vars.values()] if isinstance(labelled, xr.Dataset) else [labelled]


def _grid_mapping(labelled: Labelled) -> xr.DataArray | None:
    present = labelled.variables if isinstance(labelled, xr.Dataset) else labelled.coords
    named = {
        each.encoding.get("grid_mapping") or each.attrs.get("grid_mapping") for each in _holders(labelled)
    }
    found = [name for name in named if name in present]
    if len(found) > 1:
        raise InvalidInput(f"the variables have different grid mappings, {sorted(found)}: warp them apart")
    marks = {"crs_wkt", "spatial_ref", "grid_mapping_name"}
    found = found or [name for name in present if marks & present[name].attrs.keys()]
    return labelled[found[0]] if found else None


def _metres_of(labels: xr.DataArray) -> float | None:
    """In the unit of the labels, if that is a length. It may be a multiple, as in "100 km"."""
    unit = str(labels.attrs.get("units", "")).strip().lower()
    for names, metres in _LENGTHS.items():
        if found := re.fullmatch(rf"(\d+\.?\d*)? *({names})", unit):
            return float(found[1] or 1) * metres
    return None


def _false_origin(attrs: dict[Any, Any], labels: xr.DataArray) -> dict[str, float]:
    """In metres, as pyproj takes it. CF gives it in the labels' unit, but one that would then be greater than
    any CRS's must be in metres already."""
    metres = _metres_of(labels) or 1
    origin = {name: float(attrs.get(name, 0)) * metres for name in ("false_easting", "false_northing")}
    return origin if metres != 1 and max(map(abs, origin.values())) < _GREATEST_FALSE_ORIGIN else {}


def _crs_of(labelled: Labelled, mapping: xr.DataArray | None, x: Hashable) -> str | None:
    attrs = {} if mapping is None else mapping.attrs
    if wkt := attrs.get("spatial_ref") or attrs.get("crs_wkt"):
        return str(wkt)
    if "grid_mapping_name" in attrs:
        try:
            return pyproj.CRS.from_cf(attrs | _false_origin(attrs, labelled[x])).to_wkt()
        except (pyproj.exceptions.CRSError, KeyError) as error:
            raise InvalidInput(f"the grid mapping is no CRS that CF knows: {error}") from None
    given = (each.attrs["crs"] for each in (*_holders(labelled), labelled[x]) if "crs" in each.attrs)
    return next(map(crs_text, given), None)


def _unit_of(labels: xr.DataArray, crs: str) -> float:
    """The CRS's units in one of the labels'. CF allows any length, and a satellite's scanning angles."""
    if str(labels.attrs.get("units", "")).lower() in ("rad", "radian", "radians"):
        return float(pyproj.CRS(wkt_of(crs)).to_cf().get("perspective_point_height") or np.degrees(1))
    metres = _metres_of(labels)
    if metres is None or not (system := pyproj.CRS(wkt_of(crs))).is_projected:
        return 1
    own = system.axis_info[0]
    # The two feet are so alike that labels seldom tell them apart.
    if math.isclose(metres, own.unit_conversion_factor, rel_tol=1e-5):
        return 1
    # Some programs write metres whatever the CRS.
    if metres == 1:
        raise InvalidInput(
            f"the labels of {labels.name} claim to be in metres, but the CRS's unit is the {own.unit_name}: "
            "convert them if need be, and drop their attribute 'units'"
        )
    return metres / own.unit_conversion_factor


def _axis_of(labels: xr.DataArray, crs: str, stated: tuple[float, float] | None) -> tuple[float, float]:
    """The first edge and the step. The `stated` ones are more exact, unless slicing has outdated them."""
    if labels.dtype.kind not in "iuf" or labels.size == 0:
        raise InvalidInput(f"the labels of {labels.name} must be numbers, and there must be some")
    centres = labels.values.astype(np.float64) * _unit_of(labels, crs)
    count = len(centres)
    if count == 1 and not (stated or "resolution" in labels.attrs):
        raise InvalidInput(f"{labels.name} has one label and no GeoTransform, so the pixels' size is unknown")
    if count == 1:
        step = stated[1] if stated else labels.attrs["resolution"]
    else:
        step = (centres[-1] - centres[0]) / (count - 1)
    rounding = 2 * np.finfo(labels.dtype).eps * abs(centres).max() if labels.dtype.kind == "f" else 0
    own = (centres[0] - step / 2, step)
    for axis, slack in ((stated, 1e-6), (own, _UNEVENNESS)):
        if (
            axis
            and abs(axis[0] + (np.arange(count) + 0.5) * axis[1] - centres).max()
            <= slack * abs(step) + rounding
        ):
            return axis
    raise InvalidInput(f"the labels of {labels.name} are not evenly spaced, so they are no raster's")


def layout_of(labelled: Labelled, crs: Crs | None = None) -> Layout:
    y, x = _spatial_dims(labelled)
    mapping = _grid_mapping(labelled)
    text = crs_text(crs) if crs else _crs_of(labelled, mapping, x)
    if not text:
        raise InvalidInput(
            'the data does not say what its CRS is: give src_crs, or open its file with decode_coords="all"'
        )
    stated = None if mapping is None else mapping.attrs.get("GeoTransform")
    c, a, b, f, d, e = map(
        float, stated.split() if isinstance(stated, str) else [0] * 6 if stated is None else stated
    )
    if b == d == 0 and x in labelled.coords and y in labelled.coords:
        c, a = _axis_of(labelled[x], text, (c, a) if a else None)
        f, e = _axis_of(labelled[y], text, (f, e) if e else None)
    elif stated is None:
        raise InvalidInput(f"{x} and {y} have no labels, and there is no GeoTransform")
    elif {"xc", "yc"} <= labelled.coords.keys():
        # The labels of a rotated grid, which unlike its GeoTransform follow slicing.
        xc, yc = (labelled[name].transpose(y, x)[:2, :2].values for name in ("xc", "yc"))
        if xc.shape == (2, 2) and not np.allclose([xc[0, 0] - c, xc[1, 1] - xc[0, 0]], [(a + b) / 2, a + b]):
            (a, b), (d, e) = ((each[0, 1] - each[0, 0], each[1, 0] - each[0, 0]) for each in (xc, yc))
            c, f = xc[0, 0] - (a + b) / 2, yc[0, 0] - (d + e) / 2
    grid = Grid.of((a, b, c, d, e, f, 0, 0, 1), (labelled.sizes[y], labelled.sizes[x]), "src")
    return Layout(text, grid, (y, x), "spatial_ref" if mapping is None else mapping.name)


def labels_of(layout: Layout) -> dict[Hashable, Any]:
    """The coordinates that say where a result lies."""
    crs = pyproj.CRS(layout.crs)
    (a, b, c, d, e, f), width, height = layout.grid
    wkt = crs.to_wkt()
    described = {"spatial_ref": wkt, "GeoTransform": " ".join(map(repr, (c, a, b, f, d, e)))}
    labels: dict[Hashable, Any] = {layout.mapping: xr.Variable((), 0, crs.to_cf() | described)}
    columns, rows = np.arange(width) + 0.5, np.arange(height) + 0.5
    if b != 0 or d != 0:
        labels["xc"] = xr.Variable(layout.dims, a * columns + b * rows[:, None] + c)
        labels["yc"] = xr.Variable(layout.dims, d * columns + e * rows[:, None] + f)
        return labels
    unit = "degrees" if crs.is_geographic else crs.axis_info[0].unit_name
    for dim, axis, centres, step in zip(
        layout.dims, "YX", (e * rows + f, a * columns + c), (e, a), strict=True
    ):
        name = _STANDARD_NAMES[axis][0 if crs.is_geographic else 2]
        toward = "_north" if axis == "Y" else "_east"
        attrs = {
            "axis": axis,
            "standard_name": name,
            "units": unit + toward * crs.is_geographic,
            "resolution": step,
        }
        labels[dim] = xr.Variable((dim,), centres, attrs)
    return labels
