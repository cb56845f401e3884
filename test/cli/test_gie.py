"""`warpsmith gie`: the format, the three counts, and the exit status."""

import json

import pytest

STRICT = """Commentary outside a block.
<gie-strict>
-----------
operation +proj=merc \\
          +R=1          # a unit sphere
tolerance 1 um
accept    57.29577951308232 0
expect    1 0
roundtrip 3
expect    1.000_002 0
accept    0 91
expect    failure errno coord_transfm_invalid_coord
direction inverse
accept    1 0
expect    57d17'44.806"E 0

operation +proj=merc +R=0
expect    failure errno invalid_op_illegal_arg_value

operation +proj=merc +R=1
expect    failure errno invalid_op_illegal_arg_value

operation +proj=isea
accept    0 0
expect    0 0
</gie-strict>
"""


def test_counts_and_failures(cli, tmp_path):
    (tmp_path / "a.gie").write_text(STRICT)
    lines = cli("gie", "--verbose", "a.gie", cwd=tmp_path, status=1).stdout.splitlines()
    assert lines[0].startswith("a.gie:10: +proj=merc +R=1: expected 1.000002 0")
    assert lines[1:] == [
        "a.gie:21: +proj=merc +R=1: expected the operation to be refused",
        "a.gie:23: the step +proj=isea is not supported",
        "5 passed, 2 failed, 1 unsupported",
    ]
    report = json.loads(cli("gie", "--json", "a.gie", cwd=tmp_path, status=1).stdout)
    assert report["operations"][0]["worst"] == pytest.approx(2e-6)
    assert [each["passed"] for each in report["operations"]] == [4, 1, 0, 0]


def test_loose_blocks_continue_without_a_backslash(cli, tmp_path):
    text = (
        "<gie>\nprose\noperation proj=axisswap\n order=2,1\n-----\nmore prose\naccept 1 2\nexpect 2 1\n</gie>"
    )
    (tmp_path / "a.gie").write_text(text)
    assert cli("gie", tmp_path / "a.gie").stdout == "1 passed, 0 failed, 0 unsupported\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("operation +proj=noop", "a.gie: no <gie>"),
        ("<gie-strict>\nacept 1 2", "a.gie:2: unknown command 'acept'"),
        ("<gie-strict>\nexpect 1 2", "a.gie:2: no operation"),
        ("<gie-strict>\noperation +proj=noop\naccept 1", "a.gie:3: a coordinate"),
        ("<gie-strict>\ntolerance 1 cubit", "a.gie:2: '1' is not a length"),
    ],
)
def test_malformed_files(cli, tmp_path, text, message):
    (tmp_path / "a.gie").write_text(text)
    assert message in cli("gie", tmp_path / "a.gie", status=2).stderr
