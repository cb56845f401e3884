"""What a Transformer says about its job."""

from typing import Any, TypeAlias

from warpsmith import _native
from warpsmith._options import Direction, options
from warpsmith._records import Description, EndInfo, Operation, to_operation

Recipe: TypeAlias = tuple[Any, ...]
"""The name of a constructor of the extension's Transformer, then its arguments, all plain values."""


class Facts:
    """The members of Transformer that describe its operations and its ends."""

    __slots__ = ()
    _core: _native.Transformer
    _recipe: Recipe

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The candidate operations, of which each point takes the best that covers it."""
        return tuple(map(to_operation, self._core.operations()))

    def describe(self, direction: Direction = "FORWARD") -> Description:
        """What the coordinates at each end are, and whether the job reads or changes heights and times."""
        fields = self._core.describe(options(direction, "auto", "auto"))
        return Description(EndInfo(*fields.pop("input")), EndInfo(*fields.pop("output")), **fields)

    def __repr__(self) -> str:
        constructor, *arguments = self._recipe
        texts = arguments[: 2 if constructor == "from_crs" else 1]
        shown = " to ".join(text if len(text) <= 80 else text[:77] + "..." for text in texts)
        return f"<warpsmith.Transformer: {shown}>"
