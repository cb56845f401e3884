"""The interpreter gives the bits of compiled code, and gives way to it when compiling pays."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import warpsmith
from warpsmith import Scaled, Transformer

THOROUGH = bool(os.environ.get("WARPSMITH_THOROUGH"))
TESTS = Path(__file__).parents[1]
FAMILIES = json.loads((TESTS / "golden/families.json").read_text())
GRIDS = TESTS / "data/grids"
OTHER_ARITHMETIC = [{"transcendentals": "native"}, {"precision": "fp32"}]
AWKWARD = [0.0, -0.0, 90, -90, 180, -180, 1e-310, 91, 600, 1e300, np.inf, -np.inf, np.nan]
GEOCENTRIC = "+proj=pipeline +ellps=GRS80 +step +proj=cart +step {} +step +inv +proj=cart"
SEVEN = "+convention=position_vector +x=598 +y=73 +z=418 +rx=20 +ry=4 +rz=-24 +s=6.7"
STEPS = [
    "+proj=pipeline +step +proj=axisswap +order=2,-1 +step +proj=push +v_1 +step +proj=set +v_1=3 +v_3=4"
    " +step +proj=affine +s21=0.3 +s33=2 +step +proj=pop +v_1 +step +proj=noop",
    "+proj=unitconvert +xy_in=ft +xy_out=m +t_in=decimalyear +t_out=yyyymmdd",
    "+proj=pipeline +ellps=GRS80 +step +proj=geoc +step +proj=longlat +pm=paris"
    " +step +proj=geogoffset +dlat=5 +step +proj=vertoffset +lat_0=46.9 +lon_0=0 +dh=-0.2 +slope_lat=-0.2",
    "+proj=molodensky +ellps=intl +dx=-87 +dy=-98 +dz=-121 +da=-251 +df=-1.4192702e-05",
    "+proj=horner +deg=2 +fwd_origin=1,2 +fwd_c=3,-2,0.998,0.03,1e-9,-2e-9",
    GEOCENTRIC.format(f"+proj=helmert +exact {SEVEN} +dx=0.01 +drz=0.003 +t_epoch=2010"),
    GEOCENTRIC.format(f"+proj=molobadekas {SEVEN} +px=2464351 +py=-5783466 +pz=974809"),
    "+proj=pipeline +ellps=GRS80 +step +proj=cart +step +proj=topocentric +lon_0=1 +lat_0=40",
    f"+proj=hgridshift +grids={GRIDS}/nested.gsb,{GRIDS}/small.ct2",
    f"+proj=svdgridshift +grids={GRIDS}/nested.svd",
    f"+proj=vgridshift +grids={GRIDS}/small.gtx",
    f"+proj=hgridshift +grids={GRIDS}/small.tif",
    f"+proj=tinshift +file={GRIDS}/triangles.json",
    GEOCENTRIC.format(
        f"+proj=deformation +t_epoch=2000 +xy_grids={GRIDS}/small.ct2 +z_grids={GRIDS}/small.gtx"
    ),
]


def points_in(box, dimensions=2):
    """Points of the box, points of the world, and awkward ones, in a random order."""
    random = np.random.default_rng(1)
    rows = np.concatenate(
        [
            random.uniform((*box[:2], -100, 1990), (*box[2:], 3000, 2030), (150, 4)),
            random.uniform((-180, -90, 0, 1990), (180, 90, 9000, 2030), (100, 4)),
            [(x, y, 0, 2000) for x in AWKWARD for y in AWKWARD],
        ]
    )
    return list(random.permutation(rows).T[:dimensions].copy())


def bits(result):
    return np.array(result).view(np.uint64)


@pytest.fixture
def compare(monkeypatch):
    """Holds the interpreter to compiled code, in batches and point by point. Returns the result."""

    def run(make, columns, **options):
        monkeypatch.setenv("WARPSMITH_INTERPRET", "never")
        compiled = make().transform(*columns, backend="cpu", **options)
        monkeypatch.setenv("WARPSMITH_INTERPRET", "always")
        job = make()
        np.testing.assert_array_equal(bits(job.transform(*columns, backend="cpu", **options)), bits(compiled))
        singly = job.transform_chunked(*columns, backend="cpu", chunk_size=1, **options)
        np.testing.assert_array_equal(bits(singly), bits(compiled))
        return compiled

    return run


def compare_both_ways(compare, make, columns, **options):
    images = compare(make, columns, **options)
    assert np.isfinite(images[0]).sum() >= 10
    both = [np.concatenate(pair) for pair in zip(images, columns, strict=True)]
    try:
        make().explain_strategy(direction="INVERSE")
    except warpsmith.Unsupported:
        return
    compare(make, both, direction="INVERSE", **options)


@pytest.mark.parametrize("name", FAMILIES)
def test_families(compare, name):
    family = FAMILIES[name]
    for text, box in [family["example"], *(family["setups"] if THOROUGH else [])]:
        compare_both_ways(compare, lambda text=text: Transformer.from_pipeline(text), points_in(box))
    text, box = family["example"]
    for options in OTHER_ARITHMETIC if THOROUGH else [OTHER_ARITHMETIC[len(name) % 2]]:
        compare_both_ways(compare, lambda: Transformer.from_pipeline(text), points_in(box), **options)


@pytest.mark.parametrize("text", STEPS, ids=range(len(STEPS)))
def test_steps(compare, text):
    compare_both_ways(compare, lambda: Transformer.from_pipeline(text), points_in((0, 40, 2, 42), 4))


def test_a_kernel_that_is_too_long_to_optimize(compare):
    text = (
        "+proj=pipeline"
        + f" +step +inv +proj=hgridshift +grids={GRIDS}/nested.gsb,{GRIDS}/small.ct2,null" * 24
    )
    assert np.isfinite(compare(lambda: Transformer.from_pipeline(text), points_in((0, 40, 2, 42)))).any()


def test_a_deformation_model(compare, tmp_path):
    model = json.loads((GRIDS / "model.json").read_text()) | {"horizontal_offset_unit": "degree"}
    model["components"][0]["spatial_model"]["filename"] = str(GRIDS / "small.tif")
    (tmp_path / "model.json").write_text(json.dumps(model))
    text = f"+proj=defmodel +model={tmp_path}/model.json"
    compare_both_ways(compare, lambda: Transformer.from_pipeline(text), points_in((0, 40, 2, 41.5), 4))


@pytest.mark.filterwarnings("ignore:without the grid")
@pytest.mark.parametrize(
    ("source", "target", "box", "options"),
    [
        (4326, 32631, (0, 0, 6, 84), {}),
        (4326, 32631, (0, 0, 6, 84), {"tolerance": 1e-3}),
        (4326, 32631, (0, 0, 6, 84), {"precision": "ds"}),
        (4326, 32631, (0, 0, 6, 84), {"strategy": "tmerc.forward.fixed_q62"}),
        (4326, 27700, (-8, 49, 2, 61), {}),
        (4230, 4326, (-10, 35, 30, 70), {}),
    ],
)
def test_fits_and_candidates(compare, source, target, box, options):
    assert np.isfinite(compare(lambda: Transformer.from_crs(source, target), points_in(box), **options)).any()


def test_layouts(compare):
    table = np.random.default_rng(2).uniform((0, 40, 0), (6, 60, 900), (2500, 3))
    scaled = Scaled((table[:, 1] * 1e6).astype(np.int32), 1e-6, 0.5)
    for columns in [(table,), (table[::-1, 0], table[:, 1].astype(np.float32)), (table[:, 0], scaled, 3.0)]:
        compare(lambda: Transformer.from_pipeline("+proj=affine +s11=1e5 +s12=3 +s33=2"), columns)


def test_a_kernel_is_compiled_once_many_small_jobs_have_paid_for_it(run_python, tmp_path, monkeypatch):
    monkeypatch.setenv("WARPSMITH_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("WARPSMITH_INTERPRET", raising=False)
    script = f"""
import pathlib, numpy, warpsmith
kernels = lambda: len(list(pathlib.Path({str(tmp_path)!r}).rglob("*.o")))
x, y = numpy.linspace(0, 6, 100_000), numpy.linspace(0, 60, 100_000)
job = lambda meridian: warpsmith.Transformer.from_pipeline(f"+proj=sinu +lon_0={{meridian}} +R=6371000")
first = job(1).transform(x[:1000], y[:1000])
print(kernels())
for meridian in range(2, 60):
    job(meridian).transform(x, y)
print(kernels(), numpy.array_equal(first, job(1).transform(x[:1000], y[:1000])))
"""
    assert run_python(script) == "0\n1 True\n"


def test_a_long_call_changes_to_compiled_code_midway(monkeypatch):
    def make():
        return Transformer.from_pipeline("+proj=aeqd +lat_0=31 +ellps=WGS84 +axis=wnu +units=ft")

    rows = np.random.default_rng(3).uniform((-90, -60), (90, 60), (100_000, 2))
    monkeypatch.delenv("WARPSMITH_INTERPRET", raising=False)
    expected = np.concatenate([make().transform(rows[:1000]), make().transform(rows[1000:2000])])
    make().transform(rows, inplace=True)
    np.testing.assert_array_equal(bits(rows[:2000]), bits(expected))


def test_an_unknown_policy_is_refused(monkeypatch):
    monkeypatch.setenv("WARPSMITH_INTERPRET", "sometimes")
    with pytest.raises(warpsmith.InvalidInput, match="use auto, never or always"):
        Transformer.from_pipeline("+proj=noop").transform(1.0, 2.0)
