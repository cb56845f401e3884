"""What `ptx transpile --python` prints runs, and builds kernels that assemble."""

import subprocess
from pathlib import Path

import pytest

import warpsmith
from warpsmith import ptx

HERE = Path(__file__).parent


def rebuilt(program):
    names = {}
    exec(program, names)
    return names["build_module"]().ptx()


def kernels(text):
    return {line.split()[2].split("(")[0] for line in text.splitlines() if line.startswith(".visible .entry")}


@pytest.mark.parametrize(
    ("name", "target"), [("kernels", None), ("typed", None), ("modifier_order", None), ("old", "sm_75")]
)
def test_the_rebuilt_module_assembles(cli, ptxas_path, tmp_path, name, target):
    source = HERE / f"{name}.ptx"
    text = rebuilt(
        cli("ptx", "transpile", source, "--python", *(["--target", target] if target else [])).stdout
    )
    assert kernels(text) >= kernels(source.read_text())
    (tmp_path / "k.ptx").write_text(text)
    architecture = text.split(".target ")[1].split()[0]
    subprocess.run([ptxas_path, "-arch", architecture, "k.ptx", "-o", "k.cubin"], cwd=tmp_path, check=True)


@pytest.mark.parametrize(
    ("kind", "literal", "bits"),
    [
        ("f32", "0f3DCCCCCD", 0x3DCCCCCD),
        ("f32", "0f80000000", 0x80000000),
        ("f32", "0fFF800000", 0xFF800000),
        ("f32", "0f7F800001", 0x7F800001),
        ("b32", "0f3F800000", 0x3F800000),
        ("f64", "0dFFF8000000000123", 0xFFF8000000000123),
        ("u64", "0xFFFFFFFF00000001", 0xFFFFFFFF00000001),
    ],
)
def test_literals_keep_their_bits(kind, literal, bits):
    source = f""".version 8.0 .target sm_80 .address_size 64
        .visible .entry k(.param .u64 out) {{
            .reg .b64 a; .reg .{kind} x;
            ld.param.u64 a, [out]; mov.{kind} x, {literal}; st.global.{kind} [a], x; ret;
        }}"""
    text = rebuilt(ptx.transpile(source, language="python")).upper()
    width = int(kind[1:])
    signed = bits - (bits >> width - 1 << width)
    assert any(f"{written};" in text for written in (f"{bits:X}", bits, signed)), text


CALLS_LIBDEVICE = """.version 8.0 .target sm_80 .address_size 64
    .extern .func (.param .b32 r) __nv_fabsf (.param .b32 x);
    .extern .func (.param .b64 r) __nv_modf (.param .b64 x, .param .b64 whole);
    .visible .entry k(.param .u64 out) {
        .reg .b64 a; .reg .f32 f; .reg .f64 d;
        ld.param.u64 a, [out];
        { .param .b32 x; .param .b32 r;
          st.param.f32 [x], -1.5; call.uni (r), __nv_fabsf, (x); ld.param.f32 f, [r]; }
        { .param .b64 x; .param .b64 p; .param .b64 r;
          st.param.f64 [x], 2.25; st.param.b64 [p], a; call.uni (r), __nv_modf, (x, p); ld.param.f64 d, [r]; }
        st.f32 [a+8], f; st.f64 [a+16], d; ret;
    }"""


def test_libdevice_is_linked_in_and_takes_untyped_bits_for_floats_and_pointers():
    text = rebuilt(ptx.transpile(CALLS_LIBDEVICE, language="python"))
    assert "__nv_" not in text
    # The optimizer computes |-1.5|, and the whole part and the fraction of 2.25.
    for bits in (0x3FC00000, 0x4000000000000000, 0x3FD0000000000000):
        assert f", {bits};" in text


def test_a_keyword_is_no_name_for_the_function():
    with pytest.raises(warpsmith.InvalidInput, match="'lambda' is no Python identifier"):
        ptx.transpile(HERE / "typed.ptx", function="lambda", language="python")
