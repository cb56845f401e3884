"""`warpsmith intrinsics` and `warpsmith lowering`."""

import json

import pytest


def test_intrinsics_lists_the_whole_table(cli):
    records = {record["name"]: record for record in json.loads(cli("intrinsics", "--json").stdout)}
    assert len(records) == 2569
    record = records["llvm.nvvm.setmaxnreg.inc.sync.aligned.u32"]
    assert record["immediates"] == [1]
    assert record["ranges"] == [{"position": 1, "lower": 24, "upper": 257}]
    assert record["floor"]["targets"]["sm_90a"] == "8.0"
    assert "sm_90" not in record["floor"]["targets"]
    assert all(bool(r["floor"]["targets"]) != bool(r["unselectable"]) for r in records.values())


def test_intrinsics_takes_a_prefix(cli):
    assert len(cli("intrinsics", "vote.").stdout.splitlines()) == 8
    assert cli("intrinsics", "llvm.nvvm.vote.").stdout == cli("intrinsics", "vote.").stdout
    assert json.loads(cli("intrinsics", "vote.most", "--json").stdout) == []
    assert "llvm.nvvm.vote.all" in cli("intrinsics", "vote.most", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "tier", "result"),
    [
        ("shfl.sync.bfly.b32 f32 1 31 -1", "intrinsic", "b32"),
        ("add.rn.f32 f32 f32", "core", "f32"),
        ("atom.shared.add.u32 ptr.shared u32", "asm", "u32"),
        ("st.global.wt.v2.f32 ptr.global f32 f32", "chain_asm", "void"),
        ("frobnicate.b32 u32", "unregistered", None),
        ("add.cc.u32 u32 u32", "forbidden", None),
        ("add.u32 u64 u32", "forbidden", None),
    ],
)
def test_lowering_exits_zero_for_every_tier(cli, arguments, tier, result):
    report = json.loads(cli("lowering", *arguments.split(), "--json").stdout)
    assert (report["tier"], report["result"]) == (tier, result)
    assert report["reason"]
    assert bool(report["intrinsics"]) == (tier == "intrinsic")
    assert bool(report["asm"]) == tier.endswith("asm")
    assert cli("lowering", *arguments.split()).stdout.split()[:2] == ["tier:", tier]


def test_lowering_checks_a_target(cli):
    report = json.loads(cli("lowering", "elect.sync", "--target", "sm_89", "--json").stdout)
    assert not report["available"]
    assert "sm_90 or later" in report["reason"]
    assert "unknown target" in cli("lowering", "elect.sync", "--target", "sm_999", status=2).stderr
    assert "'float' is neither" in cli("lowering", "abs.f32", "float", status=2).stderr
