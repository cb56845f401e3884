"""Each way of installing Warpsmith, used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyproj
import pytest

PARIS = pytest.approx([426857.98771728, 5427937.52346492], rel=0, abs=1e-6)
MAIN_JOB = ("transform", "--from", "EPSG:4326", "--to", "EPSG:32631")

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
    assert not [path for path in moved.rglob("*.cmake") if str(root) in path.read_text()]


def test_a_project_builds_against_the_archive(build, root, tmp_path, elsewhere):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path / "packed")
    (archive,) = (tmp_path / "packed").glob("*.tar.gz")
    run("tar", "-xf", archive, "-C", tmp_path)
    (prefix,) = tmp_path.glob("warpsmith-*")
    check_program(elsewhere, prefix / "bin/warpsmith")

    project = shutil.copytree(root / "examples/outside_project", tmp_path / "project")
    run("cmake", "-G", "Ninja", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project / "build")
    there, back, kernel = elsewhere(project / "build/outside_project").split("\n", 2)
    assert [float(cell) for cell in there.split()[-2:]] == PARIS
    assert back.endswith("2.000000000 49.000000000")
    assert ".entry to_kilometres" in kernel
    ptxas = re.search(r"^WARPSMITH_PTXAS:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)[1]
    (tmp_path / "kernel.ptx").write_text(kernel)
    elsewhere(ptxas, "-arch=sm_80", "kernel.ptx")


def test_the_wheel_stands_alone(root, tmp_path, elsewhere):
    run(root / "dev", "wheel", tmp_path / "dist")
    (wheel,) = (tmp_path / "dist").glob("*manylinux*.whl")
    python = install_python(tmp_path / "environment", wheel, f"pyproj=={pyproj.__version__}")

    # With PROJ_DATA naming an empty folder, the system's database is out of reach.
    (tmp_path / "empty").mkdir()
    no_database = {"PROJ_DATA": str(tmp_path / "empty")}
    check_program(elsewhere, python.with_name("warpsmith"), **no_database)
    for order in (["warpsmith"], ["warpsmith", "pyproj"], ["pyproj", "warpsmith"]):
        cache = str(tmp_path / "-".join(order))
        output = elsewhere(python, "-c", USE_THE_PACKAGE, *order, WARPSMITH_CACHE_DIR=cache, **no_database)
        points, mapped = json.loads(output)
        assert points == [PARIS] * len(order)
        foreign = [Path(path).name for path in mapped if not path.startswith(str(tmp_path))]
        assert not [
            name for name in foreign if re.search("warpsmith|proj|LLVM|nvvm|cudart|tbb|tiff|fmt", name)
        ]


@pytest.mark.skipif(
    not os.environ.get("WARPSMITH_TEST_GIT_INSTALL"), reason="set WARPSMITH_TEST_GIT_INSTALL=1"
)
def test_pip_installs_from_git(root, tmp_path, elsewhere):
    # The default build's compiler name and flags, so that ccache has most objects.
    environment = {"CXX": "c++", "SKBUILD_CMAKE_DEFINE": "WARPSMITH_WERROR=ON"} | dict(os.environ)
    python = install_python(tmp_path / "environment", f"git+file://{root}", env=environment, cwd=tmp_path)
    check_program(elsewhere, python.with_name("warpsmith"))
    assert json.loads(elsewhere(python, "-c", USE_THE_PACKAGE, "warpsmith"))[0] == [PARIS]
