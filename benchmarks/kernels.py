"""The GEMM example beside cuBLAS, and the softmax example beside a copy. Needs PyTorch and a Hopper GPU.

Usage: python benchmarks/kernels.py
"""

import functools
import importlib
import runpy
import statistics
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples/kernels"
torch = importlib.import_module("torch")


def seconds(call: Callable[[], object], repeats: int = 20) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()
    start.record()
    for _ in range(repeats):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / repeats


def race(ours: Callable[[], object], peer: Callable[[], object]) -> list[float]:
    """The median seconds of each. They take turns, because a GPU's clock follows its temperature."""
    rounds = [(seconds(ours), seconds(peer)) for _ in range(21)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    gemm, softmax = (runpy.run_path(str(EXAMPLES / name))["prepare"] for name in ("gemm.py", "softmax.py"))
    print(torch.cuda.get_device_name())
    print("| GEMM | TFLOP/s | Speed over cuBLAS | Elements that differ |\n|---|---|---|---|")
    for size in (2048, 4096, 8192):
        left, right, product, wanted = (torch.randn(size, size, device="cuda").bfloat16() for _ in range(4))
        ours, peer = race(
            gemm(left, right, product), functools.partial(torch.matmul, left, right, out=wanted)
        )
        rate, differing = 2 * size**3 / ours / 1e12, int((product != wanted).sum())
        print(f"| {size}³ | {rate:.0f} | {peer / ours:.3f} | {differing} |")

    print("| Softmax, columns | Share of a copy |\n|---|---|")
    for columns in (1024, 4096, 16384):
        matrix, result = (torch.randn(2**27 // columns, columns, device="cuda") for _ in range(2))
        ours, peer = race(softmax(matrix, result), functools.partial(result.copy_, matrix))
        print(f"| {columns} | {peer / ours:.3f} |")


if __name__ == "__main__":
    main()
