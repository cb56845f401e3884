"""Asks llc and ptxas on which targets, and from which PTX version, a call of an intrinsic compiles.

llc ends at its first "Cannot select", while ptxas reports every line that it refuses, with the version that
the line needs. So each call is selected once, ptxas judges that text for every target, and llc then only has
to confirm.
"""

import bisect
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from gen.nvvm_records import Intrinsic, Token

VERSIONS = [40, 41, 42, 43, 50, *range(60, 66), *range(70, 79), *range(80, 89), 90]
# Between them, these select everything that LLVM can select.
WIDEST_TARGETS = ["sm_100a", "sm_120a", "sm_90a"]
# Except for these, which sm_70 removed. Nothing else is tried there: LLVM silently drops some newer calls.
LEGACY_TARGET, LEGACY_PREFIXES = "sm_62", ("llvm.nvvm.shfl.", "llvm.nvvm.vote.")


@dataclass(eq=False)
class Call:
    """One intrinsic with its overload slots and its immediates bound, and what the probe found."""

    intrinsic: Intrinsic
    slots: tuple[str, ...]
    immediates: dict[int, int]
    floor: dict[str, int] = field(default_factory=dict)
    ptx: str = ""
    refusal: str = ""

    def type_of(self, token: Token) -> str:
        if token.kind == "pointer":
            return f"ptr addrspace({token.space})"
        if not token.bits:
            return self.slots[token.slot]
        names = {"floating16": "half", "floating32": "float", "floating64": "double", "bfloat16": "bfloat"}
        element = names.get(f"{token.kind}{token.bits}", f"i{token.bits}")
        return element if token.lanes == 1 else f"<{token.lanes} x {element}>"

    def kernel(self, name: str) -> str:
        types = dict(enumerate(map(self.type_of, self.intrinsic.parameters), 1))
        parameters = "".join(f", {t} %a{i}" for i, t in types.items() if i not in self.immediates)
        arguments = ", ".join(f"{t} {self.immediates.get(i, f'%a{i}')}" for i, t in types.items())
        results = list(map(self.type_of, self.intrinsic.results))
        result = "void" if not results else results[0] if len(results) == 1 else f"{{{', '.join(results)}}}"
        body = f"call {result} @{self.intrinsic.name}({arguments})"
        if results:
            # A better aligned store of a long vector would have a floor of its own.
            body = f"%r = {body}\n  store {result} %r, ptr addrspace(1) %out, align 4"
        header = f"define ptx_kernel void @{name}(ptr addrspace(1) %out{parameters})"
        return f"{header} {{\n  {body}\n  ret void\n}}\n"


@dataclass
class Prober:
    llc: Path
    ptxas: Path
    targets: dict[str, int]  # Each with its lowest PTX version.

    def _llc(self, calls: list[Call], target: str, version: int) -> subprocess.CompletedProcess[str]:
        command = [
            str(self.llc),
            "-O0",
            "-mtriple=nvptx64-nvidia-cuda",
            f"-mcpu={target}",
            f"-mattr=+ptx{version}",
        ]
        text = "".join(call.kernel(f"probe{i}") for i, call in enumerate(calls))
        environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        return subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            errors="replace",
            env=environment,
            check=False,
        )

    def select(self, calls: list[Call], target: str, version: int) -> list[Call]:
        """The calls that llc compiles. A batch grows while they pass, and restarts after a failure."""
        passed: list[Call] = []
        start, size = 0, 64
        while start < len(calls):
            batch = calls[start : start + size]
            result = self._llc(batch, target, version)
            culprit = re.search(r"Instruction Selection' on function '@probe(\d+)'", result.stderr)
            if result.returncode == 0:
                passed += batch
                start, size = start + len(batch), min(2 * size, 1024)
            elif culprit or len(batch) == 1:
                index = int(culprit[1]) if culprit else 0
                passed += batch[:index]
                start, size = start + index + 1, 8
            else:
                size = len(batch) // 2
        return passed

    def assemble(self, calls: list[Call], target: str, lowest: int) -> dict[Call, int]:
        """The calls that ptxas accepts for the target, each with the version that it asks for."""
        header = f".version {lowest // 10}.{lowest % 10}\n.target {target}\n.address_size 64\n"
        starts = [4]
        for call in calls:
            starts.append(starts[-1] + call.ptx.count("\n"))
        # A compute_ architecture stops ptxas after its checks; it takes older targets under sm_75.
        architecture = target.replace("sm", "compute") if int(target[3:].rstrip("af")) > 75 else "compute_75"
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.ptx")
            source.write_text(
                header + "".join(c.ptx.replace("PROBE", f"probe{i}") for i, c in enumerate(calls))
            )
            command = [str(self.ptxas), "-arch", architecture, str(source), "-o", f"{folder}/probe.out"]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
        findings = re.findall(r"line (\d+); (error|fatal) *: (.*)", result.stderr)
        if result.returncode != 0 and not findings:
            raise RuntimeError(f"ptxas failed for {target}: {result.stderr}")
        accepted = dict.fromkeys(calls, lowest)
        for line, severity, message in findings:
            call = calls[bisect.bisect_right(starts, int(line)) - 1]
            needed = re.search(r"requires PTX ISA (?:\.version |version )?(\d)\.(\d)", message)
            if needed and call in accepted:
                accepted[call] = max(accepted[call], int(needed[1] + needed[2]))
            elif not needed and lowest == VERSIONS[-1]:
                # Under an older version, such an error may only follow from the version.
                accepted.pop(call, None)
                call.refusal = message
            if severity == "fatal":
                return self.assemble([other for other in calls if other is not call], target, lowest)
        return accepted

    def _record_text(self, calls: list[Call], target: str) -> None:
        output = self._llc(calls, target, VERSIONS[-1]).stdout
        for match in re.finditer(r"^\.visible \.entry probe(\d+)\(.*?^}\n", output, re.M | re.S):
            calls[int(match[1])].ptx = re.sub(r"probe\d+", "PROBE", match[0])
        if not all(call.ptx for call in calls):
            raise RuntimeError(f"llc did not repeat its own result for {target}")

    def probe(self, calls: list[Call]) -> None:
        """Fills in the floor of each call."""
        for target in WIDEST_TARGETS:
            self._record_text(self.select([c for c in calls if not c.ptx], target, VERSIONS[-1]), target)
        legacy = [c for c in calls if not c.ptx and c.intrinsic.name.startswith(LEGACY_PREFIXES)]
        self._record_text(self.select(legacy, LEGACY_TARGET, VERSIONS[-1]), LEGACY_TARGET)
        for target in self.targets:
            by_version = defaultdict(list)
            # What a later version has removed is left out: anything else in a module may raise its version.
            lasting = list(self.assemble([call for call in calls if call.ptx], target, VERSIONS[-1]))
            for call, version in self.assemble(lasting, target, self.targets[target]).items():
                by_version[version].append(call)
            retried: set[Call] = set()
            for version in VERSIONS:
                for call in self.select(by_version[version], target, version):
                    call.floor[target] = version
                failed = [call for call in by_version[version] if target not in call.floor]
                if version != VERSIONS[-1]:
                    # LLVM may want a later version than ptxas does, or not know the target at all.
                    retried.update(self.select([c for c in failed if c not in retried], target, VERSIONS[-1]))
                    by_version[VERSIONS[VERSIONS.index(version) + 1]] += [c for c in failed if c in retried]
