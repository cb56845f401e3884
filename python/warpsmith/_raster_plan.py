"""A warp's grids and its plan."""

import enum
import functools
import math
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from warpsmith import _native
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._options import Crs, count_of, crs_text, wkt_notation
from warpsmith._raster_arrays import Image, new_like
from warpsmith._transformer import Transformer

Resampling: TypeAlias = str | int | enum.Enum
"""A name, or a member of rasterio's Resampling."""

METHODS = {0: "nearest", 1: "bilinear", 2: "cubic", 4: "lanczos", 5: "average"}
"""By their numbers in GDAL."""

TILE_SIDE = 64
"""A plan is made of square tiles, counted from the corner of the whole destination."""

_LARGEST_SIDE = 2**28
# A job that is run once plans and warps so many pixels at a time, which bounds its memory and lets Ctrl-C
# through.
_STRIP_PIXELS = 2**23


class Window(NamedTuple):
    """Some of a grid's pixels, in the order of rasterio's Window."""

    col_off: int
    row_off: int
    width: int
    height: int

    @classmethod
    def of(cls, given: Any) -> "Window":
        numbers = tuple(given.flatten() if hasattr(given, "flatten") else given)
        if len(numbers) != 4 or not all(_is_whole(number, 0) for number in numbers):
            raise InvalidInput(
                f"a window is a column, a row, a width and a height in whole pixels, not {given}"
            )
        return cls(*map(int, numbers))

    def toslices(self) -> tuple[slice, slice]:
        """The rows and the columns."""
        return slice(self.row_off, self.row_off + self.height), slice(self.col_off, self.col_off + self.width)


def _is_whole(number: Any, least: int) -> bool:
    return hasattr(number, "__float__") and least <= number <= _LARGEST_SIDE and number == int(number)


class Grid(NamedTuple):
    transform: tuple[float, ...]
    width: int
    height: int

    @classmethod
    def of(cls, transform: Any, shape: Any, role: str) -> "Grid":
        """The last two numbers of `shape` are the rows and the columns."""
        if transform is None:
            raise InvalidInput(f"{role}_transform is missing")
        if hasattr(transform, "determinant"):
            numbers = tuple(float(getattr(transform, name)) for name in "abcdef")
        else:
            numbers = tuple(map(float, transform))
            if len(numbers) != 6 and numbers[6:] != (0, 0, 1):
                raise InvalidInput(f"{role}_transform must be an Affine or its six numbers, not {transform}")
            if numbers[2] == numbers[4] == 0 and numbers[1] != 0 and numbers[5] != 0:
                raise InvalidInput(f"{role}_transform seems to be in GDAL's order: use Affine.from_gdal")
        height, width = shape[-2:]
        if not (_is_whole(width, 1) and _is_whole(height, 1)):
            raise InvalidInput(
                f"a grid of {width} by {height} pixels is out of range: a side has from 1 to {_LARGEST_SIDE}"
            )
        return cls(numbers[:6], int(width), int(height))

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    def resized(self, resolution: Any = None, shape: Any = None) -> "Grid":
        """The same north-up area, with pixels of another size or with so many rows and columns."""
        a, _, left, _, e, top = self.transform
        across, down = a * self.width, -e * self.height
        if shape is not None:
            if resolution is not None:
                raise InvalidInput("give the destination's resolution or its size, not both")
            _, width, height = Grid.of(self.transform, shape, "dst")
            return Grid((across / width, 0, left, 0, -down / height, top), width, height)
        if resolution is None:
            return self
        sizes = [float(size) for size in (resolution if hasattr(resolution, "__len__") else [resolution])]
        if len(sizes) not in (1, 2) or not all(0 < size < math.inf for size in sizes):
            raise InvalidInput(f"a resolution is one or two positive numbers, not {resolution}")
        # Rounding must not add a pixel to an area that holds a whole number of them.
        shape = [max(math.ceil(extent * (1 - 1e-12)), 1) for extent in (down / sizes[-1], across / sizes[0])]
        return Grid.of((sizes[0], 0, left, 0, -sizes[-1], top), shape, "dst")


def default_grid(transformer: Transformer, source: Grid, epoch: float | None = None) -> Grid:
    transform, width, height = _native.default_grid(transformer._core, source, epoch)
    return Grid(tuple(transform), width, height)


_known_pairs = functools.lru_cache(maxsize=64)(Transformer.from_crs)


def transformer_for(
    src_crs: Crs | None, dst_crs: Crs | None, given: Transformer | None = None
) -> Transformer:
    if given is not None:
        if src_crs or dst_crs:
            raise InvalidInput("a transformer takes the place of src_crs and dst_crs: give it or them")
        return given
    if not src_crs or not dst_crs:
        raise InvalidInput(f"{'dst' if src_crs else 'src'}_crs is missing")
    texts = crs_text(src_crs), crs_text(dst_crs)
    if not _known_pairs(*texts)._core.is_current():
        _known_pairs.cache_clear()
    return _known_pairs(*texts)


def wkt_of(crs: Crs) -> str:
    """For libraries that know fewer ways to name a CRS."""
    return _native.write_crs(crs_text(crs), wkt_notation("WKT2_2019")) or crs_text(crs)


def method_of(resampling: Resampling) -> str:
    name: Any = getattr(resampling, "name", resampling)
    name = name.lower() if isinstance(name, str) else METHODS.get(operator.index(name), name)
    if name not in METHODS.values():
        raise Unsupported(f"resampling is {name!r}, but must be one of {', '.join(METHODS.values())}")
    return str(name)


@dataclass(frozen=True)
class Job:
    """All that decides where each pixel comes from."""

    transformer: Transformer
    source: Grid
    destination: Grid
    resampling: str
    scale: tuple[float, float] | None = None
    epoch: float | None = None
    exact: bool = False

    def plan(self, window: Window, threads: int | None = None) -> "Plan":
        plan = Plan.__new__(Plan)
        plan._prepare(self, window, threads)
        return plan

    def run(self, image: Image, result: Image, keep: bool = False, threads: int | None = None) -> None:
        """From the whole source to the whole destination."""
        image = image.apart_from(result)
        _, width, height = self.destination
        # Whole tiles, so that none is planned twice.
        rows = max(_STRIP_PIXELS // width // TILE_SIDE, 1) * TILE_SIDE
        for top in range(0, height, rows):
            window = Window(0, top, width, min(rows, height - top))
            self.plan(window, threads)._run(
                image, result.part(..., *window.toslices()), (0, 0), keep, threads
            )


class Plan:
    """The positions in the source of a destination's pixels. It serves any number of images of one grid, of
    any type, on the host or on a GPU. It may be shared between threads, and pickles.

    The shapes are rows and columns. With a `window` of the destination, the plan gives just those pixels,
    with the bits that they have in the whole. A `transformer` takes the place of the two CRSs. `scale` is the
    destination's pixels for each of the source's, across and down, which widens the filter; by default it is
    estimated from the whole grids. With `exact`, no pixel takes a polynomial.
    """

    def __init__(
        self,
        src_shape: tuple[int, ...],
        dst_shape: tuple[int, ...],
        *,
        src_transform: Any,
        dst_transform: Any,
        src_crs: Crs | None = None,
        dst_crs: Crs | None = None,
        resampling: Resampling = "nearest",
        window: Any = None,
        transformer: Transformer | None = None,
        scale: tuple[float, float] | None = None,
        epoch: float | None = None,
        exact: bool = False,
        num_threads: int | None = None,
    ) -> None:
        grids = Grid.of(src_transform, src_shape, "src"), Grid.of(dst_transform, dst_shape, "dst")
        transformer = transformer_for(src_crs, dst_crs, transformer)
        job = Job(transformer, *grids, method_of(resampling), scale, epoch, bool(exact))
        self._prepare(job, job.destination.whole if window is None else Window.of(window), num_threads)

    def _prepare(self, job: Job, window: Window, threads: int | None) -> None:
        self._job = job
        self._window = window
        self._core = _native.RasterPlan.make(
            job.transformer._core,
            job.source,
            job.destination,
            job.resampling,
            job.scale,
            job.epoch,
            job.exact,
            window,
            _thread_count(threads),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self._job.plan, (self._window,)

    @property
    def window(self) -> Window:
        return self._window

    @property
    def source_window(self) -> Window:
        """Holds every pixel that the plan reads, and is empty if it misses the source. In a source that goes
        round the Earth, it may pass the last column and continue with the first."""
        return Window(*self._core.source_window())

    @property
    def source_parts(self) -> tuple[Window, ...]:
        """The same as windows inside the source, to be joined from left to right: none, one or two."""
        return tuple(Window(*part) for part in self._core.source_parts())

    @property
    def scale(self) -> tuple[float, float]:
        across, down = self._core.scale()
        return across, down

    @property
    def exact_pixels(self) -> int:
        """The number of pixels that take the transform itself, and not a polynomial."""
        return self._core.exact_pixels()

    def apply(
        self,
        source: Any,
        destination: Any = None,
        *,
        src_window: Any = None,
        src_nodata: float | None = None,
        dst_nodata: float | None = None,
        src_mask: Any = None,
        dst_mask: Any = None,
        init_dest_nodata: bool = True,
        interleaved: bool = False,
        num_threads: int | None = None,
    ) -> Any:
        """Warps an array into `destination`, or into a new array of its kind, and returns that.

        `source` is the whole source, or its `source_window`, or any `src_window` that holds that. The other
        keywords are those of `reproject`.
        """
        image = Image.to_read(source, src_mask, src_nodata, interleaved)
        if destination is None:
            destination = new_like(source, self._window.height, self._window.width, interleaved)
        result = Image.to_write(destination, dst_mask, dst_nodata, interleaved, image)
        self._run(image, result, self._corner_of(image, src_window), not init_dest_nodata, num_threads)
        return destination

    def _corner_of(self, image: Image, given: Any) -> tuple[int, int]:
        choices = [self._job.source.whole, self.source_window] if given is None else [Window.of(given)]
        for window in choices:
            if image.shape == (window.height, window.width):
                return window.col_off, window.row_off
        shapes = " or ".join(str((window.height, window.width)) for window in choices)
        raise InvalidInput(f"the source's rows and columns are {image.shape}, but must be {shapes}")

    def _run(
        self, image: Image, result: Image, corner: tuple[int, int], keep: bool, threads: int | None
    ) -> None:
        for arrays in image.paired_with(result):
            self._core.apply(arrays, corner, image.nodata, result.nodata, keep, _thread_count(threads))


def _thread_count(threads: int | None) -> int:
    return count_of("num_threads", threads, 2**31) or 0
