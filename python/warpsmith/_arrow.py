"""Takes the arrays of any library through Arrow's capsules, and gives results back in the same kind."""

from typing import Any

from warpsmith import _native
from warpsmith._errors import InvalidInput
from warpsmith._libraries import is_subclass


class ArrowStream:
    """A result for a library that Warpsmith does not know. Any reader of Arrow takes it, again and again."""

    def __init__(self, chunks: _native.ArrowChunks) -> None:
        self._chunks = chunks

    def __arrow_c_schema__(self) -> object:
        return self._chunks.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._chunks.stream()


class ArrowArray(ArrowStream):
    """The same for a result of one chunk."""

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._chunks.schema(), self._chunks.array()


class ArrowDeviceArray:
    """A result that stays on its GPU."""

    def __init__(self, chunks: _native.ArrowChunks) -> None:
        self._chunks = chunks

    def __arrow_c_schema__(self) -> object:
        return self._chunks.schema()

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **keywords: Any
    ) -> tuple[object, object]:
        if unknown := [name for name, value in keywords.items() if value is not None]:
            raise NotImplementedError(f"unknown keywords: {unknown}")
        return self._chunks.schema(), self._chunks.device_array()


def is_instance(data: Any, module: str, *names: str) -> bool:
    return any(is_subclass(type(data), module, name) for name in names)


def borrow(data: Any) -> _native.ArrowChunks:
    if is_instance(data, "geopandas", "GeoSeries", "GeoDataFrame"):
        raise InvalidInput("for GeoPandas, use warpsmith.geopandas.to_crs, or give the result of to_arrow()")
    if hasattr(data, "__arrow_c_device_array__"):
        return _native.ArrowChunks.from_device_array(*data.__arrow_c_device_array__())
    if hasattr(data, "__arrow_c_array__"):
        return _native.ArrowChunks.from_array(*data.__arrow_c_array__())
    if hasattr(data, "__arrow_c_stream__"):
        return _native.ArrowChunks.from_stream(data.__arrow_c_stream__())
    raise InvalidInput(
        f"geometries must be an array, a table or a stream of Arrow, not a {type(data).__name__}; "
        "pyarrow.array makes one of values of WKB"
    )


def like(data: Any, chunks: _native.ArrowChunks) -> Any:
    if chunks.on_device():
        return ArrowDeviceArray(chunks)
    if is_instance(data, "pyarrow", "Array", "ChunkedArray", "RecordBatch", "Table"):
        return _like_pyarrow(data, chunks)
    if is_instance(data, "polars", "Series", "DataFrame"):
        return type(data)(ArrowStream(chunks))
    is_array = hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_device_array__")
    return ArrowArray(chunks) if is_array else ArrowStream(chunks)


def _like_pyarrow(data: Any, chunks: _native.ArrowChunks) -> Any:
    import pyarrow as pa

    if isinstance(data, pa.RecordBatch):
        return pa.record_batch(ArrowArray(chunks))
    if isinstance(data, pa.Table):
        # pyarrow.table would import pandas, which takes longer than most files do.
        return pa.RecordBatchReader.from_stream(ArrowStream(chunks)).read_all()
    result = (
        pa.array(ArrowArray(chunks)) if isinstance(data, pa.Array) else pa.chunked_array(ArrowStream(chunks))
    )
    if isinstance(data.type, pa.ExtensionType) and not isinstance(result.type, pa.ExtensionType):
        # pyarrow restores only the extension types that are registered, and an array has no other metadata.
        metadata = pa.field(ArrowStream(chunks)).metadata[b"ARROW:extension:metadata"]
        return data.type.__arrow_ext_deserialize__(result.type, metadata).wrap_array(result)
    return result
