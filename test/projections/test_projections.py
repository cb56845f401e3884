"""The projections against PROJ: its test vectors, its results for every family, and a sample of real CRSs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CUDA = pytest.param("cuda", marks=pytest.mark.gpu)
# PROJ's iteration fails at this point of the horizon, which our closed form inverts.
DELIBERATE = [("+proj=ortho +ellps=WGS84 +lat_0=30", "expected a failure")]
FAMILIES = json.loads((HERE.parent / "golden/families.json").read_text())
NAMES = "|".join(name for family in FAMILIES.values() for name in family["names"])


def script(name, *arguments):
    result = subprocess.run(
        [sys.executable, HERE / name, *arguments], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("backend", ["cpu", "reference", CUDA])
def test_vectors_of_proj(cli, backend):
    if "WARPSMITH_GIE_DIR" not in os.environ:
        pytest.skip("WARPSMITH_GIE_DIR is not set")
    folder = Path(os.environ["WARPSMITH_GIE_DIR"])
    names = ("builtins", "more_builtins", "ellipsoid", "axisswap", "unitconvert", "4D-API_cs2cs-style")
    files = [f"{name}.gie" for name in names]
    report = json.loads(cli("gie", "--json", "--backend", backend, *files, cwd=folder, status=1).stdout)
    print("{passed} passed, {failed} failed, {unsupported} unsupported".format_map(report))
    # Grids have tests of their own. These files also name some that do not come with them.
    gridless = [each for each in report["operations"] if "grids" not in each["operation"]]
    failures = [(each["operation"], failure["message"]) for each in gridless for failure in each["failures"]]
    assert [(operation, message.split(",")[0]) for operation, message in failures] == DELIBERATE, failures

    ours = [each for each in gridless if re.match(rf"\+?proj=({NAMES})\b", each["operation"])]
    assert [each["refusal"] for each in ours if each["unsupported"]] == []
    assert sum(each["passed"] for each in ours) >= 1583


@pytest.mark.parametrize("backend", ["cpu", "reference", CUDA])
@pytest.mark.default_toolchain
def test_every_branch_of_every_family(cli, root, tmp_path, backend):
    """The oracle is pyproj's PROJ, and stored results of 9.9 where the maths has changed since."""
    live = tmp_path / "live.gie"
    live.write_text(script("family_cases.py"))
    result = cli("gie", "--backend", backend, "--verbose", live, root / "test/golden/proj-9.9.gie", status=0)
    passed = re.fullmatch(r"(\d+) passed, 0 failed, 0 unsupported\n", result.stdout)
    assert passed and int(passed[1]) > 9000, result.stdout


@pytest.mark.parametrize("backend", ["cpu", CUDA])
@pytest.mark.default_toolchain
def test_a_sample_of_the_database(build, backend):
    """The script fails for a CRS that is refused, or that differs and is not on its list."""
    output = script("sweep.py", "--program", build / "bin/warpsmith", "--backend", backend, "--sample", "300")
    agreeing = [int(count) for count in re.findall(r": (\d+) of \d+ supported", output)]
    assert min(agreeing) > 0 and sum(agreeing) > 250, output


@pytest.mark.parametrize(
    "case", json.loads((HERE / "crs-cases.json").read_text()), ids=lambda case: case["name"]
)
def test_awkward_crs_pairs(cli, case):
    job = ["--from", case["src"], "--to", case["dst"], *([] if case["always_xy"] else ["--authority-axes"])]
    output = cli("transform", *job, "--backend", "cpu", stdin=" ".join(map(str, case["input"]))).stdout
    assert list(map(float, output.split())) == pytest.approx(case["expect"], rel=0, abs=case["tol"])


def test_bad_points_leave_their_neighbours_alone(cli):
    rows = "10 50\nnan 50\n10 inf\n10 91\n-170 -52\n10 50\n"
    output = cli(
        "transform", "--pipeline", "+proj=laea +lat_0=52 +lon_0=10", "--backend", "cpu", stdin=rows
    ).stdout
    first, *bad, last = output.splitlines()
    assert bad == ["nan nan", "inf inf", "inf inf", "inf inf"]
    assert first == last and "inf" not in first


def test_the_gallery_shows_every_family(root, build, tmp_path):
    script(root / "docs/gallery.py", build / "bin/warpsmith", tmp_path / "gallery.svg")
    for picture in (tmp_path / "gallery.svg", root / "docs/gallery.svg"):
        captions = re.findall(r'<path d="M[^"]{200,}"/><text[^>]*>(\w+)<', picture.read_text())
        assert set(captions) == set(FAMILIES)
