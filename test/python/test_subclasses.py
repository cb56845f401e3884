"""What programs that extend or inspect Transformer rely on."""

import inspect
import pickle

import pytest

from warpsmith import Transformer


def test_a_subclass_may_have_attributes_that_are_named_like_facts(utm):
    class Labelled(Transformer):
        pass

    job = Labelled.from_crs(4326, 32631)
    assert job.description.startswith("UTM zone 31N")
    for name in ("name", "description", "accuracy", "source_crs", "target_crs", "area_of_use"):
        setattr(job, name, "mine")
        assert getattr(job, name) == "mine"
        with pytest.raises(AttributeError):
            setattr(utm, name, "mine")
    assert job.transform(2.0, 49.0) == utm.transform(2.0, 49.0)


def test_a_subclass_that_cannot_be_imported_pickles(utm):
    class Local(Transformer):
        pass

    restored = pickle.loads(pickle.dumps(Local.from_crs(4326, 32631)))
    assert (type(restored), restored) == (Transformer, utm)


def test_itransform_needs_no_keywords_of_an_overriding_transform(oracle):
    class Narrow(Transformer):
        def transform(self, xx, yy=None):
            return super().transform(xx, yy)

    (point,) = Narrow.from_crs(4326, 32631).itransform([(2, 49)])
    assert point == pytest.approx(oracle.transform(2, 49), abs=1e-6)


def test_the_keywords_of_transform_can_be_listed():
    found = inspect.getfullargspec(Transformer.transform)
    assert found.varkw is None and {"z", "precision", "epoch", "threads"} <= set(found.kwonlyargs)
