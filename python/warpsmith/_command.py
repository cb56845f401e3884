"""What the subcommands that are written in Python share. Their options, messages and exit statuses are those
of the C++ program, which runs all others."""

import argparse
import contextlib
import importlib.util
import os
import re
import secrets
import shutil
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warpsmith._errors import Error, InvalidInput, Unsupported
from warpsmith._options import Crs
from warpsmith._transformer import Transformer

BAD_INPUT = 2
BACKEND_FAILURE = 3


def say(message: object) -> None:
    print(f"warpsmith: {message}", file=sys.stderr)


def warn(message: object) -> None:
    say(f"warning: {message}")


def require(extra: str, *modules: str) -> None:
    """Refuses to go on unless the modules are installed, and names the extra that brings them."""
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        raise Unsupported(f"this needs {' and '.join(missing)}: pip install 'warpsmith[{extra}]'")


class Parser(argparse.ArgumentParser):
    """The options of a subcommand, among them those of a job whose source CRS may come from a file. Without
    `arithmetic`, the subcommand decides how points are computed, and has no options for that."""

    def __init__(self, subcommand: str, description: str, arithmetic: bool = True) -> None:
        super().__init__(f"warpsmith {subcommand}", description=description, allow_abbrev=False)
        self._counts: dict[str, int] = {}
        add = self.add_argument
        add("--from", dest="source", metavar="CRS", help="The source CRS; by default that of the input")
        add("--to", dest="target", metavar="CRS", help="The target CRS: a code, WKT, PROJJSON or PROJ string")
        self.add_numbers("--area", 4, "The area of interest in degrees: west,south,east,north")
        add("--accuracy", type=float, help="Use only operations at least this accurate, in metres")
        add("--no-ballpark", action="store_true", help="Refuse ballpark datum shifts")
        add("--only-best", action="store_true", help="Fail points whose best operation cannot be used")
        add("--operation", help="Pin one operation, by name, code or position in `explain`")
        add("--authority", help="Take operations from this authority alone, or from `any`")
        add("--force-over", action="store_true", help="Leave longitudes beyond 180 degrees as they are")
        add("--epoch", type=float, help="The time of every point, in decimal years")
        if not arithmetic:
            return
        add("--tolerance", type=float, help="How far from the exact answer a point may lie, in metres")
        add("--precision", default="auto", choices=["auto", "fp64", "fp32", "ds"], help="Inside projections")
        add("--transcendentals", default="auto", choices=["auto", "native", "accelerated"], help="The policy")
        add("--strategy", help="Force one strategy, by its ID")
        add(
            "--backend", default="auto", choices=["auto", "cpu", "cuda", "reference"], help="Where to compute"
        )

    def add_numbers(self, name: str, count: int, description: str) -> None:
        """An option that takes up to `count` numbers, separated by commas or blanks, and gives a tuple."""

        def numbers(text: str) -> tuple[float, ...]:
            return tuple(map(float, text.split(",")))

        self._counts[name] = count
        self.add_argument(name, type=numbers, help=description)

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        # argparse would take "-10,40" for an option, so the numbers are joined to their option's name.
        joined: list[str] = []
        for word in words:
            name, _, given = joined[-1].partition("=") if joined else ("", "", "")
            room = self._counts.get(name, 0) - (given.count(",") + 1 if given else 0)
            if room > 0 and re.fullmatch(r"[-+.,\deE]+", word):
                joined[-1] += f",{word}" if given else f"={word}"
            else:
                joined.append(word)
        return self.parse_args(joined)


@dataclass(frozen=True)
class Job:
    """The options of `Parser`, as the package takes them."""

    source: str | None
    target: str | None
    crs_keywords: dict[str, Any]
    """For `Transformer.from_crs`."""
    call_keywords: dict[str, Any]
    """For a transform."""

    @classmethod
    def of(cls, given: argparse.Namespace) -> "Job":
        crs_keywords = {
            "area_of_interest": given.area,
            "accuracy": given.accuracy,
            "allow_ballpark": not given.no_ballpark,
            "only_best": given.only_best or None,
            "operation": given.operation,
            "authority": given.authority,
            "force_over": given.force_over,
        }
        names = ("epoch", "tolerance", "precision", "transcendentals", "strategy", "backend")
        call_keywords = {name: value for name in names if (value := getattr(given, name, None)) is not None}
        return cls(given.source, given.target, crs_keywords, call_keywords)

    def source_crs(self, found: Crs | None, holder: str) -> Crs:
        """That of --from, or else the one that was found in `holder`."""
        if not (source := self.source or found):
            raise InvalidInput(f"{holder} does not say what its CRS is: give it with --from")
        return source

    def target_crs(self) -> str:
        if not self.target:
            raise InvalidInput("name the target CRS with --to")
        return self.target

    def transformer(self, source: Crs) -> Transformer:
        return Transformer.from_crs(source, self.target_crs(), **self.crs_keywords)


@contextlib.contextmanager
def published(path: str | Path, folder: bool = False) -> Iterator[Path]:
    """Gives a name beside `path` to write a file or a folder under, and renames that to `path` if the block
    succeeds. Otherwise nothing new remains, and an existing file is untouched."""
    # Renaming over a symbolic link would replace the link instead of its target.
    final = Path(path).resolve()
    if final.exists():
        if folder and (not final.is_dir() or any(final.iterdir())):
            raise InvalidInput(f"cannot write {path}: it exists, and is not an empty folder")
        if not folder and not (final.is_file() and os.access(final, os.W_OK)):
            raise InvalidInput(f"cannot write {path}: it is not a regular file that may be written")
    part = final.with_name(f"{final.name}.{secrets.token_hex(4)}.part")
    try:
        part.mkdir() if folder else part.touch(exist_ok=False)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from None
    try:
        yield part
        if final.exists():
            shutil.copymode(final, part)
        part.replace(final)
    finally:
        shutil.rmtree(part, ignore_errors=True) if folder else part.unlink(missing_ok=True)


def progress_bar(total: int, unit: str) -> Any:
    """A tqdm bar, which shows when standard error is a terminal and the run is not short."""
    from tqdm import tqdm

    return tqdm(total=total, unit=f" {unit}", unit_scale=True, disable=None, leave=False, delay=0.25)


class _Signalled(BaseException):
    """Unwinds the stack, so that unfinished files are removed."""


def run(action: Callable[[], object]) -> int:
    """Runs a subcommand, prints its warnings and its error, and returns its exit status."""

    def unwind(number: int, _: object) -> None:
        raise _Signalled(number)

    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        # A signal that the caller ignores, as nohup does, stays ignored.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, unwind)
    warnings.showwarning = lambda message, *_, **__: warn(message)
    try:
        action()
    except (InvalidInput, Unsupported, OSError) as error:
        say(error)
        return BAD_INPUT
    except Error as error:
        say(error)
        return BACKEND_FAILURE
    except _Signalled as signalled:
        signal.signal(signalled.args[0], signal.SIG_DFL)
        signal.raise_signal(signalled.args[0])
    return 0
