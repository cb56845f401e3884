"""Drives any build of libproj through ctypes, so that the oracle need not be the one we link.

Import nothing compiled from C++ before this loads the library: a newer PROJ may need its own libstdc++.
"""

import ctypes
import importlib
import math
import os
import re
import sys
from pathlib import Path

POINTER = ctypes.c_void_p
TEXT = ctypes.c_char_p
INT = ctypes.c_int
SIZE = ctypes.c_size_t
DOUBLE = ctypes.POINTER(ctypes.c_double)

SIGNATURES = {
    "proj_context_create": (POINTER, []),
    "proj_context_set_database_path": (INT, [POINTER, TEXT, POINTER, POINTER]),
    "proj_log_level": (INT, [POINTER, INT]),
    "proj_create": (POINTER, [POINTER, TEXT]),
    "proj_destroy": (POINTER, [POINTER]),
    "proj_get_codes_from_database": (ctypes.POINTER(TEXT), [POINTER, TEXT, INT, INT]),
    "proj_crs_get_geodetic_crs": (POINTER, [POINTER, POINTER]),
    "proj_create_crs_to_crs_from_pj": (POINTER, [POINTER] * 5),
    "proj_normalize_for_visualization": (POINTER, [POINTER, POINTER]),
    "proj_as_proj_string": (TEXT, [POINTER, POINTER, INT, POINTER]),
    "proj_get_area_of_use": (INT, [POINTER, POINTER, DOUBLE, DOUBLE, DOUBLE, DOUBLE, POINTER]),
    "proj_get_prime_meridian": (POINTER, [POINTER, POINTER]),
    "proj_prime_meridian_get_parameters": (INT, [POINTER, POINTER, DOUBLE, DOUBLE, POINTER]),
    "proj_angular_input": (INT, [POINTER, INT]),
    "proj_angular_output": (INT, [POINTER, INT]),
    "proj_trans_generic": (SIZE, [POINTER, INT] + [POINTER, SIZE, SIZE] * 4),
}
PROJECTED_CRS = 15
PROJ_5_STRING = 0


class Info(ctypes.Structure):
    _fields_ = (
        *((name, INT) for name in ("major", "minor", "patch")),
        *((name, POINTER) for name in ("release", "version", "searchpath", "paths", "path_count")),
    )


class Proj:
    """The PROJ installed under WARPSMITH_PROJ_PREFIX, else that of a conda environment, else pyproj's."""

    def __init__(self):
        prefix = os.environ.get("WARPSMITH_PROJ_PREFIX", sys.prefix)
        if prefix != sys.prefix or Path(prefix, "lib/libproj.so").exists():
            library, data = f"{prefix}/lib/libproj.so", f"{prefix}/share/proj"
        else:
            # Importing it loads the libraries that its PROJ needs.
            package = Path(importlib.import_module("pyproj").__file__).parent
            library = str(next(package.parent.glob("pyproj.libs/libproj*")))
            data = package / "proj_dir/share/proj"
        self.c = ctypes.CDLL(library)
        for name, (result, arguments) in SIGNATURES.items():
            function = getattr(self.c, name)
            function.restype, function.argtypes = result, arguments
        self.c.proj_info.restype = Info
        info = self.c.proj_info()
        self.version = (info.major, info.minor, info.patch)
        self.context = self.c.proj_context_create()
        self.c.proj_log_level(self.context, 0)
        assert self.c.proj_context_set_database_path(self.context, f"{data}/proj.db".encode(), None, None)

    def projected_codes(self, authority):
        codes = self.c.proj_get_codes_from_database(self.context, authority.encode(), PROJECTED_CRS, False)
        result = []
        while codes[len(result)]:
            result.append(f"{authority}:{codes[len(result)].decode()}")
        return sorted(result)

    def describe(self, code):
        """The pipeline from the CRS's own geodetic CRS, or None, and the area of use in degrees from that
        CRS's prime meridian."""
        c, context = self.c, self.context
        crs = c.proj_create(context, code.encode())
        base = c.proj_crs_get_geodetic_crs(context, crs)
        operation = c.proj_create_crs_to_crs_from_pj(context, base, crs, None, None)
        text = operation and c.proj_as_proj_string(context, operation, PROJ_5_STRING, None)
        west, south, east, north = (ctypes.c_double(edge) for edge in (-180, -90, 180, 90))
        c.proj_get_area_of_use(context, crs, west, south, east, north, None)
        meridian = c.proj_get_prime_meridian(context, base)
        longitude, radians = ctypes.c_double(), ctypes.c_double()
        c.proj_prime_meridian_get_parameters(context, meridian, longitude, radians, None)
        offset = math.degrees(longitude.value * radians.value)
        for item in (meridian, operation, base, crs):
            c.proj_destroy(item)
        width = east.value - west.value + (360 if east.value < west.value else 0)
        area = (west.value - offset, south.value, west.value - offset + width, north.value)
        return (text.decode() if text else None), area

    def transform(self, pipeline, points, inverse=False):
        """Rows of x and y, in degrees where an end is angular. None if PROJ refuses the pipeline."""
        operation = self.c.proj_create(self.context, pipeline.encode())
        if not operation:
            return None
        direction = -1 if inverse else 1
        into = math.radians if self.c.proj_angular_input(operation, direction) else float
        out_of = math.degrees if self.c.proj_angular_output(operation, direction) else float
        count = len(points)
        x, y = ((ctypes.c_double * count)(*(into(point[i]) for point in points)) for i in (0, 1))
        self.c.proj_trans_generic(operation, direction, x, 8, count, y, 8, count, None, 0, 0, None, 0, 0)
        self.c.proj_destroy(operation)
        return [(out_of(a), out_of(b)) for a, b in zip(x, y, strict=True)]


def has_changed_maths(pipeline):
    """Whether only PROJ 9.9 or later can be the oracle: earlier ones lack tmerczoned, the ellipsoidal eqc,
    exact authalic inverses, or convergence near the poles of a pseudocylindrical."""
    return bool(re.search(r"proj=(eqc|aea|laea|cea|eqearth|moll|eck4|igh|igh_o|tmerczoned)\b", pipeline))


def separation(a, b, latitude_first, radius):
    """Metres between two nearby points in degrees."""
    (lon_a, lat_a), (lon_b, lat_b) = (point[::-1] if latitude_first else point for point in (a, b))
    if not math.isfinite(lon_a + lat_a + lon_b + lat_b):
        return math.inf
    east = math.remainder(lon_a - lon_b, 360) * math.cos(math.radians(lat_a))
    return radius * math.radians(math.hypot(east, lat_a - lat_b))


def comparison(proj, pipeline, points, units=(1, 1), rounding=1e-6):
    """The lines of two gie operations, forward and inverse, that expect PROJ's results to `rounding` metres.

    Where PROJ's own round trip misses by as much (within 1%), the inverse may differ from it by the miss and
    `rounding` more; where it fails or misses by a kilometre, it is no oracle. `units` are the metres in
    a unit of each result.
    """
    projected = proj.transform(pipeline, points)
    returned = proj.transform(pipeline, projected, inverse=True)
    if re.search(r"\+proj=wag7\b|\+proj=hammer .*\+M=", pipeline):
        # PROJ has no inverse of these, or a wrong one.
        returned = points
    axis = re.search(r"\+[aR]=(\S+)", pipeline)
    radius = float(axis[1]) if axis else 6_378_137
    latitude_first = pipeline.startswith("+proj=pipeline +step +proj=axisswap")
    forward, inverse = [f"operation {pipeline}"], [f"operation {pipeline}", "direction inverse"]

    def check(given, expected, tolerance):
        result = "{!r} {!r}".format(*expected) if math.isfinite(sum(expected)) else "failure"
        return [f"tolerance {tolerance!r} m", "accept {!r} {!r}".format(*given), f"expect {result}"]

    for point, there, back in zip(points, projected, returned, strict=True):
        forward += check(point, there, rounding / units[0])
        miss = separation(point, back, latitude_first, radius)
        if miss < 1000:
            inverse += check(there, back, (rounding + (miss if miss > 0.99e-6 else 0)) / units[1])
    return forward, inverse
