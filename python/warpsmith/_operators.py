"""What the operators of PyTorch and JAX share: when a transform needs one, and the job as a constant."""

import ast
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from warpsmith import _derivatives, _native, _options
from warpsmith._errors import InvalidInput, Unsupported

_NUMPY_NUMBERS = {np.dtype(code).type for code in np.typecodes["AllInteger"] + np.typecodes["Float"]}
PLAIN_TYPES = frozenset({float, int, list, tuple, np.ndarray, type(None), *_NUMPY_NUMBERS})
"""Coordinates of these types need no operator."""


def operator_for(*values: Any) -> Callable[..., Any] | None:
    """The `transform` of the library that is tracing the values or recording their gradients, if one is."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    for value in values:
        if (
            torch
            and isinstance(value, torch.Tensor)
            and (value.requires_grad or torch.compiler.is_compiling())
        ):
            from warpsmith.torch import transform as torch_transform

            return torch_transform
        if jax and isinstance(value, jax.core.Tracer):
            from warpsmith.jax import transform as jax_transform

            return jax_transform
    return None


def present(xx: Any, yy: Any, zz: Any, tt: Any) -> list[Any]:
    """The coordinates that were given. With `xx` alone, its last axis holds them."""
    if yy is not None:
        return [xx, yy, *(value for value in (zz, tt) if value is not None)]
    if zz is not None or tt is not None or xx.ndim == 0 or not 2 <= xx.shape[-1] <= 4:
        raise InvalidInput("give x and y, or one array whose last axis holds the 2 to 4 coordinates")
    return [xx[..., axis] for axis in range(xx.shape[-1])]


def job_text(transformer: Any, has_z: bool, keywords: dict[str, Any]) -> str:
    """All that `Job` needs, as text: a compiled graph can hold that, and can be stored with it."""
    direction = keywords.get("direction", "FORWARD")
    named = {**keywords, "direction": getattr(direction, "value", direction)}
    if any([named.pop("errcheck", False), named.pop("inplace", False)]):
        raise Unsupported("errcheck and inplace are not for arrays that are traced or require gradients")
    for name in ("epoch", "tolerance"):
        # NumPy's numbers do not print as literals.
        if named.get(name) is not None:
            named[name] = float(named[name])
    return f"({transformer._recipe!r}, {has_z!r}, {tuple(named.items())!r})"


class Job:
    """Runs a transform or its Jacobian on arrays of one shape, into arrays that the library has made."""

    def __init__(self, text: str) -> None:
        from warpsmith._transformer import PICKLE_VERSION, _identity, restore_transformer

        try:
            recipe, self.has_z, items = ast.literal_eval(text)
        except ValueError:
            raise InvalidInput(
                f"an operator's keywords must be plain, finite Python values: {text}"
            ) from None
        keywords = {"precision": "auto", "transcendentals": "auto", **dict(items)}
        if _options.is_identity(keywords["direction"]):
            self._core, keywords["direction"] = _identity()._core, "FORWARD"
        else:
            self._core = restore_transformer(PICKLE_VERSION, recipe)._core
        self._settings = _options.options(**keywords)
        self._call = keywords["direction"], keywords.get("radians", False), keywords.get("epoch")
        self.size: int = 2 + self.has_z
        """The rows and columns of the Jacobian. A further coordinate is the time."""

    def transform(self, inputs: Sequence[Any], outputs: Sequence[Any], stream: int | None = None) -> None:
        def four(arrays: Sequence[Any]) -> tuple[Any, ...]:
            time = arrays[-1] if len(arrays) > self.size else None
            return arrays[0], arrays[1], arrays[2] if self.has_z else None, time

        self._core.run((*four(inputs), *four(outputs)), self._settings, stream, False, False, None)

    def jacobian(self, inputs: Sequence[Any], outputs: Sequence[Any], stream: int | None = None) -> None:
        """The outputs are the matrix's entries, row by row."""
        function: _native.ColumnFunction = _derivatives.function_of(
            self._core, "jacobian", *self._call, self.has_z, len(inputs) > self.size
        )
        function.run((*inputs, *outputs), self._settings, stream, False)


job_of = lru_cache(maxsize=64)(Job)

NO_TIME_DERIVATIVE = "a transform has no derivative with respect to the time"
