"""`explain`, `strategies` and `qualify`, and the page that documents them."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest

MERC = ("--from", "EPSG:4326", "--to", "EPSG:3395")
QUICK = ("qualify", "--backend", "cpu", "--max-size", 100)


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    folder = tmp_path / "qualifications"
    monkeypatch.setenv("WARPSMITH_QUALIFICATION_DIR", str(folder))
    return folder


@pytest.fixture
def records(cli):
    return {record["implementation_id"]: record for record in json.loads(cli("strategies", "--json").stdout)}


def decisions(cli, *args):
    return json.loads(cli("explain", "--json", *args).stdout)["decisions"]


def table(root, first_column):
    """The rows of a table in docs/strategies.md, by the names of its columns."""
    text = (root / "docs/strategies.md").read_text()
    lines = re.search(rf"^\| {first_column} \|.*\n(\|.*\n)+", text, re.MULTILINE)[0].splitlines()
    head, _, *rows = ([cell.strip(" `") for cell in line.strip("|").split("|")] for line in lines)
    return [dict(zip(head, row, strict=True)) for row in rows]


def policy_cell(record, device):
    (row,) = (row for row in record["qualifications"] if row["device"] == device)
    if "auto" not in row["policies"]:
        return "request" if row["policies"] else "off"
    return f"{row['min_elements']:,}" + ("" if "accelerated" in row["policies"] else ", auto only")


def test_the_table_of_guarded_strategies_is_the_list(root, records):
    documented = {row["ID"]: (row["Domain"], row["Guard"], row["sm_89"]) for row in table(root, "ID")}
    assert documented == {
        name: (record["domain"], record["guard"], policy_cell(record, "sm_89"))
        for name, record in records.items()
        if record["kind"] == "guarded"
    }


def test_the_fixed_point_coefficients_are_current(root):
    script = "from gen.fixed_point import source; print(source(), end='')"
    generated = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    assert generated == (root / "projections/guarded/fixed_point_coefficients.inc").read_text()


def check_precisions(cli, root, backend, families):
    """Within twice the documented error, and no better than the format allows, so that it is really used."""
    documented = {row["Family"]: row for row in table(root, "Family")}
    only = ["--only", *(f"{family}." for family in families or documented)]
    cases = json.loads(cli("qualify", "--precisions", "--backend", backend, "--json", *only).stdout)["cases"]
    assert len(cases) == 2 * (len(only) - 1)
    for case in cases:
        way = case["direction"] == "inverse"
        for column, key, unit in (("fp64, nm", "fp64", 1e-9), ("ds, nm", "ds", 1e-9), ("fp32, m", "fp32", 1)):
            assert case[key] <= 2 * unit * float(documented[case["family"]][column].split("/")[way]), case
        assert case["fp32"] > 1e-3


def test_precisions_are_as_documented(cli, root):
    check_precisions(cli, root, "cpu", ["laea", "merc", "moll", "tmerc"])


@pytest.mark.gpu
def test_precisions_are_as_documented_on_the_gpu(cli, root):
    check_precisions(cli, root, "cuda", [])


def test_examples_are_jobs(cli, records):
    for name in ("krovak.inverse.guarded_log_ratio", "eck4.inverse.general", "pipeline.fitted"):
        last = decisions(cli, *records[name]["example"], "--device", "sm_80")[-1]
        assert (last["implementation_id"], last["fallback"]) == (name, False)


def test_with_the_default_off_ada_follows_the_published_policy(cli):
    cli("qualify", "--default", "off", "--device", "sm_89")
    job = (*MERC, "--inverse", "--device", "sm_89", "--size")
    (below,), (above,) = decisions(cli, *job, 65535), decisions(cli, *job, 65536)
    assert (below["implementation_id"], below["fallback"]) == ("native.libdevice", True)
    assert "65536" in below["reason"]
    assert (above["family"], above["operation"]) == ("merc", "inverse")
    assert (above["implementation_id"], above["fallback"]) == ("merc.inverse.exp_series", False)
    assert "RTX 4090, not measured on ours" in above["reason"]
    cli("qualify", "--default", "on", "--device", "sm_89")
    assert decisions(cli, *job, 65536)[0]["implementation_id"] == "merc.inverse.general"


def test_explain_lists_operations_grids_and_warnings(cli):
    job = ("explain", "--from", "EPSG:4277", "--to", "EPSG:4326", "--device", "sm_86")
    report = json.loads(cli(*job, "--json").stdout)
    helmert = next(each for each in report["operations"] if each["name"].endswith("WGS 84 (6)"))
    assert helmert["accuracy"] == 2
    assert helmert["area"][1] < 50 < 60 < helmert["area"][3]
    grid = next(grid for each in report["operations"] for grid in each["grids"] if "OSTN15" in grid["name"])
    assert grid["available"] or any(grid["name"] in warning for warning in report["warnings"])
    text = cli(*job).stdout
    for part in (helmert["name"], grid["name"], "helmert.general", "was not measured on sm_86"):
        assert part in text


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("explain", *MERC, "--device", "sm_999"), "sm_999"),
        (("explain", *MERC, "--size", "-1"), "-1"),
        (("explain", *MERC, "--strategy", "quick"), "unknown strategy 'quick'"),
        (("explain", *MERC, "--strategy", "merc.forward.spherical.product_poly"), "only a sphere"),
        (("qualify", "--only", "mercator"), "'mercator'"),
        (("qualify", "--max-size", 0), "--max-size"),
        (("qualify", "--precisions", "--save"), "--save"),
        (("qualify", "--device", "sm_89"), "--default"),
    ],
)
def test_bad_input_is_named(cli, args, cause):
    assert cause in cli(*args, status=2).stderr


def test_qualify_reports_every_measurement(cli):
    (case,) = json.loads(cli(*QUICK, "--only", "merc.inverse.exp", "--json").stdout)["cases"]
    assert case["defects"] == []
    assert list(case["errors"]) == ["normal", "edge", "mixed"]
    assert 0 < case["errors"]["normal"]["from_native"] < 1e-8
    assert 0 < case["errors"]["normal"]["from_proj"] < 1e-6
    assert {1, 10, 100} <= {timing["size"] for timing in case["timings"]}
    assert {timing["cold_share"] for timing in case["timings"]} == {0, 0.1, 0.5, 1}
    for timing in case["timings"]:
        assert len(timing["wall"]) == 3
        assert all(
            0 < r["general"]["p05"] <= r["general"]["p50"] <= r["general"]["p95"] for r in timing["wall"]
        )


def test_a_saved_file_is_followed_until_it_is_damaged(cli, saved):
    report = json.loads(cli(*QUICK, "--only", "merc.forward", "--save", "--json").stdout)
    allowed = [
        case["implementation_id"] for case in report["cases"] if "auto" in case["qualification"]["policies"]
    ]
    decision = decisions(cli, *MERC, "--device", "cpu")[0]
    assert decision["fallback"] or decision["implementation_id"] in allowed
    assert "measured on this machine" in decision["reason"]

    (path,) = saved.iterdir()
    path.write_text(path.read_text().replace("this machine", "that machine"))
    result = cli("explain", *MERC, "--device", "cpu")
    assert f"ignoring {path}, because it is damaged" in result.stderr
    assert "machine" not in result.stdout
    assert str(path) in cli("strategies").stderr


def rewrite(path, **changes):
    """Edits a qualification file, and gives it the right checksum: FNV-1a of its canonical JSON."""
    document = json.loads(path.read_text()) | changes
    del document["checksum"]
    checksum = 0xCBF29CE484222325
    for byte in json.dumps(document, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode():
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    path.write_text(json.dumps(document | {"checksum": f"{checksum:016x}"}))


def row(name, **fields):
    return {
        "implementation_id": name,
        "auto": True,
        "accelerated": True,
        "min_elements": 1,
        "evidence": "a test",
    } | fields


@pytest.fixture
def file(cli, saved):
    cli(*QUICK, "--only", "merc.forward.general", "--save")
    return next(saved.iterdir())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hardware": "Z80"}, "other hardware: Z80"),
        ({"rows": [row("merc.quick")]}, "unknown strategy 'merc.quick'"),
        ({"rows": [row("merc.forward.general", auto="yes")]}, "damaged"),
    ],
)
def test_a_foreign_file_is_reported_and_ignored(cli, file, changes, cause):
    rewrite(file, **changes)
    result = cli("explain", *MERC, "--device", "cpu")
    assert cause in result.stderr
    assert "machine" not in result.stdout


def test_a_file_of_another_release_stays_in_force_and_shows_its_age(cli, file):
    rewrite(file, warpsmith="0.0.0", rows=[row("merc.forward.general", auto=False)])
    # Saving another row keeps the age of this one.
    cli("qualify", "--backend", "cpu", "--default", "on", "--only", "eqc.")
    (old,) = decisions(cli, *MERC, "--device", "cpu")
    assert old["implementation_id"] == "native.libm"
    assert "saved by Warpsmith 0.0.0, whose kernels may differ" in old["reason"]
    new = decisions(cli, "--pipeline", "+proj=eqc", "--device", "cpu")[0]
    assert re.search(r"saved on \d{4}-\d\d-\d\d by Warpsmith [\d.]+$", new["reason"])


def test_a_file_qualifies_another_gpu(cli, file):
    rewrite(
        file, device="sm_86", fp32_to_fp64_ratio=64, rows=[row("merc.inverse.exp_series", min_elements=500)]
    )
    job = (*MERC, "--inverse", "--device", "sm_86", "--size")
    assert decisions(cli, *job, 499)[0]["implementation_id"] == "merc.inverse.general"
    assert decisions(cli, *job, 500)[0]["implementation_id"] == "merc.inverse.exp_series"


def test_the_exit_status_follows_the_gates(build, file):
    # This strategy does more than the default, so it loses on any machine that is not disturbed.
    name = "sinu.inverse.convergent_newton"
    rewrite(file, rows=[row(name, baseline="general")])
    command = [build / "bin/warpsmith", *map(str, QUICK), "--only", name, "--json", "--enforce-gates"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    passed = json.loads(result.stdout)["passed"]
    assert result.returncode == (0 if passed else 1)
    assert passed or f"{name} fails a gate" in result.stderr


def test_a_terminal_gets_a_progress_bar(build):
    ours, theirs = pty.openpty()
    command = [build / "bin/warpsmith", *map(str, QUICK), "--only", "eqc."]
    output = subprocess.check_output(command, stderr=theirs, text=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert "] 1/2" in shown
    assert "eqc.inverse.general" in output
    assert "\r" not in output
