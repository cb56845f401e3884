"""The PTX tools. Each takes PTX as text or bytes, or a file as a `pathlib.Path`, and raises ParseError on
broken syntax."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from warpsmith import _native

__all__ = ["Diff", "canonicalize", "diff", "format", "normalize", "stats", "transpile"]

Source: TypeAlias = str | bytes | os.PathLike[str]


@dataclass(frozen=True)
class Diff:
    """True when there are differences. `text` is for people; `details` is what `--json` prints."""

    count: int
    text: str
    details: dict[str, Any] = field(repr=False)

    @property
    def renamed_entries(self) -> dict[str, str]:
        """The new name of each renamed kernel, by its old one. An empty canonical diff may have some."""
        return {entry["old_name"]: entry["new_name"] for entry in self.details["renamed_entries"]}

    def __bool__(self) -> bool:
        return self.count > 0

    def __str__(self) -> str:
        return self.text


def _read(source: Source, name: str = "<ptx>") -> tuple[bytes, str]:
    if isinstance(source, str):
        return source.encode(errors="surrogateescape"), name
    if isinstance(source, bytes):
        return source, name
    return Path(source).read_bytes(), os.fsencode(source).decode(errors="replace")


def _run(tool: str, source: Source) -> str:
    return _native.run_ptx_tool(tool, *_read(source)).decode(errors="surrogateescape")


def format(source: Source) -> str:
    """The text rebuilt from its syntax tree, which is the same text."""
    return _run("format", source)


def normalize(source: Source) -> str:
    """The module without comments, one statement a line."""
    return _run("normalize", source)


def canonicalize(source: Source) -> str:
    """The normal form, with registers, labels and internal names numbered in order of appearance."""
    return _run("canonicalize", source)


def transpile(
    source: Source, *, function: str = "build_module", target: str | None = None, language: str = "c++"
) -> str:
    """Code that rebuilds the module, for `target` or else for its own. `language` is "c++" or "python"."""
    return _native.transpile_ptx(*_read(source), function, target or "", language).decode()


def stats(source: Source) -> dict[str, Any]:
    """The instruction mix, registers and memory of each function."""
    result: dict[str, Any] = json.loads(_run("stats", source))
    return result


def diff(
    old: Source,
    new: Source,
    *,
    canonical: bool = False,
    entry_only: bool = False,
    ignore_debug: bool = False,
    entry_names: bool = False,
) -> Diff:
    """The differences between two modules. `canonical` ignores the names that `canonicalize` replaces,
    except, with `entry_names`, those of kernels."""
    count, text, details = _native.diff_ptx(
        *_read(old, "<old>"), *_read(new, "<new>"), canonical, entry_only, ignore_debug, entry_names
    )
    return Diff(count, text.decode(errors="replace"), json.loads(details.decode(errors="replace")))
