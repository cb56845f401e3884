"""The extension module. Records are dicts with the fields of the dataclass that wraps them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

_Box: TypeAlias = tuple[float, float, float, float]
_Record: TypeAlias = dict[str, Any]

class Options:
    @staticmethod
    def make(
        direction: str,
        precision: str,
        transcendentals: str,
        strategy: str,
        tolerance: float | None,
        radians: bool,
        epoch: float | None,
        backend: str,
        device: int | None,
        threads: int,
        chunk_size: int,
        /,
    ) -> Options: ...

class FingerprintOptions:
    @staticmethod
    def make(
        ordered: bool,
        logical: bool,
        start: int,
        backend: str,
        threads: int,
        max_words: int | None,
        max_records: int | None,
        /,
    ) -> FingerprintOptions: ...

class Workload:
    @staticmethod
    def make(device: str, size: int | None, dimensions: int, /) -> Workload: ...

class ColumnFunction:
    def inputs(self) -> list[str]: ...
    def outputs(self) -> list[str]: ...
    def run(self, columns: tuple[object, ...], options: Options, stream: object, unseen: bool, /) -> None: ...
    def run_point(self, point: Sequence[float], options: Options, /) -> tuple[float, ...]: ...
    def ptx(self, target: str, /) -> str: ...

class Transformer:
    @staticmethod
    def from_crs(
        source: str,
        target: str,
        always_xy: bool,
        area: _Box | None,
        accuracy: float | None,
        allow_ballpark: bool,
        only_best: bool,
        operation: str,
        authority: str = "",
        force_over: bool = False,
        follow_only_best_default: bool = True,
        /,
    ) -> Transformer: ...
    @staticmethod
    def from_pipeline(pipeline: str, area: _Box | None, /) -> Transformer: ...
    def run(
        self,
        columns: tuple[object, ...],
        options: Options,
        stream: object,
        unseen: bool,
        chunked: bool,
        progress: Callable[[int, int], object] | None,
        /,
    ) -> None: ...
    def run_point(self, point: Sequence[float], options: Options, /) -> tuple[float, ...]: ...
    def bounds(self, box: _Box, densify: int, options: Options, /) -> _Box: ...
    def operations(self) -> tuple[_Record, ...]: ...
    def is_current(self) -> bool: ...
    def warnings(self) -> list[str]: ...
    def explain(
        self, options: Options, workload: Workload, /
    ) -> tuple[tuple[_Record, ...], float | None]: ...
    def compile(self, options: Options, workload: Workload, /) -> None: ...
    def ptx(self, options: Options, workload: Workload, /) -> str: ...
    def describe(self, options: Options, /) -> _Record: ...
    def body(self, options: Options, workload: Workload, /) -> TransformBody: ...

class TransformBody:
    def parameters(self) -> tuple[bytes, tuple[tuple[int, bytes], ...]]: ...
    def source(self, name: str, /) -> str: ...

class DeviceModule:
    @staticmethod
    def load(ptx: str, device: int | None, /) -> DeviceModule: ...
    def parameters(self, entry: str, /) -> tuple[tuple[str, int], ...]: ...
    def launch(
        self,
        entry: str,
        grid: Sequence[int],
        block: Sequence[int],
        cluster: Sequence[int] | None,
        shared_bytes: int,
        cooperative: bool,
        overlap_previous: bool,
        stream: object,
        arguments: Sequence[bytes],
        /,
    ) -> None: ...

def tensor_map(
    address: int,
    element_bytes: int,
    shape: Sequence[int],
    box: Sequence[int],
    swizzle_bytes: int,
    byte_strides: Sequence[int],
    /,
) -> bytes: ...
def device_info(device: int | None, /) -> _Record: ...
def bind_builder(module: object, /) -> None: ...
def version() -> str: ...
def use_proj_data_folder(folder: str, /) -> None: ...
def warm_up(families: Sequence[str], options: Options, workload: Workload, /) -> None: ...
def strategies() -> tuple[_Record, ...]: ...
def qualification_warnings() -> list[str]: ...
def fingerprint_columns(
    columns: Sequence[object], names: Sequence[str], options: FingerprintOptions, stream: object, /
) -> _Record: ...
def fingerprint_batches(batches: Iterator[object], options: FingerprintOptions, /) -> _Record: ...
def record_contributions(
    batch: object, options: FingerprintOptions, /
) -> tuple[bytearray, str, tuple[int, int, int]]: ...
def verify_integers(array: object, logical_id: int | None, /) -> int: ...
def merge_fingerprints(a: object, b: object, /) -> _Record: ...
def run_ptx_tool(tool: str, source: bytes, name: str, /) -> bytes: ...
def transpile_ptx(source: bytes, name: str, function: str, target: str, language: str, /) -> bytes: ...
def diff_ptx(
    old: bytes,
    old_name: str,
    new: bytes,
    new_name: str,
    canonical: bool,
    entry_only: bool,
    ignore_debug: bool,
    entry_names: bool,
    /,
) -> tuple[int, bytes, bytes]: ...
def lowering(spelling: str, operands: Sequence[str], target: str | None, /) -> _Record: ...
def intrinsic(name: str, /) -> _Record: ...
def intrinsics(prefix: str, /) -> tuple[_Record, ...]: ...
def cuda_availability() -> _Record: ...
