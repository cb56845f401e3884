"""The CRS in a LAS header: GeoTIFF keys, or WKT.

laspy reads the keys' horizontal code alone. It overlooks their units and the vertical CRS, and takes a
projection without a code for the geographic CRS beneath it.
"""

import struct
from typing import Any

import laspy
import pyproj
from pyproj import CRS
from pyproj.crs import Datum  # type: ignore[attr-defined]
from pyproj.database import get_units_map, query_crs_info
from pyproj.enums import PJType

from warpsmith._errors import InvalidInput

_PROJECTION = "LASF_Projection"
_KEYS, _WKT = 34735, 2112
# libLAS and PDAL repeat the CRS in records of their own.
_REPEATS = {("liblas", _WKT), ("PDAL", 4225)}

_MODEL, _GEODETIC, _PROJECTED, _PROJECTION_METHOD = 1024, 2048, 3072, 3075
_LINEAR_UNIT, _VERTICAL, _VERTICAL_UNIT = 3076, 4096, 4099
_MODEL_PROJECTED, _MODEL_GEOGRAPHIC, _MODEL_GEOCENTRIC = 1, 2, 3
_USER_DEFINED = 32767
_METRE = 9001


def holds_crs(record: Any) -> bool:
    return bool(record.user_id == _PROJECTION or (record.user_id, record.record_id) in _REPEATS)


def parts_of(crs: CRS) -> tuple[CRS, CRS | None]:
    """The horizontal and the vertical."""
    return (crs.sub_crs_list[0], crs.sub_crs_list[1]) if crs.sub_crs_list else (crs, None)


def compound(horizontal: CRS, vertical: CRS | None) -> CRS:
    if vertical is None:
        return horizontal
    return CRS(pyproj.crs.CompoundCRS(f"{horizontal.name} + {vertical.name}", [horizontal, vertical]))


def read_crs(header: Any) -> CRS | None:
    """None if the header names none, or none by a code."""
    records = [record for record in (*header.vlrs, *(header.evlrs or ())) if holds_crs(record)]
    records.sort(key=lambda record: record.user_id == _PROJECTION)
    data = {record.record_id: record.record_data_bytes() for record in records}
    wkt = data.get(_WKT, b"").decode(errors="replace").strip("\0 '")
    try:
        # Where a file has both, a bit in its header says which one counts.
        from_keys = None if wkt and header.global_encoding.wkt else _from_keys(data.get(_KEYS, b""))
        return from_keys or (CRS.from_wkt(wkt) if wkt else None)
    except pyproj.exceptions.CRSError as error:
        raise InvalidInput(f"the header's CRS is not understood, so give it with --from: {error}") from None


def _from_keys(directory: bytes) -> CRS | None:
    # After a head of the same size, each key is its ID, where its value lies, a count, and the value.
    entries = struct.iter_unpack("<4H", directory[8 : len(directory) // 8 * 8])
    keys = {key: value for key, place, _, value in entries if place == 0 and value != 0}
    projected = keys.get(_MODEL) == _MODEL_PROJECTED or _PROJECTED in keys or _PROJECTION_METHOD in keys
    code = keys.get(_PROJECTED if projected else _GEODETIC, _USER_DEFINED)
    if code >= _USER_DEFINED or _USER_DEFINED in (keys.get(_LINEAR_UNIT), keys.get(_VERTICAL_UNIT)):
        return None
    horizontal = CRS.from_epsg(code)
    if keys.get(_MODEL) == _MODEL_GEOCENTRIC and not horizontal.is_geocentric:
        return None
    if projected:
        horizontal = _in_unit(horizontal, keys.get(_LINEAR_UNIT))
    return horizontal if len(horizontal.axis_info) == 3 else compound(horizontal, _vertical(keys))


def _vertical(keys: dict[int, int]) -> CRS | None:
    code, unit = keys.get(_VERTICAL, _USER_DEFINED), keys.get(_VERTICAL_UNIT)
    datum: dict[str, Any] = {"type": "VerticalReferenceFrame", "name": "unknown"}
    if 5100 < code < 5200:
        # GeoTIFF 1.0 numbers the heights by their datum.
        datum = Datum.from_epsg(code).to_json_dict()
    elif 5200 <= code < _USER_DEFINED or 1024 <= code < 5000:
        named = CRS.from_epsg(code)
        return _in_unit(named, unit) if named.is_vertical else None
    elif unit is None or (unit == _METRE and keys.get(_LINEAR_UNIT, _METRE) == _METRE):
        return None
    return _in_unit(CRS(pyproj.crs.VerticalCRS(f"{datum['name']} height", datum)), unit)


def _linear_units() -> dict[int, Any]:
    return {int(unit.code): unit for unit in get_units_map("EPSG", "linear").values()}


def _in_unit(crs: CRS, code: int | None) -> CRS:
    """The key of a unit overrides the one that the CRS's code implies."""
    if code is None:
        return crs
    if (unit := _linear_units().get(code)) is None:
        raise InvalidInput(f"the header names the unknown unit {code}, so give its CRS with --from")
    if abs(unit.conv_factor / crs.axis_info[0].unit_conversion_factor - 1) < 1e-12:
        return crs
    description = crs.to_json_dict()
    description.pop("id", None)
    description["name"] += f" ({unit.name})"
    for axis in description["coordinate_system"]["axis"]:
        axis["unit"] = {"type": "LinearUnit", "name": unit.name, "conversion_factor": unit.conv_factor}
    return CRS.from_json_dict(description)


def _unit_code(crs: CRS) -> int:
    factor = crs.axis_info[0].unit_conversion_factor
    codes = (code for code, unit in _linear_units().items() if abs(unit.conv_factor / factor - 1) < 1e-12)
    return min(codes, default=_USER_DEFINED)


def _code_of(crs: CRS) -> int:
    """PROJ offers the code of a CRS that is only alike, such as one on ED50 for any on its ellipsoid."""
    code = 4326 if crs.equals("OGC:CRS84") else None if crs.is_bound else crs.to_epsg()
    if code is None or code >= _USER_DEFINED:
        return _USER_DEFINED
    named = CRS.from_epsg(code)
    same = any(one.equals(crs, ignore_axis_order=True) for one in (named, named.to_3d()))
    return code if same else _USER_DEFINED


def _code_of_heights(crs: CRS) -> int:
    """A CRS whose unit a key has overridden has no code, but EPSG may have the same under another name."""
    if (code := _code_of(crs)) != _USER_DEFINED or crs.is_bound:
        return code
    known = (CRS.from_epsg(info.code) for info in query_crs_info("EPSG", PJType.VERTICAL_CRS))
    return next((_code_of(one) for one in known if one.equals(crs)), _USER_DEFINED)


def _to_keys(crs: CRS) -> dict[int, int] | None:
    """None if codes do not say all of it."""
    horizontal, vertical = parts_of(crs)
    if horizontal.is_projected:
        keys = {
            _MODEL: _MODEL_PROJECTED,
            _PROJECTED: _code_of(horizontal),
            _LINEAR_UNIT: _unit_code(horizontal),
        }
    else:
        keys = {
            _MODEL: _MODEL_GEOCENTRIC if horizontal.is_geocentric else _MODEL_GEOGRAPHIC,
            _GEODETIC: _code_of(horizontal),
        }
    if vertical is not None:
        keys[_VERTICAL_UNIT] = _unit_code(vertical)
        if not vertical.name.startswith("unknown"):
            keys[_VERTICAL] = _code_of_heights(vertical)
    return None if _USER_DEFINED in keys.values() else keys


def write_crs(header: Any, crs: CRS) -> list[str]:
    """Into a header that has none, and in the form that it had if that can hold the CRS. Returns warnings."""
    had_keys = header.version.minor < 4 or not header.global_encoding.wkt
    if had_keys and header.point_format.id < 6 and (keys := _to_keys(crs)):
        entries = [(1, 1, 0, len(keys)), *((key, 0, 1, value) for key, value in sorted(keys.items()))]
        directory = b"".join(struct.pack("<4H", *entry) for entry in entries)
        header.vlrs.append(laspy.VLR(_PROJECTION, _KEYS, "GeoTIFF GeoKeyDirectoryTag", directory))
        header.global_encoding.wkt = False
        return []
    try:
        wkt = crs.to_wkt("WKT1_GDAL")
    except pyproj.exceptions.CRSError:
        # The specification asks for the first version of WKT, which cannot describe every CRS.
        wkt = crs.to_wkt()
    header.vlrs.append(laspy.VLR(_PROJECTION, _WKT, "OGC Transformation Record", wkt.encode() + b"\0"))
    header.global_encoding.wkt = True
    if header.version.minor >= 4:
        return []
    header.version = laspy.header.Version(1, 4)
    return ["the output is LAS 1.4, since earlier versions name a CRS by codes, and the target has none"]
