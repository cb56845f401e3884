"""The builder from Python: its blocks, its arithmetic beside nvcc's, and the mistakes that it names."""

import ast
import re
import subprocess
import sys
import traceback

import pytest

import warpsmith
from warpsmith import builder as b


@pytest.fixture
def module():
    return b.Module("sm_90a")


@pytest.fixture
def k(module):
    maps = [b.Parameter.grid_constant(128, 64), b.Parameter.block(128, 64)]
    return module.kernel("k", [b.ptr_global, b.u32, *maps])


def stored_constant(module):
    """LLVM folds these kernels down to one store."""
    (number,) = re.findall(r"store i32 (-?\d+),", module.llvm_ir())
    return int(number)


def test_blocks_mean_what_python_would(module, k):
    total, expected = k.variable(b.s32), 0
    with k.for_range(1, 10, 2) as i:
        with k.when(i % 3 == 0) as multiple:
            total += 100
        with multiple.otherwise():
            total -= i.view(b.s32)
    for i in range(1, 10, 2):
        expected += 100 if i % 3 == 0 else -i
    with k.loop_while(lambda: total < 190):
        total += 1
    k.store(k.parameter(0), total * 1000 + expected)
    assert stored_constant(module) == 190_187


def test_a_variable_declared_in_a_loop_starts_afresh(module, k):
    total = k.variable(b.u32)
    with k.for_range(0, 3):
        inner = k.variable(b.u32)
        inner += 5
        total += inner
    k.store(k.parameter(0), total)
    assert stored_constant(module) == 15


@pytest.mark.parametrize("register", ["smid", "warpid"])
def test_two_reads_of_a_moving_register_stay_two(module, k, register):
    k.store(k.parameter(0), k.nvvm(f"read.ptx.sreg.{register}") - k.nvvm(f"read.ptx.sreg.{register}"))
    assert module.ptx().count(f"%{register}") == 2


def test_a_division_that_llvm_leaves_undefined_stays_an_instruction(module, k):
    n = k.parameter(1)
    k.store(k.parameter(0), n // 0 + 7 % n + (n.view(b.s32) // -1).view(b.u32))
    assert re.findall(r"(?:div|rem)\.\w+", module.ptx()) == ["div.u32", "rem.u32", "div.s32"]


def instruction_count(ptxas, ptx, folder):
    """Those of the kernel's SASS, less the NOPs that pad it."""
    (folder / "k.ptx").write_text(ptx)
    subprocess.run([ptxas, "-arch=sm_90", "k.ptx", "-o", "k.cubin"], cwd=folder, check=True)
    dump = subprocess.check_output(["readelf", "-x", ".text.k", folder / "k.cubin"], text=True)
    return sum(not line.startswith("1879") for line in re.findall(r"0x\w{8} (\w+)", dump))


@pytest.mark.parametrize(
    ("c_type", "kind", "divisor"),
    [("unsigned", b.u32, 128), ("unsigned", b.u32, 7), ("int", b.s32, 1000), ("unsigned long", b.u64, 24)],
)
def test_division_by_a_constant_is_as_short_as_nvccs(ptxas_path, tmp_path, c_type, kind, divisor):
    module = b.Module("sm_90")
    k = module.kernel("k", [b.ptr_global, kind])
    i = k.parameter(1) + b.thread_index(k).to(kind)
    k.store(k.parameter(0).element(kind, i // divisor), i % divisor)
    source = f"""extern "C" __global__ void k({c_type}* p, {c_type} first) {{
        const {c_type} i = first + threadIdx.x; p[i / {divisor}] = i % {divisor}; }}"""
    (tmp_path / "k.cu").write_text(source)
    subprocess.run([ptxas_path.with_name("nvcc"), "-arch=sm_90", "-ptx", "k.cu"], cwd=tmp_path, check=True)
    theirs = (tmp_path / "k.ptx").read_text()
    ours, theirs = (instruction_count(ptxas_path, ptx, tmp_path) for ptx in (module.ptx(), theirs))
    print(f"{c_type} by {divisor}: {ours} instructions, nvcc {theirs}")
    assert 8 < ours <= 1.1 * theirs


def barrier(k):
    return b.Mbarrier(k.shared(8))


def descriptor(k):
    return b.matrix_descriptor(k.shared(2048, 1024), 16, 1024)


def accumulator(k, shape=(64, 8, 16), element=b.Element.bf16, kind=b.f32):
    return b.WarpgroupAccumulator(k, b.MatrixProduct(*shape, element), kind)


def fragment(k, kind, count):
    return [k.load(kind, k.parameter(0))] * count


def product(k, shape, element, kind):
    sums = fragment(k, b.f32, 4)
    return b.mma(b.MatrixProduct(*shape, element), fragment(k, kind, 4), fragment(k, kind, 2), sums)


def load_box(k, destination, tensor_map=None):
    b.tensor_load(destination, k.parameter(2) if tensor_map is None else tensor_map, [0, 0], barrier(k))


MISTAKES = [
    ("would be copied to local memory", lambda k: load_box(k, k.shared(128, 128), k.parameter(3))),
    ("would be copied to local memory", lambda k: b.tensor_store(k.local(128, 64), [0], k.shared(128, 128))),
    ("a tensor map must be aligned to 64", lambda k: load_box(k, k.shared(128, 128), k.parameter(2) + 8)),
    ("destination must be aligned to 128 bytes.* only 16", lambda k: load_box(k, k.shared(128))),
    ("128 bytes.* only 64", lambda k: load_box(k, k.shared(4096, 1024) + k.parameter(1) * 256 + 64)),
    ("source must be aligned to 128", lambda k: b.tensor_store(k.parameter(2), [0], k.shared(128, 32))),
    ("aligned to 16 bytes.* only 8", lambda k: b.bulk_load(k.shared(64) + 8, k.parameter(0), 16, barrier(k))),
    ("A is a pointer where a descriptor", lambda k: accumulator(k).add_product(k.shared(64), descriptor(k))),
    (
        "B is a pointer where a descriptor",
        lambda k: accumulator(k).start_group([(descriptor(k), k.shared(64))]),
    ),
    ("fragments of bf16x2, not of f16x2", lambda k: product(k, (16, 8, 16), b.Element.bf16, b.f16x2)),
    ("of bf16x2, not of f16x2", lambda k: accumulator(k).add_product(fragment(k, b.f16x2, 4), descriptor(k))),
    ("mma has no shape m16n8k32 for bf16", lambda k: product(k, (16, 8, 32), b.Element.bf16, b.bf16x2)),
    ("wgmma on bf16 has k = 16, not 32", lambda k: accumulator(k, (64, 8, 32))),
    ("no shape m64n40k32 for s8", lambda k: accumulator(k, (64, 40, 32), b.Element.s8, b.s32)),
    ("for bf16 with an accumulator of f16x2", lambda k: accumulator(k, kind=b.f16x2)),
    (
        "only f16 and bf16 matrices can be MN-major",
        lambda k: accumulator(k, (64, 8, 8), b.Element.tf32).start_group(
            [(descriptor(k),) * 2], b_major=b.Major.mn
        ),
    ),
    ("use `with k.when", lambda k: 1 if k.parameter(1) > 3 else 0),
    ("/ is for floating point; use //", lambda k: k.parameter(1) / 2),
    ("operand 2 is '3'", lambda k: k.ptx("add.u32", k.parameter(1), "3")),
    ("a condition must be a pred", lambda k: k.when(k.parameter(1)).__enter__()),
    ("not a registered form", lambda k: k.ptx("add.rn.s32", 1, 2)),
]


@pytest.mark.parametrize(("message", "mistake"), MISTAKES)
def test_a_mistake_is_named_at_the_users_line(k, message, mistake):
    with pytest.raises(warpsmith.InvalidInput, match=message) as caught:
        mistake(k)
    assert traceback.extract_tb(caught.tb)[-1].filename == __file__


def test_an_address_that_the_kernel_aligns_itself_is_taken(k):
    array = k.shared(4096)
    load_box(k, array + (-array.view(b.u64) & 127))
    load_box(k, k.shared(4096, 128) + k.parameter(1) * 256, k.parameter(0))


def test_a_mistake_that_shows_only_at_the_end_names_its_line(module, k):
    with k.when(k.parameter(1) > 3):
        inside = k.parameter(1) + 1
    k.store(k.parameter(0), inside)
    line = sys._getframe().f_lineno - 1
    with pytest.raises(
        warpsmith.InvalidInput, match=rf"at line {line} of .*test_builder.py.*carry it in a Variable"
    ):
        module.ptx()
    k.branch(k.label())
    line = sys._getframe().f_lineno - 1
    with pytest.raises(warpsmith.InvalidInput, match=rf"never placed \(at line {line} of"):
        module.ptx()


def test_a_transforms_body_runs_in_a_kernel(ptxas_path, tmp_path):
    utm = warpsmith.Transformer.from_crs(4326, 32631)
    module = b.Module("sm_90")
    k = module.kernel("k", [b.ptr_global, b.Parameter.block(len(utm.parameters().data), 8)])
    b.store_vector(k.parameter(0), k.run(utm.body(), k.parameter(1), b.load_vector(b.f64, 2, k.parameter(0))))
    assert instruction_count(ptxas_path, module.ptx(), tmp_path) > 95


def test_the_stub_and_the_module_have_all_that_the_headers_declare(root):
    tree = ast.parse((root / "python/warpsmith/builder.pyi").read_text())
    stubs = [
        node for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name[0] != "_"
    ]
    bound = {name for name, value in vars(b).items() if callable(value) and not isinstance(value, b.Type)}
    assert {node.name for node in stubs} == bound
    for node in stubs:
        for member in node.body if isinstance(node, ast.ClassDef) else []:
            assert not isinstance(member, ast.FunctionDef) or hasattr(getattr(b, node.name), member.name)
    header = (root / "include/warpsmith/wrappers.h").read_text().split("namespace tensor_memory")[0]
    assert set(re.findall(r"^[\w:<>]+ (\w+)\(", header, re.MULTILINE)) <= bound
