"""Turns the keywords of the public functions into what the extension module takes."""

import json
import operator
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias

from warpsmith import _native
from warpsmith._errors import InvalidInput
from warpsmith._records import Box


class HasWkt(Protocol):
    def to_wkt(self) -> str: ...


class HasBounds(Protocol):
    """pyproj's AreaOfInterest."""

    @property
    def west_lon_degree(self) -> float: ...
    @property
    def south_lat_degree(self) -> float: ...
    @property
    def east_lon_degree(self) -> float: ...
    @property
    def north_lat_degree(self) -> float: ...


Crs: TypeAlias = str | SupportsIndex | HasWkt | tuple[str, str | int] | Mapping[str, Any]
Area: TypeAlias = Sequence[float] | HasBounds
Direction: TypeAlias = str | Enum
"""'FORWARD' or 'INVERSE' in any case, or pyproj's TransformDirection. A call that transforms coordinates also
takes 'IDENT', which leaves them as they are."""
Precision: TypeAlias = Literal["auto", "fp64", "fp32", "ds"]
Transcendentals: TypeAlias = Literal["auto", "native", "accelerated"]
Backend: TypeAlias = Literal["auto", "cpu", "cuda", "reference"]


# PROJ asks only whether these are there, so "+south=0" would mean the south.
_FLAGS = {
    "south",
    "over",
    "czech",
    "approx",
    "guam",
    "geoc",
    "hyperbolic",
    "no_cut",
    "no_off",
    "no_uoff",
    "no_rot",
    "R_A",
    "R_V",
    "R_a",
    "R_g",
    "R_h",
}


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's."""
    if not hasattr(value, "tolist"):
        raise InvalidInput(f"a CRS cannot hold {value!r}")
    return value.tolist()


def _parameter(key: str, value: Any) -> str:
    if hasattr(value, "tolist"):
        value = _plain(value)
    if key in _FLAGS and value is not None:
        word = str(value).lower()
        if word not in ("true", "t", "1", "1.0", "", "false", "f", "0", "0.0"):
            raise InvalidInput(f"{key} in a CRS is true or false, not {value!r}")
        value = not word.startswith(("f", "0"))
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return "" if value is False else f"+{key}" if value is True or value is None else f"+{key}={value}"


def proj_parameters(parameters: Mapping[str, Any]) -> str:
    return " ".join(filter(None, (_parameter(key, value) for key, value in parameters.items())))


def crs_text(crs: Crs) -> str:
    if isinstance(crs, str):
        return crs
    if to_wkt := getattr(crs, "to_wkt", None):
        return str(to_wkt())
    if isinstance(crs, tuple) and len(crs) == 2:
        return f"{crs[0]}:{crs[1]}"
    if isinstance(crs, Mapping):
        if "proj" not in crs and "init" not in crs:
            return json.dumps(dict(crs), default=_plain)
        return proj_parameters(crs)
    if isinstance(crs, SupportsIndex) and not isinstance(crs, bool):
        return f"EPSG:{operator.index(crs)}"
    raise InvalidInput(f"a CRS is a code, an int, text or an object with to_wkt(), not {crs!r}")


def wkt_notation(version: str | Enum, pretty: bool = False) -> _native.Notation:
    """`version` is pyproj's WktVersion, or its name. WKT2 of 2018 is the former name of that of 2019."""
    name = str(getattr(version, "value", version)).upper().replace("2018", "2019")
    if not name.startswith("WKT"):
        raise InvalidInput(f"a version of WKT is such as 'WKT2_2019' or 'WKT1_GDAL', not {version!r}")
    return _native.Notation.make(name, bool(pretty), None)


def proj_notation(version: int | str | Enum, pretty: bool = False) -> _native.Notation:
    """`version` is pyproj's ProjVersion, its name, or its number."""
    number = str(getattr(version, "value", version)).upper().removeprefix("PROJ_")
    if number not in ("4", "5"):
        raise InvalidInput(f"the version of a PROJ string is 4 or 5, not {version!r}")
    return _native.Notation.make(f"PROJ_{number}", bool(pretty), None)


def to_box(area: Area | None) -> Box | None:
    if area is None:
        return None
    if hasattr(area, "west_lon_degree"):
        named: Any = area
        area = (named.west_lon_degree, named.south_lat_degree, named.east_lon_degree, named.north_lat_degree)
    try:
        west, south, east, north = map(float, area)
    except (TypeError, ValueError):
        raise InvalidInput(f"area_of_interest is west, south, east and north, not {area!r}") from None
    return west, south, east, north


def count_of(keyword: str, value: int | None, below: int = 2**63) -> int | None:
    if value is not None and not (isinstance(value, SupportsIndex) and 0 <= operator.index(value) < below):
        raise InvalidInput(f"{keyword} must be a whole number of zero or more, not {value!r}")
    return None if value is None else operator.index(value)


def direction_name(direction: Direction) -> str:
    return str(getattr(direction, "value", direction)).upper()


@lru_cache(maxsize=16)
def is_identity(direction: Direction) -> bool:
    name = direction_name(direction)
    if name not in ("FORWARD", "INVERSE", "IDENT"):
        raise InvalidInput(f"Invalid value for direction: {direction!r} is not FORWARD, INVERSE or IDENT")
    return name == "IDENT"


@lru_cache(maxsize=256)
def options(
    direction: Direction,
    precision: str,
    transcendentals: str,
    strategy: str | None = None,
    tolerance: float | None = None,
    radians: bool = False,
    epoch: float | None = None,
    backend: str = "auto",
    device: int | None = None,
    threads: int | None = None,
    chunk_size: int | None = None,
) -> _native.Options:
    """Cached, so that a warm call parses nothing."""
    return _native.Options.make(
        direction_name(direction),
        str(precision),
        str(transcendentals),
        strategy or "",
        None if tolerance is None else float(tolerance),
        bool(radians),
        None if epoch is None else float(epoch),
        str(backend),
        count_of("device", device),
        count_of("threads", threads) or 0,
        count_of("chunk_size", chunk_size) or 0,
    )


def workload(device: str | None, size: int | None, dimensions: int = 2) -> _native.Workload:
    return _native.Workload.make(str(device or ""), count_of("workload_size", size), dimensions)
