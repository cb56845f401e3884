"""The immutable values that the library takes, and reports about jobs, strategies and devices."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from warpsmith._errors import InvalidInput

Box: TypeAlias = tuple[float, float, float, float]
"""West, south, east, north. In degrees, west > east means that it crosses the antimeridian."""


@dataclass(frozen=True)
class Scaled:
    """An array whose numbers stand for `values * scale + offset`, as the integers of a point cloud do. As an
    output it takes the nearest numbers. In int32, -2**31 marks a point that failed or does not fit."""

    values: Any
    scale: float = 1.0
    offset: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", float(self.scale))
        object.__setattr__(self, "offset", float(self.offset))


class EndInfo(NamedTuple):
    """The coordinates at one end of a job. `kind` is "geographic", "projected", "geocentric" or "unknown",
    and `turn` a full turn in the unit of a geographic end."""

    kind: str
    turn: float
    latitude_first: bool
    semi_major_axis: float | None


@dataclass(frozen=True)
class Description:
    """What a job takes and gives. `reads_z` says that x or y depends on the height, and `reads_t` that x, y
    or z depends on the time."""

    input: EndInfo
    output: EndInfo
    reads_z: bool
    changes_z: bool
    reads_t: bool
    changes_t: bool


@dataclass(frozen=True)
class ParameterBlock:
    """The last argument of a job's PTX kernel. `tables` are the arrays that the kernel reads, each with the
    offset in `data` at which its device address belongs."""

    data: bytes
    tables: tuple[tuple[int, bytes], ...]

    def bind(self, addresses: Sequence[int] = ()) -> bytes:
        """The block with the addresses of the tables' copies on the device written in."""
        if len(addresses) != len(self.tables):
            raise InvalidInput(f"the kernel reads {len(self.tables)} tables, not {len(addresses)}")
        block = bytearray(self.data)
        for (offset, _), address in zip(self.tables, addresses, strict=True):
            block[offset : offset + 8] = int(address).to_bytes(8, "little")
        return bytes(block)


class AreaOfUse(NamedTuple):
    """Where an operation is meant to be used, in degrees."""

    west: float
    south: float
    east: float
    north: float
    name: str | None = None

    @property
    def bounds(self) -> Box:
        return self.west, self.south, self.east, self.north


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
    """`error` is the worst in metres on independent points, if the kernel was checked when planning."""

    operations: tuple[Operation, ...]
    decisions: tuple[Decision, ...]
    error: float | None = None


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
