"""Reprojects coordinates with one generated kernel, on the GPU or the CPU.

    >>> from warpsmith import Transformer
    >>> x, y = Transformer.from_crs(4326, 32631).transform(2.0, 49.0)

The default axis order is x/y (longitude first), which is not pyproj's default. warpsmith.pyproj has
classes with pyproj's defaults.
"""

from collections.abc import Iterable

from warpsmith import _native, _options, _proj_data, ptx
from warpsmith._derivatives import Factors
from warpsmith._errors import (
    Cancelled,
    DeviceError,
    Error,
    FailedPoints,
    InternalError,
    InvalidInput,
    ParseError,
    Unsupported,
    WarpsmithWarning,
)
from warpsmith._fingerprint import (
    Contributions,
    Fingerprint,
    IntegerView,
    RecordBatch,
    TransferCounts,
    fingerprint,
    fingerprint_batches,
    fingerprint_columns,
    record_contributions,
)
from warpsmith._geod import Geod
from warpsmith._proj import Proj
from warpsmith._records import (
    AreaOfUse,
    CudaAvailability,
    Decision,
    Description,
    Explanation,
    Operation,
    ParameterBlock,
    Scaled,
    Strategy,
    to_strategy,
)
from warpsmith._registry import Intrinsic, Lowering, intrinsic, intrinsics, lowering
from warpsmith._transformer import Transformer
from warpsmith._utm import UtmPoints, from_utm, to_utm

__all__ = [
    "AreaOfUse",
    "Cancelled",
    "Contributions",
    "CudaAvailability",
    "Decision",
    "Description",
    "DeviceError",
    "Error",
    "Explanation",
    "Factors",
    "FailedPoints",
    "Fingerprint",
    "Geod",
    "IntegerView",
    "InternalError",
    "Intrinsic",
    "InvalidInput",
    "Lowering",
    "Operation",
    "ParameterBlock",
    "ParseError",
    "Proj",
    "RecordBatch",
    "Scaled",
    "Strategy",
    "TransferCounts",
    "Transformer",
    "Unsupported",
    "UtmPoints",
    "WarpsmithWarning",
    "cuda_availability",
    "fingerprint",
    "fingerprint_batches",
    "fingerprint_columns",
    "from_utm",
    "intrinsic",
    "intrinsics",
    "list_transcendental_strategies",
    "lowering",
    "ptx",
    "record_contributions",
    "to_utm",
    "warm_up",
]

__version__ = _native.version()

if _proj_data.OWN.exists():
    _native.use_proj_data_folder(_proj_data.search_path())


def cuda_availability() -> CudaAvailability:
    """Whether there is a usable GPU, and if not, why. Starts the driver, but creates no context."""
    return CudaAvailability(**_native.cuda_availability())


def list_transcendental_strategies() -> tuple[Strategy, ...]:
    """Every strategy that a Transformer chooses among."""
    return tuple(map(to_strategy, _native.strategies()))


def warm_up(
    projections: Iterable[str] | None = None,
    *,
    tolerance: float | None = None,
    precision: _options.Precision = "auto",
    transcendentals: _options.Transcendentals = "auto",
    device: str | None = None,
) -> None:
    """Compiles the kernels of typical jobs of these families, such as ["tmerc"], or of all."""
    families = [projections] if isinstance(projections, str) else list(projections or ())
    settings = _options.options("FORWARD", precision, transcendentals, None, tolerance)
    _native.warm_up(families, settings, _options.workload(device, None))
