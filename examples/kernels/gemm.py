"""C = A·B in bfloat16 on Hopper. With a GPU it compares with PyTorch; `gemm.py M N K` prints the PTX.

The kernel is persistent: each cluster of two blocks works through its share of the 256 × 256 tiles of C. A
block has three warpgroups. One thread of the first copies A and B into a ring of stages, and the other two
multiply 64 rows each. Both blocks need the same part of B, so each fetches half of it for both.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

from warpsmith import builder as b
from warpsmith.device import DeviceModule, TensorMap, device_info

BOX = 64 * 64 * 2  # The bytes of 64 × 64 elements. A stage holds two such boxes of A, and four of B.
STAGES, STAGE = 4, 6 * BOX
SHARED = STAGES * STAGE + 4 * BOX  # Each warpgroup's results leave through two more boxes.


def build(m: int, n: int, depth: int) -> str:
    module = b.Module("sm_90a")
    maps = [b.Parameter.grid_constant(128, 64)] * 3
    k = module.kernel("gemm", maps, required_threads=384, min_blocks_per_sm=1, cluster=2)
    memory = k.address(module.dynamic_shared("memory", 1024))
    ring = b.Ring(k, STAGES, readers=8, blocks=2)
    thread, rank = b.thread_index(k), k.special("%cluster_ctarank")
    first_tile, clusters = k.special("%clusterid.x"), k.special("%nclusterid.x")
    warp = b.shuffle(b.Shuffle.index, thread // 32, 0)  # The shuffle tells ptxas that it is uniform.

    # Tiles are numbered down narrow bands, so that those in work at one time share their data in L2.
    rows, columns = -(-m // 256), -(-n // 256)
    band = math.gcd(rows, 8)

    def corner(tile: b.Value) -> tuple[b.Value, b.Value]:
        row = tile // (band * columns) * band + tile % band
        return row * 256 + rank * 128, tile // band % columns * 256

    with k.when(warp < 4) as producer:
        b.lower_registers(k, 40)
        with k.when(thread == 0), k.for_range(first_tile, rows * columns, clusters) as tile:
            top, left = corner(tile)
            with k.for_range(0, depth, 64) as at:
                stage, barrier = ring.fill(STAGE)
                base = memory + stage * STAGE
                b.tensor_load(base, k.parameter(0), [at, top], barrier)
                for box in (rank * 2 + i for i in range(2)):
                    place = base + (box + 2) * BOX
                    b.tensor_multicast(place, k.parameter(1), [left + box * 64, at], barrier, blocks=0b11)

    with producer.otherwise():
        b.raise_registers(k, 232)
        half, lane = warp // 4 - 1, thread % 32
        sums = b.WarpgroupAccumulator(k, b.MatrixProduct(64, 256, 16, b.Element.bf16), b.f32)
        with k.for_range(first_tile, rows * columns, clusters) as tile:
            previous = k.variable(b.u32)
            with k.for_range(0, depth, 64) as at:
                stage = ring.wait()
                base = memory + stage * STAGE
                left_factor = b.matrix_descriptor(base + half * BOX, 16, 1024, b.Swizzle.bytes_128)
                right_factor = b.matrix_descriptor(base + 2 * BOX, BOX, 1024, b.Swizzle.bytes_128)
                # A descriptor counts in 16 bytes: 16 columns of A are 2 such units, and 16 rows of B are 128.
                products = [(left_factor + 2 * i, right_factor + 128 * i) for i in range(4)]
                sums.start_group(products, accumulate=at != 0, b_major=b.Major.mn)
                sums.wait_for_groups(1)
                with k.when((at != 0) & (lane == 0)):
                    ring.release(previous)
                previous.set(stage)
            values = sums.wait()
            with k.when(lane == 0):
                ring.release(previous)
            top, left = corner(tile)
            store(k, values, memory + STAGES * STAGE + half * (2 * BOX), half + 1, top + half * 64, left)
        b.wait_bulk_stores(k)

    b.sync_cluster(k)  # No block may end while the other can still arrive on its barriers.
    return module.ptx()


def store(
    k: b.Function, sums: list[b.Value], boxes: b.Value, barrier: b.Value, top: b.Value, left: b.Value
) -> None:
    """Writes a warpgroup's 64 × 256 results, a box at a time."""
    thread = b.thread_index(k) % 128
    row, is_leader = thread // 32 * 16 + thread % 16, thread == 0
    for i in range(4):
        box = boxes + i % 2 * BOX
        with k.when(is_leader):
            b.wait_bulk_reads(k, pending=1)
        b.sync_named(k, barrier, 128)
        for j in range(4):
            first = 32 * i + 8 * j
            pairs = [b.pack_halves(b.bf16x2, sums[at], sums[at + 1]) for at in range(first, first + 8, 2)]
            swizzled = (thread // 16 % 2 + 2 * j) ^ thread % 8
            b.store_matrices(box + (row * 8 + swizzled) * 16, pairs)
        k.ptx("fence.proxy.async.shared::cta")
        b.sync_named(k, barrier, 128)
        with k.when(is_leader):
            b.tensor_store(k.parameter(2), [left + 64 * i, top], box)
            b.commit_bulk_stores(k)


def prepare(left: Any, right: Any, product: Any) -> Callable[[], None]:
    """A call that computes `product = left @ right`. The lengths of the rows are multiples of 8."""
    module = DeviceModule(build(len(left), right.shape[1], len(right)))
    maps = TensorMap(left, (128, 64), 128), TensorMap(right, (64, 64), 128), TensorMap(product, (64, 64), 128)
    blocks = device_info().multiprocessors // 2 * 2
    return lambda: module.launch("gemm", *maps, grid=blocks, block=384, shared_bytes=SHARED)


def main() -> None:
    import torch

    left, right = (torch.randn(shape, device="cuda").bfloat16() for shape in ((1000, 520), (520, 3000)))
    product = left.new_empty(1000, 3000)
    prepare(left, right, product)()
    torch.testing.assert_close(product, left @ right)
    print(f"{device_info().name} agrees with PyTorch")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(build(*map(int, sys.argv[1:])))
    else:
        main()
