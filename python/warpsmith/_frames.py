"""What the column names of a data frame say about its coordinates."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from warpsmith import _native
from warpsmith._errors import InvalidInput
from warpsmith._options import Direction, direction_name, wkt_notation

if TYPE_CHECKING:
    from warpsmith._facts import Facts

_EAST = {"x", "e", "lon", "long", "lng", "longitude", "east", "easting"}
_NORTH = {"y", "n", "lat", "latitude", "north", "northing"}


def column_names(table: Any) -> list[Any] | None:
    """Of a frame of pandas, Polars or Dask, or a table of Arrow; None for anything else."""
    kind = type(table)
    attribute = next((name for name in ("column_names", "columns") if hasattr(kind, name)), None)
    return None if attribute is None else list(getattr(table, attribute))


def _words_of(name: Any) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))}


def _is_named_x(name: Any) -> bool:
    return _words_of(name) & _EAST == {"x"}


@lru_cache(maxsize=64)
def _first_axis(crs: str) -> str | None:
    """Whether the authority puts the "easting" or the "northing" first. None for any other axis."""
    wkt = _native.write_crs(crs, wkt_notation("WKT2_2019")) or ""
    label = wkt.partition('AXIS["')[2].lower()
    return next((name for name in ("easting", "northing") if label.startswith((name, f"({name[0]})"))), None)


def _names_north_first(names: Sequence[Any]) -> bool | None:
    """Whether the first two columns are named as in lat, lon or as in lon, lat. None if no pair is named."""
    words = list(map(_words_of, names))
    east = [index for index, found in enumerate(words) if found & _EAST and not found & _NORTH]
    north = [index for index, found in enumerate(words) if found & _NORTH and not found & _EAST]
    if not east or not north:
        return None
    if {east[0], north[0]} != {0, 1} or (len(east) > 1 and len(north) > 1):
        raise InvalidInput(
            f"the columns {list(names)} are not x and y, then perhaps z and t: give each coordinate apart, "
            f"as in transform(frame[{names[east[0]]!r}], frame[{names[north[0]]!r}])"
        )
    return north[0] == 0


def is_swapped(transformer: "Facts", names: Sequence[Any], direction: Direction) -> bool:
    """Whether a frame with these columns has y before x."""
    north_first = _names_north_first(names)
    if north_first is None:
        return False
    asked = transformer._crs_recipe()
    end = transformer.describe(direction).input
    first: str | None = "latitude" if end.latitude_first else "easting"
    # PROJ leaves the latitude first in some CRSs of other planets, even with always_xy.
    if asked and not asked["always_xy"] and end.turn == 0:
        first = _first_axis(asked["target" if direction_name(direction) == "INVERSE" else "source"])
    if first == "easting":
        return north_first
    # Where the northing comes first, it is often called x.
    if first and not north_first and not (first == "northing" and _is_named_x(names[0])):
        raise InvalidInput(f"this transformer takes the {first} first, but the columns are {list(names)}")
    return False
