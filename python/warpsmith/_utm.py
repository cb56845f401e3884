"""UTM with a zone for each point."""

from functools import lru_cache
from typing import Any, NamedTuple

from warpsmith import _functions, _native
from warpsmith._containers import in_their_containers
from warpsmith._options import Backend
from warpsmith._records import Scaled

_function = lru_cache(maxsize=32)(_native.utm_function)


class UtmPoints(NamedTuple):
    """A zone is from 1 to 60, and negative in the south: 31 is EPSG:32631, and -31 is EPSG:32731."""

    easting: Any
    northing: Any
    zone: Any


def to_utm(
    longitude: Any,
    latitude: Any,
    zone: Any = None,
    *,
    ellps: str = "WGS84",
    tolerance: float | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> UtmPoints:
    """Projects each point in its own zone, or in the one given for it, with one kernel.

    Takes scalars or arrays, on the host or on a GPU. Zones that are found come back as int32, with 0 for a
    point that has no result. Such a point's coordinates are inf, as are those of one whose zone is no zone.
    """
    settings = _functions.settings(backend, threads)
    if zone is not None:
        easting, northing = _functions.apply(
            _function("given", ellps, tolerance), (longitude, latitude, zone), settings
        )
        return UtmPoints(easting, northing, zone)

    def with_zones(*values: Any) -> tuple[Any, ...]:
        call = _functions.Call(_function("own", ellps, tolerance), values)
        easting, northing, zones = call.empty(), call.empty(), call.empty(kind="int32")
        call.run(settings, (easting, northing, Scaled(zones, 1)))
        return call.like_inputs((easting, northing, zones))

    return UtmPoints(*in_their_containers(with_zones, (longitude, latitude), 3))


def from_utm(
    easting: Any,
    northing: Any,
    zone: Any,
    *,
    ellps: str = "WGS84",
    tolerance: float | None = None,
    backend: Backend = "auto",
    threads: int | None = None,
) -> tuple[Any, ...]:
    """The longitudes and latitudes of points that each have their zone, as `to_utm` gives them."""
    settings = _functions.settings(backend, threads)
    return _functions.apply(_function("back", ellps, tolerance), (easting, northing, zone), settings)
