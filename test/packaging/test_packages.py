"""Each way of installing Warpsmith, used from outside the checkout."""

import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pyproj
import pytest

PARIS = pytest.approx([426857.98771728, 5427937.52346492], rel=0, abs=1e-6)
MAIN_JOB = ("transform", "--from", "EPSG:4326", "--to", "EPSG:32631")
SHIFTS = struct.pack("<2f", 0, math.radians(1 / 3600)) * 4

USE_THE_PACKAGE = """
import importlib, json, sys
modules = {name: importlib.import_module(name) for name in sys.argv[1:]}
points = [one.Transformer.from_crs(4326, 32631, always_xy=True).transform(2, 49) for one in modules.values()]
assert ".entry" in modules["warpsmith"].Transformer.from_crs(4326, 2154).ptx()
print(json.dumps([points, sorted({line.split()[-1] for line in open("/proc/self/maps") if "/" in line})]))
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def elsewhere(tmp_path):
    """Runs a command with nothing of the developer's environment, and an empty cache."""
    environment = {"PATH": os.defpath, "HOME": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    return lambda *command, stdin="", **variables: run(
        *command, input=stdin, cwd=tmp_path, env=environment | variables
    )


def check_program(elsewhere, program, **variables):
    assert [float(cell) for cell in elsewhere(program, *MAIN_JOB, stdin="2 49", **variables).split()] == PARIS


def install_python(folder, *requirements, **options):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        folder / "bin/python",
        "install",
        "--no-compile",
        *requirements,
        **options,
    )
    return folder / "bin/python"


def test_cmake_install(build, root, tmp_path, elsewhere):
    prefix = tmp_path / "prefix"
    run("cmake", "--install", build, "--prefix", prefix)
    moved = prefix.rename(tmp_path / "moved")
    check_program(elsewhere, moved / "bin/warpsmith")
    assert str(moved) in elsewhere("ldd", moved / "bin/warpsmith")
    for path in moved.rglob("*.cmake"):
        assert str(root) not in path.read_text().replace(sys.prefix, "")


def test_a_project_builds_against_the_archive(build, root, tmp_path, elsewhere):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path / "packed")
    (archive,) = (tmp_path / "packed").glob("*.tar.gz")
    run("tar", "-xf", archive, "-C", tmp_path)
    (prefix,) = tmp_path.glob("warpsmith-*")
    check_program(elsewhere, prefix / "bin/warpsmith")

    project = shutil.copytree(root / "examples/outside_project", tmp_path / "project")
    # The system's own compiler if it has one, as a user would take, though it may be older than ours.
    tools = {"PATH": os.pathsep.join([os.defpath, os.environ["PATH"]])}
    elsewhere(
        "cmake", "-G", "Ninja", "-S", project, "-B", "outside", f"-DCMAKE_PREFIX_PATH={prefix}", **tools
    )
    elsewhere("cmake", "--build", "outside", **tools)
    there, back, kernel = elsewhere(tmp_path / "outside/outside_project").split("\n", 2)
    assert [float(cell) for cell in there.split()[-2:]] == PARIS
    assert back.endswith("2.000000000 49.000000000")
    assert ".entry to_kilometres" in kernel
    ptxas = re.search(r"^WARPSMITH_PTXAS:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    (tmp_path / "kernel.ptx").write_text(kernel)
    elsewhere(ptxas, "-arch=sm_80", "kernel.ptx")


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    if not Path(sys.prefix, "conda-meta").exists():
        pytest.skip("wheels need the conda toolchain")
    folder = tmp_path_factory.mktemp("dist")
    run(root / "dev", "wheel", folder, env=os.environ | {"WARPSMITH_WHEELS": "3.12"})
    (wheel,) = folder.glob("*-cp312-abi3-manylinux_2_28_*.whl")
    return wheel


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    return install_python(tmp_path_factory.mktemp("environment"), wheel, f"pyproj=={pyproj.__version__}")


def test_the_wheel_declares_what_it_holds(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata, notices = (
            archive.read(next(name for name in names if name.endswith(end))).decode()
            for end in ("/METADATA", "/THIRD-PARTY-NOTICES.txt")
        )
    libraries = {match[1] for name in names if (match := re.match(r"warpsmith\.libs/lib(\w+)-", name))}
    assert {"proj", "tiff"} <= libraries
    assert not libraries & {"jbig", "quadmath", "iconv", "curl", "ssl", "icuuc"}
    listed = notices.partition("=====")[0].lower()
    for library in libraries - {"warpsmith_stand_ins"}:
        assert {"sharpyuv": "webp", "sqlite3": "sqlite"}.get(library, library.lower()) in listed
    for words in ("LLVM Exceptions", "Mozilla Public License", "libdevice.10.bc", "Wenzel Jakob"):
        assert words in notices
    terms = re.search(r"^License-Expression: (.*)", metadata, re.MULTILINE)[1].split(" AND ")
    assert {"Apache-2.0", "LicenseRef-NVIDIA-Proprietary", "MPL-2.0", "IJG"} <= set(terms)
    assert not [term for term in terms if "GPL" in term]


@pytest.mark.parametrize(
    "place", ["share/proj", "lib/python3.12/site-packages/pyproj/proj_dir/share/proj", "~"]
)
def test_the_wheel_finds_the_grids_that_a_user_has(python, place, tmp_path, elsewhere):
    folder = tmp_path / ".local/share/proj" if place == "~" else python.parents[1] / place
    folder.mkdir(parents=True, exist_ok=True)
    # Under the name of the British grid, a shift of 1 second of arc to the north wherever it reaches.
    grid = folder / "OSTN15_NTv2_OSGBtoETRS.gsb"
    grid.write_bytes(struct.pack("<16s80x4d2i24x", b"CTABLE V2", -0.2, 0.8, 0.3, 0.3, 2, 2) + SHIFTS)
    job = ("transform", "--from", "EPSG:4277", "--to", "EPSG:4258")
    call = "import warpsmith; print(*warpsmith.Transformer.from_crs(4277, 4258).transform(-1, 52))"
    outputs = [elsewhere(python.with_name("warpsmith"), *job, stdin="-1 52"), elsewhere(python, "-c", call)]
    grid.unlink()
    for output in outputs:
        assert [float(cell) for cell in output.split()] == pytest.approx([-1, 52 + 1 / 3600], rel=0, abs=1e-9)


def test_the_wheel_stands_alone(python, tmp_path, elsewhere):
    # With PROJ_DATA naming an empty folder, the system's database is out of reach.
    (tmp_path / "empty").mkdir()
    no_database = {"PROJ_DATA": str(tmp_path / "empty")}
    check_program(elsewhere, python.with_name("warpsmith"), **no_database)
    for order in (["warpsmith"], ["warpsmith", "pyproj"], ["pyproj", "warpsmith"]):
        cache = str(tmp_path / "-".join(order))
        output = elsewhere(python, "-c", USE_THE_PACKAGE, *order, WARPSMITH_CACHE_DIR=cache, **no_database)
        points, mapped = json.loads(output)
        assert points == [PARIS] * len(order)
        foreign = [Path(path).name for path in mapped if not path.startswith(str(tmp_path.parent))]
        assert not [
            name for name in foreign if re.search("warpsmith|proj|LLVM|nvvm|cudart|tbb|tiff|fmt", name)
        ]


@pytest.mark.skipif(
    not os.environ.get("WARPSMITH_TEST_GIT_INSTALL"), reason="set WARPSMITH_TEST_GIT_INSTALL=1"
)
def test_pip_installs_from_git(root, tmp_path, elsewhere):
    # The default build's libraries and flags, so that ccache has most objects.
    environment = os.environ | {
        "CMAKE_PREFIX_PATH": sys.prefix,
        "SKBUILD_CMAKE_DEFINE": "WARPSMITH_WERROR=ON",
    }
    python = install_python(tmp_path / "environment", f"git+file://{root}", env=environment, cwd=tmp_path)
    check_program(elsewhere, python.with_name("warpsmith"))
    assert json.loads(elsewhere(python, "-c", USE_THE_PACKAGE, "warpsmith"))[0] == [PARIS]
