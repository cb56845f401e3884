"""The folders depend on each other in one order, and each outside library stays behind its own folder."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
# A folder may include those before it.
LIBRARY = [
    "include",
    "base",
    "registry",
    "ir",
    *(f"emit/{name}" for name in ("trace", "math", "precision", "codegen", "builder", "entry")),
    *(f"projections/{name}" for name in ("math", "step", "grids", "datum", "families")),
    *(f"projections/{name}" for name in ("pipeline", "select", "guarded", "fit", "body")),
    *(f"runtime/{name}" for name in ("cache", "crs", "strategy", "executor", "cpu", "cuda", "fingerprint")),
    "runtime",
    "geometry",
    "raster",
]
PROGRAMS = {
    "tools/audit": ("include", "base", "registry", "ir"),
    "tools": ("include", "base"),
    "python": ("include", "base"),
    "examples": ("include",),
}
OUTSIDE = {
    "llvm/": ("emit/codegen", "emit/builder", "emit/entry", "tools/audit"),
    "clang/": ("tools/audit",),
    "cuda.h": ("runtime/cuda",),
    "proj.h": ("runtime/crs", "tools"),
    "tiffio.h": ("projections/grids",),
    "nanobind/": ("python",),
}


def folder_of(path):
    """The longest listed folder that holds the path."""
    holders = [folder for folder in (*LIBRARY, *PROGRAMS) if path.startswith(f"{folder}/")]
    return max(holders, key=len, default=None)


def includes():
    for top in {folder.split("/")[0] for folder in (*LIBRARY, *PROGRAMS)}:
        for path in (ROOT / top).rglob("*"):
            if path.suffix in (".cpp", ".h", ".inc"):
                for name in re.findall(r'^#include [<"](.*)[>"]', path.read_text(), re.MULTILINE):
                    yield path.relative_to(ROOT).as_posix(), name


def is_allowed(source, name):
    own = folder_of(source)
    for prefix, folders in OUTSIDE.items():
        if name.startswith(prefix):
            return own in folders
    other = folder_of(f"include/{name}" if name.startswith("warpsmith/") else name)
    if other in (None, own):
        return own is not None
    if own in PROGRAMS:
        return other in PROGRAMS[own]
    # The tree of PTX is for tools: nothing that makes kernels reads it.
    return own in LIBRARY and other in LIBRARY[: LIBRARY.index(own)] and other != "ir"


def test_includes_run_downwards():
    assert [f"{source}: {name}" for source, name in includes() if not is_allowed(source, name)] == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("emit/trace/real.cpp", "emit/math/math.h"),
        ("emit/builder/module.cpp", "ir/tree.h"),
        ("include/warpsmith/body.h", "emit/trace/body.h"),
        ("projections/loose.cpp", "vector"),
        ("projections/fit/fit.cpp", "llvm/IR/Module.h"),
        ("tools/cli/emit.cpp", "runtime/transformer_state.h"),
    ],
)
def test_a_wrong_include_is_noticed(source, name):
    assert not is_allowed(source, name)


def test_the_library_exports_only_what_its_headers_declare(build):
    library = build / "lib/libwarpsmith.so"
    assert "Library soname: [libwarpsmith.so.0]" in subprocess.check_output(
        ["readelf", "-d", library], text=True
    )
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", "-j", library], text=True).splitlines()
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.h"))
    declared = set(re.findall(r"\w+", re.sub(r"//.*", "", headers)))
    private = re.compile(r"warpsmith::(emit|projections|runtime|registry)::|::(State|Access)::")

    def is_public(symbol):
        name = re.search(r"warpsmith::[\w:]+", symbol)
        return name and set(name[0].split("::")) - {""} <= declared and not private.search(name[0])

    assert len(symbols) > 200
    assert [symbol for symbol in symbols if not is_public(symbol)] == []
