"""What the column names of a data frame say about its coordinates."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from warpsmith import _native
from warpsmith._errors import InvalidInput
from warpsmith._options import wkt_notation

_EAST = {"x", "e", "lon", "long", "lng", "longitude", "east", "easting"}
_NORTH = {"y", "n", "lat", "latitude", "north", "northing"}


def column_names(table: Any) -> list[Any] | None:
    """Of a frame of pandas, Polars or Dask, or a table of Arrow; None for anything else."""
    kind = type(table)
    attribute = next((name for name in ("column_names", "columns") if hasattr(kind, name)), None)
    return None if attribute is None else list(getattr(table, attribute))


def _words_of(name: Any) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))}


def is_named_x(name: Any) -> bool:
    return _words_of(name) & _EAST == {"x"}


@lru_cache(maxsize=64)
def first_axis(crs: str) -> str | None:
    """Whether the authority puts the "easting" or the "northing" first. None for any other axis."""
    wkt = _native.write_crs(crs, wkt_notation("WKT2_2019")) or ""
    label = wkt.partition('AXIS["')[2].lower()
    return next((name for name in ("easting", "northing") if label.startswith((name, f"({name[0]})"))), None)


def names_north_first(names: Sequence[Any]) -> bool | None:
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
