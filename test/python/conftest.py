"""The built package, and a Transformer with pyproj's twin of it."""

import os
import subprocess
import sys

import pyproj
import pytest

import warpsmith


@pytest.fixture(scope="session")
def utm():
    return warpsmith.Transformer.from_crs(4326, 32631)


@pytest.fixture(scope="session")
def oracle():
    return pyproj.Transformer.from_crs(4326, 32631, always_xy=True)


@pytest.fixture(scope="session")
def run_python():
    """Runs a script in a fresh interpreter that finds the same packages, and returns what it prints."""

    def run(script):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        result = subprocess.run(
            [sys.executable, "-c", script],
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run
