"""`warpsmith devices`, and the other commands when the driver is missing or broken."""

import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def fake(build):
    """The environment in which the fake driver is found, in one of its modes."""
    return lambda mode="": {
        **os.environ,
        "LD_LIBRARY_PATH": str(build / "fake-driver"),
        "FAKE_CUDA": str(mode),
    }


def report(cli, env):
    return json.loads(cli("devices", "--json", env=env).stdout)


def test_lists_the_devices(cli, fake):
    assert cli("devices", env=fake()).stdout.splitlines() == [
        "available: 2 CUDA devices, driver for CUDA 12.2",
        "0: Fake GPU 0, sm_90, 4 multiprocessors, 1024 MiB, fp32:fp64 2:1",
        "1: Fake GPU 1, sm_90, 4 multiprocessors, 1024 MiB, fp32:fp64 2:1",
    ]
    assert [device["target"] for device in report(cli, fake())["devices"]] == ["sm_90", "sm_90"]


@pytest.mark.parametrize(
    ("mode", "status", "words", "count", "version"),
    [
        ("stub", "driver_unavailable", "toolkit's stub", None, None),
        ("old", "driver_unavailable", "too old: it provides CUDA 11.4", None, 11040),
        ("no_device", "no_device", "sees no device", 0, 12020),
    ],
)
def test_says_why_not(cli, fake, mode, status, words, count, version):
    found = report(cli, fake(mode))
    assert (found["status"], found["device_count"], found["driver_version"]) == (status, count, version)
    assert words in found["diagnostic"]


def test_a_broken_library_is_a_load_error(cli, tmp_path):
    library = tmp_path / "libcuda.so.1"
    env = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}
    library.write_text("not a library")
    found = report(cli, env)
    assert found["status"] == "load_error"
    assert str(library) in found["diagnostic"]

    library.unlink()
    mapped = Path("/proc/self/maps").read_text().split()
    library.symlink_to(next(word for word in mapped if "/libm.so" in word))
    found = report(cli, env)
    assert found["status"] == "load_error"
    assert "lacks the function cuInit" in found["diagnostic"]


def test_each_call_of_start_up_may_fail(cli, fake):
    diagnostics = []
    while (found := report(cli, fake(len(diagnostics) + 1)))["status"] != "available":
        assert found["status"] == "driver_unavailable"
        diagnostics.append(found["diagnostic"])
    assert all("CUDA_ERROR_ECC_UNCORRECTABLE" in text for text in diagnostics)
    assert "cuInit failed" in diagnostics[1]
    assert "cuDeviceTotalMem failed" in diagnostics[-1]


def test_work_on_the_host_never_loads_the_driver(cli, fake):
    env = fake("announce")
    assert "fake driver loaded" in cli("devices", env=env).stderr
    assert cli("fingerprint", "--backend", "auto", stdin="1 2\n", env=env).stderr == ""
    assert cli("emit", "--pipeline", "+proj=axisswap +order=2,1", env=env).stderr == ""


@pytest.mark.parametrize(
    ("mode", "stdin", "words"),
    [
        ("no_device", "", "sees no device"),
        ("stub", "1 2\n", "toolkit's stub"),
        ("old_ptx", "1 2\n", "too old for PTX 7.8: it provides CUDA 12.2"),
        ("cuLaunchKernel", "1 2\n", "CUDA_ERROR_ECC_UNCORRECTABLE"),
    ],
)
def test_a_failed_back_end_gives_no_receipt(cli, fake, mode, stdin, words):
    result = cli("fingerprint", "--backend", "cuda", stdin=stdin, env=fake(mode), status=3)
    assert result.stdout == ""
    assert words in result.stderr


def test_the_benchmark_runs_without_a_device(cli):
    lines = cli("bench-runtime", "--host-only", "--points", 1000, "--repeats", 1).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["fingerprint,"] * 3


@pytest.mark.gpu
def test_the_example_of_device_arrays(build):
    result = subprocess.run([build / "bin/device_arrays"], capture_output=True, text=True, check=True)
    assert result.stdout == "426857.988 5427937.523\nequal\n"
