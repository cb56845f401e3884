"""Transforms geometries in Arrow arrays."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from warpsmith import _arrow, _native
from warpsmith._errors import FailedPoints, InvalidInput, WarpsmithWarning
from warpsmith._options import Backend, Direction, Precision, Transcendentals, options


class Outcome(NamedTuple):
    """What the extension module's `transform_geometry` gives."""

    chunks: _native.ArrowChunks
    boxes: Any
    """If they were asked for, a row of xmin, ymin, xmax, ymax, zmin and zmax for each geometry."""
    failed_vertices: int
    first_failed_row: int | None
    warnings: list[str]


def failure_message(vertices: int, first_row: int | None) -> str:
    count = "1 vertex" if vertices == 1 else f"{vertices} vertices"
    return f"{count} could not be transformed and became inf; the first is in row {first_row}"


def report_failures(vertices: int, first_row: int | None, errcheck: bool, stacklevel: int) -> None:
    if vertices and errcheck:
        raise FailedPoints(failure_message(vertices, first_row), vertices)
    if vertices:
        warnings.warn(failure_message(vertices, first_row), WarpsmithWarning, stacklevel=stacklevel + 1)


def transform_quietly(
    transformer: "Geometries",
    data: Any,
    keywords: dict[str, Any],
    columns: Sequence[str] = (),
    first_row: int = 0,
) -> Outcome:
    """With boxes, and neither a check of the CRS nor a report, for callers that have their own."""
    settings = options(**{"direction": "FORWARD", "precision": "auto", "transcendentals": "auto"} | keywords)
    chunks = _arrow.borrow(data)
    return Outcome(
        **_native.transform_geometry(
            transformer._core, chunks, settings, columns, False, True, False, first_row, None
        )
    )


class Geometries:
    """The part of a Transformer that takes geometries."""

    __slots__ = ()
    _core: _native.Transformer

    def transform_geometry(
        self,
        array: Any,
        *,
        columns: str | Sequence[str] = (),
        boxes: bool = False,
        errcheck: bool = False,
        check_crs: bool = True,
        direction: Direction = "FORWARD",
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        epoch: float | None = None,
        backend: Backend = "auto",
        threads: int | None = None,
        stream: Any = None,
    ) -> Any:
        """Transforms WKB or GeoArrow geometries in an array, a table or a stream with Arrow's capsules.

        Returns the same encoding, with the new CRS in its metadata. The result is of the input's kind for
        pyarrow and Polars, and otherwise an object with Arrow's capsules. Arrays on a GPU stay there, and the
        work is enqueued on `stream`.

        `columns` names the geometries of a table, which by default its metadata does. With `boxes`, the
        result is a pair, whose second is an array of each row's xmin, ymin, xmax and ymax. Vertices that fail
        become inf and give a warning, or FailedPoints with `errcheck`. `check_crs` refuses geometries that
        name another CRS than the source.
        """
        settings = options(
            direction, precision, transcendentals, strategy, tolerance, False, epoch, backend, None, threads
        )
        names = [columns] if isinstance(columns, str) else list(columns)
        flags = bool(check_crs), bool(boxes), bool(errcheck)

        def transform(data: Any, first_row: int) -> Any:
            chunks = _arrow.borrow(data)
            outcome = Outcome(
                **_native.transform_geometry(self._core, chunks, settings, names, *flags, first_row, stream)
            )
            for message in outcome.warnings:
                warnings.warn(message, WarpsmithWarning, stacklevel=3)
            report_failures(outcome.failed_vertices, outcome.first_failed_row, errcheck, stacklevel=3)
            result = _arrow.like(data, outcome.chunks)
            return (result, outcome.boxes[:, :4]) if boxes else result

        if not _arrow.is_instance(array, "pyarrow", "RecordBatchReader"):
            return transform(array, 0)
        if boxes:
            raise InvalidInput("a reader is transformed lazily, so ask for the boxes of each of its batches")
        return _lazily(array, transform)


def _lazily(reader: Any, transform: Callable[[Any, int], Any]) -> Any:
    def batches() -> Iterator[Any]:
        first_row = 0
        for batch in reader:
            yield transform(batch, first_row)
            first_row += batch.num_rows

    return type(reader).from_batches(transform(reader.schema.empty_table(), 0).schema, batches())
