"""Copies the shared libraries that programs take from the conda environment, fit to run on RHEL 8.

usage: python -m tools.wheel.libraries FOLDER PROGRAM…
"""

import shutil
import subprocess
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

PREFIX = Path(sys.prefix)
STAND_INS = "libwarpsmith_stand_ins.so"
CURL = "libcurl.so.4"
# The manylinux standard lets a wheel take these from the system, as it does the C library.
FROM_THE_SYSTEM = {"libstdc++.so.6", "libgcc_s.so.1", "libz.so.1"}
# The newest symbol versions of the C++ runtime that manylinux_2_28 allows.
NEWEST = {"GLIBCXX": (3, 4, 24), "CXXABI": (1, 3, 11)}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needed(binary: Path) -> list[str]:
    return run("patchelf", "--print-needed", binary).split()


def is_too_new(version: str) -> bool:
    family, _, number = version.partition("_")
    return family in NEWEST and tuple(map(int, number.split("."))) > NEWEST[family]


def versioned_imports(library: Path) -> list[list[str]]:
    """The name and the version of each symbol that the library takes from another."""
    symbols = run("nm", "--dynamic", "--undefined-only", "--format=just-symbols", library).split()
    return [symbol.split("@") for symbol in symbols if "@" in symbol]


def forget_new_versions(library: Path) -> None:
    """Overwrites each version that the library needs, and the old runtime lacks, with one that it has."""
    content = bytearray(library.read_bytes())
    with library.open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(".gnu.version_r")
        assert isinstance(section, GNUVerNeedSection)
        file_at = section["sh_offset"]
        for file, versions in section.iter_versions():
            places, at = {}, file_at + file["vn_aux"]
            for version in versions:
                places[version.name] = at
                at += version["vna_next"]
            file_at += file["vn_next"]
            for name in filter(is_too_new, places):
                # An entry has the name's hash in its first four bytes, and the name's place from its ninth.
                for field in (0, 8):
                    old, new = places["GLIBCXX_3.4"] + field, places[name] + field
                    content[new : new + 4] = content[old : old + 4]
    library.write_bytes(content)


def link_to_stand_ins(library: Path, provided: set[str]) -> None:
    late = [name for name, version in versioned_imports(library) if is_too_new(version)]
    if missing := set(late) - provided:
        sys.exit(f"{library.name} calls {', '.join(sorted(missing))}, which stand_ins.cpp must define")
    if late:
        run("patchelf", *(word for name in late for word in ("--clear-symbol-version", name)), library)
        forget_new_versions(library)
    if CURL in needed(library):
        run("patchelf", "--replace-needed", CURL, STAND_INS, library)
    elif late:
        run("patchelf", "--add-needed", STAND_INS, library)


def forget_prefix(library: Path) -> None:
    """conda writes its own folder into libproj as a place to look for grids. This puts the system's."""
    ours = f"{PREFIX}/share/proj".encode()
    library.write_bytes(library.read_bytes().replace(ours, b"/usr/share/proj".ljust(len(ours), b"\0")))


def gather(folder: Path, programs: list[Path]) -> list[Path]:
    """Fills the folder, and returns the originals of the libraries that it copied."""
    folder.mkdir(parents=True, exist_ok=True)
    source = Path(__file__).with_name("stand_ins.cpp")
    run("g++", "-O2", "-shared", "-fPIC", f"-Wl,-soname,{STAND_INS}", source, "-o", folder / STAND_INS)
    provided = set(
        run("nm", "--dynamic", "--defined-only", "--format=just-symbols", folder / STAND_INS).split()
    )
    originals: list[Path] = []
    unread = list(programs)
    while unread:
        for name in needed(unread.pop()):
            original = PREFIX / "lib" / name
            if original.exists() and original not in originals and name not in {CURL, *FROM_THE_SYSTEM}:
                originals.append(original)
                unread.append(original)
    for original in originals:
        copy = Path(shutil.copy(original, folder))
        run("strip", copy)
        forget_prefix(copy)
        link_to_stand_ins(copy, provided)
    run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", folder / STAND_INS)
    return originals


if __name__ == "__main__":
    gather(Path(sys.argv[1]), [Path(program) for program in sys.argv[2:]])
