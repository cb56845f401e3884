"""Fixtures of the warpsmith-audit tests."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# Most tests leave out CUDA's headers, which take Clang a second to read.
BARE = [
    "-nocudainc",
    "-D__device__=__attribute__((device))",
    "-D__global__=__attribute__((global))",
    "-D__host__=__attribute__((host))",
    "-D__shared__=__attribute__((shared))",
]


@pytest.fixture(scope="session")
def cuda_bin(build):
    cache = (build / "CMakeCache.txt").read_text()
    return Path(re.search(r"^WARPSMITH_PTXAS:\w+=(.*)$", cache, re.M)[1]).resolve().parent


@pytest.fixture
def audit(build, tmp_path):
    """Runs `warpsmith-audit ARGS… -- FLAGS…` in tmp_path and checks its exit status."""

    def run(*args, flags=(), status=0, bare=True, **options):
        command = [build / "bin/warpsmith-audit", *args, "--", *(BARE if bare else []), *flags]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def report(audit):
    """As `audit`, but returns the JSON report."""
    return lambda *args, **options: json.loads(audit("--json", *args, **options).stdout)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write_file
