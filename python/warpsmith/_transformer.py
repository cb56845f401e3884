"""The Transformer, and its calls that transform coordinates. Its other members are those of its bases."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, Self

from warpsmith import _arrays, _native
from warpsmith._constructors import Constructors, shared
from warpsmith._containers import in_their_containers, is_lazy, require_same_labels
from warpsmith._derivatives import Derivatives
from warpsmith._errors import FailedPoints, InvalidInput, Unsupported
from warpsmith._facts import Recipe
from warpsmith._frames import column_names, is_swapped
from warpsmith._geometry import Geometries
from warpsmith._kernels import Kernels
from warpsmith._libraries import HOST, library_of
from warpsmith._operators import PLAIN_TYPES, operator_for
from warpsmith._options import Backend, Direction, Precision, Transcendentals, is_identity, options
from warpsmith._records import Box
from warpsmith._short_way import with_short_way

PICKLE_VERSION = 1


class Transformer(Constructors, Geometries, Kernels, Derivatives):
    """Reprojects coordinates with one generated kernel, on the GPU or the CPU.

    Make one with `from_crs` or `from_pipeline`. It is immutable, may be shared between threads, and pickles.
    A point that cannot be transformed is inf in every component, and NaN stays NaN.
    """

    __slots__ = ("__weakref__",)

    @with_short_way
    def transform(
        self,
        xx: Any,
        yy: Any = None,
        zz: Any = None,
        tt: Any = None,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        inplace: bool = False,
        *,
        z: Any = None,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
    ) -> Any:
        """Transforms scalars, sequences or arrays, on the host or on a GPU.

        Returns a tuple with one float64 result for each coordinate given, of the input's kind. The
        coordinates broadcast against each other, and arrays of float64, float32 or int32 are read where they
        lie. With `xx` alone, its last axis holds the coordinates and the result is one such array. `z` is
        another name for `zz`. `errcheck` raises FailedPoints instead of returning inf. `inplace` overwrites
        the inputs, and raises InvalidInput if they are not writable float64 arrays. `tolerance` is how
        many metres a result may lie from the exact answer, 1e-8 by default; a looser one is faster.
        """
        if z is not None:
            if zz is not None:
                raise InvalidInput("give z or zz, not both")
            zz = z
        plain = type(xx) in PLAIN_TYPES and type(yy) in PLAIN_TYPES
        if not plain and ((operator := operator_for(xx, yy, zz, tt)) or is_lazy(xx) or is_lazy(yy)):
            keywords = {"direction": direction, "radians": radians, "epoch": epoch, "tolerance": tolerance}
            keywords |= {"precision": precision, "transcendentals": transcendentals, "strategy": strategy}
            keywords |= {"backend": backend, "threads": threads, "errcheck": errcheck, "inplace": inplace}
            if operator:
                return operator(self, xx, yy, zz, tt, **keywords)
            return self._transform_lazily((xx, yy, zz, tt), **keywords)
        if direction != "FORWARD" and is_identity(direction):
            self, direction = _identity(), "FORWARD"
        settings = options(
            direction, precision, transcendentals, strategy, tolerance, radians, epoch, backend, None, threads
        )
        if not inplace and (few := self._few_points.run(xx, yy, zz, tt, settings, errcheck)):
            return few
        return self._transform((xx, yy, zz, tt), direction, settings, inplace, errcheck, False, None)

    def _transform_lazily(self, values: Sequence[Any], **keywords: Any) -> Any:
        # Importing Dask takes long, and only its users have it.
        from warpsmith.dask import transform

        return in_their_containers(partial(transform, self, **keywords), values)

    def transform_chunked(
        self,
        x: Any,
        y: Any = None,
        z: Any = None,
        t: Any = None,
        *,
        direction: Direction = "FORWARD",
        radians: bool = False,
        errcheck: bool = False,
        inplace: bool = False,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
        device: int | None = None,
        chunk_size: int | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> Any:
        """Like `transform`, for host arrays of any size: streams them through the GPU in bounded memory, or
        uses the CPU where the back end is "auto" and that is faster.

        `progress(done, total)` is called between chunks. If it returns False, the call raises Cancelled.
        """
        if direction != "FORWARD" and is_identity(direction):
            self, direction = _identity(), "FORWARD"
        settings = options(
            direction,
            precision,
            transcendentals,
            strategy,
            tolerance,
            radians,
            epoch,
            backend,
            device,
            threads,
            chunk_size,
        )
        return self._transform((x, y, z, t), direction, settings, inplace, errcheck, True, progress)

    def _transform(
        self,
        values: tuple[Any, Any, Any, Any],
        direction: Direction,
        settings: _native.Options,
        inplace: bool,
        errcheck: bool,
        chunked: bool,
        progress: Callable[[int, int], object] | None,
    ) -> Any:
        def kernel(columns: tuple[Any, ...], unseen: bool) -> None:
            self._core.run(columns, settings, None, unseen, chunked, progress)

        def on_arrays(*arrays: Any) -> Any:
            with _arrays.on_their_device(arrays):
                if not _arrays.is_packed(arrays):
                    return _arrays.transform_columns(kernel, arrays, inplace, errcheck)
                names = column_names(arrays[0])
                swapped = names is not None and is_swapped(self, names, direction)
                return _arrays.transform_rows(kernel, arrays[0], inplace, errcheck, swapped)

        if inplace:
            require_same_labels(values)
            return on_arrays(*values)
        return in_their_containers(on_arrays, values)

    def transform_buffers(
        self,
        x: Any,
        y: Any,
        z: Any = None,
        t: Any = None,
        *,
        out_x: Any = None,
        out_y: Any = None,
        out_z: Any = None,
        out_t: Any = None,
        stream: Any = None,
        direction: Direction = "FORWARD",
        radians: bool = False,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
    ) -> tuple[Any, ...]:
        """Transforms arrays of one shape with no copy, and returns the output objects.

        The arrays offer DLPack, the CUDA Array Interface or a buffer. They hold float64 or float32, or are
        `Scaled`, and may have any stride. An output may be one of the inputs; one
        that is missing is made by the input's library. On a GPU this enqueues one kernel, on `stream` or else
        on the arrays' current stream, and returns without waiting.
        """
        if direction != "FORWARD" and is_identity(direction):
            self, direction = _identity(), "FORWARD"
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        if (
            out_x is None
            or out_y is None
            or (z is not None and out_z is None)
            or (t is not None and out_t is None)
        ):
            return self._transform_into_new((x, y, z, t), (out_x, out_y, out_z, out_t), settings, stream)
        self._core.run((x, y, z, t, out_x, out_y, out_z, out_t), settings, stream, False, False, None)
        if out_z is None and out_t is None:
            return out_x, out_y
        return tuple(output for output in (out_x, out_y, out_z, out_t) if output is not None)

    def _transform_into_new(
        self, inputs: Sequence[Any], given: Sequence[Any], settings: _native.Options, stream: Any
    ) -> tuple[Any, ...]:
        like = _arrays.adopted(_arrays.unscaled(inputs[0]))
        library = library_of(like)
        if library.unseen_writes and any(output is not None for output in given):
            raise InvalidInput("with immutable inputs, give every output or none")
        shape = HOST.numbers(like, "x").shape if library is HOST else like.shape
        outputs = [
            library.empty(like, shape) if output is None and column is not None else output
            for column, output in zip(inputs, given, strict=True)
        ]
        self._core.run((*inputs, *outputs), settings, stream, library.unseen_writes, False, None)
        return tuple(output for output in outputs if output is not None)

    def itransform(
        self,
        points: Iterable[Sequence[float]],
        switch: bool = False,
        time_3rd: bool = False,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        **keywords: Any,
    ) -> Iterator[tuple[float, ...]]:
        """Transforms an iterable of points lazily. `switch` swaps x and y on the way in and out. With
        `time_3rd`, the points are x, y and t. The other keywords are those of `transform`."""
        # Defaults are not passed on, because a subclass's `transform` need not have these keywords.
        keywords |= {name: True for name, given in (("radians", radians), ("errcheck", errcheck)) if given}
        if direction != "FORWARD":
            keywords["direction"] = direction
        order = (lambda point: (point[1], point[0], *point[2:])) if switch else tuple
        remaining = iter(points)
        while batch := [order(point) for point in itertools.islice(remaining, 4096)]:
            if not time_3rd:
                yield from map(order, self.transform(batch, **keywords))
            elif all(len(point) == 3 for point in batch):
                x, y, t = zip(*batch, strict=True)
                yield from map(order, zip(*self.transform(x, y, tt=t, **keywords), strict=True))
            else:
                raise InvalidInput("'time_3rd' is only valid for 3 coordinates.")

    def transform_bounds(
        self,
        left: float,
        bottom: float,
        right: float,
        top: float,
        densify_pts: int = 21,
        radians: bool = False,
        errcheck: bool = False,
        direction: Direction = "FORWARD",
        *,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
    ) -> Box:
        """The box around the image of a box whose edges each have `densify_pts` more points. In degrees,
        left > right means that it crosses the antimeridian."""
        if is_identity(direction):
            return float(left), float(bottom), float(right), float(top)
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        box = self._core.bounds((float(left), float(bottom), float(right), float(top)), densify_pts, settings)
        if errcheck and not all(map(math.isfinite, box)):
            raise FailedPoints("the box could not be transformed")
        return box

    def get_last_used_operation(self) -> Self:
        """This transformer, if every point takes one operation. It keeps no record of its calls, so with
        several, use `operations_taken`."""
        if len(self._usable()) > 1:
            raise Unsupported(
                "points choose among several operations: operations_taken says which each takes"
            )
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A subclass is left out: the reader may not have it, and the recipe does not hold its attributes.
        return restore_transformer, (PICKLE_VERSION, self._recipe)


@cache
def _identity() -> Transformer:
    """What every transformer is in the direction "IDENT"."""
    return Transformer.from_pipeline("+proj=noop")


def restore_transformer(version: int, recipe: Recipe, kind: type[Transformer] = Transformer) -> Transformer:
    """Pickles call this by name."""
    if version != PICKLE_VERSION or recipe[0] not in ("from_crs", "from_pipeline"):
        raise Unsupported(f"this Transformer was pickled in format {version}; only {PICKLE_VERSION} is known")
    return shared(kind, recipe)
