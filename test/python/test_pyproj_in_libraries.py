"""Libraries that are built on pyproj give the same results with our classes installed."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import shapely

INSTALL = "import warpsmith.pyproj; warpsmith.pyproj.install()"


@pytest.fixture(scope="module")
def results(run_python, tmp_path_factory):
    """For each name, our result and pyproj's."""
    found = []
    for start, package in [(INSTALL, "warpsmith"), ("", "pyproj")]:
        folder = tmp_path_factory.mktemp("libraries")
        script = f"""{start}
import pathlib, runpy
runpy.run_path({str(Path(__file__).with_name("library_results.py"))!r})["save"](pathlib.Path({str(folder)!r}))
import cartopy.trace, geopandas.array, odc.geo.crs, pyresample.geometry
users = cartopy.trace, geopandas.array, odc.geo.crs
classes = [*(user.Transformer for user in users), pyresample.geometry.Proj, cartopy.trace.Geod]
print(*{{kind.__module__.partition(".")[0] for kind in classes}})
"""
        assert run_python(script).split() == [package]
        found.append(pickle.loads((folder / "results").read_bytes()))
    ours, theirs = found
    return {name: (ours[name], theirs[name]) for name in theirs}


@pytest.mark.default_toolchain
def test_cartopy_draws_coastlines_on_each_projection(results):
    names = [name.removeprefix("ink ") for name in results if name.startswith("ink ")]
    assert len(names) >= 35
    for name in names:
        assert results[f"ink {name}"][0] > 100, name
        ours, theirs = results[f"coastlines {name}"]
        drawn = ~shapely.is_empty(theirs)
        assert list(~shapely.is_empty(ours)) == list(drawn), name
        # In widths of the map. cartopy finds the map's edge by bisection, which magnifies a last bit.
        assert shapely.hausdorff_distance(ours[drawn], theirs[drawn]).max() < 1e-6, name


@pytest.mark.parametrize("library", ["cartopy", "geopandas", "odc-geo", "pyresample"])
@pytest.mark.default_toolchain
def test_the_usual_results(results, library):
    names = [name for name in results if name.startswith(library)]
    assert len(names) >= 3
    for name in names:
        np.testing.assert_allclose(*results[name], rtol=0, atol=1e-6, err_msg=name)


@pytest.mark.default_toolchain
def test_pyprojs_group_and_pickles_hold_our_transformers(run_python):
    script = f"""
import pickle, pyproj, pyproj.transformer
def group():
    return pyproj.transformer.TransformerGroup(4230, 32631, always_xy=True).transformers[:4]
def facts(transformers):
    return [(t.description, t.accuracy, [round(x, 5) for x in t.transform(2, 49)]) for t in transformers]
kind = pyproj.Transformer
made = [kind.from_crs(4326, 32631, accuracy=1), kind.from_pipeline("EPSG:1133", True)]
stored, wanted = pickle.dumps(made), facts(group() + made)
{INSTALL}
ours = group() + pickle.loads(stored)
assert facts(ours) == wanted, (facts(ours), wanted)
print(*{{type(one).__module__ for one in ours}})
"""
    assert run_python(script) == "warpsmith.pyproj\n"
