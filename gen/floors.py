"""Writes the capability floor of every intrinsic, as probed with llc and ptxas. It takes a few minutes.

Run from the repository root: python -m gen.floors
"""

import argparse
import itertools
import re
from pathlib import Path

from gen.nvvm_records import DEFAULT_LLVM, Intrinsic, load
from gen.probe import VERSIONS, Call, Prober

ROOT = Path(__file__).parent.parent
OUTPUT = ROOT / "registry/generated/floors.inc"
# For each kind of overload slot, the types to try and their mangled names.
SLOT_TYPES = {
    "any_pointer": {"ptr": "p0", "ptr addrspace(1)": "p1", "ptr addrspace(3)": "p3"},
    "any_integer": {"i16": "i16", "i32": "i32", "i64": "i64"},
    "any_float": {
        "half": "f16",
        "<2 x half>": "v2f16",
        "bfloat": "bf16",
        "<2 x bfloat>": "v2bf16",
        "float": "f32",
        "double": "f64",
    },
}
MANGLED = {name: suffix for types in SLOT_TYPES.values() for name, suffix in types.items()}
# An immediate without a range is taken to be free if it accepts all of these, else to accept only those of
# them that pass.
UNRANGED_VALUES = [0, 1, 2, 3, 4, 5, 128]

# The names that are not probed, each with the reason.
EXCLUDED = {
    r"compiler\.|internal\.|move\.ptr|reflect|texsurf\.": (
        "it is plumbing between a front end and LLVM, and stands for no instruction"
    ),
    # Outside that mode ptxas takes some of these, refuses others at random, and crashes on a few.
    r"(tex|tld4)\.(?!unified)": (
        "its separate sampler needs texmode_independent, which LLVM emits only for OpenCL"
    ),
}
NOT_SELECTED = "LLVM selects no instruction for it on any target"


def read_targets() -> dict[str, int]:
    """Those that LLVM knows, each with its first PTX version."""
    rows = re.findall(r'\{"(sm_\w+)", \d+, (\d+)\}', (ROOT / "registry/target.cpp").read_text())
    return {name: int(version) for name, version in rows if int(version) <= VERSIONS[-1]}


def includes(target: str, other: str) -> bool:
    """As warpsmith::Target::includes."""
    number, other_number = (int(name[3:].rstrip("af")) for name in (target, other))
    if other.endswith("a"):
        return target == other
    if other.endswith("f") and (target[-1].isdigit() or number // 10 != other_number // 10):
        return False
    return number >= other_number


def floor_text(floor: dict[str, int], targets: dict[str, int]) -> str:
    """The notation of warpsmith::Floor::parse."""
    implied = dict.fromkeys(targets, 0)
    entries = []
    for target in targets:
        version = floor.get(target, 0)
        if implied[target] == version:
            continue
        entries.append(f"{target}:{version // 10}.{version % 10}" if version else f"!{target}")
        for other, lowest in targets.items():
            if includes(other, target):
                implied[other] = max(version, lowest) if version else 0
    return " ".join(entries)


def stated_values(intrinsic: Intrinsic, position: int) -> list[int] | None:
    """What the record allows for an immediate, if it says."""
    for ranged, lower, upper in intrinsic.ranges:
        if ranged == position:
            return list(range(lower, upper))
    return [0, 1] if intrinsic.parameters[position - 1].bits == 1 else None


def exclusion(name: str) -> str | None:
    short = name.removeprefix("llvm.nvvm.")
    return next((reason for pattern, reason in EXCLUDED.items() if re.match(pattern, short)), None)


def plain_calls(intrinsic: Intrinsic) -> list[Call]:
    """One call for each overload, with the most ordinary immediates."""
    if exclusion(intrinsic.name):
        return []
    tokens = intrinsic.results + intrinsic.parameters
    unranged = 128 if intrinsic.name.split(".")[2] in ("applypriority", "discard") else 0
    immediates = {p: (stated_values(intrinsic, p) or [unranged])[0] for p in intrinsic.immediates}
    choices = [SLOT_TYPES[token.kind] for token in tokens if token.kind in SLOT_TYPES]
    return [Call(intrinsic, slots, immediates) for slots in itertools.product(*choices)]


def varied_calls(plain: Call) -> dict[tuple[int, int], Call]:
    """The call with one immediate at a time changed, by position and value."""
    return {
        (position, value): Call(plain.intrinsic, plain.slots, {**plain.immediates, position: value})
        for position in sorted(plain.immediates)
        for value in stated_values(plain.intrinsic, position) or UNRANGED_VALUES
        if value != plain.immediates[position]
    }


def immediate_rows(plain: Call, varied: dict[tuple[int, int], Call]) -> dict[str, dict[str, int]]:
    """The floors that differ from the plain call's. "2=*" stands for every value of argument 2 not listed."""
    rows: dict[str, dict[str, int]] = {}
    for position, usual in sorted(plain.immediates.items()):
        floors = {usual: plain.floor} | {v: call.floor for (p, v), call in varied.items() if p == position}
        closed = not all(floors.values())
        for value, floor in sorted(floors.items()):
            if floor and (closed or floor != plain.floor):
                rows[f"{position}={value}"] = floor
        if closed:
            rows[f"{position}=*"] = {}
    return rows


def refusal(calls: list[Call]) -> str:
    refused = [call.refusal for call in calls if call.ptx]
    return f"ptxas refuses what LLVM emits for it: {refused[0]}" if refused else NOT_SELECTED


def probe_rows(
    intrinsics: list[Intrinsic], prober: Prober
) -> tuple[list[tuple[str, str, str]], dict[str, str]]:
    """(name, variant, floor) for what can be selected, and the reason for each name that cannot."""
    plain = {record.name: plain_calls(record) for record in intrinsics}
    prober.probe([call for calls in plain.values() for call in calls])
    working = {name: [call for call in calls if call.floor] for name, calls in plain.items()}
    varied = {name: varied_calls(calls[0]) for name, calls in working.items() if calls}
    prober.probe([call for calls in varied.values() for call in calls.values()])

    rows = []
    for name, changed in varied.items():
        floors = {".".join(MANGLED[slot] for slot in call.slots): call.floor for call in working[name]}
        floors |= immediate_rows(working[name][0], changed)
        rows += [(name, variant, floor_text(floor, prober.targets)) for variant, floor in floors.items()]
    return rows, {
        name: exclusion(name) or refusal(calls) for name, calls in plain.items() if name not in varied
    }


def render(rows: list[tuple[str, str, str]], reasons: dict[str, str]) -> str:
    lines = ["// Generated by gen/floors.py with llc 22 and ptxas 13.0. Do not edit."]
    lines += ["constexpr ProbedCall probed_calls[] = {"]
    lines += [f'    {{"{name}"sv, "{variant}"sv, "{floor}"}},' for name, variant, floor in rows]
    lines += ["};", "", "constexpr Unselectable unselectable[] = {"]
    lines += [f'    {{"{name}", "{reason}"}},' for name, reason in reasons.items()]
    return "\n".join([*lines, "};", ""])


def parse(text: str) -> tuple[list[tuple[str, str, str]], dict[str, str]]:
    """The reverse of render."""
    rows = re.findall(r'\{"(\S+)"sv, "(\S*)"sv, "(.*)"\}', text)
    return rows, dict(re.findall(r'\{"(\S+)", "(.*)"\}', text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=Path, default=DEFAULT_LLVM, help="the LLVM installation")
    parser.add_argument("--ptxas", type=Path, default=Path("ptxas"))
    parser.add_argument("--only", default="", metavar="REGEX", help="probe these names and keep the others")
    options = parser.parse_args()
    prober = Prober(options.llvm / "bin/llc", options.ptxas, read_targets())
    rows, reasons = probe_rows([r for r in load(options.llvm) if re.search(options.only, r.name)], prober)
    if options.only:
        old_rows, old_reasons = parse(OUTPUT.read_text())
        rows += [row for row in old_rows if not re.search(options.only, row[0])]
        reasons |= {name: text for name, text in old_reasons.items() if not re.search(options.only, name)}
    OUTPUT.write_text(render(sorted(rows, key=lambda row: row[0]), dict(sorted(reasons.items()))))


if __name__ == "__main__":
    main()
