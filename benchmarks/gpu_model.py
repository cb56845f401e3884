"""Counts the SASS of each job's hot path by pipe, and models its share of a copy on other GPUs.

Usage: python benchmarks/gpu_model.py JOBS [--tolerance METRES] [--gpus NAME...] [--measured RESULTS]

JOBS is the output of `warpsmith bench --suite real --list`. RESULTS is the JSON of a run of those jobs on an
H200 at the same tolerance, against which the model is then checked. ptxas and nvdisasm must be on the PATH.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import warpsmith


class Gpu(NamedTuple):
    """From the data sheets, and the CUDA programming guide's results for each clock and multiprocessor."""

    target: str
    multiprocessors: int
    gigahertz: float
    gigabytes_per_second: float
    fp64: int
    fp32: int
    # Of conversions from and to doubles. At the rate of fp64 itself, they share its pipe.
    conversions: int


GPUS = {
    "T4": Gpu("sm_75", 40, 1.59, 320, 2, 64, 2),
    "L4": Gpu("sm_89", 58, 2.04, 300, 2, 128, 2),
    "A100": Gpu("sm_80", 108, 1.41, 2039, 32, 64, 16),
    "RTX4090": Gpu("sm_89", 128, 2.52, 1008, 2, 128, 2),
    "H200": Gpu("sm_90", 132, 1.98, 4800, 64, 128, 16),
}
INTEGER_RATE, ISSUE_RATE = 64, 128
# The shares of their peaks that an H200 reached in a copy, and in a bare kernel of multiply-adds.
MEMORY_EFFICIENCY, PIPE_EFFICIENCY = 0.87, 0.89
POINTS_PER_THREAD = 2

PIPES = {
    "fp64": r"D(ADD|MUL|FMA|SETP|MNMX)",
    "conversions": r"(F2F|F2I|I2F|FRND)\S*64",
    "fp32": r"F(ADD|MUL|FMA)",
    "integer": r"IMAD|IADD|VIADD|ISETP|V?IMNMX|LOP3|PLOP3|SHF|LEA|F?SEL|FSETP|FMNMX|MOV|PRMT|SGXT|BMSK",
}
Counts = dict[str, float]
Job = dict[str, Any]


def count_hot_path(ptx: str, target: str) -> Counts:
    """Instructions a point. With a trap at the start of each cold region, ptxas drops the rest of it."""
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "hot.ptx"), Path(folder, "hot.cubin")
        source.write_text(ptx.replace("// off the hot path", "trap;"))
        subprocess.run(["ptxas", f"-arch={target}", source, "-o", cubin], check=True)
        sass = subprocess.check_output(["nvdisasm", "--print-code", cubin], text=True)
    # The slow paths of divisions and roots follow the kernel, as functions.
    kernel = re.split(r"^\$\S+:", sass, flags=re.MULTILINE)[0]
    counts: Counter[str] = Counter()
    for opcode in re.findall(r"\*/\s+(?:@!?U?P\w+\s+)?([A-Z][\w.]*)", kernel):
        counts["all"] += opcode != "NOP"
        counts.update(pipe for pipe, pattern in PIPES.items() if re.match(pattern, opcode))
    return {pipe: counts[pipe] / POINTS_PER_THREAD for pipe in (*PIPES, "all")}


def count_job(job: Job, tolerance: float | None, targets: set[str]) -> dict[str, dict[str, Counts]]:
    """By direction and target."""
    transformer = warpsmith.Transformer.from_crs(job["src"], job["dst"], always_xy=True)
    ptx = partial(transformer.ptx, tolerance=tolerance, dimensions=2 + job["heights"], epoch=job.get("epoch"))
    return {
        "forward": {each: count_hot_path(ptx(direction="FORWARD", device=each), each) for each in targets},
        "inverse": {each: count_hot_path(ptx(direction="INVERSE", device=each), each) for each in targets},
    }


def modelled_share(gpu: Gpu, counts: Counts, columns: int) -> float:
    """The busiest pipe sets the pace, unless memory does."""
    shared = counts["conversions"] if gpu.conversions == gpu.fp64 else 0
    clocks = max(
        (counts["fp64"] + shared) / gpu.fp64,
        counts["conversions"] / gpu.conversions,
        counts["fp32"] / gpu.fp32,
        counts["integer"] / INTEGER_RATE,
        counts["all"] / ISSUE_RATE,
    )
    computed = PIPE_EFFICIENCY * gpu.multiprocessors * gpu.gigahertz / clocks
    copied = MEMORY_EFFICIENCY * gpu.gigabytes_per_second / (16 * columns)
    return min(1, computed / copied)


def spread(ratios: list[float]) -> str:
    tenth = sorted(ratios)[(len(ratios) - 1) // 10]
    return f"{statistics.geometric_mean(ratios):.2f}, tenth percentile {tenth:.2f}"


def check_model(modelled: dict[tuple[str, str], float], results: Path) -> None:
    misses = defaultdict(list)
    for row in json.loads(results.read_text())["rows"]:
        if share := modelled.get((row["name"], row["direction"])):
            misses[row["kind"]].append(share - row["share"])
    print("The H200's modelled share less its measured one:")
    for kind, found in misses.items():
        typical, worst = statistics.median(map(abs, found)), max(found, key=abs)
        print(f"  {kind}: mean {statistics.mean(found):+.2f}, median size {typical:.2f}, worst {worst:+.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", type=Path)
    parser.add_argument("--tolerance", type=float)
    parser.add_argument("--gpus", nargs="+", choices=GPUS, default=list(GPUS))
    parser.add_argument("--measured", type=Path)
    arguments = parser.parse_args()
    gpus = {name: GPUS[name] for name in (*arguments.gpus, *["H200"] * bool(arguments.measured))}
    targets = {"sm_89", *(gpu.target for gpu in gpus.values())}
    jobs = json.loads(arguments.jobs.read_text())

    kinds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    on_h200 = {}
    print(f"{'sm_89, a point':<26}", *(f"{name:>11}" for name in (*PIPES, "all", *gpus)))
    with ProcessPoolExecutor() as pool:
        counted = pool.map(partial(count_job, tolerance=arguments.tolerance, targets=targets), jobs)
        for job, directions in zip(jobs, counted, strict=True):
            for direction, counts in directions.items():
                columns = 2 + job["heights"]
                shares = {
                    name: modelled_share(gpu, counts[gpu.target], columns) for name, gpu in gpus.items()
                }
                on_h200[job["name"], direction] = shares.get("H200", 0)
                ada = counts["sm_89"]
                for name, value in (*shares.items(), ("fp64 pipe", ada["fp64"] + ada["conversions"])):
                    kinds[job["kind"]][name].append(value)
                cells = (*(f"{n:11.1f}" for n in ada.values()), *(f"{n:11.2f}" for n in shares.values()))
                print(f"{job['name']:<18} {direction}", *cells)

    for kind, found in kinds.items():
        print(f"{kind}: median of {statistics.median(found['fp64 pipe']):g} on the fp64 pipe of sm_89")
        for name in gpus:
            print(f"  {name}: modelled share {spread(found[name])}")
    if arguments.measured:
        check_model(on_h200, arguments.measured)


if __name__ == "__main__":
    main()
