"""Runs pyproj's own tests of Transformer, Proj and Geod, first on pyproj and then with ours installed.

usage: ./dev python -m tools.pyproj_suite [PYTEST OPTIONS]

pip fetches the source distribution of the installed pyproj into build/pyproj. The exit status is 1 if ours
pass under 90% of the tests that reach them and that pyproj passes. This file is also the plugin that records
each test's outcome.
"""

import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pyproj
import pytest

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "build/pyproj"
SUBJECTS = ("transformer", "transform", "proj", "geod", "datum", "datum_shift", "pickle", "awips221")
# The tests that need a network are marked, but not those that only switch PROJ's access to it on.
OFFLINE = ("-m", "not network", "-k", "not network__enable and not network_enabled")
REQUIRED_SHARE = 0.9

_outcomes: dict[str, dict[str, Any]] = {}
_used: set[str] = set()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--ours", action="store_true", help="install warpsmith.pyproj")
    parser.addoption("--outcomes", type=Path, help="the file for each test's outcome")


def _note_use(instance: object, name: str) -> Any:
    _used.add(name)
    return object.__getattribute__(instance, name)


def pytest_load_initial_conftests(args: list[str]) -> None:
    if "--ours" in args:
        import warpsmith.pyproj

        warpsmith.pyproj.install()
        for kind in (pyproj.Transformer, pyproj.Geod):
            kind.__getattribute__ = _note_use  # type: ignore[method-assign]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    outcome = _outcomes.setdefault(item.nodeid, {"passed": True, "reached": False, "error": ""})
    outcome["passed"] &= report.passed
    outcome["reached"] |= bool(_used)
    _used.clear()
    if call.excinfo:
        outcome["error"] = " ".join(call.excinfo.exconly().split())[:200]
    return report


def pytest_sessionfinish(session: pytest.Session) -> None:
    session.config.getoption("--outcomes").write_text(json.dumps(_outcomes))


def fetch_tests() -> Path:
    """The folder that holds the tests, without the package's own sources, which would hide the built ones."""
    name = f"pyproj-{pyproj.__version__}"
    if not (FOLDER / name).exists():
        # pip runs the package's setup.py, which asks where PROJ is, though nothing is compiled.
        environment = os.environ | {"PROJ_DIR": sys.prefix, "PROJ_VERSION": pyproj.__proj_version__}
        download = ["download", "-q", "--no-deps", "--no-binary", "pyproj", "-d", str(FOLDER)]
        wanted = f"pyproj=={pyproj.__version__}"
        subprocess.run([sys.executable, "-m", "pip", *download, wanted], env=environment, check=True)
        with tarfile.open(FOLDER / f"{name}.tar.gz") as archive:
            tests = [one for one in archive if one.name.startswith((f"{name}/test/", f"{name}/pytest.ini"))]
            archive.extractall(FOLDER, tests, filter="data")
    return FOLDER / name


def run(folder: Path, *options: str) -> dict[str, dict[str, Any]]:
    outcomes = folder / "outcomes.json"
    outcomes.unlink(missing_ok=True)
    files = [f"test/test_{subject}.py" for subject in SUBJECTS]
    path = os.pathsep.join([*sys.path[1:], str(ROOT / "tools")])
    command = [sys.executable, "-m", "pytest", "-p", "pyproj_suite", f"--outcomes={outcomes}", *OFFLINE]
    finished = subprocess.run(
        [*command, "--tb=no", *options, *files],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path, "PROJ_NETWORK": "OFF"},
        capture_output=True,
        text=True,
        check=False,
    )
    if finished.returncode not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit(finished.stdout + finished.stderr)
    return dict(json.loads(outcomes.read_text()))


def main(options: list[str]) -> int:
    folder = fetch_tests()
    theirs, ours = run(folder, *options), run(folder, "--ours", *options)
    # A test that passes without touching our classes says nothing about them.
    counted = [
        name
        for name, outcome in theirs.items()
        if outcome["passed"] and (ours[name]["reached"] or not ours[name]["passed"])
    ]
    failed = [name for name in counted if not ours[name]["passed"]]
    for name in failed:
        print(f"{name}\n    {ours[name]['error']}")
    share = 1 - len(failed) / len(counted)
    print(
        f"Of the {len(counted)} tests that pyproj {pyproj.__version__} passes and that reach our classes, "
        f"{len(counted) - len(failed)} pass ({share:.1%})."
    )
    return int(share < REQUIRED_SHARE)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
