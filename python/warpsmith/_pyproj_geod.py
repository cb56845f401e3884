"""The Geod of warpsmith.pyproj."""

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any

from warpsmith import _geod
from warpsmith._pyproj_arrays import as_pyproj
from warpsmith._pyproj_errors import InvalidGeodInput, raising

_translated = raising(InvalidGeodInput)
_as_pyproj = _translated(as_pyproj)


def _with_notice(method: Callable[..., Any]) -> Callable[..., Any]:
    """pyproj warns callers who leave return_back_azimuth out, since its default has changed."""
    signature = inspect.signature(method)

    @functools.wraps(method)
    def noticed(*arguments: Any, **keywords: Any) -> Any:
        if signature.bind(*arguments, **keywords).arguments.get("return_back_azimuth") is None:
            warnings.warn("the azimuths look back, unless return_back_azimuth is False", stacklevel=2)
        return method(*arguments, **keywords)

    return noticed


class Geod(_geod.Geod):
    """A Geod that behaves as pyproj's."""

    _WALKS_GIVE_DEGREES = True

    @_translated
    def __init__(self, initstring: str | None = None, **kwargs: Any) -> None:
        """Of several descriptions of the ellipsoid the first of these counts: `ellps`, then `a` with `b`,
        `rf`, `f`, `es` or `e`. Any other parameter is ignored, so a projection's may be passed whole."""
        given = kwargs | dict(word.lstrip("+").partition("=")[::2] for word in (initstring or "").split())
        if "ellps" in given:
            super().__init__(ellps=given["ellps"])
        elif "a" in given:
            shape = [key for key in _geod._SHAPES if key in given][:1]
            super().__init__(**{key: given[key] for key in ("a", *shape)})
        else:
            super().__init__(initstring, **kwargs)

    def fwd(
        self,
        lons: Any,
        lats: Any,
        az: Any,
        dist: Any,
        radians: bool = False,
        inplace: bool = False,
        return_back_azimuth: bool = True,
        **keywords: Any,
    ) -> Any:
        if type(lons) is type(lats) is type(az) is type(dist) is float and not keywords:
            return _geod.Geod.fwd(self, lons, lats, az, dist, radians, False, return_back_azimuth)
        call = functools.partial(
            super().fwd, radians=radians, return_back_azimuth=return_back_azimuth, **keywords
        )
        return _as_pyproj(call, {"lons": lons, "lats": lats, "az": az, "dist": dist}, inplace)

    def inv(
        self,
        lons1: Any,
        lats1: Any,
        lons2: Any,
        lats2: Any,
        radians: bool = False,
        inplace: bool = False,
        return_back_azimuth: bool = True,
        **keywords: Any,
    ) -> Any:
        if type(lons1) is type(lats1) is type(lons2) is type(lats2) is float and not keywords:
            return _geod.Geod.inv(self, lons1, lats1, lons2, lats2, radians, False, return_back_azimuth)
        call = functools.partial(
            super().inv, radians=radians, return_back_azimuth=return_back_azimuth, **keywords
        )
        return _as_pyproj(call, {"lons1": lons1, "lats1": lats1, "lons2": lons2, "lats2": lats2}, inplace)

    npts = _translated(_geod.Geod.npts)
    inv_intermediate = _with_notice(_translated(_geod.Geod.inv_intermediate))
    fwd_intermediate = _with_notice(_translated(_geod.Geod.fwd_intermediate))
    line_length = _translated(_geod.Geod.line_length)
    line_lengths = _translated(_geod.Geod.line_lengths)
    polygon_area_perimeter = _translated(_geod.Geod.polygon_area_perimeter)
    geometry_length = _translated(_geod.Geod.geometry_length)
    geometry_area_perimeter = _translated(_geod.Geod.geometry_area_perimeter)
