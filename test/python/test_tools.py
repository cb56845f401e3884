"""The PTX tools and the registry, as Python sees them."""

import pytest

import warpsmith
from warpsmith import ptx

KERNEL = """.version 8.0
.target sm_90
.address_size 64
.visible .entry scale(.param .u64 values) {
  .reg .b64 %address;  .reg .f64 %value;  // doubles a value
  ld.param.u64 %address, [values];
  ld.f64 %value, [%address];
  add.f64 %value, %value, %value;
  fence.sc.gpu;
  st.f64 [%address], %value;
  ret;
}
"""


def test_forms(tmp_path):
    path = tmp_path / "scale.ptx"
    path.write_bytes(KERNEL.encode() + b"// \xff")
    assert ptx.format(path).encode(errors="surrogateescape") == path.read_bytes()
    assert "doubles" not in ptx.normalize(KERNEL)
    assert ptx.canonicalize(KERNEL) == ptx.canonicalize(KERNEL.replace("%value", "%v"))
    assert ptx.stats(KERNEL)["functions"][0]["name"] == "scale"
    assert "add.f64" in ptx.transpile(KERNEL)


def test_differences():
    renamed = KERNEL.replace("%value", "%v")
    assert ptx.diff(KERNEL, renamed)
    assert not ptx.diff(KERNEL, renamed, canonical=True)
    lost = ptx.diff(KERNEL, renamed.replace("fence.sc.gpu;", ""), canonical=True)
    assert lost.count == 1
    assert "fence.sc.gpu" in str(lost)


def test_a_syntax_error_has_its_place():
    with pytest.raises(warpsmith.ParseError) as raised:
        ptx.normalize(KERNEL.replace("[values]", "[values"))
    assert raised.value.line == 6


def test_lowering():
    shuffle = warpsmith.lowering("shfl.sync.down.b32", target="sm_90")
    assert shuffle.available and shuffle.contract.convergent
    assert warpsmith.lowering("add.rn.f32", "f32", 0.5).result == ("f32",)
    assert warpsmith.lowering("nonesuch.b32").tier == "unregistered"
    assert not warpsmith.lowering("wgmma.fence.sync.aligned", target="sm_80").available


def test_intrinsics():
    assert len(warpsmith.intrinsics()) == 2569
    record = warpsmith.intrinsic("read.ptx.sreg.tid.x")
    assert (record.results, record.parameters) == (("i32",), ())
    assert record in warpsmith.intrinsics("llvm.nvvm.read.ptx.sreg.tid")
    with pytest.raises(warpsmith.InvalidInput, match=r"tid\.x"):
        warpsmith.intrinsic("read.ptx.sreg.tid.q")
