"""The kernel examples, and the literals that must stop a C++ compiler."""

import subprocess

import pytest

EXAMPLES = [
    ("warp_reduction", "sm_75", "shfl.sync.down.b32"),
    ("matrix_tile", "sm_80", "mma.sync.aligned.m16n8k16"),
    ("bulk_copy", "sm_90", "cp.async.bulk"),
    ("density_map", "sm_75", "fma.rn.f64"),
]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.mark.parametrize(("name", "target", "instruction"), EXAMPLES)
def test_an_example_assembles(build, ptxas_path, tmp_path, name, target, instruction):
    ptx = run(build / "bin" / name, target).stdout
    assert instruction in ptx
    (tmp_path / "k.ptx").write_text(ptx)
    result = run(ptxas_path, "-arch", target, "k.ptx", cwd=tmp_path)
    assert result.returncode == 0, result.stderr


def test_an_example_names_its_floor_on_an_older_target(build):
    result = run(build / "bin/bulk_copy", "sm_80")
    assert result.returncode == 2
    assert "is not available on sm_80: it needs sm_90 or later" in result.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("name", [name for name, _, _ in EXAMPLES])
def test_an_example_agrees_with_the_cpu(build, name):
    result = run(build / "bin" / name)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "agrees with the CPU" in result.stdout


def test_a_literal_that_does_not_exist_fails_to_compile(root):
    source = """#include <warpsmith/builder.h>
        void f(warpsmith::builder::Function k) {
          k.ptx("add.rn.f32", 1, 2);
          k.ptx("add.rn.s32", 1, 2);
          k.nvvm("llvm.nvvm.activemask");
          k.nvvm("llvm.nvvm.active.mask");
          k.instruction("shfl.sync.sideways.b32", {});
        }"""
    result = run("g++", "-std=c++20", "-fsyntax-only", "-I", root / "include", "-xc++", "-", input=source)
    blamed = {
        line.split(":")[1]
        for line in result.stderr.splitlines()
        if line.startswith("<stdin>:") and line[8].isdigit()
    }
    assert blamed == {"4", "6", "7"}, result.stderr
    assert "this_literal_is_not_a_spelling_of_ptx_isa_9" in result.stderr
    assert "this_literal_is_not_the_name_of_an_nvvm_intrinsic" in result.stderr
