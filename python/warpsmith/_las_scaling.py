"""Chooses the scales and offsets that turn transformed points into a LAS file's integers."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from warpsmith._errors import InvalidInput

# The most steps either side of the offset, less the room for rounding the offset.
_ROUND_STEPS = 10**5
_MOST_STEPS = 2**31 - 2 * _ROUND_STEPS


class Survey:
    """Where points come to lie, and how coarsely they may be stored there.

    A scale is fine enough if transforming the stored points back gives the very integers of the input.
    """

    def __init__(self, transform: Callable[[Any], Any], input_scales: Any, z_is_coupled: bool) -> None:
        """`transform` takes and gives rows of x, y and z. In geocentric coordinates z is coupled with the
        others."""
        self._transform, self._input_scales = transform, input_scales
        self._groups = [slice(0, 3)] if z_is_coupled else [slice(0, 2), slice(2, 3)]
        self.low, self.high, self._coarsest = np.full(3, np.inf), np.full(3, -np.inf), np.full(3, np.inf)

    def add(self, points: Any) -> Any:
        """Returns which of the points can be transformed."""
        images = self._transform(points)
        good = np.isfinite(images).all(axis=1)
        self.low = np.minimum(self.low, images[good].min(axis=0, initial=np.inf))
        self.high = np.maximum(self.high, images[good].max(axis=0, initial=-np.inf))
        self._add_slopes(points[good][:: good.sum() // 256 + 1])
        return good

    def _add_slopes(self, points: Any) -> None:
        steps = 64
        with np.errstate(invalid="ignore"):
            moved = [
                self._transform(points + steps * unit) - self._transform(points)
                for unit in np.diag(self._input_scales)
            ]
        # For each point, how far each output moves for one step of each input integer.
        slopes = np.stack(moved, axis=2) / steps
        slopes = slopes[np.isfinite(slopes).all(axis=(1, 2))]
        for group in self._groups:
            # Each output is off by up to half its scale, and together they may move an input by half a step.
            pull = np.abs(np.linalg.pinv(slopes[:, group, group])).max(axis=(0, 1), initial=0) * (
                group.stop - group.start
            )
            with np.errstate(divide="ignore"):
                self._coarsest[group] = np.minimum(self._coarsest[group], 1 / pull)

    def widen(self, share: float) -> None:
        """For a survey of samples, which miss the extremes."""
        margin = (self.high - self.low) * share + 8 * self._coarsest
        self.low, self.high = self.low - margin, self.high + margin

    def is_complete(self) -> bool:
        return bool(np.isfinite([self.low, self.high, self._coarsest]).all())

    def scaling(self, axes: int, given: tuple[float, ...]) -> tuple[list[float], list[float]]:
        """The scales and the offsets of the first axes. `given` is the user's for x and y, then for z."""
        scales: list[float] = []
        for group, own in zip((slice(0, 2), slice(2, 3))[: axes - 1], (*given, None, None), strict=False):
            reach = float((self.high - self.low)[group].max() / 2)
            fitting = [
                scale
                for scale in ([own] if own else self._round_scales(group))
                if reach / scale <= _MOST_STEPS
            ]
            if not fitting:
                finest = 10.0 ** math.ceil(math.log10(reach / _MOST_STEPS))
                resolution = f"a scale of {own:g}" if own else "the resolution of the input"
                raise InvalidInput(
                    f"{'z' if group.start else 'x or y'} spans {2 * reach:g} units, which 32 bits cannot "
                    f"hold at {resolution}; with --scale, {finest:g} would fit"
                )
            scales += fitting[:1] * (group.stop - group.start)
        centres = (self.low + self.high) / 2
        offsets = [
            round(centre / scale / _ROUND_STEPS) * _ROUND_STEPS * scale
            for centre, scale in zip(centres, scales, strict=False)
        ]
        return scales, [float(f"{offset:.15g}") for offset in offsets]

    def _round_scales(self, group: slice) -> list[float]:
        """The largest power of ten that is fine enough, then the largest such number of one digit."""
        # The slack lets a height that is only shifted keep its scale.
        digits, exponent = f"{self._coarsest[group].min() * (1 + 1e-4):e}".split("e")
        return [float(f"1e{exponent}"), float(f"{digits[0]}e{exponent}")]
