"""The generated kernels against their canonical PTX in this folder.

A family with neither a fast path nor a guarded strategy has only a digest of each kernel, in digests.json.

To accept changes: WARPSMITH_UPDATE_GOLDENS=1 ./dev python -m pytest test/golden
"""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WARPSMITH = Path(os.environ.get("WARPSMITH_BUILD_DIR", ROOT / "build")) / "bin/warpsmith"
UPDATE = os.environ.get("WARPSMITH_UPDATE_GOLDENS") == "1"
NATIVE = ["--transcendentals", "native"]

# Pipelines and not CRS codes, so that neither PROJ's version nor its grids change the kernels.
CHAINS = {
    "utm-to-webmerc": "+step +inv +proj=utm +zone=31 +ellps=WGS84 +step +proj=webmerc +ellps=WGS84",
    "lcc-to-laea": "+step +inv +proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=49 +lat_2=44 +ellps=GRS80"
    " +step +proj=laea +lat_0=52 +lon_0=10 +ellps=GRS80",
    "datum-shift-to-utm": "+step +proj=push +v_3 +step +proj=cart +ellps=intl"
    " +step +proj=helmert +x=-87 +y=-98 +z=-121 +step +inv +proj=cart +ellps=WGS84 +step +proj=pop +v_3"
    " +step +proj=utm +zone=30 +ellps=WGS84",
}


def jobs():
    """Each golden's path without its suffix, with the job that it shows; then the rare families'."""
    common = {
        f"chains/{name}": ["--pipeline", f"+proj=pipeline {steps}", *NATIVE] for name, steps in CHAINS.items()
    }
    rare = {}
    strategies = json.loads(subprocess.check_output([WARPSMITH, "strategies", "--json"]))
    tuned = {each["family"] for each in strategies if each["fast_path"] or each["kind"] != "general"}
    for strategy in strategies:
        name, job = strategy["implementation_id"], strategy["example"]
        found = common if strategy["family"] in tuned else rare
        if not name.startswith("native."):
            found[f"strategies/{name}"] = job
        # Every family and direction has a general strategy, and so an example.
        if name.endswith(".general"):
            forced = job.index("--strategy")
            found[f"native/{name.removesuffix('.general')}"] = [*job[:forced], *job[forced + 2 :], *NATIVE]
    return common, rare


JOBS, RARE_JOBS = jobs()


def emitted(cli, job):
    return cli("emit", *job, "--target", "sm_90", "--no-libdevice", "--points-per-thread", "1").stdout


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.default_toolchain
def test_kernel_is_its_golden(cli, name):
    golden = HERE / f"{name}.ptx"
    ptx = emitted(cli, JOBS[name])
    if UPDATE:
        golden.parent.mkdir(exist_ok=True)
        cli("ptx", "canonicalize", "-", "-o", golden, stdin=ptx)
    command = [WARPSMITH, "ptx", "diff", "--canonical", golden, "-"]
    result = subprocess.run(command, input=ptx, capture_output=True, text=True)
    if result.returncode != 0:
        pytest.fail(f"{result.stdout}{result.stderr}\n{__doc__.splitlines()[-1]}", pytrace=False)


@pytest.mark.parametrize("name", JOBS)
def test_kernel_can_be_transpiled(cli, name):
    """As it runs: two points a thread, with libdevice."""
    source = cli("ptx", "transpile", "-", stdin=cli("emit", *JOBS[name]).stdout).stdout
    assert "module.kernel(" in source


def test_kernels_of_rare_families_have_their_digests(cli):
    digests = {}
    for name, job in RARE_JOBS.items():
        canonical = cli("ptx", "canonicalize", "-", stdin=emitted(cli, job)).stdout
        digests[name] = hashlib.sha256(canonical.encode()).hexdigest()[:16]
    if UPDATE:
        (HERE / "digests.json").write_text(json.dumps(digests, indent=0, sort_keys=True) + "\n")
    assert digests == json.loads((HERE / "digests.json").read_text())


def test_no_golden_is_left_over():
    stale = [path for path in HERE.glob("*/*.ptx") if f"{path.parent.name}/{path.stem}" not in JOBS]
    for path in stale if UPDATE else []:
        path.unlink()
    assert not [path for path in stale if path.exists()]
