"""Times warpsmith-audit against Clang's own parse of the same file, by the best CPU time of several runs."""

import argparse
import re
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "tools/audit/toolkit_headers.cu"
CASES = [
    ("a small kernel", ROOT / "test/audit/cases/missing-memory-clobber.cu", []),
    ("the toolkit's headers", HEADERS, []),
    ("the same, with --system-headers", HEADERS, ["--system-headers"]),
]


def cpu_seconds(command: list[str], statuses: set[int]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode not in statuses:
        raise SystemExit(f"{command[0]} failed:\n{result.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def clang_command(cuda: Path, stubs: Path) -> list[str]:
    return [
        *["clang-22", "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-fsyntax-only", "-nocudalib"],
        *[f"--cuda-path={cuda}", "-isystem", f"{cuda}/include/cccl", "-idirafter", str(stubs)],
        *["-Xclang", "-target-sdk-version=13.0", "-Wno-everything"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    ptxas = re.findall(r"^WARPSMITH_PTXAS:\w+=(.*)$", (options.build / "CMakeCache.txt").read_text(), re.M)[0]
    cuda = Path(ptxas).resolve().parents[1]
    audit = [str(options.build / "bin/warpsmith-audit"), "--arch=sm_90", f"--cuda-path={cuda}"]

    print("| Input | Clang, s | Audit, s | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        # Clang's prelude includes this header, which CUDA's wheels lack.
        Path(folder, "curand_mtgp32_kernel.h").touch()
        for name, file, flags in CASES:
            pairs = [
                (
                    cpu_seconds([*clang_command(cuda, Path(folder)), str(file)], {0}),
                    cpu_seconds([*audit, *flags, str(file)], {0, 1}),
                )
                for _ in range(options.runs)
            ]
            parse, check = (min(times) for times in zip(*pairs, strict=True))
            print(f"| {name} | {parse:.2f} | {check:.2f} | {check / parse:.2f} |", flush=True)


if __name__ == "__main__":
    main()
