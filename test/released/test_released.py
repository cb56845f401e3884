"""What each release stored still opens, and what it offered is still there.

A folder beside this file holds one release's pickle, qualification file and compressed grid, and a list of
its Python names and command options. Those files are never rewritten.
"""

import importlib
import inspect
import json
import pickle
import pkgutil
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import warpsmith

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def interface(release, part):
    return json.loads((release / "interface.json").read_text())[part]


def test_every_file_has_a_test(release):
    names = {"interface.json", "objects.pickle", "qualification.json", "france.svd"}
    assert {path.name for path in release.iterdir()} == names


def test_pickles_open(release):
    stored = pickle.loads((release / "objects.pickle").read_bytes())
    for transformer, point, image in stored["transformers"]:
        assert transformer.transform(*point) == pytest.approx(image, abs=2e-8, rel=0)
    fingerprint, digest = stored["fingerprint"]
    assert fingerprint.digest == digest
    assert fingerprint == warpsmith.fingerprint([1.0, 2.0], [3.0, 4.0], ordered=True)


def test_a_compressed_grid_opens(release):
    shift = warpsmith.Transformer.from_pipeline(f"+proj=svdgridshift +grids={release / 'france.svd'}")
    # What the release gave. PROJ, with the whole of ntf_r93.gsb, gives 2.2492956215 and 46.4999483992.
    assert shift.transform(2.25, 46.5) == pytest.approx((2.2492947137339003, 46.49994659479995), abs=1e-12)


def test_a_qualification_file_opens(release, cli, tmp_path, monkeypatch):
    shutil.copy(release / "qualification.json", tmp_path)
    monkeypatch.setenv("WARPSMITH_QUALIFICATION_DIR", str(tmp_path))
    result = cli("strategies", "--json")
    assert result.stderr == ""
    saved = {
        record["implementation_id"]: (row["policies"], row["min_elements"], row["release"])
        for record in json.loads(result.stdout)
        for row in record["qualifications"]
        if row["file"]
    }
    expected = (["auto", "accelerated"], 1, release.name)
    assert saved == {"merc.inverse.exp_series": expected, "merc.inverse.general": expected}


def test_python_names_and_parameters_remain(release):
    importlib.import_module("warpsmith.dask")
    for name, old in interface(release, "python").items():
        if name.startswith("warpsmith.Fingerprint."):
            # The fields of a data class exist on its instances.
            found = getattr(warpsmith.fingerprint([], []), name.rpartition(".")[2])
            found = getattr(found, "__func__", found)
        else:
            found = pkgutil.resolve_name(name)
        if old is None:
            continue
        parameters = inspect.signature(found).parameters.values()
        new = {f"{each.name}:{each.kind.name}": each for each in parameters}
        assert set(old) <= new.keys(), name
        positional = [each for each in old if "POSITIONAL" in each]
        assert list(new)[: len(positional)] == positional, name
        for added in (new[key] for key in new.keys() - set(old)):
            assert added.default is not added.empty or added.kind.name.startswith("VAR_"), (name, added)


def test_command_options_remain(release, build):
    for command, options in interface(release, "commands").items():
        program, *words = command.split()
        text = subprocess.check_output([build / "bin" / program, *words, "--help"], text=True)
        assert set(options) <= set(re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", text)), command
