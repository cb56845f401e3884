"""Transformer, Proj and Geod with pyproj's defaults, results and exceptions.

    from warpsmith.pyproj import CRS, Transformer

Any other name, such as CRS, is pyproj's own, and needs pyproj. `install` makes other libraries use these
classes.
"""

import importlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from warpsmith._pyproj_errors import CRSError, GeodError, ProjError
from warpsmith._pyproj_geod import Geod
from warpsmith._pyproj_transformer import Proj, Transformer, _pyproj

__all__ = [
    "CRSError",
    "Geod",
    "GeodError",
    "Proj",
    "ProjError",
    "Transformer",
    "install",
    "itransform",
    "transform",
]

# Pickles name a class by its module, and must keep opening if the private files change.
Geod.__module__ = Proj.__module__ = Transformer.__module__ = __name__


def _deprecated() -> None:
    warnings.warn("this function is deprecated: use a Transformer", FutureWarning, stacklevel=3)


def transform(
    p1: Any,
    p2: Any,
    x: Any,
    y: Any,
    z: Any = None,
    tt: Any = None,
    radians: bool = False,
    errcheck: bool = False,
    always_xy: bool = False,
) -> Any:
    """pyproj's deprecated function, which makes a Transformer for each call."""
    _deprecated()
    return Transformer.from_proj(p1, p2, always_xy).transform(x, y, z, tt, radians, errcheck)


def itransform(
    p1: Any,
    p2: Any,
    points: Iterable[Sequence[float]],
    switch: bool = False,
    time_3rd: bool = False,
    radians: bool = False,
    errcheck: bool = False,
    always_xy: bool = False,
) -> Iterator[tuple[float, ...]]:
    """pyproj's deprecated function, which makes a Transformer for each call."""
    _deprecated()
    return Transformer.from_proj(p1, p2, always_xy).itransform(points, switch, time_3rd, radians, errcheck)


def install() -> None:
    """Puts these classes in place of pyproj's, in this process. Call it before importing the libraries that
    should use them, such as GeoPandas or cartopy."""
    for module, kind in (("transformer", Transformer), ("proj", Proj), ("geod", Geod)):
        for holder in ("pyproj", f"pyproj.{module}"):
            setattr(importlib.import_module(holder), kind.__name__, kind)


def __getattr__(name: str) -> Any:
    if name.startswith("_") and not name.endswith("version__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _pyproj is None:
        raise AttributeError(f"{name} is not part of {__name__}, and pyproj is not installed")
    return getattr(_pyproj, name)
