"""The clocks that the benchmarks share."""

import importlib
import resource
import statistics
import time
from collections.abc import Callable, Mapping

Call = Callable[[], object]


def _host_seconds(clock: Callable[[], float], call: Call) -> float:
    start = clock()
    result = call()
    end = clock()
    del result
    return end - start


def cpu_seconds(call: Call) -> float:
    return _host_seconds(time.process_time, call)


def child_seconds(call: Call) -> float:
    """The CPU time of the processes that the call starts and waits for."""
    return _host_seconds(lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), call)


def wall_seconds(call: Call) -> float:
    return _host_seconds(time.perf_counter, call)


def gpu_seconds(call: Call, repeats: int = 10) -> float:
    """By CUDA events on the default stream. An untimed call keeps the GPU busy while the host enqueues."""
    cuda = importlib.import_module("cupy").cuda
    start, end = cuda.Event(), cuda.Event()
    call()
    start.record()
    for _ in range(repeats):
        call()
    end.record()
    end.synchronize()
    return float(cuda.get_elapsed_time(start, end)) / 1e3 / repeats


def race(calls: Mapping[str, Call], seconds: Callable[[Call], float], rounds: int) -> dict[str, float]:
    """The median seconds of each call, after a round that warms up. They take turns, so that all see the same
    machine: a GPU's clock follows its temperature."""
    times = [[seconds(call) for call in calls.values()] for _ in range(rounds + 1)][1:]
    return dict(zip(calls, map(statistics.median, zip(*times, strict=True)), strict=True))
