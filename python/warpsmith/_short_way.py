"""The short way into `Transformer.transform`, for the usual call on a few points.

Python takes as long to fill in and test that method's keywords as we take to transform a point. So a function
with pyproj's parameters alone stands before it.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from warpsmith._operators import PLAIN_TYPES
from warpsmith._options import Direction, options

_Method = TypeVar("_Method", bound=Callable[..., Any])
_FORWARD, _INVERSE = options("FORWARD", "auto", "auto"), options("INVERSE", "auto", "auto")


def with_short_way(general: _Method) -> _Method:
    @wraps(general)
    def transform(
        self: Any,
        xx: Any,
        yy: Any = None,
        zz: Any = None,
        tt: Any = None,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        inplace: bool = False,
        **keywords: Any,
    ) -> Any:
        # Only plain values may take it, because torch.compile cannot trace a call of the extension.
        if type(xx) in PLAIN_TYPES and type(yy) in PLAIN_TYPES and not (keywords or radians or inplace):
            usual = _FORWARD if direction == "FORWARD" else _INVERSE if direction == "INVERSE" else None
            if (
                usual is not None
                and (few := self._few_points.run(xx, yy, zz, tt, usual, errcheck)) is not None
            ):
                return few
        return general(self, xx, yy, zz, tt, radians, errcheck, direction, inplace, **keywords)

    # inspect.getfullargspec does not look at what a function wraps.
    vars(transform)["__signature__"] = inspect.signature(general)
    return cast(_Method, transform)
