"""Reads the llvm.nvvm.* records from LLVM's TableGen sources. Unknown vocabulary is an error."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]
# A conda environment has LLVM beside Python. The other folder is Debian's.
DEFAULT_LLVM = Path(sys.prefix if Path(sys.prefix, "bin/llvm-tblgen").exists() else "/usr/lib/llvm-22")


class UnknownVocabulary(Exception):
    """LLVM uses a type or a property whose meaning has not been reviewed."""


@dataclass(frozen=True)
class Token:
    """A type in a signature; mirrors warpsmith::TypeToken."""

    kind: str
    bits: int = 0
    lanes: int = 1
    space: int = 0
    slot: int = 0


@dataclass
class Intrinsic:
    """Position 0 is the result, and parameters count from 1, as in TableGen's ArgNo."""

    name: str
    results: list[Token]
    parameters: list[Token]
    properties: set[str] = field(default_factory=set)
    immediates: list[int] = field(default_factory=list)
    ranges: list[tuple[int, int, int]] = field(default_factory=list)
    argument_names: list[tuple[int, str]] = field(default_factory=list)
    argument_attributes: list[tuple[int, str]] = field(default_factory=list)


TYPES = {
    **{f"llvm_i{bits}_ty": Token("integer", bits) for bits in (1, 16, 32, 64, 128)},
    **{f"llvm_v{lanes}i32_ty": Token("integer", 32, lanes) for lanes in (2, 4, 8, 16, 32, 64, 128)},
    "llvm_v4i8_ty": Token("integer", 8, 4),
    "llvm_half_ty": Token("floating", 16),
    "llvm_float_ty": Token("floating", 32),
    "llvm_double_ty": Token("floating", 64),
    "llvm_v2f16_ty": Token("floating", 16, 2),
    "llvm_v4f32_ty": Token("floating", 32, 4),
    "llvm_bfloat_ty": Token("bfloat", 16),
    "llvm_v2bf16_ty": Token("bfloat", 16, 2),
    "llvm_ptr_ty": Token("pointer"),
    "llvm_global_ptr_ty": Token("pointer", space=1),
    "llvm_shared_ptr_ty": Token("pointer", space=3),
    "llvm_local_ptr_ty": Token("pointer", space=5),
    "llvm_tmem_ptr_ty": Token("pointer", space=6),
    "llvm_shared_cluster_ptr_ty": Token("pointer", space=7),
    "llvm_metadata_ty": Token("metadata"),
}
OVERLOADS = {
    "llvm_anyint_ty": "any_integer",
    "llvm_anyfloat_ty": "any_float",
    "llvm_anyptr_ty": "any_pointer",
}
PROPERTIES = {
    "Commutative": "commutative",
    "IntrArgMemOnly": "argmemonly",
    "IntrConvergent": "convergent",
    "IntrHasSideEffects": "sideeffects",
    "IntrInaccessibleMemOnly": "inaccessiblememonly",
    "IntrInaccessibleMemOrArgMemOnly": "inaccessiblemem_or_argmemonly",
    "IntrNoCallback": "nocallback",
    "IntrNoCreateUndefOrPoison": "nocreateundefpoison",
    "IntrNoFree": "nofree",
    "IntrNoMem": "nomem",
    "IntrNoReturn": "noreturn",
    "IntrNoSync": "nosync",  # Only ever implied, as one of the defaults.
    "IntrReadMem": "readmem",
    "IntrSpeculatable": "speculatable",
    "IntrWillReturn": "willreturn",
    "IntrWriteMem": "writemem",
}
ARGUMENT_ATTRIBUTES = {"NoAlias", "NoCapture", "NoUndef", "ReadOnly", "WriteOnly"}


def _kind(record: Record) -> str:
    return str(record["!superclasses"][-1] if record["!anonymous"] else record["!name"])


def _tokens(name: str, types: list[Record]) -> list[Token]:
    tokens, slots = [], 0
    for record in types:
        kind = _kind(record)
        if kind in TYPES:
            tokens.append(TYPES[kind])
        elif kind in OVERLOADS:
            tokens.append(Token(OVERLOADS[kind], slot=slots))
            slots += 1
        elif kind == "LLVMMatchType":
            tokens.append(Token("match", slot=record["Number"]))
        else:
            raise UnknownVocabulary(f"{name}: unknown type {kind}")
    return tokens


def _add_property(intrinsic: Intrinsic, record: Record, dump: Record) -> None:
    kind = _kind(record)
    if kind in PROPERTIES:
        intrinsic.properties.add(PROPERTIES[kind])
    elif kind in ARGUMENT_ATTRIBUTES:
        intrinsic.argument_attributes.append((record["ArgNo"], kind.lower()))
    elif kind == "ImmArg":
        intrinsic.immediates.append(record["ArgNo"])
    elif kind == "Range":
        intrinsic.ranges.append((record["ArgNo"], record["Lower"], record["Upper"]))
    elif kind == "ArgInfo":
        for detail in (dump[reference["def"]] for reference in record["Properties"]):
            if _kind(detail) == "ArgName":
                intrinsic.argument_names.append((record["ArgNo"], detail["Name"]))
            elif _kind(detail) != "ImmArgPrinter":
                raise UnknownVocabulary(f"{intrinsic.name}: unknown argument detail {_kind(detail)}")
    else:
        raise UnknownVocabulary(f"{intrinsic.name}: unknown property {kind}")


def from_dump(dump: Record) -> list[Intrinsic]:
    """The intrinsics in the output of `llvm-tblgen --dump-json`, sorted by name."""
    defaults = [dump[name] for name in dump["!instanceof"]["IntrinsicProperty"] if dump[name]["IsDefault"]]
    intrinsics = []
    for key in dump["!instanceof"]["Intrinsic"]:
        if not key.startswith("int_nvvm_"):
            continue
        record = dump[key]
        name = record["LLVMName"] or "llvm." + key.removeprefix("int_").replace("_", ".")
        tokens = _tokens(name, [dump[t["def"]] for t in record["RetTypes"] + record["ParamTypes"]])
        count = len(record["RetTypes"])
        intrinsic = Intrinsic(name, tokens[:count], tokens[count:])
        stated = [dump[reference["def"]] for reference in record["IntrProperties"]]
        for item in stated + ([] if record["DisableDefaultAttributes"] else defaults):
            _add_property(intrinsic, item, dump)
        intrinsics.append(intrinsic)
    return sorted(intrinsics, key=lambda intrinsic: intrinsic.name)


def load(llvm: Path = DEFAULT_LLVM) -> list[Intrinsic]:
    """Runs TableGen from the LLVM installation at `llvm`."""
    include = llvm / "include"
    command = [llvm / "bin/llvm-tblgen", "--dump-json", "-I", include, include / "llvm/IR/Intrinsics.td"]
    return from_dump(
        json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)
    )
