"""What a Transformer says about its kernels, and the forms in which it hands them out."""

from warpsmith import _native
from warpsmith._options import Direction, Precision, Transcendentals, options, workload
from warpsmith._records import Explanation, ParameterBlock, to_decision, to_operation


class Kernels:
    """The members of Transformer that compile, explain or print its kernel, and run nothing."""

    __slots__ = ()
    _core: _native.Transformer

    def compile(
        self,
        *,
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        device: str | None = None,
        workload_size: int | None = None,
        dimensions: int = 2,
    ) -> None:
        """Builds the kernels of both directions now, so that the first call does not have to."""
        settings = options("FORWARD", precision, transcendentals, strategy, tolerance)
        self._core.compile(settings, workload(device, workload_size, dimensions))

    def explain_strategy(
        self,
        *,
        direction: Direction = "FORWARD",
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        device: str | None = None,
        workload_size: int | None = None,
        dimensions: int = 2,
    ) -> Explanation:
        """The strategy that each stage would take, and why.

        `device` is "cpu", "cuda" or a target such as "sm_89", which needs no GPU; by default it is the GPU if
        there is one. Without `workload_size`, no size threshold applies.
        """
        settings = options(direction, precision, transcendentals, strategy, tolerance)
        decisions, error = self._core.explain(settings, workload(device, workload_size, dimensions))
        operations = tuple(map(to_operation, self._core.operations()))
        return Explanation(operations, tuple(map(to_decision, decisions)), error)

    def ptx(
        self,
        *,
        direction: Direction = "FORWARD",
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        device: str = "sm_90",
        workload_size: int | None = None,
        dimensions: int = 2,
        radians: bool = False,
        epoch: float | None = None,
    ) -> str:
        """The kernel's PTX. Launch it with the `parameters` of the same keywords."""
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        return self._core.ptx(settings, workload(device, workload_size, dimensions))

    def parameters(
        self,
        *,
        direction: Direction = "FORWARD",
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        device: str = "sm_90",
        workload_size: int | None = None,
        dimensions: int = 2,
        radians: bool = False,
        epoch: float | None = None,
    ) -> ParameterBlock:
        """The block of numbers that the kernel of `ptx` takes as its last argument."""
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        body = self._core.body(settings, workload(device, workload_size, dimensions))
        return ParameterBlock(*body.parameters())

    def body(
        self,
        *,
        direction: Direction = "FORWARD",
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        device: str = "sm_90",
        dimensions: int = 2,
        radians: bool = False,
        epoch: float | None = None,
    ) -> _native.TransformBody:
        """The transform for the builder's `Function.run`. Its block is `parameters` of the same keywords."""
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        return self._core.body(settings, workload(device, None, dimensions))

    def source(
        self,
        name: str = "transform",
        *,
        direction: Direction = "FORWARD",
        tolerance: float | None = None,
        precision: Precision = "auto",
        transcendentals: Transcendentals = "auto",
        strategy: str | None = None,
        dimensions: int = 2,
        radians: bool = False,
        epoch: float | None = None,
    ) -> str:
        """A self-contained header for C, C++ and CUDA that defines `void name(double* x, double* y)`, with z
        and t as `dimensions` asks. It gives the bits of `transform`. A job with a grid raises Unsupported."""
        settings = options(direction, precision, transcendentals, strategy, tolerance, radians, epoch)
        return self._core.body(settings, workload(None, None, dimensions)).source(name)
