"""Fingerprints, which show that two runs, machines or partitionings hold the same coordinates."""

from dataclasses import dataclass, field
from typing import Any

from warpsmith import _arrays, _native
from warpsmith._options import Backend, count_of


@dataclass(frozen=True)
class Fingerprint:
    """`digest` is 64 hexadecimal digits. `backend` says where it was computed, and is not compared."""

    digest: str
    count: int
    ordered: bool = False
    logical: bool = False
    start: int = 0
    backend: str = field(default="", compare=False)

    def merge(self, other: "Fingerprint") -> "Fingerprint":
        """The fingerprint of both sets of points. When ordered, one must begin where the other ends."""
        backend = self.backend if self.backend == other.backend else "mixed"
        return Fingerprint(**_native.merge_fingerprints(self, other), backend=backend)


def fingerprint(
    x: Any,
    y: Any = None,
    z: Any = None,
    t: Any = None,
    *,
    ordered: bool = False,
    logical: bool = False,
    start: int = 0,
    backend: Backend = "auto",
    threads: int | None = None,
    stream: Any = None,
) -> Fingerprint:
    """Hashes points, given as for `Transformer.transform`. Arrays on a GPU are hashed where they are.

    `ordered` hashes each point with its position, counted from `start`. `logical` counts -0.0 as 0.0 and all
    NaNs as one; otherwise every bit counts.
    """
    fields = _native.fingerprint(
        _arrays.to_columns((x, y, z, t)),
        bool(ordered),
        bool(logical),
        count_of("start", start) or 0,
        str(backend),
        count_of("threads", threads) or 0,
        stream,
    )
    return Fingerprint(**fields)
