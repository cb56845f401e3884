"""Fingerprints, which show that two runs, machines or partitionings hold the same records."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from warpsmith import _arrays, _native
from warpsmith._errors import InvalidInput
from warpsmith._options import Backend, count_of

MOST_COLUMNS = 32


class TransferCounts(NamedTuple):
    """The bytes that a call asked to move and to hold, summed over its batches."""

    host_to_device_bytes: int = 0
    device_to_host_bytes: int = 0
    device_buffer_bytes: int = 0


@dataclass(frozen=True)
class Fingerprint:
    """`digest` is 64 hexadecimal digits. `backend` and `transfers` say how it was computed, and are not
    compared."""

    digest: str
    count: int
    ordered: bool = False
    logical: bool = False
    start: int = 0
    backend: str = field(default="", compare=False)
    transfers: TransferCounts = field(default=TransferCounts(), compare=False, repr=False)

    def merge(self, other: "Fingerprint") -> "Fingerprint":
        """The fingerprint of both sets of points. When ordered, one must begin where the other ends."""
        backend = self.backend if self.backend == other.backend else "mixed"
        transfers = TransferCounts(*map(operator.add, self.transfers, other.transfers))
        return Fingerprint(**_native.merge_fingerprints(self, other), backend=backend, transfers=transfers)


class Contributions(NamedTuple):
    """`limbs` has a row for each record: its hash as four uint64, least significant first."""

    limbs: Any
    backend: str
    transfers: TransferCounts


def _to_words(values: Any, name: str) -> Any:
    if not isinstance(values, np.ndarray):
        # NumPy would make floats of a list that has both small integers and some from 2**63 on.
        try:
            values = np.fromiter(map(operator.index, values), np.uint64)
        except (TypeError, OverflowError):
            raise InvalidInput(f"{name} must be integers from 0 to 2**64 - 1") from None
    if values.ndim != 1 or values.dtype.kind not in "iu" or (values < 0).any():
        raise InvalidInput(f"{name} must be one row of integers from 0 to 2**64 - 1")
    return np.require(values, np.uint64, ("C", "A"))


@dataclass(frozen=True, eq=False)
class RecordBatch:
    """Record i is the `lengths[i]` 64-bit words from `words[offsets[i]]` on, in host memory."""

    words: Any
    offsets: Any
    lengths: Any

    def __post_init__(self) -> None:
        for name in ("words", "offsets", "lengths"):
            object.__setattr__(self, name, _to_words(getattr(self, name), name))


class IntegerView:
    """A checked view of one-dimensional, contiguous integers in ordinary device memory, which keeps its owner
    alive and copies nothing.

    `array` offers version 3 of the CUDA Array Interface, and its stream is waited for. `logical_id` is
    your own name for the data, from 0 to 2**64 - 2.
    """

    __slots__ = ("_described", "device", "logical_id", "owner")

    def __init__(self, array: Any, logical_id: int | None = None) -> None:
        described = getattr(array, "__cuda_array_interface__", None)
        if not isinstance(described, dict) or described.get("version") != 3:
            raise InvalidInput(
                f"a {type(array).__name__} does not offer version 3 of the CUDA Array Interface"
            )
        if logical_id is not None and not (type(logical_id) is int and 0 <= logical_id < 2**64 - 1):
            raise InvalidInput(f"logical_id must be an int from 0 to 2**64 - 2, not {logical_id!r}")
        self.owner = array
        self.logical_id = logical_id
        self.device = _native.verify_integers(SimpleNamespace(__cuda_array_interface__=described), logical_id)
        self._described = {key: described[key] for key in ("version", "shape", "typestr", "data")}

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {**self._described, "strides": None, "stream": None}


def _options(
    ordered: bool,
    logical: bool,
    start: int,
    backend: Backend,
    threads: int | None,
    max_words: int | None = None,
    max_records: int | None = None,
) -> _native.FingerprintOptions:
    return _native.FingerprintOptions.make(
        bool(ordered),
        bool(logical),
        count_of("start", start, below=2**64) or 0,
        str(backend),
        count_of("threads", threads) or 0,
        count_of("max_words", max_words),
        count_of("max_records", max_records),
    )


def _to_fingerprint(fields: dict[str, Any]) -> Fingerprint:
    return Fingerprint(transfers=TransferCounts(*fields.pop("transfers")), **fields)


def _of_named(
    named: dict[str, Any], logical: bool, options: _native.FingerprintOptions, stream: Any
) -> Fingerprint:
    columns = _arrays.to_record_columns(named, keep_integers=not logical)
    return _to_fingerprint(_native.fingerprint_columns(columns, list(named), options, stream))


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

    An array of integers is hashed as integers, and everything else as float64. `ordered` hashes each point
    with its position, counted from `start`. `logical` takes all as float64, and counts -0.0 as 0.0 and all
    NaNs as one; otherwise every bit counts.
    """
    values = _arrays.split_rows(x) if _arrays.is_packed((x, y, z, t)) else (x, y, z, t)
    named = {name: value for name, value in zip(_arrays.NAMES, values, strict=False) if value is not None}
    return _of_named(named, logical, _options(ordered, logical, start, backend, threads), stream)


def fingerprint_columns(
    columns: Sequence[Any],
    *,
    ordered: bool = False,
    logical: bool = False,
    start: int = 0,
    backend: Backend = "auto",
    threads: int | None = None,
    stream: Any = None,
) -> Fingerprint:
    """Like `fingerprint`, for the rows of 1 to 32 columns, such as IDs beside coordinates."""
    if not 1 <= len(columns) <= MOST_COLUMNS or any(column is None for column in columns):
        raise InvalidInput(f"a fingerprint takes 1 to {MOST_COLUMNS} columns, none of them None")
    named = {f"column {index}": column for index, column in enumerate(columns)}
    return _of_named(named, logical, _options(ordered, logical, start, backend, threads), stream)


def _checked(batches: Iterable[RecordBatch]) -> Iterator[RecordBatch]:
    for batch in batches:
        if not isinstance(batch, RecordBatch):
            raise InvalidInput(f"a batch must be a RecordBatch, not a {type(batch).__name__}")
        yield batch


def fingerprint_batches(
    batches: RecordBatch | Iterable[RecordBatch],
    *,
    ordered: bool = False,
    logical: bool = False,
    start: int = 0,
    backend: Backend = "auto",
    threads: int | None = None,
    max_words: int | None = None,
    max_records: int | None = None,
) -> Fingerprint:
    """Hashes records of any length. Each batch is finished before the next is asked for, and by default
    holds at most 2**20 words and 2**16 records."""
    options = _options(ordered, logical, start, backend, threads, max_words, max_records)
    source = [batches] if isinstance(batches, RecordBatch) else batches
    return _to_fingerprint(_native.fingerprint_batches(_checked(source), options))


def record_contributions(
    batch: RecordBatch,
    *,
    ordered: bool = False,
    logical: bool = False,
    start: int = 0,
    backend: Backend = "auto",
    threads: int | None = None,
    max_words: int | None = None,
    max_records: int | None = None,
) -> Contributions:
    """What each record adds to the digest, for finding the records in which two sets differ."""
    options = _options(ordered, logical, start, backend, threads, max_words, max_records)
    limbs, used, transfers = _native.record_contributions(next(_checked([batch])), options)
    return Contributions(np.frombuffer(limbs, np.uint64).reshape(-1, 4), used, TransferCounts(*transfers))
