"""Exits and forks while other threads are inside the library."""

import os

THOROUGH = bool(os.environ.get("WARPSMITH_THOROUGH"))

BUSY = """
import itertools, os, random, signal, sys, threading, time, warnings
import numpy as np, warpsmith
from warpsmith import Transformer
warnings.simplefilter("ignore")
utm = Transformer.from_crs(4326, 32631)
points = np.full((50_000, 2), (2.0, 49.0))

class Slow:
    def __dlpack_device__(self):
        time.sleep(0.001)
        return 1, 0
    def __dlpack__(self, **keywords):
        return np.ones(3).__dlpack__(**keywords)

def batches():
    time.sleep(0.001)
    yield warpsmith.RecordBatch([1], [0], [1])

serial = itertools.count(random.randrange(10**6))
def look_up():
    return Transformer.from_crs(4326, f"+proj=tmerc +datum=WGS84 +lon_0=3 +x_0={next(serial)}")

WORK = [
    lambda: utm.transform(points),
    lambda: utm.transform(2.0, 49.0),
    lambda: utm.transform_chunked(points, chunk_size=999, progress=lambda *_: time.sleep(0.001)),
    lambda: utm.transform_buffers(Slow(), Slow(), out_x=np.ones(3), out_y=np.ones(3)),
    lambda: warpsmith.fingerprint_batches(batches()),
    lambda: look_up().transform(2.0, 49.0),
]

def keep_busy(*calls):
    def repeat(call):
        while True:
            call()
    for call in calls:
        call()
        threading.Thread(target=repeat, args=(call,), daemon=True).start()
"""


def test_daemon_threads_do_not_spoil_the_exit(run_python):
    for run in range(200 if THOROUGH else 6):
        script = f"keep_busy(WORK[{run % 6}], random.choice(WORK)); time.sleep(random.random() / 30)"
        assert run_python(BUSY + script + "; print('done')") == "done\n"


def test_a_child_forked_at_any_moment_works(run_python, monkeypatch, tmp_path):
    monkeypatch.setenv("WARPSMITH_CACHE_DIR", str(tmp_path))
    script = f"""
keep_busy(look_up, WORK[0], WORK[5])
for _ in range({500 if THOROUGH else 25}):
    time.sleep(random.random() / 200)
    if (child := os.fork()) == 0:
        signal.alarm(60)
        x, y = look_up().transform(3.0, 0.0)
        os._exit(int(y != 0 or round(utm.transform(points)[-1, 0]) != 426858))
    assert os.waitpid(child, 0)[1] == 0
print("done")
"""
    assert run_python(BUSY + script) == "done\n"
