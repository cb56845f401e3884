"""The exceptions of warpsmith.pyproj. What is raised is both one of pyproj's and one of Warpsmith's."""

import functools
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from warpsmith._errors import FailedPoints, InvalidInput, Unsupported

try:
    from pyproj.exceptions import CRSError, GeodError, ProjError
except ImportError:

    class ProjError(RuntimeError):  # type: ignore[no-redef]
        """A transformer could not be made, or could not transform."""

    class CRSError(ProjError):  # type: ignore[no-redef]
        """A CRS is not valid."""

    class GeodError(RuntimeError):  # type: ignore[no-redef]
        """An ellipsoid or a geodesic problem is not valid."""


__all__ = ["CRSError", "GeodError", "ProjError"]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class InvalidProjInput(ProjError, InvalidInput):
    pass


class InvalidCrs(CRSError, InvalidInput):
    pass


class InvalidGeodInput(GeodError, InvalidInput):
    pass


class UnsupportedProjInput(ProjError, Unsupported):
    pass


class FailedProjPoints(ProjError, FailedPoints):
    pass


def failed_points(error: FailedPoints, missing_grids: Iterable[str] = ()) -> FailedProjPoints:
    # Callers such as cartopy tell failed points from other errors by PROJ's words for the causes.
    message = f"{error}: outside of projection domain, or an invalid latitude or longitude."
    raised = FailedProjPoints(message + "".join(f" Grid {name} is not available." for name in missing_grids))
    raised.count = error.count
    return raised


def raising(
    invalid: type[InvalidInput],
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Makes a function raise `invalid` for invalid input, and a ProjError for what Warpsmith lacks."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def translated(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            try:
                return function(*arguments, **keywords)
            except (ProjError, GeodError):
                raise
            except FailedPoints as error:
                raise failed_points(error) from None
            except InvalidInput as error:
                raise invalid(str(error)) from None
            except Unsupported as error:
                raise UnsupportedProjInput(str(error)) from None

        return translated

    return decorate
