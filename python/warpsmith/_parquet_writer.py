"""Writes a Parquet file like another: with its types, compression, encodings, statistics and indexes."""

import base64
import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ARROW_SCHEMA = b"ARROW:schema"

# Those that a writer does not choose by itself.
_ENCODINGS = {"BYTE_STREAM_SPLIT", "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"}


def leaves_of(metadata: Any) -> list[Any]:
    return [metadata.schema.column(index) for index in range(metadata.num_columns)]


def _annotations(metadata: Any) -> set[tuple[str, str]]:
    """Names with their logical types. Only the printed schema shows those of groups."""
    printed = re.sub(r", (is_from_converted_type|force_set_converted_type)=\w+", "", str(metadata.schema))
    return set(re.findall(r"field_id=\S+ (.*) \((\w+(?:\(.*\))?)\)(?:;| \{)$", printed, re.MULTILINE))


class Writer:
    def __init__(self, path: Path, model: Any, schema: Any, changed: Collection[str]) -> None:
        """`model` is the other file's metadata. `changed` names the columns that get other values."""
        self._model, self._schema, self._changed = model, schema, changed
        settings = _type_settings(model)
        # The names inside lists and maps differ from writer to writer, so an empty file tells those of ours.
        empty = pa.BufferOutputStream()
        pq.ParquetWriter(empty, schema, **settings).close()
        self._ours = pq.read_metadata(pa.BufferReader(empty.getvalue()))
        if model.num_row_groups:
            settings |= self._column_settings(model.row_group(0))
        self._file = pq.ParquetWriter(path, schema, store_schema=False, data_page_version="1.0", **settings)

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def write_row_group(self, columns: list[Any]) -> None:
        table = pa.Table.from_arrays(columns, schema=self._schema)
        self._file.write_table(table, row_group_size=max(table.num_rows, 1))

    def set_metadata(self, metadata: dict[bytes, bytes]) -> None:
        """Arrow's schema repeats the metadata, so it too is written last."""
        if ARROW_SCHEMA in (self._model.metadata or {}):
            metadata = metadata | {
                ARROW_SCHEMA: base64.b64encode(self._schema.with_metadata(metadata).serialize())
            }
        if metadata:
            self._file.add_key_value_metadata(metadata)

    def warnings(self) -> list[str]:
        """For the columns whose annotation pyarrow cannot write, such as INTERVAL and VARIANT."""
        lost = _annotations(self._model) - _annotations(self._ours)
        return [
            f"'{name}' keeps its bytes, but loses its type {annotation}, which pyarrow does not write"
            for name, annotation in sorted(lost)
            if not annotation.startswith(("Int(", "List", "Map", "Geometry", "Geography"))
        ]

    def _is_changed(self, path: str) -> bool:
        return any(path == name or path.startswith(f"{name}.") for name in self._changed)

    def _column_settings(self, group: Any) -> dict[str, Any]:
        chunks = {leaf.path: group.column(index) for index, leaf in enumerate(leaves_of(self._ours))}
        # Coordinates seldom repeat, and looking for repeats takes as long as all the rest.
        dictionaries = [
            path for path, chunk in chunks.items() if chunk.has_dictionary_page and not self._is_changed(path)
        ]
        filtered = [path for path, chunk in chunks.items() if getattr(chunk, "bloom_filter_offset", None)]
        paths = list(chunks)
        # An order holds only as far as its columns keep their values, and only if every row group claims it.
        orders = {self._model.row_group(index).sorting_columns for index in range(self._model.num_row_groups)}
        order = orders.pop() if len(orders) == 1 else ()
        still_sorted = order and not any(self._is_changed(paths[key.column_index]) for key in order)
        settings = {
            "compression": {
                path: chunk.compression.replace("UNCOMPRESSED", "NONE") for path, chunk in chunks.items()
            },
            "use_dictionary": dictionaries,
            "column_encoding": {
                path: name
                for path, chunk in chunks.items()
                for name in _ENCODINGS.intersection(chunk.encodings)
                if path not in dictionaries
            },
            "write_page_index": any(chunk.has_offset_index for chunk in chunks.values()),
            "sorting_columns": order if still_sorted else None,
        }
        if filtered:
            settings["bloom_filter_options"] = {path: {"ndv": max(group.num_rows, 1)} for path in filtered}
        return settings


def _type_settings(model: Any) -> dict[str, Any]:
    leaves = leaves_of(model)
    times = [json.loads(leaf.logical_type.to_json()) for leaf in leaves if leaf.logical_type.type == "TIME"]
    return {
        "use_deprecated_int96_timestamps": any(leaf.physical_type == "INT96" for leaf in leaves),
        "store_decimal_as_integer": any(
            leaf.logical_type.type == "DECIMAL" and leaf.physical_type.startswith("INT") for leaf in leaves
        ),
        "write_time_adjusted_to_utc": bool(times) and all(time["isAdjustedToUTC"] for time in times),
        "use_compliant_nested_type": not any(".list.item" in leaf.path for leaf in leaves),
    }
