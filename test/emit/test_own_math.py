"""Our math library against mpmath. `pytest -s` prints the errors that docs/short-kernels.md quotes."""

import itertools
import math
import subprocess
import sys

import mpmath as mp
import numpy as np
import pytest

COUNT = 3000
rng = np.random.default_rng(1)


def uniform(reach):
    """Half spread evenly, half over the binades below."""
    x = rng.uniform(-reach, reach, COUNT)
    x[::2] *= 2.0 ** -rng.integers(0, 30, COUNT // 2)
    return x


def positive(reach):
    return np.exp(uniform(reach))


# The function, its arguments, and the most ulps of error.
CASES = {
    "sin": (mp.sin, [uniform(1e4)], 1.5),
    "cos": (mp.cos, [uniform(1e4)], 1.5),
    "tan": (mp.tan, [uniform(10)], 3),
    "asin": (mp.asin, [uniform(1)], 2.5),
    "acos": (mp.acos, [uniform(1)], 1.5),
    "atan": (mp.atan, [uniform(8)], 2.5),
    "atan2": (mp.atan2, [uniform(3), uniform(3)], 2.5),
    "sinh": (mp.sinh, [uniform(60)], 2),
    "cosh": (mp.cosh, [uniform(60)], 2),
    "tanh": (mp.tanh, [uniform(25)], 2.5),
    "asinh": (mp.asinh, [uniform(100)], 2),
    "atanh": (mp.atanh, [uniform(1)], 2),
    "exp": (mp.exp, [uniform(700)], 1),
    "expm1": (mp.expm1, [uniform(60)], 2),
    "log": (mp.log, [positive(700)], 1.5),
    "log1p": (mp.log1p, [uniform(1)], 1.5),
    "pow": (mp.power, [positive(30), uniform(2)], 2),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), [uniform(1e6)], 1),
    "hypot": (mp.hypot, [uniform(1e7), uniform(1e7)], 1.5),
    "sin_half": (mp.sin, [uniform(math.pi / 2)], 2.5),
    "atanh_fifth": (mp.atanh, [uniform(0.2)], 1),
    "reciprocal_cbrt": (lambda x: 1 / mp.cbrt(x), [positive(30)], 1.5),
    "fast_atan2": (mp.atan2, [uniform(3), uniform(3)], 2.5),
    "log_ratio": (lambda n, d: mp.log(n / d), [positive(5), positive(5)], 2.5),
}


def probe(build, name, x, y):
    raw = np.concatenate([x, y]).tobytes()
    done = subprocess.run([build / "bin/math_probe", name], input=raw, capture_output=True, check=True)
    return np.frombuffer(done.stdout)


@pytest.mark.parametrize("name", CASES)
def test_error_in_ulps(build, name):
    function, arguments, bound = CASES[name]
    results = probe(build, name, arguments[0], arguments[-1])
    with mp.workprec(120):
        exact = [function(*map(mp.mpf, point)) for point in zip(*arguments, strict=True)]
        ulps = [float(abs(e - r)) / math.ulp(float(e)) for e, r in zip(exact, results, strict=True)]
    print(f"{name}: {max(ulps):.2f} ulp")
    assert np.max(ulps) <= bound


SPECIAL = [0.0, -0.0, 1.0, -1.0, 2.0, -2.0, 5e-324, 1e-310, 710.0, -746.0, math.inf, -math.inf, math.nan]


@pytest.mark.parametrize("name", [name for name in CASES if hasattr(np, name) and name != "hypot"])
def test_special_values_are_those_of_the_c_library(build, name):
    x, y = np.array(list(itertools.product(SPECIAL, repeat=2))).T
    if name == "pow":
        x, y = abs(x[abs(x) != 1]), y[abs(x) != 1]
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(*(x, y)[: len(CASES[name][1])])
    np.testing.assert_allclose(probe(build, name, x, y), expected, rtol=1e-13, atol=1e-323)


def test_the_coefficients_equal_a_fresh_generation(root):
    fresh = subprocess.run(
        [sys.executable, root / "gen/math_coefficients.py"], capture_output=True, check=True
    )
    assert fresh.stdout == (root / "emit/math/math_coefficients.h").read_bytes()
