"""What the benchmark measures and reports. Nothing here holds a speed."""

import json

import pytest

SMALL = ("--backend", "cpu", "--size", 256, "--json")


def listed(cli, *words):
    return json.loads(cli("bench", "--suite", "real", "--list", *words).stdout)


def test_the_seed_chooses_the_random_jobs(cli):
    first, again, other = (
        listed(cli, "--seed", seed, "--pairs", 5, "--only", "random") for seed in (1, 1, 2)
    )
    assert len({case["dst"] for case in first}) == 5
    assert first == again != other


def test_listed_jobs_run_with_their_heights_epochs_and_grids(cli, tmp_path):
    cases = tmp_path / "cases.json"
    cases.write_text(json.dumps(listed(cli, "--pairs", 1, "--only", "heights", "itrf-to-etrf", "BETA2007")))
    report = json.loads(cli("bench", "--cases", cases, "--no-native", *SMALL).stdout)
    assert [row["kind"] for row in report["rows"]] == ["heights"] * 2 + ["datum"] * 2 + ["grid"] * 2
    assert max(row["distance_from_proj_m"] for row in report["rows"]) < 1e-4
    shares = [row["share"] for row in report["rows"][:2]]
    assert report["summary"]["heights"]["mean_share"] == pytest.approx((shares[0] * shares[1]) ** 0.5)
