"""What the library reports about operations, strategies and devices, as immutable values."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Box: TypeAlias = tuple[float, float, float, float]
"""West, south, east, north. In degrees, west > east means that it crosses the antimeridian."""


class Grid(NamedTuple):
    name: str
    available: bool


@dataclass(frozen=True)
class Operation:
    """One candidate operation between two CRSs. `accuracy` is in metres, and `area` in degrees."""

    name: str
    pipeline: str
    accuracy: float | None
    area_name: str
    area: Box | None
    grids: tuple[Grid, ...]
    ballpark: bool
    usable: bool


class Fit(NamedTuple):
    """A polynomial fitted when planning. `error` is in metres, on points that the fit had not seen."""

    form: str
    domain: Box
    terms: int
    error: float


@dataclass(frozen=True)
class Decision:
    """The strategy chosen for one stage."""

    family: str
    operation: str
    implementation_id: str
    fallback: bool
    reason: str
    fit: Fit | None


@dataclass(frozen=True)
class Explanation:
    operations: tuple[Operation, ...]
    decisions: tuple[Decision, ...]


class Accuracy(NamedTuple):
    contract: str
    max_physical_scale_m: float | None


@dataclass(frozen=True)
class Strategy:
    """One way to compute a stage. `implementation_id` is stable; the other text is for people."""

    implementation_id: str
    family: str
    direction: str
    operations: str
    precisions: tuple[str, ...]
    domain: str
    guard: str
    accuracy: Accuracy
    fallback: str
    priority: int


@dataclass(frozen=True)
class CudaAvailability:
    """True when `status` is "available". Else it is "not_built", "load_error", "driver_unavailable" or
    "no_device", and `diagnostic` says why."""

    status: str
    diagnostic: str
    device_count: int | None
    driver_version: int | None

    def __bool__(self) -> bool:
        return self.status == "available"


def to_operation(fields: dict[str, Any]) -> Operation:
    fields["grids"] = tuple(Grid(*grid) for grid in fields["grids"])
    return Operation(**fields)


def to_decision(fields: dict[str, Any]) -> Decision:
    fields["fit"] = fields["fit"] and Fit(*fields["fit"])
    return Decision(**fields)


def to_strategy(fields: dict[str, Any]) -> Strategy:
    fields["accuracy"] = Accuracy(*fields["accuracy"])
    return Strategy(**fields)
