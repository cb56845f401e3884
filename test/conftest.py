"""Fixtures that every pytest suite shares."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WARPSMITH_BUILD_DIR", ROOT / "build"))
os.environ.setdefault("WARPSMITH_CACHE_DIR", str(BUILD / "test-cache"))
sys.path.append(str(BUILD / "python"))
os.environ["WARPSMITH_QUALIFICATION_DIR"] = str(BUILD / "no-qualifications")


def links_current_proj():
    """A bundle for a GPU machine has no CMake files, and comes from the default toolchain."""
    if not (cache := BUILD / "CMakeCache.txt").exists():
        return True
    header = Path(re.search(r"^PROJ_INCLUDE_DIR:\w+=(.*)", cache.read_text(), re.M)[1]) / "proj.h"
    version = re.findall(r"#define PROJ_VERSION_(?:MAJOR|MINOR) (\d+)", header.read_text())
    return tuple(map(int, version)) >= (9, 9)


def pytest_runtest_setup(item):
    if item.get_closest_marker("default_toolchain") and not links_current_proj():
        pytest.skip("needs the default toolchain's PROJ, pyproj, GDAL or LLVM")


@pytest.fixture(scope="session")
def is_current():
    return links_current_proj()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def ptxas_path(build):
    return Path(re.search(r"^WARPSMITH_PTXAS:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[1])


@pytest.fixture(scope="session")
def cli():
    """Runs `warpsmith ARGS…` and checks its exit status."""

    def run(*args, stdin="", status=0, **options):
        result = subprocess.run(
            [BUILD / "bin/warpsmith", *map(str, args)],
            input=stdin,
            capture_output=True,
            text=isinstance(stdin, str),
            check=False,
            **options,
        )
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def command():
    """The same for the installed command, whose subcommands for files are written in Python."""

    def run(*args, status=0):
        environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
        words = [sys.executable, "-m", "warpsmith", *map(str, args)]
        result = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return result

    return run
