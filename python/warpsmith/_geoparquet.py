"""Transforms a Parquet file whose geometries GeoParquet's metadata or Parquet's own types describe."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from warpsmith import _arrow, _geometry
from warpsmith._command import Job
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._parquet_writer import ARROW_SCHEMA, Writer, leaves_of
from warpsmith._transform_files import Progress

_EXTENSION_NAME = b"ARROW:extension:name"
_EXTENSION_METADATA = b"ARROW:extension:metadata"
_DEFAULT_CRS = "OGC:CRS84"
# A row group with more bytes than this before compression is written as several.
_MOST_GROUP_BYTES = 1 << 28


class _WkbType(pa.ExtensionType):  # type: ignore[misc]
    """pyarrow writes a column of this type as GEOMETRY or GEOGRAPHY. It is not registered, or the columns
    that are plain bytes in the input would be written so too."""

    def __init__(self, storage: Any, label: bytes) -> None:
        self._label = label
        super().__init__(storage, "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return self._label

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: Any, label: bytes) -> "_WkbType":
        return cls(storage, label)


class _Extent:
    """The box around boxes, of which some may cross the antimeridian."""

    def __init__(self) -> None:
        self.low, self.high = np.full(3, np.nan), np.full(3, np.nan)
        self.crossing = 0
        # If any does: the west end of all that reaches east of Greenwich, and the east end of the rest.
        self._west, self._east = math.inf, -math.inf

    def add(self, boxes: Any, angular: bool) -> None:
        xmin, ymin, xmax, ymax, zmin, zmax = boxes.T
        self.low = np.fmin(self.low, [np.fmin.reduce(side, initial=np.nan) for side in (xmin, ymin, zmin)])
        self.high = np.fmax(self.high, [np.fmax.reduce(side, initial=np.nan) for side in (xmax, ymax, zmax)])
        if angular:
            crosses = xmin > xmax
            self.crossing += int(crosses.sum())
            self._west = xmin.min(initial=self._west, where=crosses | (xmax >= 0))
            self._east = xmax.max(initial=self._east, where=crosses | (xmin < 0))

    def bbox(self, with_z: bool, turn: float) -> list[float] | None:
        axes = 3 if with_z and not np.isnan(self.low[2]) else 2
        low, high = self.low[:axes].tolist(), self.high[:axes].tolist()
        if self.crossing:
            low[0], high[0] = (self._west, self._east) if self._west > self._east else (-turn / 2, turn / 2)
        return None if math.isnan(low[0]) else [float(side) for side in low + high]


class _Column:
    """One geometry column on its way through the job."""

    def __init__(self, name: str, crs: Any, label: dict[str, Any], job: Job) -> None:
        """`label` is the column's entry in the input's GeoParquet metadata, or empty."""
        self.name, self._label, self._keywords = name, label, job.call_keywords
        source = job.source_crs(json.dumps(crs) if isinstance(crs, dict) else crs, f"the column '{name}'")
        # Moving points to the target's epoch needs the one that they start from.
        if label.get("epoch") is not None and not job.source and "@" in job.target_crs():
            source = f"{source}@{label['epoch']}"
        self._transformer = job.transformer(source)
        self._turn = self._transformer.describe().output.turn
        self._extent = _Extent()
        self._failed = 0
        self._first_failed: int | None = None
        self._warnings: list[str] = []

    def covering(self) -> set[str]:
        sides = (self._label.get("covering") or {}).get("bbox") or {}
        return {names[0] for names in sides.values() if names}

    def transform(self, table: Any, first_row: int) -> Any:
        outcome = _geometry.transform_quietly(
            self._transformer, table, self._keywords, [self.name], first_row
        )
        self._extent.add(outcome.boxes, self._turn != 0)
        if not self._failed:
            self._first_failed = outcome.first_failed_row
        self._failed += outcome.failed_vertices
        self._warnings = outcome.warnings or self._warnings
        return _arrow.like(table, outcome.chunks)

    def facts(self) -> dict[str, Any]:
        """The part of GeoParquet's metadata that is known only after the last row."""
        bbox = self._extent.bbox(len(self._label.get("bbox") or ()) > 4, self._turn)
        facts: dict[str, Any] = {"bbox": bbox} if bbox else {}
        if "orientation" in self._label and not self._extent.crossing and self._keeps_handedness():
            facts["orientation"] = self._label["orientation"]
        return facts

    def _keeps_handedness(self) -> bool:
        """Whether the job is no mirror image, as that to a CRS of southings and westings is."""
        x, y, z = np.nan_to_num((self._extent.low + self._extent.high) / 2)
        step = 1e-7 * max(abs(x), abs(y), 1)
        corners = [x, x + step, x], [y, y, y + step], [z, z, z]
        try:
            (a, b, c), (d, e, f), _ = self._transformer.transform(*corners, direction="INVERSE")
        except Unsupported:
            return False
        return bool((b - a) * (f - d) > (c - a) * (e - d))

    def warnings(self) -> list[str]:
        messages = list(self._warnings)
        if self._failed:
            messages.append(_geometry.failure_message(self._failed, self._first_failed))
        if self._extent.crossing:
            messages.append(
                f"the antimeridian is crossed by {self._extent.crossing} of the geometries; they are not "
                "cut, and their boxes have xmin > xmax"
            )
        return [f"column '{self.name}': {message}" for message in messages]


def _json_object(text: bytes | str, owner: str) -> dict[str, Any]:
    try:
        found = json.loads(text or "{}")
    except ValueError as error:
        raise InvalidInput(f"{owner} is not JSON: {error}") from None
    if not isinstance(found, dict):
        raise InvalidInput(f"{owner} is not a JSON object")
    return found


def _typed_columns(file: Any, metadata: dict[bytes, bytes]) -> dict[str, dict[str, Any]]:
    """GeoArrow's metadata for the columns of the types GEOMETRY and GEOGRAPHY. A CRS that stands in the
    file's metadata is taken out of it."""
    labels, used = {}, set()
    for leaf in leaves_of(file.metadata):
        kind = json.loads(leaf.logical_type.to_json())
        if kind["Type"] not in ("Geometry", "Geography"):
            continue
        if leaf.path not in file.schema_arrow.names:
            raise Unsupported(f"the geometries of '{leaf.path}' lie inside another column")
        crs = kind.get("crs") or _DEFAULT_CRS
        prefix, _, rest = crs.partition(":")
        if prefix == "projjson":
            used.add(rest.encode())
            crs = metadata.get(rest.encode(), b"").decode()
        elif prefix == "srid":
            crs = None if rest == "0" else f"EPSG:{rest}"
        edges = {"edges": kind.get("algorithm", "spherical")} if kind["Type"] == "Geography" else {}
        labels[leaf.path] = {"crs": crs, **edges}
    for key in used:
        metadata.pop(key, None)
    return labels


def _holds_boxes(field: Any) -> bool:
    names = {child.name.lower() for child in field.type} if pa.types.is_struct(field.type) else set()
    return names >= {"xmin", "ymin", "xmax", "ymax"} or names >= {"minx", "miny", "maxx", "maxy"}


def _open(path: Path, int96_unit: str) -> Any:
    return pq.ParquetFile(
        path,
        pre_buffer=False,
        buffer_size=1 << 20,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit=int96_unit,
    )


def _int96_unit(path: Path) -> str:
    """Spark's old timestamps are read in nanoseconds, unless one would overflow there, as 9999-12-31 does."""
    with _open(path, "ms") as file:
        for name in (leaf.path for leaf in leaves_of(file.metadata) if leaf.physical_type == "INT96"):
            for batch in file.iter_batches(columns=[name]):
                times = batch.column(0)
                while not pa.types.is_timestamp(times.type):
                    times = times.field(0) if pa.types.is_struct(times.type) else times.values
                if np.abs(times.drop_null().to_numpy().view(np.int64)).max(initial=0) > 2**63 // 10**6 - 1:
                    return "us"
    return "ns"


def _batches(file: Any, schema: Any) -> Iterator[Any]:
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        rows = math.ceil(group.num_rows / (group.total_byte_size // _MOST_GROUP_BYTES + 1))
        for batch in file.iter_batches(max(rows, 1), row_groups=[index]):
            yield pa.Table.from_arrays(batch.columns, schema=schema)


@dataclass(frozen=True)
class ParquetJob:
    job: Job
    names: list[str]
    """The columns to transform, or none for all geometries."""

    def __call__(self, source: Path, destination: Path, name: str, progress: Progress) -> list[str]:
        try:
            with _open(source, _int96_unit(source)) as file:
                return self._transform(file, destination, progress)
        except (pa.ArrowException, OSError) as error:
            raise InvalidInput(str(error)) from None

    def _transform(self, file: Any, destination: Path, progress: Progress) -> list[str]:
        metadata = {
            key: value for key, value in (file.metadata.metadata or {}).items() if key != ARROW_SCHEMA
        }
        typed = _typed_columns(file, metadata)
        schema = file.schema_arrow
        for name, label in typed.items():
            field = schema.field(name)
            marks = {_EXTENSION_NAME: b"geoarrow.wkb", _EXTENSION_METADATA: json.dumps(label).encode()}
            schema = schema.set(
                schema.get_field_index(name), field.with_metadata((field.metadata or {}) | marks)
            )
        columns = self._columns(schema, metadata)
        schema = schema.with_metadata(metadata)

        def transform(table: Any, first_row: int) -> Any:
            for column in columns:
                table = column.transform(table, first_row)
            return table

        written = transform(pa.Table.from_batches([], schema), 0).schema
        for name in typed:
            field = written.field(name)
            marks = dict(field.metadata)
            del marks[_EXTENSION_NAME]
            kind = _WkbType(field.type, marks.pop(_EXTENSION_METADATA))
            written = written.set(written.get_field_index(name), field.with_type(kind).with_metadata(marks))

        changed = {column.name for column in columns}.union(*(column.covering() for column in columns))
        with Writer(destination, file.metadata, written, changed) as writer:
            done = 0
            for table in _batches(file, schema):
                writer.write_row_group(transform(table, done).columns)
                done += table.num_rows
                progress(done, file.metadata.num_rows)
            writer.set_metadata(_with_facts(written.metadata or {}, columns))
        # DuckDB and Polars keep the column of a covering, and drop the metadata that says whose it is.
        stale = [
            f"column '{field.name}' seems to hold boxes, but is no covering of a transformed geometry, "
            "so it keeps its values"
            for field in schema
            if _holds_boxes(field) and field.name not in changed
        ]
        return [*stale, *writer.warnings(), *(message for column in columns for message in column.warnings())]

    def _columns(self, schema: Any, metadata: dict[bytes, bytes]) -> list[_Column]:
        """Enters columns of WKB in GeoParquet's metadata if they are not there, since that is where most
        readers look for the CRS."""
        geo = _json_object(metadata.get(b"geo", b""), "the GeoParquet metadata")
        listed = geo.setdefault("columns", {})
        if not (isinstance(listed, dict) and all(isinstance(label, dict) for label in listed.values())):
            raise InvalidInput("the GeoParquet metadata does not describe each column by an object")
        marked = {
            field.name: _json_object(field.metadata.get(_EXTENSION_METADATA, b""), "the GeoArrow metadata")
            for field in schema
            if (field.metadata or {}).get(_EXTENSION_NAME, b"").startswith(b"geoarrow.")
            and not _holds_boxes(field)
        }
        names = self.names or [name for name in schema.names if name in listed or name in marked]
        if not names:
            raise InvalidInput("no column is marked as a geometry: name those that hold WKB with --columns")
        columns = []
        for name in dict.fromkeys(names):
            if name not in schema.names:
                raise InvalidInput(f"there is no column '{name}'")
            is_wkb = schema.field(name).type in (pa.binary(), pa.large_binary(), pa.binary_view())
            if not (is_wkb or name in listed or name in marked):
                raise InvalidInput(f"the column '{name}' holds {schema.field(name).type}, and not geometries")
            if is_wkb and name not in listed:
                known = {key: marked.get(name, {}).get(key) for key in ("crs", "edges")}
                listed[name] = {
                    "encoding": "WKB",
                    "geometry_types": [],
                    **known,
                    "edges": known["edges"] or "planar",
                }
                metadata[b"geo"] = json.dumps({"version": "1.1.0", "primary_column": name} | geo).encode()
            label, own = listed.get(name, {}), marked.get(name, {}).get("crs")
            # In GeoParquet a missing CRS is longitude and latitude, and only a null one is unknown.
            crs = label.get("crs", own or _DEFAULT_CRS) if name in listed else own
            columns.append(_Column(name, crs, label, self.job))
        return columns


def _with_facts(metadata: dict[bytes, bytes], columns: list[_Column]) -> dict[bytes, bytes]:
    if b"geo" not in metadata:
        return metadata
    geo = json.loads(metadata[b"geo"])
    for column in columns:
        geo["columns"].get(column.name, {}).update(column.facts())
    return metadata | {b"geo": json.dumps(geo).encode()}
