"""Finds whose work is in a wheel, from the files that its build read, and writes their notices."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from tools.wheel.libraries import PREFIX, run

# These describe what the user's system provides, or are the compiler's own runtime, for which see PREFACE.
PLATFORM = ("sysroot_", "kernel-headers_", "gcc_", "gxx_", "libgcc", "libstdcxx", "libiconv", "python")

# What a package's own record leaves out: its licence, and a source file whose first comment is a notice.
AMENDMENTS = {
    "nanobind": ("BSD-3-Clause AND MIT", "nanobind/ext/robin_map/include/tsl/robin_map.h"),
    "tbb-devel": ("Apache-2.0", None),
}

PREFACE = """\
Warpsmith's own code is under the Apache License 2.0. This package also contains the work listed below, each
part under its own terms, which follow the list.

NVIDIA's libdevice is built into the library as object code, for Warpsmith's use alone. It is not open source:
you may use it only under NVIDIA's terms, and may not take it out of this package to use or distribute it.

proj.db holds the EPSG Dataset of IOGP, under the terms at https://epsg.org/terms-of-use.html.

This software is based in part on the work of the Independent JPEG Group.

Parts of GCC's runtime are linked in, under the GCC Runtime Library Exception 3.1, which sets no conditions.
"""


@dataclass(frozen=True, order=True)
class Package:
    name: str
    version: str
    licence: str
    home: str
    text: str


def conda_packages(files: set[Path]) -> Iterator[Package]:
    """Takes the files that conda installed out of the set, and gives their packages."""
    for path in (PREFIX / "conda-meta").glob("*.json"):
        record = json.loads(path.read_text())
        owned = files & {PREFIX / name for name in record["files"]}
        files -= owned
        if owned and not record["name"].startswith(PLATFORM):
            # conda keeps a package's licence in its cache, and not in the environment.
            info = Path(record["extracted_package_dir"], "info")
            home = json.loads((info / "about.json").read_text()).get("home", "")
            texts = [one.read_text() for one in sorted(info.glob("licenses/**/*")) if one.is_file()]
            licence = AMENDMENTS.get(record["name"], [record.get("license")])[0]
            yield Package(record["name"], record["version"], licence, home, "\n\n".join(texts))


def python_packages(files: set[Path]) -> Iterator[Package]:
    """The same for pip."""
    for package in metadata.distributions():
        listed = package.files or []
        owned = files & {Path(one.locate()) for one in listed}
        files -= owned
        if owned:
            texts = [one.read_text() for one in listed if one.match("*.dist-info/licenses/*")]
            licence, source = AMENDMENTS.get(package.name) or (package.metadata["License-Expression"], None)
            if source:
                texts.append(Path(str(package.locate_file(source))).read_text().partition("*/")[0])
            yield Package(package.name, package.version, licence, "", "\n\n".join(texts))


def compiled_in(build: Path) -> set[Path]:
    """The headers, sources and archives that went into the programs of a build folder."""
    headers = (
        line.strip() for line in run("ninja", "-C", build, "-t", "deps").splitlines() if line[:1] == " "
    )
    inputs = run("ninja", "-C", build, "-t", "inputs", "warpsmith_python", "warpsmith_cli").splitlines()
    return {(build / name).resolve() for name in {*headers, *inputs} if ".so" not in Path(name).suffixes}


def find_packages(build: Path, libraries: Iterable[Path]) -> list[Package]:
    files = compiled_in(build) | {library.resolve() for library in libraries}
    ours = {file for file in files if file.is_relative_to(build.parent) and not file.is_relative_to(PREFIX)}
    files -= ours | {file for file in files if file.is_relative_to(PREFIX / "python3.11")}
    packages = sorted([*conda_packages(files), *python_packages(files)])
    if files:
        sys.exit(f"the build read {min(files)}, which belongs to no package of {PREFIX}")
    for package in packages:
        if not package.licence or "GPL" in package.licence:
            sys.exit(f"a wheel cannot hold {package.name}, whose licence is {package.licence or 'not given'}")
    return packages


def licence_expression(packages: list[Package]) -> str:
    terms = {"Apache-2.0"}
    for package in packages:
        terms.update(
            [f"({package.licence})"] if " OR " in package.licence else package.licence.split(" AND ")
        )
    return " AND ".join(sorted(terms))


def notices(packages: list[Package]) -> str:
    rows = (f"{one.name + ' ' + one.version:30}{one.licence:34}{one.home}".rstrip() for one in packages)
    owners: dict[str, list[str]] = {}
    for package in packages:
        if package.text:
            owners.setdefault(package.text.strip(), []).append(package.name)
    texts = (f"{'=' * 79}\n{', '.join(names)}\n{'=' * 79}\n\n{text}\n" for text, names in owners.items())
    return "\n".join([PREFACE, *rows, "", *texts])
