"""Finding the statements: macros, templates, headers, builds, and files that do not parse."""

import json
import os

import pytest

CLOCK = 'asm("mov.u32 %0, %%clock;" : "=r"(x));'
KERNEL = f"__global__ void k(int x) {{ {CLOCK} }}\n"


def places(result):
    return [(found["file"], found["line"], found["name"]) for found in result["findings"]]


def test_a_macro_is_reported_where_it_is_used(report, write):
    write("macro.h", '#define READ(reg, x) asm("mov.u32 %0, %%" #reg ";" : "=r"(x))\n')
    write(
        "a.cu", '#include "macro.h"\n__global__ void k(int x) {\n  READ(laneid, x);\n  READ(clock, x);\n}\n'
    )
    (found,) = report("a.cu", status=1)["findings"]
    assert (found["file"], found["line"], found["column"]) == ("a.cu", 4, 3)
    assert found["macro"] == {"file": "macro.h", "line": 1, "column": 22}


def test_every_kind_of_function_is_searched_in_its_instantiations(report, write):
    cut = 'asm volatile("nanosleep.u32 %0;" :: "r"(x));'
    write(
        "a.cu",
        f"""template <class T> struct Box {{
  __device__ Box(T x) {{ {cut} }}
  template <class U> __device__ void member(U x) {{ {cut} }}
  friend __device__ void befriended(Box, T x) {{ {cut} }}
  __device__ void outside(T x);
}};
template <class T> __device__ void Box<T>::outside(T x) {{ {cut} }}
template <class T> struct Box<T*> {{ __host__ __device__ static void partial(T x) {{ {cut} }} }};
template <class T> __global__ void k(T x) {{
  Box<T> box(x); box.member(x); befriended(box, x); box.outside(x); Box<T*>::partial(x);
  [](auto x) {{ {cut} }}(x);
  struct Local {{ __device__ void run(T x) {{ {cut} }} }}; Local().run(x);
}}
template __global__ void k(long);
template __global__ void k(int);
void host(long x) {{ auto extended = [x] __device__() {{ {cut} }}; }}
""",
    )
    result = report("a.cu", status=1)
    assert places(result) == [("a.cu", line, "constraint-mismatch") for line in (2, 3, 4, 7, 8, 11, 12, 16)]
    assert result["statements"] == 8


def test_constants_are_part_of_the_text(report, write):
    write(
        "a.cu",
        """template <int N> struct Order { static constexpr char text[] = ".acquire.gpu"; };
template <> struct Order<0> { static constexpr char text[] = ".global.nc"; };
template <int N> __global__ void k(int* p, int x) {
  asm volatile("ld%2.u%3 %0, [%1];" : "=r"(x) : "l"(p), "C"(Order<N>::text), "n"(32));
}
template __global__ void k<0>(int*, int);
template __global__ void k<1>(int*, int);
""",
    )
    reasons = [found["reason"] for found in report("a.cu")["findings"]]
    assert len(reasons) == 1
    assert reasons[0].startswith("'ld.acquire.gpu.u32' orders memory")


def test_the_accumulator_of_wgmma(report, write):
    def multiply(constraint, scale):
        outputs = ", ".join(f'"{constraint}"(d[{i}])' for i in range(4))
        form = "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
        text = f"{form} {{%0, %1, %2, %3}}, %4, %4, {scale}, 1, 1, 0, 0;"
        return f'asm volatile("{text}" : {outputs} : "l"(a));\n'

    body = multiply("+f", 1) + multiply("=f", 0) + multiply("=f", 1)
    write("a.cu", f"__global__ void k(float* d, long a) {{\n{body}}}")
    assert places(report("a.cu", "--arch", "sm_90a")) == [("a.cu", 4, "output-read")] * 4


def test_clangs_tied_and_named_operands_and_asm_goto(report, write):
    write(
        "a.cu",
        """__global__ void k(int x, int y) {
  asm("add.s32 %0, %0, 1;" : "=r"(x) : "0"(y));
  asm("add.s32 %[sum], %[term], 1;" : [sum] "=r"(x) : [term] "r"(y));
  asm goto("bra %l[done]; bra %l1;" :: "r"(x) :: done);
done:;
}
""",
    )
    assert report("a.cu", "--strict")["statements"] == 3


@pytest.mark.parametrize(
    "declaration",
    [
        "__shared__ my_barrier state;",
        "__shared__ State state;",
        "__shared__ my_barrier state; [] { return &state; }();",
    ],
)
def test_a_shared_variable_with_a_constructor_is_tolerated(report, write, declaration):
    write(
        "a.cu",
        f"""struct State {{ int n = 0; }};
using my_barrier = State;
template <class T> __device__ void use(T* p) {{ asm volatile("nanosleep.u32 %0;" :: "r"(p)); }}
template <int> __global__ void k(int x) {{
  {CLOCK}
  {declaration}
  use(&state);
}}
template __global__ void k<0>(int);
""",
    )
    found = places(report("a.cu", status=1))
    assert ("a.cu", 5, "missing-volatile") in found
    # A lambda that does not capture the variable stops it from being read as a plain one.
    assert ("a.cu", 3, "constraint-mismatch") in found or "[]" in declaration


def test_headers_are_reported_once_and_system_headers_on_request(report, write):
    write("mine/own.h", KERNEL)
    write("theirs/other.h", KERNEL.replace(" k(", " other("))
    for name in ("a.cu", "b.cu"):
        write(name, "#include <own.h>\n#include <other.h>\n")
    flags = ["-Imine", "-isystem", "theirs"]
    assert places(report("a.cu", "b.cu", flags=flags, status=1)) == [("mine/own.h", 1, "missing-volatile")]
    assert len(report("a.cu", "--system-headers", flags=flags, status=1)["findings"]) == 2


@pytest.mark.parametrize(
    ("body", "remaining"),
    [
        (f"{CLOCK}  // warpsmith-audit: ignore(missing-volatile)", 0),
        (f"// warpsmith-audit: ignore(below-floor, missing-volatile) any value will do\n{CLOCK}", 0),
        (f"/* warpsmith-audit: ignore */ {CLOCK}", 0),
        ('asm("mov.u32 %0, %%clock;"\n : "=r"(x));  // warpsmith-audit: ignore', 0),
        (f"#define TICK {CLOCK}\nTICK  // warpsmith-audit: ignore\n\nTICK", 1),
        (f"{CLOCK}  // warpsmith-audit: ignore\n{CLOCK}", 1),
        (f"{CLOCK}  // warpsmith-audit: ignore(below-floor)", 1),
        (f"{CLOCK}  // warpsmith-audit: ignore (missing)", 1),
        (f'{CLOCK} const char* s = "// warpsmith-audit: ignore";', 1),
    ],
)
def test_suppression(report, write, body, remaining):
    write("a.cu", f"__global__ void k(int x) {{\n{body}\n}}\n")
    result = report("a.cu", status=remaining)
    assert result["errors"] == remaining
    assert result["errors"] + result["suppressed"] == result["statements"]


def test_an_ordinary_file_needs_no_flags(report, write):
    """Left to itself, Clang refuses the barrier and never instantiates `invalidate`."""
    write(
        "a.cu",
        """#include <cuda/barrier>
template <class T> __device__ void invalidate(T* barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" :: "r"(barrier) : "memory");
}
__global__ void k() {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  invalidate(&barrier);
}
int main() { k<<<1, 32>>>(); return cudaDeviceSynchronize(); }
""",
    )
    result = report("a.cu", bare=False, status=1)
    assert places(result) == [("a.cu", 3, "constraint-mismatch")]
    assert not result["floors_checked"]


def test_cuda_from_wheels_has_no_curand(report, write, cuda_bin, tmp_path):
    root = tmp_path / "venv/lib/python3.11/site-packages/nvidia/cu13"
    (root / "bin").mkdir(parents=True)
    (root / "include").mkdir()
    for header in (cuda_bin.parent / "include").iterdir():
        if not header.name.startswith("curand"):
            (root / "include" / header.name).symlink_to(header)
    (root / "include/only_here.h").touch()
    write("a.cu", "#include <only_here.h>\n" + KERNEL)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CUDA_")}
    environment |= {"PATH": "", "VIRTUAL_ENV": str(tmp_path / "venv")}
    assert report("a.cu", bare=False, status=1, env=environment)["errors"] == 1


def test_an_nvcc_build_with_several_architectures(report, write, tmp_path):
    write("include dir/config.h", "#define FROM_HEADER 1\n")
    write("build/includes.rsp", '-I"../include dir"')
    write(
        "src/a.cu",
        """#include <config.h>
static_assert(FROM_HEADER && A == 1 && B == 2 && HOST && __cplusplus > 201703L && sizeof(TEXT) == 4);
__global__ void k(int x) {
  asm volatile("fence.proxy.async;" ::: "memory");
#if __CUDA_ARCH_SPECIFIC__ == 900 || __CUDA_ARCH_FAMILY_SPECIFIC__ == 1000
  asm("mov.u32 %0, %%clock;" : "=r"(x));
#endif
}
""",
    )
    write("src/header.cuh", "static_assert(A == 1);\n" + KERNEL)
    command = (
        r"/opt/none/nvcc -forward-unknown-to-host-compiler -DA=1,B=2 -DTEXT=\"a,b\""
        " --options-file includes.rsp"
        ' -O3 -std=c++20 "--generate-code=arch=compute_80,code=[compute_80,sm_80]"'
        " -gencode arch=compute_90a,code=sm_90a -gencode=arch=compute_100f,code=sm_100f -Xptxas -v"
        " -Xcompiler=-fPIC,-DHOST --expt-relaxed-constexpr -x cu -c ../src/a.cu -o a.o"
    )
    entries = [
        {"directory": str(tmp_path / "build"), "file": "../src/a.cu", "command": command},
        {"directory": str(tmp_path / "build"), "file": "gone.cpp", "arguments": ["g++", "-c", "gone.cpp"]},
    ]
    write("build/compile_commands.json", json.dumps(entries))

    def found(*args, status=1):
        return [(each["name"], each["targets"]) for each in report(*args, status=status)["findings"]]

    expected = [("below-floor", ["sm_80"]), ("missing-volatile", ["sm_100f", "sm_90a"])]
    assert found("-p", "build") == expected
    assert found("-p", "build/compile_commands.json", "src/a.cu", "-j1") == expected
    assert found("-p", "build", "--arch", "sm_90", status=0) == []
    assert found("-p", "build", "src/header.cuh") == [("missing-volatile", ["sm_100f", "sm_80", "sm_90a"])]


@pytest.mark.parametrize("flag", ["-arch=sm_80", "--cuda-gpu-arch=sm_80", "--offload-arch=sm_80"])
def test_a_target_among_the_flags(report, write, flag):
    write("a.cu", '__global__ void k() { asm volatile("fence.proxy.async;" ::: "memory"); }')
    assert places(report("a.cu", flags=[flag], status=1)) == [("a.cu", 1, "below-floor")]


@pytest.mark.parametrize("text", ['#include "absent.h"\n', "int broken(\n", b"\x00\xff\xfe garbage"])
def test_a_file_that_does_not_parse_is_never_clean(audit, write, text):
    write("bad.cu", text)
    write("good.cu", KERNEL)
    result = audit("--json", "bad.cu", "good.cu", status=2)
    assert "bad.cu could not be parsed" in result.stderr
    assert [each["file"] for each in json.loads(result.stdout)["unparsed"]] == ["bad.cu"]
    assert json.loads(result.stdout)["errors"] == 1
    run = json.loads(audit("--sarif", "bad.cu", status=2).stdout)["runs"][0]
    assert run["invocations"][0]["executionSuccessful"] is False


@pytest.mark.parametrize(
    ("args", "flags", "message"),
    [
        ([], [], "name a file"),
        (["absent.cu"], [], "absent.cu: no such file"),
        (["."], [], "not a regular file"),
        (["a.cu", "--arch", "sm_999"], [], "sm_999"),
        (["a.cu", "--cuda-path", "."], [], "not a CUDA installation"),
        (["a.cu", "--fix", "--system-headers"], [], "excludes"),
        (["a.cu"], ["-I"], "-I needs a value"),
        (["a.cu"], ["@loop.rsp"], "includes itself"),
        (["a.cu"], ["-std=c++99"], "c++99"),
        (["-p", "."], [], "compile_commands.json"),
        (["-p", "a.cu"], [], "cannot read"),
        (["-p", "empty.json"], [], "lists no CUDA source"),
    ],
)
def test_bad_usage(audit, write, args, flags, message):
    write("a.cu", KERNEL)
    write("loop.rsp", "@loop.rsp")
    write("empty.json", "[]")
    assert message in audit(*args, flags=flags, status=2).stderr


def test_nvccs_builtins_are_known(report, write):
    write(
        "a.cu",
        """__global__ void k(float2* p, unsigned* q) {
  *p = __ffma2_rn(p[0], p[1], atomicAdd(p, p[2]));
  *q = __vimax3_s32(q[0], q[1], __reduce_add_sync(~0U, q[2])) + __clusterSizeInBlocks();
  asm("mov.u32 %0, %%clock;" : "=r"(*q));
}
""",
    )
    result = report("a.cu", "--arch", "sm_100a,sm_107a", bare=False, status=1)
    assert (places(result), result["unparsed"]) == ([("a.cu", 4, "missing-volatile")], [])
