"""The GEMM example beside cuBLAS, and the softmax example beside a copy. Needs a Hopper GPU.

Usage: python benchmarks/kernels.py
"""

import functools
import importlib
import runpy
from pathlib import Path

from timing import Call, gpu_seconds, race

EXAMPLES = Path(__file__).parent.parent / "examples/kernels"
torch = importlib.import_module("torch")


def beside(ours: Call, peer: Call) -> list[float]:
    return list(race({"ours": ours, "peer": peer}, functools.partial(gpu_seconds, repeats=20), 21).values())


def main() -> None:
    gemm, softmax = (runpy.run_path(str(EXAMPLES / name))["prepare"] for name in ("gemm.py", "softmax.py"))
    print(torch.cuda.get_device_name())
    print("| GEMM | TFLOP/s | Speed over cuBLAS | Elements that differ |\n|---|---|---|---|")
    for size in (2048, 4096, 8192):
        left, right, product, wanted = (torch.randn(size, size, device="cuda").bfloat16() for _ in range(4))
        ours, peer = beside(
            gemm(left, right, product), functools.partial(torch.matmul, left, right, out=wanted)
        )
        rate, differing = 2 * size**3 / ours / 1e12, int((product != wanted).sum())
        print(f"| {size}³ | {rate:.0f} | {peer / ours:.3f} | {differing} |")

    print("| Softmax, columns | Share of a copy |\n|---|---|")
    for columns in (1024, 4096, 16384):
        matrix, result = (torch.randn(2**27 // columns, columns, device="cuda") for _ in range(2))
        ours, peer = beside(softmax(matrix, result), functools.partial(result.copy_, matrix))
        print(f"| {columns} | {peer / ours:.3f} |")


if __name__ == "__main__":
    main()
