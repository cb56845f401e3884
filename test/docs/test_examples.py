"""Runs every example in README.md and docs/.

The `sh` and `python` blocks of a page run in order in one scratch folder, and its `python` blocks share their
variables. A `text` block straight after one is its standard output, where "..." stands for anything. Blocks
marked `gpu` run only in the GPU suite. A `cpp` block must be an excerpt of a source file.
"""

import doctest
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
LONG_NUMBER = re.compile(r"(\d+\.\d{7,})")
RUNNABLE = ("sh", "python", "sh gpu", "python gpu")
# Any other label, such as "bash", would let an example go unchecked.
LABELS = (*RUNNABLE, "cpp", "console", "", "text", "ptx", "llvm", "json", "cmake", "csv", "diff", "mermaid")

DRIVER = """
import contextlib, io, json, subprocess, sys
page, examples = json.load(sys.stdin)
variables, outputs = {"__name__": "example"}, []
for label, code, line in examples:
    if label.startswith("sh"):
        done = subprocess.run(["bash", "-ec", code], input="", stdout=subprocess.PIPE, text=True)
        if done.returncode != 0:
            sys.exit(f"{page}:{line}: exit status {done.returncode}\\n{done.stdout}")
        outputs.append(done.stdout)
    else:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(compile("\\n" * line + code, page, "exec"), variables)
        outputs.append(output.getvalue())
print(json.dumps(outputs))
"""


class Block(NamedTuple):
    label: str
    code: str
    line: int
    output: str | None


def body(fence):
    return re.sub(f"^{fence[1]}", "", fence[3], flags=re.MULTILINE)


def blocks_of(page):
    text = page.read_text()
    fences = list(FENCE.finditer(text))
    for fence, following in zip(fences, [*fences[1:], None], strict=False):
        adjacent = following and not text[fence.end() : following.start()].strip()
        output = body(following) if adjacent and following[2] == "text" else None
        yield Block(fence[2].strip(), body(fence), text.count("\n", 0, fence.start()) + 1, output)


def stripped_lines(text, strip=str.strip):
    return "".join(strip(line) + "\n" for line in text.strip("\n").splitlines())


def same_output(wanted, actual):
    wanted, actual = (stripped_lines(text, str.rstrip) for text in (wanted, actual))
    if doctest.OutputChecker().check_output(wanted, actual, doctest.ELLIPSIS):
        return True
    # The last digit or two depend on the C library and on the strategy.
    wanted, actual = LONG_NUMBER.split(wanted), LONG_NUMBER.split(actual)
    numbers = zip(map(float, wanted[1::2]), map(float, actual[1::2]), strict=True)
    return wanted[::2] == actual[::2] and all(math.isclose(a, b, rel_tol=1e-13) for a, b in numbers)


def runs():
    for page in PAGES:
        labels = {block.label for block in blocks_of(page)}
        if labels & {"sh", "python"}:
            yield pytest.param(page, ("sh", "python"), id=page.name)
        if labels & {"sh gpu", "python gpu"}:
            yield pytest.param(page, RUNNABLE, id=f"{page.name}-gpu", marks=pytest.mark.gpu)


@pytest.mark.parametrize(("page", "labels"), list(runs()))
def test_the_examples_run(page, labels, build, tmp_path):
    examples = [block for block in blocks_of(page) if block.label in labels]
    while labels == RUNNABLE and not examples[-1].label.endswith("gpu"):
        examples.pop()
    environment = os.environ | {
        "PATH": os.pathsep.join([str(build / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]),
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        # An example may save a qualification, which must not reach the developer's own folders.
        "XDG_CONFIG_HOME": str(tmp_path / ".config"),
        "XDG_DATA_HOME": str(tmp_path / ".data"),
    }
    if labels != RUNNABLE:
        environment["CUDA_VISIBLE_DEVICES"] = ""
    result = subprocess.run(
        [sys.executable, "-c", DRIVER],
        input=json.dumps([str(page), [block[:3] for block in examples]]),
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    for block, output in zip(examples, json.loads(result.stdout.splitlines()[-1]), strict=True):
        # In the GPU suite, the other blocks only prepare: they may well print something else there.
        if block.output is not None and (labels != RUNNABLE or block.label.endswith("gpu")):
            assert same_output(block.output, output), f"{page}:{block.line} printed:\n{output}"


@pytest.fixture(scope="module")
def sources():
    folders = [folder for folder in ROOT.iterdir() if not folder.name.startswith((".", "build"))]
    suffixes = (".cpp", ".h", ".cu", ".inc")
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix in suffixes]
    return "\0".join("\n" + stripped_lines(path.read_text(errors="replace")) for path in paths)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_other_blocks_and_the_links(page, sources):
    for block in blocks_of(page):
        assert block.label in LABELS, f"{page}:{block.line}"
        is_excerpt = block.label != "cpp" or "\n" + stripped_lines(block.code) in sources
        assert is_excerpt, f"{page}:{block.line} is no excerpt of a source file"
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
        assert (page.parent / target).exists(), f"{page} links to {target}"


@pytest.mark.parametrize(
    ("wanted", "actual", "same"),
    [
        ("a\n...\nd\n", "a \nb\nc\nd\n", True),
        ("x 426857.98771728\n", "x 426857.987717281\n", True),
        ("x 426857.98771728\n", "x 426857.98771828\n", False),
        ("x 426857.98771728\n", "y 426857.98771728\n", False),
        ("a\n", "a\nb\n", False),
    ],
)
def test_how_outputs_are_compared(wanted, actual, same):
    assert same_output(wanted, actual) == same
