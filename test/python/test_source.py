"""The printed source and the printed PTX, built by other people's compilers, against `transform`."""

import ctypes
import json
import subprocess
import warnings

import numpy as np
import pytest

import warpsmith
from warpsmith import Transformer

UTM = "+proj=utm +zone=31 +ellps=WGS84"
DRIFT = (
    "+proj=pipeline +step +proj=cart +ellps=GRS80 +step +proj=helmert +x=0.05 +drz=0.0008 +t_epoch=1989"
    " +convention=position_vector +step +inv +proj=cart +ellps=GRS80"
)
# Between them: fits, rare regions, subroutines, loops, tables, words, floats and the native library.
JOBS = {
    "fitted": ((4326, 32631), {}),
    "back": ((4326, 32631), {"direction": "INVERSE"}),
    "candidates": ((4230, 4326), {"dimensions": 3}),
    "robin": (("+proj=robin +R=6371000",), {"direction": "INVERSE"}),
    "geodesic": (("+proj=aeqd +lat_0=40 +ellps=WGS84",), {}),
    "drift": ((DRIFT,), {"dimensions": 4}),
    "epoch": ((DRIFT,), {"epoch": 2024.5, "radians": True}),
    "fixed_point": ((UTM,), {"strategy": "tmerc.forward.fixed_q62"}),
    "single": ((UTM,), {"precision": "fp32"}),
    "native": (("+proj=moll +R=6371000",), {"transcendentals": "native"}),
}
# A compiler that may fuse whatever it likes.
FLAGS = ["-O2", "-march=native", "-ffp-contract=fast", "-Wall", "-Wextra", "-pedantic", "-Werror"]


def transformer_of(name):
    job = JOBS[name][0]
    with warnings.catch_warnings(action="ignore", category=warpsmith.WarpsmithWarning):
        return Transformer.from_crs(*job, accuracy=25) if len(job) == 2 else Transformer.from_pipeline(*job)


def case(name, backend="cpu"):
    """The header, some rows of points, and what `transform` makes of them."""
    transformer, keywords = transformer_of(name), dict(JOBS[name][1])
    header = transformer.source(name, **keywords)
    random = np.random.default_rng(6)
    points = np.concatenate(
        [
            random.uniform((-2, 36, 0, 2000), (9, 60, 900, 2030), (3000, 4)),
            random.uniform((-200, -95, -1e4, 1900), (200, 95, 1e4, 2100), (3000, 4)),
            [
                (x, y, 0, 2000)
                for x in (0, -0.0, 180, np.inf, np.nan, 1e300)
                for y in (0, 90, -np.inf, np.nan)
            ],
        ]
    )[:, : keywords.pop("dimensions", 2)].copy()
    if keywords.get("radians"):
        points = np.radians(points)
    if keywords.get("direction") == "INVERSE":
        points[:4000] = transformer.transform(points[:4000])
    return header, points, transformer.transform(points, backend=backend, **keywords)


def call(name, dimensions):
    return f"{name}({', '.join(f'rows + {dimensions} * i + {axis}' for axis in range(dimensions))});"


def assert_same_bits(found, wanted):
    assert np.isfinite(wanted).mean() > 0.4
    found, wanted = (np.where(np.isnan(array), np.nan, array).view(np.uint64) for array in (found, wanted))
    np.testing.assert_array_equal(found, wanted)


def load(tmp_path, command, source):
    (tmp_path / "user.cu").write_text(source)
    done = subprocess.run(
        [*command, "user.cu", "-shared", "-o", "user.so"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[:3000]
    return ctypes.CDLL(str(tmp_path / "user.so"))


@pytest.mark.parametrize("name", JOBS)
def test_c_gives_the_bits_of_transform(tmp_path, name):
    header, points, wanted = case(name)
    loop = f"void run(double* rows, int n) {{ for (int i = 0; i < n; ++i) {call(name, points.shape[1])} }}"
    library = load(
        tmp_path, ["cc", "-std=c99", *FLAGS, "-fPIC", "-Wl,--no-as-needed", "-lm", "-xc"], header + loop
    )
    library.run(points.ctypes, len(points))
    assert_same_bits(points, wanted)


def test_several_headers_are_cpp_together_and_refuse_fast_math():
    source = "".join(case(name)[0] for name in ("fitted", "back", "fitted", "robin"))

    def check(*flags):
        command = ["c++", "-std=c++11", "-fsyntax-only", *FLAGS, *flags, "-xc++", "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True).stderr

    assert check() == ""
    assert "needs IEEE arithmetic" in check("-ffast-math")


def test_what_cannot_be_printed_is_refused_by_name(utm, root):
    grid = Transformer.from_pipeline(f"+proj=hgridshift +grids={root}/test/data/grids/nested.gsb")
    with pytest.raises(warpsmith.Unsupported, match=r"hgridshift.*nested\.gsb"):
        grid.source()
    with pytest.raises(warpsmith.Unsupported, match="double-single"):
        utm.source(precision="ds")
    for name in ("", "to utm", "3d", "f(){}"):
        with pytest.raises(warpsmith.InvalidInput, match="identifier"):
            utm.source(name)


def test_the_command_prints_the_same(cli):
    job = ["emit", "--from", "4230", "--to", "4326", "--accuracy", "25", "--dimensions", "3"]
    transformer = transformer_of("candidates")
    assert cli(*job, "--stage", "source", "--name", "shift").stdout == transformer.source(
        "shift", dimensions=3
    )
    printed, block = (
        json.loads(cli(*job, "--stage", "parameters").stdout),
        transformer.parameters(dimensions=3),
    )
    assert bytes.fromhex(printed["block"]) == block.data
    assert (
        tuple((table["offset"], bytes.fromhex(table["bytes"])) for table in printed["tables"]) == block.tables
    )
    assert f"transform_param_7[{len(block.data)}]" in cli(*job).stdout
    with pytest.raises(warpsmith.InvalidInput, match=f"reads {len(block.tables)} tables, not 0"):
        block.bind()


def kernel_of(name, dimensions):
    return f"""extern "C" __global__ void each(double* rows, int n) {{
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) {call(name, dimensions)} }}"""


@pytest.mark.gpu
@pytest.mark.parametrize("name", JOBS)
def test_a_raw_kernel_gives_the_bits_of_transform(name):
    import cupy

    # These call the math library, which is another on the GPU.
    header, points, wanted = case(name, "cuda" if name in ("native", "single", "fixed_point") else "cpu")
    rows = cupy.asarray(points)
    kernel = cupy.RawKernel(header + kernel_of(name, points.shape[1]), "each")
    kernel((len(points) // 128 + 1,), (128,), (rows, np.int32(len(points))))
    assert_same_bits(rows.get(), wanted)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["fitted", "candidates"])
def test_nvcc_gives_the_bits_of_transform_on_both_sides(tmp_path, name):
    import cupy

    header, points, wanted = case(name)
    callers = f"""extern "C" int on_gpu(double* rows, int n) {{
        each<<<n / 128 + 1, 128>>>(rows, n); return cudaDeviceSynchronize(); }}
        extern "C" void on_cpu(double* rows, int n) {{
        for (int i = 0; i < n; ++i) {call(name, points.shape[1])} }}"""
    command = ["nvcc", "-O2", "-arch=native", "--use_fast_math", "-Xcompiler=-fPIC,-march=native"]
    library = load(tmp_path, command, header + kernel_of(name, points.shape[1]) + callers)
    rows = cupy.asarray(points)
    assert library.on_gpu(ctypes.c_void_p(rows.data.ptr), len(points)) == 0
    library.on_cpu(points.ctypes, len(points))
    assert_same_bits(rows.get(), wanted)
    assert_same_bits(points, wanted)


@pytest.mark.gpu
def test_numba_gives_the_bits_of_transform(monkeypatch):
    # numba-cuda looks for a name that NumPy 2.5 has dropped.
    monkeypatch.setattr(np, "row_stack", np.vstack, raising=False)
    from numba import cuda

    header, points, wanted = case("fitted")
    shim = """extern "C" __device__ int shim(double* result, double x, double y, int axis) {
        fitted(&x, &y); *result = axis ? y : x; return 0; }"""
    project = cuda.declare_device(
        "shim", "float64(float64, float64, int32)", link=[cuda.CUSource(header + shim)]
    )

    @cuda.jit
    def each(rows):
        i = cuda.grid(1)
        if i < len(rows):
            x, y = rows[i, 0], rows[i, 1]
            rows[i, 0], rows[i, 1] = project(x, y, 0), project(x, y, 1)

    rows = cuda.to_device(points)
    each[len(points) // 128 + 1, 128](rows)
    assert_same_bits(rows.copy_to_host(), wanted)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["fitted", "candidates"])
def test_the_printed_ptx_can_be_launched(tmp_path, name):
    import cupy

    _, points, wanted = case(name)
    transformer, dimensions = transformer_of(name), points.shape[1]
    (tmp_path / "job.ptx").write_text(transformer.ptx(device="cuda", dimensions=dimensions))
    block = transformer.parameters(device="cuda", dimensions=dimensions)
    tables = [cupy.asarray(np.frombuffer(data, np.uint8)) for _, data in block.tables]
    bound = block.bind([table.data.ptr for table in tables])
    columns = [cupy.asarray(column.copy()) for column in points.T]
    kernel = cupy.RawModule(path=str(tmp_path / "job.ptx")).get_function("transform")
    arguments = (np.uint64(len(points)), *columns, *columns, np.frombuffer(bound, f"V{len(bound)}"))
    kernel((len(points) // 192 + 1,), (96,), arguments)
    assert_same_bits(cupy.stack(columns, -1).get(), wanted)
