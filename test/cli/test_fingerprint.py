"""`warpsmith fingerprint` against hashlib."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

oracle = runpy.run_path(str(Path(__file__).parent.parent / "support/fingerprint_oracle.py"))
BACKENDS = ["reference", "cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def expected(rows, **kind):
    words = np.array(rows, dtype=np.float64).view(np.uint64).tolist()
    return oracle["digest"](oracle["contributions"](words, **kind))


def receipt(cli, *args, **options):
    return json.loads(cli("fingerprint", *args, **options).stdout)


def test_the_receipt_names_the_resolved_back_end(cli):
    found = receipt(cli, stdin="lon,lat\n2,49\n-0.0,1e3\n")
    assert found["digest"] == expected([[2, 49], [-0.0, 1000]])
    assert (found["format"], found["count"], found["backend"]) == (1, 2, "reference")
    assert receipt(cli, "--backend", "auto", stdin="1 2 3\n")["backend"] == "cpu"


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(("ordered", "logical"), [(False, False), (True, True)])
def test_equals_hashlib_over_several_batches(cli, tmp_path, backend, ordered, logical):
    rows = np.random.default_rng(1).normal(size=(70_000, 3))
    rows[:2].view(np.uint64)[:] = [[1 << 63, 0x7FF0000000000001, 5], [0xFFF8000000000123, 0, 0x7FF << 52]]
    np.save(tmp_path / "rows.npy", rows)
    flags = ["--ordered"] * ordered + ["--logical"] * logical
    found = receipt(cli, *flags, "--backend", backend, tmp_path / "rows.npy")
    assert found["digest"] == expected(rows, ordered=ordered, logical=logical)
    assert (found["count"], found["backend"]) == (70_000, backend)
    assert found["transfers"]["device_to_host_bytes"] == (64 if backend == "cuda" else 0)


def test_receipts_merge_in_any_order(cli, tmp_path):
    for start, text in [(0, "1 2\n3 4\n"), (2, "5 6\n"), (3, "7 8\n")]:
        (tmp_path / str(start)).write_text(
            cli("fingerprint", "--ordered", "--start", start, stdin=text).stdout
        )
    found = receipt(cli, "--merge", "3", "0", "2", cwd=tmp_path)
    assert found["digest"] == expected([[1, 2], [3, 4], [5, 6], [7, 8]], ordered=True)
    assert "adjacent" in cli("fingerprint", "--merge", "0", "3", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [("[", "not a fingerprint receipt"), ('{"format": 2}', "format 2"), ('{"format": 1}', '"ordered"')],
)
def test_a_bad_receipt_is_refused(cli, tmp_path, text, words):
    (tmp_path / "bad").write_text(text)
    assert words in cli("fingerprint", "--merge", tmp_path / "bad", status=2).stderr


def test_a_bad_row_gives_no_receipt(cli):
    result = cli("fingerprint", stdin="1 2\n3 4\n5 x\n", status=2)
    assert result.stdout == ""
    assert "line 3" in result.stderr
