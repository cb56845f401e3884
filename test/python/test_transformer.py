"""The keywords, the records and the manners of the Python package."""

import dataclasses
import itertools
import math
import pickle
import threading

import numpy as np
import pyproj
import pytest
from pyproj.enums import TransformDirection
from pyproj.transformer import AreaOfInterest

import warpsmith
from warpsmith import Transformer

PARIS = (426857.98771728, 5427937.52346492)


def near(wanted, tolerance=1e-6):
    return pytest.approx(wanted, rel=0, abs=tolerance)


@pytest.mark.parametrize(
    "crs",
    [
        32631,
        np.int32(32631),
        "32631",
        "epsg:32631",
        ("EPSG", 32631),
        "+proj=utm +zone=31 +datum=WGS84",
        {"proj": "utm", "zone": 31, "datum": "WGS84", "south": False},
        pyproj.CRS(32631),
        pyproj.CRS(32631).to_wkt("WKT1_GDAL"),
    ],
    ids=lambda crs: repr(crs)[:20],
)
def test_forms_of_a_crs(crs):
    assert Transformer.from_crs(4326, crs).transform(2, 49) == near(PARIS)


def test_the_default_order_is_xy():
    assert Transformer.from_crs(4326, 32631, always_xy=False).transform(49, 2) == near(PARIS)


@pytest.mark.parametrize("direction", ["INVERSE", "inverse", TransformDirection.INVERSE])
def test_direction_and_radians(utm, direction):
    assert utm.transform(*PARIS, direction=direction) == near((2, 49), 1e-11)
    assert utm.transform(*PARIS, direction=direction, radians=True) == near(
        (math.radians(2), math.radians(49)), 1e-12
    )


def test_a_pipeline_with_times():
    text = "+proj=helmert +x=1 +dx=0.5 +t_epoch=2000"
    point = (4e6, 1e5, 4.9e6, 2010.0)
    wanted = pyproj.Transformer.from_pipeline(text).transform(*point)
    assert Transformer.from_pipeline(text).transform(*point) == near(wanted)
    assert Transformer.from_pipeline(text).transform(*point[:3], epoch=2010) == near(wanted[:3])


def test_bounds_and_iterables(utm, oracle):
    assert utm.transform_bounds(1, 48, 5, 50) == near(oracle.transform_bounds(1, 48, 5, 50))
    endless = utm.itransform(itertools.repeat((49, 2)), switch=True)
    assert next(endless) == near(PARIS[::-1])


def test_failed_points(utm):
    assert utm.transform(2.0, 100.0) == (math.inf, math.inf)
    with pytest.raises(warpsmith.FailedPoints) as raised:
        utm.transform([2, 2, math.nan], [49, 100, 49], errcheck=True)
    assert pickle.loads(pickle.dumps(raised.value)).count == 1


@pytest.mark.filterwarnings("ignore::warpsmith.WarpsmithWarning")
def test_an_area_of_interest_narrows_the_operations():
    everywhere = Transformer.from_crs(4277, 4326, allow_ballpark=False, accuracy=25)
    scotland = Transformer.from_crs(4277, 4326, area_of_interest=AreaOfInterest(-4, 57, -3, 58))
    assert 0 < len(scotland.operations) < len(everywhere.operations)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda _: Transformer.from_crs(4326, 999999), warpsmith.InvalidInput, "999999"),
        (lambda _: Transformer.from_crs(None, 4326), warpsmith.InvalidInput, "None"),
        (lambda _: Transformer.from_crs(4326, 3857, True, (1, 2)), warpsmith.InvalidInput, "west"),
        (lambda _: Transformer.from_pipeline("+proj=nonesuch"), warpsmith.Unsupported, "nonesuch"),
        (lambda t: t.transform(2, 49, precision="fp16"), warpsmith.InvalidInput, "'fp32'"),
        (lambda t: t.transform(2, 49, direction="up"), warpsmith.InvalidInput, "direction"),
        (lambda t: t.transform(2, 49, threads=-1), warpsmith.InvalidInput, "threads"),
        (lambda _: warpsmith.warm_up(["nonesuch"]), warpsmith.InvalidInput, "nonesuch"),
    ],
)
def test_errors_name_their_cause(call, error, cause, utm):
    with pytest.raises(error, match=cause):
        call(utm)


def test_a_ballpark_shift_is_a_python_warning():
    with pytest.warns(warpsmith.WarpsmithWarning, match="ballpark") as caught:
        Transformer.from_crs("+proj=longlat +ellps=bessel", 4326)
    assert caught[0].filename == __file__


def test_cuda_without_a_device(run_python):
    script = """
import os; os.environ["CUDA_VISIBLE_DEVICES"] = ""
import warpsmith
found = warpsmith.cuda_availability()
try:
    warpsmith.Transformer.from_crs(4326, 3857).transform(2, 49, backend="cuda")
except warpsmith.DeviceError:
    print(bool(found), bool(found.diagnostic))
"""
    assert run_python(script) == "False True\n"


def test_strategies_are_explained(utm):
    known = {strategy.implementation_id: strategy for strategy in warpsmith.list_transcendental_strategies()}
    decisions = utm.explain_strategy(transcendentals="native", device="sm_89", workload_size=10**6).decisions
    assert ("tmerc", "native.libdevice") in [(one.family, one.implementation_id) for one in decisions]
    assert known["sinu.forward.fixed_q62"].accuracy.max_physical_scale_m == 6_400_000
    with pytest.raises(dataclasses.FrozenInstanceError):
        known["native.libdevice"].priority = 9


def test_compiling_ahead_fills_the_cache(run_python, tmp_path):
    script = f"""
import os, pathlib; os.environ["WARPSMITH_CACHE_DIR"] = {str(tmp_path)!r}
import warpsmith
t = warpsmith.Transformer.from_crs(4326, 3857)
count = lambda: sum(path.is_file() for path in pathlib.Path({str(tmp_path)!r}).rglob("*"))
before = count()
t.compile(transcendentals="native", device="cpu")
compiled = count()
t.transform(2, 49, transcendentals="native")
called = count()
warpsmith.warm_up(["sinu"], transcendentals="native", device="cpu")
print(before < compiled == called < count())
"""
    assert run_python(script) == "True\n"


def test_pickles(utm):
    first, second = (pickle.loads(pickle.dumps(utm)) for _ in range(2))
    assert first == utm
    assert first is second
    assert first.transform(2, 49) == near(PARIS)


def test_a_pickle_of_format_1_loads_and_a_later_one_says_so():
    stored = b"cwarpsmith._transformer\nrestore_transformer\n(I%d\n"
    stored += b"(Vfrom_pipeline\nV+proj=utm +zone=31 +ellps=WGS84\nNttR."
    assert pickle.loads(stored % 1).transform(2, 49) == near(PARIS)
    with pytest.raises(warpsmith.Unsupported, match="format 2"):
        pickle.loads(stored % 2)


def test_progress_reports_cancels_and_raises(utm):
    x, y = np.full(40_000, 2.0), np.full(40_000, 49.0)
    seen = []
    utm.transform_chunked(x, y, chunk_size=10_000, progress=lambda done, total: seen.append((done, total)))
    assert len(seen) > 1 and seen == sorted(seen) and seen[-1][1] == 40_000
    with pytest.raises(warpsmith.Cancelled):
        utm.transform_chunked(x, y, chunk_size=10_000, progress=lambda done, total: False)
    with pytest.raises(ZeroDivisionError):
        utm.transform_chunked(x, y, chunk_size=10_000, progress=lambda done, total: 1 / 0)


def test_ctrl_c_stops_a_long_call(run_python):
    # The watcher sees the first result only if the call has let go of the GIL.
    script = """
import os, signal, threading, time
import numpy as np, warpsmith
signal.signal(signal.SIGINT, signal.default_int_handler)
x, y = np.full(5_000_000, 2.0), np.full(5_000_000, 49.0)
def watch():
    while x[0] == 2:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=watch, daemon=True).start()
try:
    warpsmith.Transformer.from_crs(4326, 32631).transform(x, y, inplace=True, backend="reference")
except KeyboardInterrupt:
    print(x[0] != 2, x[-1] == 2)
"""
    assert run_python(script) == "True True\n"


def test_threads_share_a_transformer(oracle):
    shared = Transformer.from_crs(4326, 32631)
    points = np.random.default_rng(2).uniform((0, 40), (6, 60), (4, 20_000, 2))
    wanted = np.stack(oracle.transform(points[..., 0], points[..., 1]), -1)
    threads = [
        threading.Thread(target=shared.transform, args=[part], kwargs={"inplace": True}) for part in points
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    np.testing.assert_allclose(points, wanted, rtol=0, atol=1e-6)


def test_fork_after_cpu_use(run_python):
    script = """
import multiprocessing
import numpy as np, warpsmith
x, y = np.full(1_000_000, 2.0), np.full(1_000_000, 49.0)
utm = warpsmith.Transformer.from_crs(4326, 32631)
def work(_):
    other = warpsmith.Transformer.from_crs(4326, 3857)
    return utm.transform(x, y, backend="cpu")[0][-1], other.transform(x, y, backend="cpu")[0][-1]
first = utm.transform(x, y, backend="cpu")[0][-1]
with multiprocessing.get_context("fork").Pool(2) as pool:
    results = pool.map(work, range(2))
print(results == [work(0)] * 2 and results[0][0] == first)
"""
    assert run_python(script) == "True\n"


NEIGHBOURS = {
    "warpsmith": """
import warpsmith
t = warpsmith.Transformer.from_crs(4326, 32631)
assert round(t.transform(2, 49)[0]) == 426858 and ".entry" in t.ptx()
""",
    "pyproj": """
import pyproj
assert round(pyproj.Transformer.from_crs(4326, 32631).transform(49, 2)[0]) == 426858
""",
    "numba": """
import numba
assert numba.njit(lambda a: a + 1)(1) == 2
""",
    "triton": """
import triton
from triton._C.libtriton import llvm
llvm.init_targets()
""",
}


@pytest.mark.parametrize(
    "order",
    [
        ("warpsmith", "pyproj", "numba", "warpsmith"),
        ("numba", "pyproj", "warpsmith", "numba", "pyproj"),
        pytest.param(("warpsmith", "triton", "numba", "warpsmith"), marks=pytest.mark.gpu),
        pytest.param(("triton", "numba", "warpsmith", "triton"), marks=pytest.mark.gpu),
    ],
    ids="-".join,
)
def test_other_copies_of_llvm_and_proj_are_no_trouble(run_python, order, tmp_path, monkeypatch):
    monkeypatch.setenv("WARPSMITH_CACHE_DIR", str(tmp_path))
    assert run_python("".join(NEIGHBOURS[name] for name in order) + "print('done')") == "done\n"
