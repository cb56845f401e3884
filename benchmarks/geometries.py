"""Geometries and point clouds to UTM, beside bare arrays and the usual tools in the same run.

Usage: python benchmarks/geometries.py arrays | frames | files | growth | gpu

All but `gpu` count CPU time on one core. `arrays` also runs SedonaDB if that is installed.
"""

import functools
import importlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from layouts import UTM
from timing import Call, child_seconds, cpu_seconds, race, wall_seconds

RING = 33
PEERS = {
    ".parquet": """
import sys, geopandas
geopandas.read_parquet(sys.argv[1]).to_crs(32631).to_parquet(sys.argv[2])
""",
    ".las": """
import sys, laspy, pyproj
with laspy.open(sys.argv[1]) as reader:
    job = pyproj.Transformer.from_crs(reader.header.parse_crs(), 32631, always_xy=True)
    header = reader.header.copy()
    header.offsets, header.scales = [426000, 5427000, 0], [0.001, 0.001, 0.01]
    header.add_crs(pyproj.CRS(32631))
    with laspy.open(sys.argv[2], "w", header=header) as writer:
        for points in reader.chunk_iterator(1_000_000):
            x, y = job.transform(points.x, points.y)
            points.scales, points.offsets = header.scales, header.offsets
            points.x, points.y = x, y
            writer.write_points(points)
""",
}


def vertices(count: int, ring: int = 1) -> Any:
    """Rows of x and y: points, or closed rings of so many vertices."""
    centres = np.random.default_rng(0).uniform((0, 40), (6, 60), (count // ring, 1, 2))
    angles = np.linspace(0, 2 * np.pi, ring) % (2 * np.pi)
    return (centres + 0.001 * np.stack([np.cos(angles), np.sin(angles)], -1)).reshape(-1, 2)


def wkb(rows: Any, ring: int = 1) -> Any:
    head = [1, *np.array([1] if ring == 1 else [3, 1, ring], "<u4").view(np.uint8)]
    count = len(rows) // ring
    values = np.hstack(
        [np.tile(np.array(head, np.uint8), (count, 1)), rows.view(np.uint8).reshape(count, -1)]
    )
    offsets = np.arange(count + 1, dtype=np.int32) * values.shape[1]
    return pa.Array.from_buffers(pa.binary(), count, [None, pa.py_buffer(offsets), pa.py_buffer(values)])


def geoarrow(rows: Any, ring: int, interleaved: bool) -> Any:
    if interleaved:
        array = pa.FixedSizeListArray.from_arrays(
            rows.ravel(), type=pa.list_(pa.field("xy", pa.float64()), 2)
        )
    else:
        array = pa.StructArray.from_arrays(list(map(pa.array, rows.T.copy())), ["x", "y"])
    rings = pa.ListArray.from_arrays(np.arange(0, len(rows) + 1, ring), array)
    return pa.ListArray.from_arrays(np.arange(len(rings) + 1), rings)


def table_of(array: Any, name: str = "geoarrow.wkb") -> Any:
    marks = {"ARROW:extension:name": name, "ARROW:extension:metadata": '{"crs": "OGC:CRS84"}'}
    return pa.table([array], pa.schema([pa.field("geometry", array.type, metadata=marks)]))


def with_sedonadb(table: Any) -> Call:
    connection = importlib.import_module("sedonadb").connect()
    connection.create_data_frame(table).to_view("shapes")
    return lambda: connection.sql("SELECT ST_Transform(geometry, 'EPSG:32631') FROM shapes").to_arrow_table()


def arrays() -> None:
    # The C library reuses the memory of the smaller results, and takes fresh pages for the larger.
    for count in (RING * 2**15, RING * 2**17):
        arrays_of(count)


def arrays_of(count: int) -> None:
    points, rings = vertices(count), vertices(count, RING)
    as_points, as_polygons = table_of(wkb(points)), table_of(wkb(rings, RING))
    jobs = {
        "GeoArrow polygons, separated": table_of(geoarrow(rings, RING, False), "geoarrow.polygon"),
        "GeoArrow polygons, interleaved": table_of(geoarrow(rings, RING, True), "geoarrow.polygon"),
        "WKB polygons": as_polygons,
        "WKB points": as_points,
    }
    x, y = points.T.copy()
    calls: dict[str, Call] = {
        name: functools.partial(UTM.transform_geometry, table) for name, table in jobs.items()
    }
    times = race({"bare": lambda: UTM.transform(x, y), **calls}, cpu_seconds, 15)
    print(f"\n{count} vertices. Bare arrays: {times['bare'] / count * 1e9:.1f} ns a point")
    print("| Job | Time over bare arrays | Speed over SedonaDB |\n|---|---|---|")
    peer = {}
    if importlib.util.find_spec("sedonadb"):
        # It computes on WKB alone, so that stands for GeoArrow's polygons too.
        peer = race(
            {"points": with_sedonadb(as_points), "polygons": with_sedonadb(as_polygons)}, cpu_seconds, 3
        )
    for name in jobs:
        lead = peer.get("points" if "points" in name else "polygons", np.nan) / times[name]
        print(f"| {name} | {times[name] / times['bare']:.2f} | {lead:.1f} |")


def frames() -> None:
    geopandas, ours = map(importlib.import_module, ("geopandas", "warpsmith.geopandas"))
    print("| to_crs | Speed over GeoPandas | Share of the time in Shapely's own work |\n|---|---|---|")
    shapely = importlib.import_module("shapely")
    for name, count, ring in (("Points", 2**19, 1), ("Polygons", RING * 2**16, RING)):
        frame = geopandas.GeoDataFrame.from_arrow(table_of(wkb(vertices(count, ring), ring)))
        shapes = np.asarray(frame.geometry.array)
        kind, _, levels = shapely.to_ragged_array(shapes)

        def rebuild(shapes: Any = shapes, kind: Any = kind, levels: Any = levels) -> Any:
            rows = shapely.get_coordinates(shapes)
            return shapely.from_ragged_array(kind, rows, levels) if levels else shapely.points(rows)

        calls = {
            "ours": functools.partial(ours.to_crs, frame, 32631),
            "theirs": functools.partial(frame.to_crs, 32631),
        }
        times = race({**calls, "shapely": rebuild}, cpu_seconds, 3)
        print(f"| {name} | {times['theirs'] / times['ours']:.1f} | {times['shapely'] / times['ours']:.2f} |")


def write_parquet(path: Path, count: int, ring: int) -> None:
    """Row groups of a million vertices, with a column of numbers beside them."""
    geo = {
        "version": "1.1.0",
        "primary_column": "geometry",
        "columns": {"geometry": {"encoding": "WKB", "geometry_types": []}},
    }
    shapes = wkb(vertices(10**6, ring), ring)
    table = pa.table({"id": np.arange(len(shapes)), "geometry": shapes}, metadata={"geo": json.dumps(geo)})
    with importlib.import_module("pyarrow.parquet").ParquetWriter(path, table.schema) as writer:
        for _ in range(count // 10**6):
            writer.write_table(table)


def write_las(path: Path, count: int) -> None:
    laspy, pyproj = map(importlib.import_module, ("laspy", "pyproj"))
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.offsets, header.scales = [626000, 6878000, 0], [0.01] * 3
    header.add_crs(pyproj.CRS(2154))
    points = laspy.ScaleAwarePointRecord.zeros(10**6, header=header)
    points.X, points.Y, points.Z = np.random.default_rng(0).integers(0, 200_000, (3, 10**6))
    with laspy.open(path, "w", header=header) as writer:
        for _ in range(count // 10**6):
            writer.write_points(points)


FILES: dict[str, tuple[str, Callable[[Path, int], None]]] = {
    "GeoParquet points": ("in.parquet", functools.partial(write_parquet, ring=1)),
    "GeoParquet polygons": ("in.parquet", functools.partial(write_parquet, ring=RING)),
    "LAS": ("in.las", write_las),
}


def run(*words: object) -> int:
    """Runs a whole process, from the interpreter's start, and returns its peak memory in MB."""
    child = subprocess.Popen([sys.executable, *map(str, words)])
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"failed: {words}")
    return usage.ru_maxrss // 1024


def transform(source: Path) -> int:
    source.with_stem("out").unlink(missing_ok=True)
    return run("-m", "warpsmith", "transform", "--to", 32631, source, "-o", source.with_stem("out"))


def files() -> None:
    print("| File | Million vertices | CPU seconds | Speed over the peer |\n|---|---|---|---|")
    for (name, (file, write)), count in zip(FILES.items(), (5, 30, 30), strict=True):
        with tempfile.TemporaryDirectory() as folder:
            write(source := Path(folder, file), count * 10**6)
            ours = min(child_seconds(functools.partial(transform, source)) for _ in range(2))
            source.with_stem("out").unlink()
            theirs = child_seconds(
                functools.partial(run, "-c", PEERS[source.suffix], source, source.with_stem("out"))
            )
            print(f"| {name} | {count} | {ours:.2f} | {theirs / ours:.1f} |")


def growth() -> None:
    def note_peak(source: Path, peaks: list[int]) -> None:
        peaks.append(transform(source))

    print("| File | CPU seconds for 0, 4 and 40 million vertices | Peak MB for 4 and 40 |\n|---|---|---|")
    for name, (file, _) in FILES.items():
        times: list[float] = []
        peaks: list[int] = []
        for count in (0, 4, 40):
            with tempfile.TemporaryDirectory() as folder:
                # In a process of its own, since a child's peak starts from that of its parent.
                run(__file__, "write", name, source := Path(folder, file), count * 10**6)
                times.append(child_seconds(functools.partial(note_peak, source, peaks)))
        seconds = ", ".join(f"{each:.2f}" for each in times)
        print(f"| {name} | {seconds} | {', '.join(map(str, peaks[1:]))} |")


def gpu() -> None:
    cupy, device_arrow = map(importlib.import_module, ("cupy", "device_arrow"))
    count, repeats = RING * 2**20, 20
    rings = vertices(count, RING)
    x, y = map(cupy.asarray, rings.T.copy())
    out_x, out_y = cupy.empty(count), cupy.empty(count)

    def repeat(call: Call, wait: bool) -> None:
        """Each result is kept until the next is enqueued, as in a loop over chunks."""
        for _ in range(repeats):
            _result = call()
            if wait:
                cupy.cuda.Device().synchronize()
        cupy.cuda.Device().synchronize()

    def seconds(call: Call, wait: bool) -> float:
        return wall_seconds(lambda: repeat(call, wait)) / repeats

    calls: dict[str, Call] = {"Plain columns": lambda: UTM.transform_buffers(x, y, out_x=out_x, out_y=out_y)}
    for name, interleaved in (("separated", False), ("interleaved", True)):
        given = device_arrow.OnDevice(geoarrow(rings, RING, interleaved))
        calls[f"GeoArrow polygons, {name}"] = functools.partial(UTM.transform_geometry, given)
    queued, waited = (race(calls, functools.partial(seconds, wait=wait), 9) for wait in (False, True))
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    print("| Job | Gpt/s | Speed over plain columns | When each call is waited for |\n|---|---|---|---|")
    for name in calls:
        ratios = " | ".join(f"{times['Plain columns'] / times[name]:.3f}" for times in (queued, waited))
        print(f"| {name} | {count / queued[name] / 1e9:.1f} | {ratios} |")


if __name__ == "__main__":
    if sys.argv[1] == "write":
        FILES[sys.argv[2]][1](Path(sys.argv[3]), int(sys.argv[4]))
    elif sys.argv[1] == "gpu":
        gpu()
    else:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        {"arrays": arrays, "frames": frames, "files": files, "growth": growth}[sys.argv[1]]()
