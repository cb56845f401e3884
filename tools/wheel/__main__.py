"""Turns the wheel that pip built in the conda environment into one that stands alone.

usage: python -m tools.wheel BUILD_FOLDER WHEEL DESTINATION
"""

import re
import sys
import tempfile
from pathlib import Path

from packaging.licenses import canonicalize_license_expression

from tools.wheel.libraries import gather, run
from tools.wheel.notices import Package, find_packages, licence_expression, notices

NOTICES = "THIRD-PARTY-NOTICES.txt"


def declare(dist_info: Path, packages: list[Package]) -> None:
    (dist_info / "licenses" / NOTICES).write_text(notices(packages))
    expression = canonicalize_license_expression(licence_expression(packages))
    fields = f"License-Expression: {expression}\nLicense-File: {NOTICES}"
    metadata = dist_info / "METADATA"
    metadata.write_text(re.sub("(?m)^License-Expression: .*", fields, metadata.read_text(), count=1))


def finish(build: Path, wheel: Path, destination: Path, scratch: Path) -> None:
    run("wheel", "unpack", "--dest", scratch, wheel)
    (unpacked,) = scratch.iterdir()
    package = unpacked / "warpsmith"
    programs = [package / "warpsmith", *package.glob("*.so")]
    libraries = gather(scratch / "libraries", programs)
    run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN:{scratch / 'libraries'}", *programs)
    declare(next(unpacked.glob("*.dist-info")), find_packages(build, libraries))
    run("wheel", "pack", "--dest-dir", scratch, unpacked)
    # auditwheel copies the libraries in under names that no other package uses, and checks the tag.
    tag = ["--plat", "manylinux_2_28_x86_64", "--only-plat"]
    run("auditwheel", "repair", *tag, "--wheel-dir", destination, *scratch.glob("*.whl"))


if __name__ == "__main__":
    build, wheel, destination = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        finish(build, wheel, destination, Path(scratch))
