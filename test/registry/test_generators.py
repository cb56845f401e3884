"""The committed tables against fresh runs of their generators."""

import copy
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from gen import floors, intrinsics, nvvm_records, probe  # noqa: E402


@pytest.fixture(scope="module")
def records():
    return nvvm_records.load()


def test_the_table_equals_a_fresh_generation(records):
    assert len(records) == 2569
    assert sum("nosync" in record.properties for record in records) == 811
    for path, text in intrinsics.outputs(records).items():
        assert (ROOT / path).read_text() == text, path


def named(name, **fields):
    return {"!name": name, "!anonymous": False, **fields}


DUMP = {
    "!instanceof": {"Intrinsic": ["int_nvvm_a_b"], "IntrinsicProperty": []},
    "int_nvvm_a_b": {
        "LLVMName": "",
        "RetTypes": [{"def": "llvm_i32_ty"}],
        "ParamTypes": [],
        "IntrProperties": [{"def": "IntrNoMem"}],
        "DisableDefaultAttributes": 1,
    },
    **{name: named(name) for name in ("llvm_i32_ty", "llvm_token_ty", "IntrNoMem", "IntrCold")},
}


@pytest.mark.parametrize(("field", "word"), [("RetTypes", "llvm_token_ty"), ("IntrProperties", "IntrCold")])
def test_unknown_vocabulary_stops_the_generator(field, word):
    assert [record.name for record in nvvm_records.from_dump(DUMP)] == ["llvm.nvvm.a.b"]
    dump = copy.deepcopy(DUMP)
    dump["int_nvvm_a_b"][field].append({"def": word})
    with pytest.raises(nvvm_records.UnknownVocabulary, match=word):
        nvvm_records.from_dump(dump)


def test_a_fresh_probe_repeats_a_sample_of_the_floors(records, ptxas_path):
    sample = (
        r"\.(cp.async.wait.all|discard.L2|ex2.approx.ftz|bf2h.rn|lg2.approx.d|e4m3x2.to.f16x2.rn|vote.any)$"
    )
    prober = probe.Prober(nvvm_records.DEFAULT_LLVM / "bin/llc", ptxas_path, floors.read_targets())
    rows, reasons = floors.probe_rows([r for r in records if re.search(sample, r.name)], prober)
    committed_rows, committed_reasons = floors.parse(floors.OUTPUT.read_text())
    assert rows == [row for row in committed_rows if re.search(sample, row[0])]
    assert reasons.keys() == {name for name in committed_reasons if re.search(sample, name)} != set()
