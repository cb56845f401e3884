"""Transforms a LAS or LAZ file. The kernel reads and writes the scaled integers in the points' records."""

import copy
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import laspy
import lazrs
import numpy as np
from pyproj import CRS
from pyproj.exceptions import CRSError

from warpsmith import _las_crs
from warpsmith._command import Job
from warpsmith._errors import InvalidInput, Unsupported
from warpsmith._las_scaling import Survey
from warpsmith._options import crs_text
from warpsmith._records import Scaled
from warpsmith._transform_files import Progress

# Plain points go in chunks that stay in the cache. Compressed ones go in enough of LAZ's own for every core.
_PLAIN_CHUNK, _COMPRESSED_CHUNK = 1 << 15, 1_000_000
_FAILED = np.iinfo(np.int32).min
# What indexes the points by their position: COPC's octree, and the tiling and the quadtree of LAStools.
_INDEXES = {("copc", 1), ("copc", 1000), ("LAStools", 10), ("LAStools", 30)}
_CLASS_NAMES = ("LASF_Spec", 0)
# The bytes of two fields in the header.
_CREATION_DATE, _LEGACY_COUNT = slice(90, 94), slice(107, 111)


@dataclass(frozen=True)
class LasJob:
    job: Job
    scales: tuple[float, ...]
    """The user's for x and y, then for z, if any."""
    drop_failed: bool

    def __call__(self, source: Path, destination: Path, name: str, progress: Progress) -> list[str]:
        if not all(0 < scale < np.inf for scale in self.scales):
            raise InvalidInput("--scale takes positive numbers")
        if self.job.call_keywords["backend"] not in ("auto", "cpu"):
            raise Unsupported("LAS and LAZ take only the back ends auto and cpu")
        try:
            with laspy.open(source) as reader:
                header = reader.header
            compress = {".las": False, ".laz": True}.get(
                Path(name).suffix.lower(), header.are_points_compressed
            )
            return _Cloud(self, source, header, compress).write(destination, progress)
        except (InvalidInput, Unsupported):
            raise
        except (laspy.LaspyException, lazrs.LazrsError, ValueError) as error:
            raise InvalidInput(f"the file is damaged or truncated: {error}") from None


def _to_crs(crs: Any) -> CRS:
    """Without its epoch, for which LAS has no place."""
    text = crs_text(crs)
    name, _, epoch = text.rpartition("@")
    try:
        return CRS.from_user_input(name if name and epoch.strip().replace(".", "").isdigit() else text)
    except CRSError as error:
        raise InvalidInput(f"pyproj, which writes the header's CRS, does not know it: {error}") from None


def _check_count(header: Any, file_size: int) -> None:
    """laspy reads as many points as the header names, which a writer that was stopped has not filled in."""
    if header.are_points_compressed:
        return
    end = min(header.start_of_first_evlr if header.number_of_evlrs else file_size, file_size)
    held = max(end - header.offset_to_point_data, 0) // header.point_format.size
    if held != header.point_count:
        raise InvalidInput(
            f"the file is damaged or truncated: it holds {held} points, but its header "
            f"names {header.point_count}"
        )


def _unparsed_records(path: Path) -> Iterator[Any]:
    """The records after the header, byte for byte."""
    with path.open("rb") as file:
        file.seek(_CREATION_DATE.stop)
        header_size, _, count = struct.unpack("<HII", file.read(10))
        file.seek(header_size)
        for _ in range(count):
            user, number, size, description = struct.unpack("<2x16sHH32s", file.read(54))
            yield laspy.VLR(
                user.split(b"\0")[0].decode(), number, description.split(b"\0")[0], file.read(size)
            )


def _restore_header(source: Path, destination: Path, written: Any) -> None:
    """laspy writes today's date for none, and in LAS 1.4 zeros for the counts that older readers go by."""
    with source.open("rb") as file:
        old = file.read(_LEGACY_COUNT.stop)
    with destination.open("r+b") as file:
        file.seek(_CREATION_DATE.start)
        file.write(old[_CREATION_DATE])
        if any(old[_LEGACY_COUNT]) and written.point_count < 2**32:
            file.seek(_LEGACY_COUNT.start)
            file.write(struct.pack("<6I", written.point_count, *written.number_of_points_by_return[:5]))


class _Cloud:
    """One file on its way through the job."""

    def __init__(self, options: LasJob, path: Path, header: Any, compress: bool) -> None:
        if header.point_format.has_waveform_packet:
            raise Unsupported(f"the waveforms of point format {header.point_format.id} cannot be transformed")
        if not (np.isfinite([header.scales, header.offsets]).all() and header.scales.all()):
            raise InvalidInput("the header's scales and offsets are not finite, or a scale is 0")
        _check_count(header, path.stat().st_size)
        job = options.job
        self._options, self._path, self._header, self._compress = options, path, header, compress
        source = job.source_crs(None if job.source else _las_crs.read_crs(header), "the header")
        self._transformer = job.transformer(source)
        self._job = self._transformer.describe()
        self._warnings: list[str] = []
        self._target = self._settle_heights(_to_crs(source), _to_crs(job.target_crs()))

    def _settle_heights(self, source: CRS, target: CRS) -> CRS:
        """Decides whether z is written, and returns the CRS that the output is then in."""
        if source.is_geocentric and len(target.axis_info) == 2:
            self._axes = 3
            if target.datum == source.datum:
                return target.to_3d()
            self._warnings.append(
                "the target CRS does not say what the heights are, so they are in metres above the source's "
                "ellipsoid; to convert them, give --to a vertical CRS, as in EPSG:27700+5701"
            )
            return target
        source_has_z, target_has_z = len(source.axis_info) == 3, len(target.axis_info) == 3
        self._axes = 3 if self._job.changes_z and target_has_z else 2
        unit = source.axis_info[0].unit_conversion_factor if source.is_projected else 1
        new_unit = target.axis_info[0].unit_conversion_factor if target.is_projected else 1
        if not source_has_z and (target_has_z or abs(unit / new_unit - 1) > 1e-12):
            self._warnings.append(
                "the source CRS does not say what the heights are, so neither their unit nor their datum is "
                "converted; for that, give --from and --to a vertical CRS each, as in EPSG:2263+6360"
            )
        return target if target_has_z else _las_crs.compound(target, _las_crs.parts_of(source)[1])

    def write(self, destination: Path, progress: Progress) -> list[str]:
        # The header's box usually tells where the points will lie. If it is stale or a point fails, they must
        # all be read first.
        if not self._write(destination, self._survey_of_header(), progress):
            self._write(destination, self._survey_of_points(progress), progress, surveyed=True)
        return self._warnings

    def _chunks(self) -> Iterator[Any]:
        compressed = self._compress or self._header.are_points_compressed
        with laspy.open(self._path) as reader:
            yield from reader.chunk_iterator(_COMPRESSED_CHUNK if compressed else _PLAIN_CHUNK)

    def _new_survey(self) -> Survey:
        def transform(points: Any) -> Any:
            return self._transformer.transform(points, **self._options.job.call_keywords)

        geocentric = "geocentric" in (self._job.input.kind, self._job.output.kind)
        return Survey(transform, self._header.scales, geocentric)

    def _survey_of_header(self) -> Survey:
        survey = self._new_survey()
        axes = np.linspace(self._header.mins, self._header.maxs, 9).T
        survey.add(np.stack(np.meshgrid(axes[0], axes[1], axes[2][::8]), axis=-1).reshape(-1, 3))
        if survey.is_complete():
            survey.widen(0.01)
        return survey

    def _survey_of_points(self, progress: Progress) -> Survey:
        survey, done, failed, first = self._new_survey(), 0, 0, 0
        for points in self._chunks():
            good = survey.add(np.column_stack([points.x, points.y, points.z]))
            first = first if failed else done + int(np.argmin(good))
            failed += int((~good).sum())
            progress(done := done + len(points), self._header.point_count)
        message = f"{failed} of {done} points could not be transformed; the first is point {first}"
        if failed and not self._options.drop_failed:
            raise InvalidInput(f"{message}. LAS cannot mark them: --drop-failed leaves them out")
        if failed:
            self._warnings.append(f"{message}. They are left out")
        return survey

    def _write(self, destination: Path, survey: Survey, progress: Progress, surveyed: bool = False) -> bool:
        """Returns False as soon as a survey that is only a guess proves wrong."""
        header, evlrs, warnings = self._new_header()
        axes = self._axes
        try:
            if survey.is_complete():
                header.scales[:axes], header.offsets[:axes] = survey.scaling(axes, self._options.scales)
            elif not surveyed:
                return False
        except InvalidInput:
            if surveyed:
                raise
            return False

        low, high = np.full(3, np.inf), np.full(3, -np.inf)
        done = 0
        with laspy.open(
            destination, "w", header=header, do_compress=self._compress, encoding_errors="ignore"
        ) as writer:
            # laspy's writer would work out again from every record what the input's header already says.
            writer.header.vlrs[: len(header.vlrs)] = header.vlrs
            for name in ("point_count", "number_of_points_by_return", "min_gps_time", "max_gps_time"):
                setattr(writer.header, name, getattr(header, name))
            for points in self._chunks():
                progress(done := done + len(points), header.point_count)
                self._transform_in_place(points.array, header)
                if surveyed:
                    points = self._without_failed(points, writer.header)
                if not len(points):
                    continue
                ends = np.array([(points.array[name].min(), points.array[name].max()) for name in "XYZ"]).T
                box = np.sort(ends * header.scales + header.offsets, axis=0)
                outside = (box[0] < survey.low) | (box[1] > survey.high) | (ends[0] == _FAILED)
                if outside[:axes].any() and not surveyed:
                    return False
                low, high = np.minimum(low, box[0]), np.maximum(high, box[1])
                writer.point_writer.write_points(points)
            writer.header.mins, writer.header.maxs = low, high
            if evlrs:
                writer.write_evlrs(evlrs)
        _restore_header(self._path, destination, writer.header)
        self._warnings += warnings
        return True

    def _transform_in_place(self, records: Any, header: Any) -> None:
        def columns(scaling: Any, count: int) -> list[Scaled]:
            return [
                Scaled(records["XYZ"[axis]], scaling.scales[axis], scaling.offsets[axis])
                for axis in range(count)
            ]

        keywords = {
            name: value for name, value in self._options.job.call_keywords.items() if name != "backend"
        }
        inputs = columns(self._header, 3 if self._job.reads_z or self._axes == 3 else 2)
        outputs: dict[str, Any] = dict(
            zip(("out_x", "out_y", "out_z"), columns(header, self._axes), strict=False)
        )
        self._transformer.transform_buffers(*inputs, **(outputs | keywords))

    @staticmethod
    def _without_failed(points: Any, header: Any) -> Any:
        failed = points.array["X"] == _FAILED
        returns = np.bincount(np.asarray(points.return_number)[failed], minlength=16)[1:16]
        counts = header.number_of_points_by_return
        counts -= np.minimum(counts, returns.astype(counts.dtype))
        header.point_count -= int(failed.sum())
        return laspy.PackedPointRecord(points.array[~failed], points.point_format)

    def _new_header(self) -> tuple[Any, Any, list[str]]:
        """With its extended records, and warnings."""
        header = copy.deepcopy(self._header)
        evlrs = header.evlrs or laspy.vlrs.vlrlist.VLRList()
        indexed = any((record.user_id, record.record_id) in _INDEXES for record in (*header.vlrs, *evlrs))
        for records in (header.vlrs, evlrs):
            records[:] = [
                record
                for record in records
                if not _las_crs.holds_crs(record)
                and (record.user_id, record.record_id) not in _INDEXES
                and record.user_id != "laszip encoded"
            ]
        # laspy keeps only the letters, digits and blanks in the names of classes.
        names = (one for one in _unparsed_records(self._path) if (one.user_id, one.record_id) == _CLASS_NAMES)
        header.vlrs[:] = [
            next(names) if (one.user_id, one.record_id) == _CLASS_NAMES else one for one in header.vlrs
        ]
        # laspy does not write version 1.0, whose layout 1.1 shares.
        header.version = max(header.version, laspy.header.Version(1, 1))
        warnings = _las_crs.write_crs(header, self._target)
        if indexed:
            warnings.append(
                "the spatial index does not hold in the new CRS, so the output has none and is not COPC"
            )
        return header, evlrs, warnings
