"""Checks the PTX tools on NVIDIA's libraries and on compilers' output. Not part of the test suite.

Every file must parse with no opaque statement and format back byte for byte. Its canonical form must be a
fixed point with an empty canonical diff from the file. A sample of the canonical forms must assemble.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
LIBRARIES = ["libcublas.so", "libcurand.so", "libnccl.so"]
COMPILATIONS = [
    ("cub", "sm_90", "-lineinfo"),
    ("cuda_ptx", "sm_90a", "-G"),
    ("cuda_ptx", "sm_100a", "-lineinfo"),
    ("features", "sm_90", "-G"),
    ("features", "sm_90", "-rdc=true"),
]


def output_of(*command, stdin=None):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def gather(folder, cuda, cuobjdump):
    for name in LIBRARIES:
        if not list((folder / name).glob("*.ptx")):
            (folder / name).mkdir(parents=True, exist_ok=True)
            library = next(cuda.glob(f"lib*/{name}"))
            subprocess.run(
                [cuobjdump, "-xptx", "all", library], cwd=folder / name, check=True, capture_output=True
            )
    (folder / "nvcc").mkdir(exist_ok=True)
    for source, target, flag in COMPILATIONS:
        ptx = folder / "nvcc" / f"{source}.{target}{flag}.ptx"
        if not ptx.exists():
            output_of(cuda / "bin/nvcc", "-ptx", f"-arch={target}", flag, HERE / f"{source}.cu", "-o", ptx)


def problem_with(path, ptxas):
    """What is wrong with the tools' handling of a file, or None. Assembles it if ptxas is given."""
    tool = [ROOT / "build/bin/warpsmith", "ptx"]
    if output_of(*tool, "format", path) != path.read_bytes():
        return "does not format back"
    if json.loads(output_of(*tool, "stats", "--json", path))["opaque_statements"]:
        return "has opaque statements"
    canonical = output_of(*tool, "canonicalize", path)
    if output_of(*tool, "canonicalize", "-", stdin=canonical) != canonical:
        return "has a canonical form that is no fixed point"
    if subprocess.run(
        [*tool, "diff", "--canonical", path, "-"], input=canonical, capture_output=True
    ).returncode:
        return "differs from its canonical form"
    if ptxas:
        target = re.search(rb"^\.target (\w+)", canonical, re.MULTILINE)[1].decode()
        command = [ptxas, "-O0", "-c", f"-arch={target}", "-", "-o", "/dev/null"]
        result = subprocess.run(command, input=canonical, capture_output=True)
        if result.returncode:
            return "has a canonical form that does not assemble: " + result.stderr.decode()[:500]
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the PTX is kept; files in any subfolder are checked")
    parser.add_argument("--cuda", type=Path, default=Path("/usr/local/cuda"))
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--sample", type=int, default=8, help="assemble every Nth library file under 1 MB")
    arguments = parser.parse_args()
    gather(arguments.folder.resolve(), arguments.cuda, arguments.cuobjdump)

    failures = 0
    for group in sorted({path.parent for path in arguments.folder.glob("*/*.ptx")}):
        files = sorted(group.glob("*.ptx"))
        sample = files
        if group.name in LIBRARIES:
            sample = [path for path in files if path.stat().st_size < 1e6][:: arguments.sample]
        for path in files:
            if problem := problem_with(path, arguments.cuda / "bin/ptxas" if path in sample else None):
                failures += 1
                print(path, problem)
        megabytes = sum(path.stat().st_size for path in files) / 1e6
        print(f"{group.name}: {len(files)} files, {megabytes:.1f} MB, {len(sample)} assembled", flush=True)
    print(f"{failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
