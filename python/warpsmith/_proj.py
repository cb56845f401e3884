"""Proj: one map projection, run as its PROJ string."""

import re
from typing import Any

from warpsmith import _native
from warpsmith._derivatives import Factors
from warpsmith._errors import InvalidInput
from warpsmith._facts import Recipe, crs_object
from warpsmith._options import Crs, crs_text, proj_notation, proj_parameters
from warpsmith._short_way import _FORWARD, _INVERSE
from warpsmith._transformer import Transformer


class Proj(Transformer):
    """Takes longitude and latitude to a CRS's x and y, whatever its axis order.

    As in pyproj, they are on the CRS's own datum unless `srs` has `+datum`, `+towgs84` or `+nadgrids`. With
    one of those they are on WGS 84.

    The CRS is named as for `Transformer.from_crs`, by the keywords of a PROJ string, or by both, as in
    `Proj("+proj=utm", zone=31)`. With `preserve_units=False`, x and y are in metres.
    """

    __slots__ = ("_crs", "srs")

    srs: str
    """The PROJ string that is run."""

    # What preserve_units=False replaces.
    _OTHER_UNITS = re.compile(r" \+(units=(?!m\b)|to_meter=)\S+")

    def __init__(self, projparams: Crs | None = None, preserve_units: bool = True, **kwargs: Any) -> None:
        if projparams is None and not kwargs:
            raise InvalidInput("a Proj needs a CRS, or the keywords of a PROJ string")
        parts = ("" if projparams is None else crs_text(projparams), proj_parameters(kwargs))
        self._define(" ".join(filter(None, parts)), preserve_units)
        # libproj drops a parameter that it does not know, and a look-up warns of that.
        if "proj=" in self._crs:
            Transformer._build(("from_crs", self._crs, self._crs, True, None, None, True, False, ""))._warn()

    def _define(self, crs: str, preserve_units: bool) -> None:
        text = _native.write_crs(crs, proj_notation(5))
        if text is None or "+proj=" not in text:
            raise InvalidInput(f"the CRS '{crs[:120]}' has no projection that a PROJ string can express")
        if not preserve_units and self._OTHER_UNITS.search(text):
            crs = text = self._OTHER_UNITS.sub(" +units=m", text)
        self._crs, self.srs = crs, text.replace(" +type=crs", "")
        self._follow(("from_pipeline", self.srs, None))

    @classmethod
    def _build(cls, recipe: Recipe) -> Any:
        """The constructors that are inherited make plain transformers."""
        return Transformer._build(recipe)

    @property
    def crs(self) -> Any:
        """A pyproj.CRS where pyproj is installed, and otherwise the CRS's text."""
        return crs_object(self._crs)

    def __call__(
        self,
        longitude: Any,
        latitude: Any,
        inverse: bool = False,
        errcheck: bool = False,
        radians: bool = False,
        **keywords: Any,
    ) -> Any:
        """x and y, or with `inverse` the way back. The other keywords are those of `transform`."""
        if type(longitude) is type(latitude) is float and not (keywords or errcheck or radians):
            usual = _INVERSE if inverse else _FORWARD
            return self._few_points.run(longitude, latitude, None, None, usual, False)
        direction = "INVERSE" if inverse else "FORWARD"
        return self.transform(longitude, latitude, None, None, radians, errcheck, direction, **keywords)

    def get_factors(
        self, longitude: Any, latitude: Any, radians: bool = False, errcheck: bool = False, **keywords: Any
    ) -> Factors:
        """pyproj's name for `factors`."""
        return self.factors(longitude, latitude, radians, errcheck, **keywords)

    def definition_string(self) -> str:
        return self.definition

    def to_latlong_def(self) -> str | None:
        """The PROJ string of the geographic CRS on which the projection is based."""
        geodetic = _native.geodetic_crs(self._crs)
        return geodetic and _native.write_crs(geodetic, proj_notation(4))

    def to_latlong(self) -> "Proj":
        """That geographic CRS, as a Proj."""
        geodetic = _native.geodetic_crs(self._crs)
        if geodetic is None:
            raise InvalidInput(f"the CRS '{self._crs[:120]}' is not based on a geographic one")
        return type(self)(geodetic)

    def __repr__(self) -> str:
        return f"<warpsmith.Proj: {self.srs}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._crs,)
