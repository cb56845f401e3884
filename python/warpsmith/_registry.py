"""What Warpsmith knows about PTX instructions and NVVM intrinsics. No GPU is needed."""

from dataclasses import dataclass

from warpsmith import _native


@dataclass(frozen=True)
class Contract:
    """What the optimizer may assume of an instruction. `effects` is "pure", "observable" or "clobbers"."""

    effects: str
    convergent: bool
    brackets: bool
    has_result: bool
    reads_carry: bool
    writes_carry: bool


@dataclass(frozen=True)
class Lowering:
    """`tier` is "intrinsic", "core", "asm", "chain_asm", "unregistered" or "forbidden"."""

    tier: str
    result: tuple[str, ...]
    operands: tuple[str, ...]
    intrinsics: tuple[str, ...]
    asm: str
    constraints: str
    contract: Contract | None
    floor: str
    available: bool
    reason: str


@dataclass(frozen=True)
class Intrinsic:
    """One of LLVM's NVVM intrinsics. In `immediates`, parameters count from 1."""

    name: str
    results: tuple[str, ...]
    parameters: tuple[str, ...]
    properties: tuple[str, ...]
    immediates: tuple[int, ...]
    observability: str
    convergent: bool


def lowering(spelling: str, *operands: str | float, target: str | None = None) -> Lowering:
    """How the builder emits an instruction such as "add.rn.f32".

    An operand is a type ("f32", "ptr.shared"), a constant or a special register. With none, the form's usual
    operands are assumed.
    """
    fields = _native.lowering(spelling, [str(operand) for operand in operands], target)
    fields["contract"] = fields["contract"] and Contract(**fields["contract"])
    return Lowering(**fields)


def intrinsic(name: str) -> Intrinsic:
    """The record of one name. A miss raises InvalidInput, which suggests similar names."""
    return Intrinsic(**_native.intrinsic(name))


def intrinsics(prefix: str = "") -> tuple[Intrinsic, ...]:
    """The records whose names start with `prefix`."""
    return tuple(Intrinsic(**fields) for fields in _native.intrinsics(prefix))
