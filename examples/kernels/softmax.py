"""The softmax of each row of a float32 matrix, in one pass over memory. With a GPU it compares with PyTorch;
`softmax.py COLUMNS` prints the PTX.

A block takes one row, and keeps it in registers between reading and writing it.
"""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

from warpsmith import builder as b
from warpsmith.device import DeviceModule, device_info

Combine = Callable[[b.Value, b.Value], b.Value]


def block_size(columns: int) -> int:
    """So that a thread holds about 16 numbers, and more in a very long row."""
    return min(1024, max(32, 2 ** math.ceil(math.log2(columns / 16))))


def reduce_block(k: b.Function, values: list[b.Value], combine: Combine, warps: int) -> b.Value:
    """Combines the values of all threads, and gives the result to each."""

    def across(value: b.Value, lanes: int) -> b.Value:
        for step in range(lanes.bit_length() - 1):
            value = combine(value, b.shuffle(b.Shuffle.butterfly, value, 1 << step))
        return value

    thread, partial = b.thread_index(k), k.shared(4 * warps)
    of_warp = across(functools.reduce(combine, values), 32)
    with k.when(thread % 32 == 0):
        k.store(partial.element(b.f32, thread // 32), of_warp)
    b.sync_block(k)
    return across(k.load(b.f32, partial.element(b.f32, thread % warps)), warps)


def build(columns: int, target: str = "sm_90") -> str:
    if columns % 4 != 0 or not 0 < columns <= 32768:
        raise ValueError("a row has a multiple of 4 columns, up to 32,768")
    threads = block_size(columns)
    module = b.Module(target)
    k = module.kernel("softmax", [b.ptr_global, b.ptr_global], required_threads=threads)
    row = b.block_index(k).to(b.u64) * columns
    starts = [b.thread_index(k) * 4 + first for first in range(0, columns, 4 * threads)]

    held = [[k.variable(b.f32, -math.inf) for _ in range(4)] for _ in starts]
    for start, four in zip(starts, held, strict=True):
        with k.when(start < columns):
            loaded = b.load_vector(b.f32, 4, k.parameter(0).element(b.f32, row + start.to(b.u64)))
            for variable, value in zip(four, loaded, strict=True):
                variable.set(value)
    values = [variable.get() for four in held for variable in four]

    largest = reduce_block(k, values, lambda x, y: k.ptx("max.f32", x, y), threads // 32)
    powers = [k.ptx("ex2.approx.ftz.f32", (value - largest) * math.log2(math.e)) for value in values]
    scale = 1 / reduce_block(k, powers, lambda x, y: x + y, threads // 32)

    for i, start in enumerate(starts):
        with k.when(start < columns):
            place = k.parameter(1).element(b.f32, row + start.to(b.u64))
            b.store_vector(place, [power * scale for power in powers[4 * i : 4 * i + 4]])
    return module.ptx()


def prepare(matrix: Any, result: Any) -> Callable[[], None]:
    """A call that writes the softmax of the matrix's rows."""
    rows, columns = matrix.shape
    module = DeviceModule(build(columns, device_info().target))
    return lambda: module.launch("softmax", matrix, result, grid=rows, block=block_size(columns))


def main() -> None:
    import torch

    for columns in (4, 1000, 4096, 32768):
        matrix = 10 * torch.randn(300, columns, device="cuda")
        result = torch.empty_like(matrix)
        prepare(matrix, result)()
        torch.testing.assert_close(result, matrix.softmax(-1))
    print(f"{device_info().name} agrees with PyTorch")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(build(int(sys.argv[1])))
    else:
        main()
