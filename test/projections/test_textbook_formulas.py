"""Four families against their published formulas, in 50 digits.

In doubles those formulas lose digits along some lines, so PROJ is good to only a millimetre there, and ours
are rearranged. The points include ones close to those lines.
"""

import mpmath as mp
import numpy as np
import pytest

import warpsmith

RADIUS = 6_371_000
# PROJ's series for the elliptic integral F(m)/m, in T_0, T_2, T_4, … of 2m/π.
SERIES = (
    1.09587285415519, 0.0914203033408211, -0.00575574836830288, -0.0012804644680613,
    5.30394739921063e-05, 3.12960480765314e-05, 2.02692115653689e-07, -8.58691003636495e-07,
)  # fmt: skip


def van_der_grinten(lam, phi):
    """Snyder (1987), equations 29-1 to 29-6a."""
    theta = mp.asin(abs(2 * phi / mp.pi))
    a = abs(mp.pi / lam - lam / mp.pi) / 2
    g = mp.cos(theta) / (mp.sin(theta) + mp.cos(theta) - 1)
    p, q = g * (2 / mp.sin(theta) - 1), a**2 + g
    norm = p**2 + a**2
    x = a * (g - p**2) + mp.sqrt(a**2 * (g - p**2) ** 2 - norm * (g**2 - p**2))
    y = p * q - a * mp.sqrt((a**2 + 1) * norm - q**2)
    return mp.sign(lam) * mp.pi * x / norm, mp.sign(phi) * mp.pi * y / norm


def two_point_equidistant(lam, phi):
    """For centres on the equator at ±30°: the point that has both distances."""
    base = mp.pi / 3
    first, second = (mp.acos(mp.cos(phi) * mp.cos(lam + side * base / 2)) for side in (1, -1))
    x = (first**2 - second**2) / (2 * base)
    return x, mp.sign(phi) * mp.sqrt(first**2 - (x + base / 2) ** 2)


def in_square(cos_a, cos_b):
    """Adams's construction, from the cosines of the distances to two neighbouring corners."""
    a, b = mp.acos(cos_a), mp.acos(cos_b)
    amplitudes = (mp.asin(mp.sqrt(2) * mp.cos((a + b) / 2)), mp.asin(mp.sqrt(2) * mp.sin((a - b) / 2)))
    return [m * sum(c * mp.chebyt(2 * k, 2 * m / mp.pi) for k, c in enumerate(SERIES)) for m in amplitudes]


def peirce(lam, phi):
    return in_square(mp.cos(phi) * mp.sin(lam + mp.pi / 4), mp.cos(phi) * mp.sin(lam - mp.pi / 4))


def world_in_square(lam, phi):
    sine = mp.tan(phi / 2)
    x, y = in_square(mp.sqrt(1 - sine**2) * mp.sin(lam / 2), sine)
    return (x - y) / mp.sqrt(2), (x + y) / mp.sqrt(2)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(
    ("definition", "formulas", "south"),
    [
        ("vandg", van_der_grinten, -80),
        ("tpeqd +lon_1=-30 +lon_2=30", two_point_equidistant, -80),
        ("peirce_q", peirce, 0),
        ("spilhaus +lon_0=0 +lat_0=0 +azi=0 +rot=0", world_in_square, -80),
    ],
)
def test_both_directions_match_the_formulas(definition, formulas, south, backend):
    points = np.random.default_rng(1).uniform((-130, south), (130, 80), (60, 2))
    points[:10, 0] *= 1e-5
    points[10:20, 1] *= 1e-5
    with mp.workdps(50):
        images = np.array(
            [[float(RADIUS * v) for v in formulas(*map(mp.radians, point))] for point in points]
        )
    transformer = warpsmith.Transformer.from_pipeline(f"+proj={definition} +R={RADIUS}")
    there = transformer.transform(*points.T, backend=backend)
    back = transformer.transform(*images.T, direction="INVERSE", backend=backend)
    np.testing.assert_allclose(there, images.T, rtol=0, atol=3e-8)
    np.testing.assert_allclose(back, points.T, rtol=0, atol=3e-8 / 111_320)


def test_two_centres_may_lie_across_the_antimeridian():
    transformer = warpsmith.Transformer.from_pipeline("+proj=tpeqd +lon_1=170 +lon_2=-170 +R=1")
    assert transformer.transform(-170, 0) == pytest.approx((np.radians(10), 0), abs=1e-15)
