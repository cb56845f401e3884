"""Each finding has a file that triggers it, on the lines marked there, and a twin that is silent."""

import itertools
import json
import re
import subprocess
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
NAMES = sorted(path.name.removesuffix(".ok.cu") for path in CASES.glob("*.ok.cu"))


def target_of(name):
    return "sm_90a" if name == "read-before-wait" else "sm_80"


@pytest.mark.parametrize("name", NAMES)
def test_trigger(report, name):
    path = CASES / f"{name}.cu"
    expected = [
        (number, mark[1], name)
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (mark := re.search(r"// (error|warning|note)$", line))
    ]
    has_error = any(severity == "error" for _, severity, _ in expected)
    findings = report(path, "--arch", target_of(name), status=int(has_error))["findings"]
    assert [(found["line"], found["severity"], found["name"]) for found in findings] == expected
    assert all(found["reason"] and found["fix"] for found in findings)


@pytest.mark.parametrize("name", NAMES)
def test_twin_is_silent(report, name):
    result = report(CASES / f"{name}.ok.cu", "--arch", target_of(name), "--strict")
    assert result["findings"] == []
    assert result["statements"] > 0


def test_every_rule_has_a_case_and_is_documented(audit, root):
    sarif = json.loads(audit("--sarif", CASES / "input-written.ok.cu").stdout)
    assert sorted(rule["id"] for rule in sarif["runs"][0]["tool"]["driver"]["rules"]) == NAMES
    page = (root / "docs/audit.md").read_text()
    assert [name for name in NAMES if f"`{name}`" not in page] == []


def test_nvcc_compiles_the_twins_and_deletes_the_split_carry(cuda_bin, write, tmp_path):
    twins = "".join(f'namespace n{i} {{\n#include "{name}.ok.cu"\n}}\n' for i, name in enumerate(NAMES))
    write("all.cu", twins + '#include "carry-crosses-statements.cu"\n')
    for command in (
        [cuda_bin / "nvcc", "-w", "-arch=sm_80", "-ptx", "-I", CASES, "all.cu"],
        [cuda_bin / "ptxas", "-arch=sm_80", "all.ptx"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    split = (tmp_path / "all.ptx").read_text().split(".entry _Z9high_word")[1].split("ret;")[0]
    assert "addc.u32" in split
    assert "add.cc.u32" not in split


# Each form with constraints that fit it. Registers are named after their constraints.
FORMS = """
add.u16 h, h, h | add.s32 r, r, r | add.f32 f, f, f | fma.rn.f64 d, d, d, d | xor.b64 l, l, l
mul.wide.u32 l, r, r | mad.wide.s16 r, h, h, r | mul.hi.u64 l, l, l | shl.b64 l, l, r | shr.s16 h, h, r
bfe.u64 l, l, r, r | bfi.b64 l, l, l, r, r | popc.b64 r, l | bfind.u64 r, l | prmt.b32 r, r, r, r
selp.f64 d, d, d, P | setp.lt.s64 P, l, l | mov.b64 l, {r, r} | mov.b32 {h, h}, r | mov.u32 r, r
add.f16 h, h, h | cvt.rn.f32.s64 f, l | cvt.u16.u32 h, r | cvt.f64.f32 d, f | cvta.to.global.u64 l, l
ld.global.u8 h, [A] | ld.global.v2.f32 {f, f}, [A] | st.global.b32 [A], r | st.global.s64 [A], l
atom.add.f32 f, [A], f | red.add.u64 [A], l | shfl.sync.up.b32 r, r, r, r, r | vote.sync.ballot.b32 r, P, r
match.any.sync.b64 r, l, r | redux.sync.add.s32 r, r, r
"""
REGISTER = re.compile(r"\b[hrlfd]\b")


def test_instruction_types_agree_with_ptxas(report, cuda_bin, write, tmp_path):
    """Tries every constraint in every position. A finding must be one that ptxas rejects too."""
    forms = [form.strip() for form in re.split(r"[|\n]", FORMS.strip())]
    lines = [
        form[: slot.start()] + letter + form[slot.end() :]
        for form in forms
        for slot, letter in itertools.product(REGISTER.finditer(form), "hrlfd")
    ]
    header = ".version 8.0 .target sm_80 .address_size 64 .entry k() {"
    header += ".reg .b16 h; .reg .b32 r; .reg .b64 l, A; .reg .f32 f; .reg .f64 d; .reg .pred P;\n"
    write("all.ptx", header + "".join(f"{line};\n" for line in lines) + "}")
    log = subprocess.run(
        [cuda_bin / "ptxas", "-arch=sm_80", "all.ptx"], cwd=tmp_path, capture_output=True, text=True
    ).stderr
    rejected = {lines[int(number) - 2] for number in re.findall(r"line (\d+); error", log)}

    def statement(line):
        text = REGISTER.sub(lambda register: f"%{'hrlfd'.index(register[0])}", line)
        return f'asm volatile("{text};" : "+h"(h), "+r"(r), "+l"(l), "+f"(f), "+d"(d) :: "memory");\n'

    head = "__global__ void k(short h, int r, long l, float f, double d) {\n"
    write("all.cu", head + "".join(map(statement, lines)) + "}")
    flagged = {lines[found["line"] - 2] for found in report("all.cu", status=1)["findings"]}
    assert flagged - rejected == set()
    assert len(flagged) >= 0.95 * len(rejected), sorted(rejected - flagged)
