"""The exceptions of warpsmith.pyproj. What is raised is both one of pyproj's and one of Warpsmith's."""

import functools
from collections.abc import Callable, Iterable
from typing import ParamSpec, TypeVar

from warpsmith._errors import Error, FailedPoints, InvalidInput, Unsupported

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


def translated(error: Error, invalid: type[InvalidInput]) -> Exception:
    """Invalid input becomes `invalid`, and what Warpsmith lacks a ProjError."""
    if isinstance(error, ProjError | GeodError):
        return error
    if isinstance(error, FailedPoints):
        return failed_points(error)
    if isinstance(error, InvalidInput):
        return invalid(str(error))
    return UnsupportedProjInput(str(error)) if isinstance(error, Unsupported) else error


def raising(
    invalid: type[InvalidInput],
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Makes a function raise the `translated` errors."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def translating(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            try:
                return function(*arguments, **keywords)
            except Error as error:
                raise translated(error, invalid) from None

        return translating

    return decorate
