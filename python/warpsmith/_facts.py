"""What a Transformer says about its job."""

import json
import re
from collections.abc import Callable
from enum import Enum
from typing import Any, Generic, TypeAlias, TypeVar, cast

import numpy as np

from warpsmith import _arrays, _native
from warpsmith._containers import in_their_containers
from warpsmith._libraries import HOST
from warpsmith._options import Direction, options, proj_notation, wkt_notation
from warpsmith._records import AreaOfUse, Description, EndInfo, Operation, to_operation

Recipe: TypeAlias = tuple[Any, ...]
"""The name of a constructor of the extension's Transformer, then its arguments, all plain values."""

# The fields of a recipe of from_crs. It may lack the last three.
_FROM_CRS = (
    "constructor",
    "source",
    "target",
    "always_xy",
    "area",
    "accuracy",
    "allow_ballpark",
    "only_best",
    "operation",
    "authority",
    "force_over",
    "follows_default",
)


def crs_object(text: str) -> Any:
    """A pyproj.CRS where pyproj is installed, and otherwise the text as it is."""
    try:
        from pyproj import CRS
    except ImportError:
        return text
    return CRS(text)


_Value = TypeVar("_Value")


class _fact(Generic[_Value]):
    """A read-only property that gives way to an instance's own attribute, so that a subclass may have a
    `name` or a `source_crs` of its own."""

    def __init__(self, find: Callable[[Any], _Value]) -> None:
        self._find, self.__doc__ = find, find.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> _Value:
        return cast(_Value, self) if instance is None else self._find(instance)


class Facts:
    """The members of Transformer that describe its operations and its ends.

    Those that pyproj has too are of the one operation that every point takes. Where points choose among
    several, they are None, or say so, and `operations` has the facts of each.
    """

    __slots__ = ("_core", "_defined", "_recipe")
    _core: _native.Transformer
    _recipe: Recipe
    _defined: dict[str, Any]

    is_network_enabled = False
    """Grids are never fetched."""

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The candidate operations, of which each point takes the best that covers it."""
        return tuple(map(to_operation, self._core.operations()))

    def operations_taken(
        self,
        x: Any,
        y: Any,
        z: Any = None,
        t: Any = None,
        *,
        direction: Direction = "FORWARD",
        radians: bool = False,
        epoch: float | None = None,
        threads: int | None = None,
    ) -> Any:
        """For each point on the host, the position in `operations` of the one that transforms it, or -1 if
        none does: an array of integers, or one for scalars. It costs about as much as the transform."""
        settings = options(direction, "auto", "auto", radians=radians, epoch=epoch, threads=threads)

        def find(*values: Any) -> Any:
            arrays, _, shape = _arrays._to_numbers(HOST, values)
            columns = [
                np.empty(0) if array is None else HOST.doubles(HOST.broadcast(array, shape), name).ravel()
                for name, array in zip(_arrays.NAMES, arrays, strict=True)
            ]
            taken = np.empty(shape, np.intc)
            _native.operations_taken(self._core, columns, settings, taken.reshape(-1))
            return taken if shape else int(taken)

        return in_their_containers(find, (x, y, z, t), results=1)

    def describe(self, direction: Direction = "FORWARD") -> Description:
        """What the coordinates at each end are, and whether the job reads or changes heights and times."""
        fields = self._core.describe(options(direction, "auto", "auto"))
        return Description(EndInfo(*fields.pop("input")), EndInfo(*fields.pop("output")), **fields)

    def _crs_recipe(self) -> dict[str, Any]:
        """The recipe's fields by name, or none for a pipeline."""
        return dict(zip(_FROM_CRS, self._recipe, strict=False)) if self._recipe[0] == "from_crs" else {}

    def _usable(self) -> dict[int, dict[str, Any]]:
        """The operations that points take, by their positions."""
        return {position: found for position, found in enumerate(self._core.operations()) if found["usable"]}

    def _definition(self) -> dict[str, Any]:
        """libproj is asked on first need, since that takes about as long as making the transformer did."""
        if not hasattr(self, "_defined"):
            first, *others = self._usable()
            found = _native.operation_definition(self._core, first)
            if others:
                text = self._choice_text(1 + len(others))
                ends = {end: found[end] for end in ("source_crs", "target_crs")}
                found = dict.fromkeys(found) | ends | {"proj": "unknown", "name": text, "parameters": text}
            self._defined = found
        return self._defined

    @staticmethod
    def _choice_text(count: int) -> str:
        return f"one of {count} operations, chosen for each point"

    @_fact
    def name(self) -> str:
        """The value of `+proj`, such as "pipeline", "helmert" or "noop"."""
        return str(self._definition()["proj"])

    @_fact
    def description(self) -> str:
        """The operation's name, such as "UTM zone 31N"."""
        return str(self._definition()["name"])

    @_fact
    def definition(self) -> str:
        """The parameters that PROJ uses, with no plus signs."""
        return str(self._definition()["parameters"])

    @_fact
    def accuracy(self) -> float:
        """In metres, or -1 if it is not known."""
        accuracy = self._definition()["accuracy"]
        return -1.0 if accuracy is None else float(accuracy)

    @_fact
    def area_of_use(self) -> AreaOfUse | None:
        area = self._definition()["area"]
        return None if area is None else AreaOfUse(*area)

    @_fact
    def remarks(self) -> str | None:
        return self._definition()["remarks"] or None

    @_fact
    def scope(self) -> str | None:
        return self._definition()["scope"] or None

    @_fact
    def source_crs(self) -> Any:
        """A pyproj.CRS where pyproj is installed, and otherwise WKT. It has the axis order that the
        transformer takes. None for a pipeline, which names no CRS."""
        text = self._definition()["source_crs"]
        return crs_object(text) if text else None

    @_fact
    def target_crs(self) -> Any:
        """Like `source_crs`."""
        text = self._definition()["target_crs"]
        return crs_object(text) if text else None

    @_fact
    def has_inverse(self) -> bool:
        return _native.has_inverse(self._core)

    def _write(self, notation: _native.Notation) -> str | None:
        first, *others = self._usable()
        return None if others else _native.write_operation(self._core, first, notation)

    def to_proj4(self, version: int | str | Enum = 5, pretty: bool = False) -> str | None:
        """The operation as a PROJ string."""
        return self._write(proj_notation(version, pretty))

    def to_wkt(self, version: str | Enum = "WKT2_2019", pretty: bool = False) -> str | None:
        """The operation as WKT, or None if that version cannot express it."""
        return self._write(wkt_notation(version, pretty))

    def to_json(self, pretty: bool = False, indentation: int = 2) -> str | None:
        """The operation as PROJJSON."""
        return self._write(_native.Notation.make("PROJJSON", bool(pretty), indentation))

    def to_json_dict(self) -> dict[str, Any] | None:
        text = self.to_json()
        return None if text is None else dict(json.loads(text))

    def is_exact_same(self, other: object) -> bool:
        """Whether both have the same operations, in name as in effect, however they were asked for."""
        return isinstance(other, Facts) and (self._effect(), self._usable()) == (
            other._effect(),
            other._usable(),
        )

    def _effect(self) -> tuple[Any, ...]:
        """Equal for transformers that run the same pipelines on the same points."""
        usable = self._usable().values()
        pipelines = tuple((found["pipeline"], found["area"] if len(usable) > 1 else None) for found in usable)
        asked = self._crs_recipe()
        return pipelines, asked.get("force_over", False), asked.get("only_best", False)

    def __repr__(self) -> str:
        asked = self._crs_recipe()
        texts = (asked["source"], asked["target"]) if asked else self._recipe[1:2]
        lines = [" to ".join(map(_shown, texts))]
        if asked:
            lines.append("Axis order: " + ("x, y" if asked["always_xy"] else "the authorities'"))
        first, *others = map(to_operation, self._usable().values())
        if others:
            lines.append(f"Operation: {Facts._choice_text(1 + len(others))}")
        elif first.pipeline != texts[0]:
            accuracy = "" if first.accuracy is None else f", accurate to {first.accuracy:g} m"
            lines.append(f"Operation: {first.name}{accuracy}")
            if first.area:
                lines.append(f"Area of use: {first.area}")
        return "\n".join([f"<warpsmith.Transformer: {lines[0]}>", *lines[1:]])


def _shown(text: str) -> str:
    """WKT and PROJJSON by their names, and any text on one short line."""
    named = re.match(r'\s*\w+[\[(]"([^"]+)"|\s*\{.*?"name"\s*:\s*"([^"]+)"', text, re.DOTALL)
    line = " ".join((named[1] or named[2] if named else text).split())
    return line if len(line) <= 80 else line[:77] + "..."
