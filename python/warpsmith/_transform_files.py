"""`warpsmith transform` for GeoParquet, LAS and LAZ: one file, or a folder of them on Dask."""

import argparse
import functools
import itertools
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

from warpsmith import _command
from warpsmith._errors import InvalidInput, Unsupported

# By the bytes that a file begins with. An encrypted Parquet file has its own.
_EXTRAS = {b"PAR1": "parquet", b"PARE": "parquet", b"LASF": "las"}
_MODULES = {"parquet": ("pyarrow",), "las": ("laspy", "lazrs", "pyproj")}
_SUFFIXES = {"parquet": (".parquet", ".geoparquet", ".parq", ".pq"), "las": (".las", ".laz")}
# The options that no value follows.
_FLAGS = {"--inverse", "--authority-axes", "--no-ballpark", "--only-best", "--force-over", "--drop-failed"}
_FLAGS |= {"-v", "--verbose", "-h", "--help", "--"}


class FileJob(Protocol):
    """Transforms files of one format, from any thread."""

    def __call__(self, source: Path, destination: Path, name: str, progress: "Progress") -> list[str]:
        """Writes `destination`, which will be called `name`. Returns its warnings."""


Progress = Callable[[int, int], object]
"""Takes how many rows or points are done, and their total."""


def _format_of(path: Path) -> str | None:
    # A pipe cannot be read twice.
    if path.exists() and not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(8)
    # A table may well begin with these letters, but no control character follows them there.
    return _EXTRAS.get(start[:4]) if re.search(rb"[\x00-\x08\x0e-\x1f]", start) else None


def _format_by_name(path: Path) -> str | None:
    return next((extra for extra, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes), None)


def names_such_input(words: Sequence[str]) -> bool:
    """Whether the input among the subcommand's words is a folder, or a Parquet, LAS or LAZ file."""
    return any(
        os.path.isdir(word)
        or (_format_of(Path(word)) if os.access(word, os.R_OK) else _format_by_name(Path(word)))
        for before, word in itertools.pairwise(["", *words])
        if not before.startswith("-") or "=" in before or before in _FLAGS
    )


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _command.Parser("transform", "Reproject a GeoParquet, LAS or LAZ file, or a folder of them")
    add = parser.add_argument
    add("input", type=Path, help="A file, or a folder that is searched to any depth")
    add("-o", "--output", type=Path, required=True, help="Written only if all goes well")
    add(
        "--columns",
        help="GeoParquet: the geometry columns to transform, as in geometry,centre; by default all",
    )
    parser.add_numbers(
        "--scale", 2, "LAS: the resolution of x and y, then perhaps that of z, in the target's units"
    )
    add("--drop-failed", action="store_true", help="LAS: leave out the points that cannot be transformed")
    add("-v", "--verbose", action="store_true", help="Say how many files were written")
    return parser.parse(words)


def _job_for(extra: str, given: argparse.Namespace) -> FileJob:
    _command.require(extra, *_MODULES[extra], "tqdm")
    job = _command.Job.of(given)
    job.target_crs()
    if extra == "parquet":
        if given.scale or given.drop_failed:
            raise InvalidInput("--scale and --drop-failed are for LAS and LAZ")
        from warpsmith._geoparquet import ParquetJob

        return ParquetJob(job, given.columns.split(",") if given.columns else [])
    if given.columns:
        raise InvalidInput("--columns is not for LAS and LAZ")
    from warpsmith._las import LasJob

    return LasJob(job, given.scale or (), given.drop_failed)


def _run(job: FileJob, source: Path, destination: Path, name: str, progress: Progress) -> list[str]:
    """Names the file in whatever is said about it."""
    try:
        return [f"{source}: {message}" for message in job(source, destination, name, progress)]
    except (InvalidInput, Unsupported) as error:
        raise type(error)(f"{source}: {error}") from None


def _transform_file(given: argparse.Namespace) -> tuple[int, list[str]]:
    extra = _format_of(given.input)
    if extra is None:
        raise InvalidInput(f"{given.input} is neither a Parquet, a LAS nor a LAZ file")
    others = {".csv", ".tsv", ".txt", ".npy", ".gpkg", ".shp", ".geojson", ".tif"}.union(*_SUFFIXES.values())
    if given.output.suffix.lower() in others.difference(_SUFFIXES[extra]) or str(given.output) == "-":
        raise Unsupported(f"the output has the input's format, so name it like out{_SUFFIXES[extra][0]}")
    job = _job_for(extra, given)
    unit = "rows" if extra == "parquet" else "points"
    with _command.published(given.output) as part, _command.progress_bar(0, unit) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return 1, _run(job, given.input, part, given.output.name, progress)


def _find_files(folder: Path) -> tuple[dict[Path, str], list[Path]]:
    """The files to transform, with their formats, and all others."""

    def refuse(error: OSError) -> None:
        raise error

    found, others = {}, []
    for parent, _, names in sorted(os.walk(folder, onerror=refuse, followlinks=True)):
        for path in (Path(parent, name) for name in sorted(names)):
            # Such names are those of summaries, checksums and logs, which would describe the old files.
            hidden = any(part.startswith(("_", ".")) for part in path.relative_to(folder).parts)
            # A damaged file must be refused, and not passed over.
            if not hidden and (extra := _format_of(path) or _format_by_name(path)):
                found[path] = extra
            else:
                others.append(path)
    return found, others


def _ignore_progress(done: int, total: int) -> None:
    pass


def _transform_folder(given: argparse.Namespace) -> tuple[int, list[str]]:
    files, others = _find_files(given.input)
    if not files:
        raise InvalidInput(f"the folder {given.input} holds no Parquet, LAS or LAZ file")
    jobs = {extra: _job_for(extra, given) for extra in set(files.values())}
    _command.require(min(jobs), "dask")
    import dask
    from dask.base import compute
    from dask.callbacks import Callback
    from dask.delayed import delayed
    from dask.system import CPU_COUNT

    with (
        _command.published(given.output, folder=True) as part,
        _command.progress_bar(len(files), "files") as bar,
        Callback(posttask=lambda *_: bar.update()),
        # Leaving this waits for the files that are being written, which can then be removed.
        ThreadPoolExecutor(dask.config.get("num_workers", None) or CPU_COUNT) as pool,
    ):
        tasks: list[Any] = []
        for source, extra in files.items():
            destination = part / source.relative_to(given.input)
            destination.parent.mkdir(parents=True, exist_ok=True)
            work = functools.partial(_run, jobs[extra], source, destination, source.name, _ignore_progress)
            tasks.append(delayed(work)())
        messages = list(itertools.chain.from_iterable(compute(*tasks, scheduler="threads", pool=pool)))
    if others:
        messages.append(f"other files are not copied: {len(others)}, such as {others[0]}")
    return len(files), messages


def main(words: Sequence[str]) -> None:
    given = _parse(words)
    count, messages = _transform_folder(given) if given.input.is_dir() else _transform_file(given)
    for message in messages:
        _command.warn(message)
    if given.verbose:
        _command.say(f"{count} {'file' if count == 1 else 'files'} written")
