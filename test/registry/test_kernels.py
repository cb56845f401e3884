"""The kernel examples, and the literals that must stop a C++ compiler."""

import os
import subprocess
import sys

import pytest

import warpsmith

EXAMPLES = [
    ("warp_reduction", "sm_75", "shfl.sync.down.b32"),
    ("matrix_tile", "sm_80", "mma.sync.aligned.m16n8k16"),
    ("bulk_copy", "sm_90", "cp.async.bulk"),
    ("gemm", "sm_90a", "wgmma.mma_async"),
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


def run_python_example(root, name, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    result = run(sys.executable, root / "examples/kernels" / name, *arguments, env=environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("example", [("gemm.py", "4096", "4096", "4096"), ("softmax.py", "32768")])
def test_ptxas_has_nothing_to_mend_in_a_python_example(root, ptxas_path, tmp_path, example):
    (tmp_path / "k.ptx").write_text(run_python_example(root, *example))
    report = run(ptxas_path, "-v", "-arch=sm_90a", "k.ptx", cwd=tmp_path).stderr
    assert " 0 bytes spill stores" in report
    # The codes from C7500 on say that products were serialized, or that setmaxnreg was ignored.
    assert "(C75" not in report


def test_python_and_cpp_write_the_same_gemm(root, build):
    ours = run_python_example(root, "gemm.py", "1000", "3000", "520")
    assert warpsmith.ptx.canonicalize(ours) == warpsmith.ptx.canonicalize(
        run(build / "bin/gemm", "sm_90a").stdout
    )


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["gemm.py", "softmax.py"])
def test_a_python_example_agrees_with_pytorch(root, name):
    assert "agrees with PyTorch" in run_python_example(root, name)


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
