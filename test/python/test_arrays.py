"""Every form of input gives pyproj's answer, as the same kind of thing."""

import array
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import warpsmith

LON = np.array([[0.5, 2.0, 3.25], [4.0, 5.5, 6.0]])
LAT = LON + 45


def assert_near(actual, wanted):
    assert np.shape(actual) == np.shape(wanted)
    np.testing.assert_allclose(np.asarray(actual, float), wanted, rtol=0, atol=1e-6)


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def misaligned(values):
    return np.frombuffer(bytearray(b"\0" + values.tobytes()), offset=1)


FORMS = {
    "float": lambda a: float(a[0, 0]),
    "numpy scalar": lambda a: a[0, 0],
    "no axes": lambda a: np.array(a[0, 0]),
    "list": lambda a: a[0].tolist(),
    "nested list": lambda a: a.tolist(),
    "tuple": lambda a: tuple(a[0].tolist()),
    "array.array": lambda a: array.array("f", a[0]),
    "matrix": lambda a: a,
    "empty": lambda a: a[:0],
    "empty list": lambda a: [],
    "float32": lambda a: a.astype(np.float32),
    "integers": lambda a: a.astype(np.int8),
    "big-endian": lambda a: a.astype(">f8"),
    "strided": lambda a: a[::-1, ::2],
    "transposed": lambda a: a.T,
    "read-only": read_only,
    "misaligned": misaligned,
    "series": lambda a: pd.Series(a[0]),
    "nullable series": lambda a: pd.Series(a[0], dtype="Float64"),
    "index": lambda a: pd.Index(a[0]),
}


@pytest.mark.parametrize("method", ["transform", "transform_chunked"])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_result_has_the_kind_and_shape_of_the_input(utm, oracle, form, method):
    x, y = form(LON), form(LAT)
    result = getattr(utm, method)(x, y)
    assert [type(column) for column in result] == [type(x)] * 2
    assert_near(result, oracle.transform(np.array(x, float), np.array(y, float)))
    assert np.array_equal(x, form(LON))


def test_other_numbers_give_floats(utm, oracle):
    assert_near(utm.transform(2, decimal.Decimal(49)), oracle.transform(2, 49))
    assert type(utm.transform(2, 49)[0]) is float


def test_a_scalar_stands_for_every_point(utm):
    x, _, z = utm.transform(2, [48, 49], 100)
    assert x == utm.transform([2, 2], [48, 49], z=[100, 100])[0]
    assert z == [100, 100]


def test_a_series_keeps_its_index_and_its_gaps(utm, oracle):
    frame = pd.DataFrame({"lon": [2, None], "lat": [49, 50]}, index=["a", "b"], dtype="Int64")
    x, y = utm.transform(frame.lon, frame.lat)
    assert (x.name, list(y.index)) == ("lon", ["a", "b"])
    assert_near([x["a"], y["a"]], oracle.transform(2, 49))
    assert y.isna()["b"]
    assert utm.transform(frame).equals(pd.DataFrame({"lon": x, "lat": y}))


def test_a_masked_coordinate_masks_its_point(utm, oracle):
    x, y = utm.transform(np.ma.array([2, 3]), np.ma.array([49, 1e20], mask=[0, 1]), errcheck=True)
    assert x.mask.tolist() == y.mask.tolist() == [False, True]
    assert_near([x[0], y[0]], oracle.transform(2, 49))
    rows = utm.transform(np.ma.array([[2, 49], [3, 0]], mask=[[0, 0], [0, 1]]))
    assert rows.mask.tolist() == [[False, False], [True, True]]


@pytest.mark.parametrize("columns", [(LON, LAT), (LON, LAT, LON * 100)])
def test_rows_of_coordinates(utm, oracle, columns):
    points, wanted = np.stack(columns, -1), np.stack(oracle.transform(*columns), -1)
    assert_near(utm.transform(points), wanted)
    assert utm.transform(points[0].tolist()) == utm.transform(points[0]).tolist()
    assert utm.transform(points, inplace=True) is points
    assert_near(points, wanted)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((LON, LAT.T), "shape"),
        ((np.zeros((2, 5)),), r"\(2, 5\)"),
        ((2.0,), "last axis"),
        ((["2"], ["49"]), "real numbers"),
        (([2j], [49]), "real numbers"),
        ((2j, 49), "real numbers"),
        (([[2], [2, 3]], [49, 49]), "not an array"),
        ((None, 49), "give x and y"),
    ],
)
def test_what_is_not_coordinates_is_refused(utm, arguments, cause):
    with pytest.raises(warpsmith.InvalidInput, match=cause):
        utm.transform(*arguments)


@pytest.mark.parametrize(
    "form", [np.copy, lambda a: a.copy()[:, ::2], lambda a: array.array("d", a[0]), np.ma.copy]
)
@pytest.mark.parametrize("errcheck", [False, True])
def test_in_place(utm, oracle, form, errcheck):
    x, y = form(LON), form(LAT)
    wanted = oracle.transform(np.array(x), np.array(y))
    result = utm.transform(x, y, inplace=True, errcheck=errcheck)
    assert result[0] is x and result[1] is y
    assert_near(result, wanted)


@pytest.mark.parametrize("form", ["float", "list", "tuple", "float32", "integers", "read-only", "series"])
def test_in_place_is_never_silently_ignored(utm, form):
    x = np.array(FORMS[form](LON), float)
    with pytest.raises(warpsmith.InvalidInput, match="inplace"):
        utm.transform(x, FORMS[form](LAT), inplace=True)
    assert np.array_equal(x, FORMS[form](LON))


def test_a_failed_check_spares_the_inputs(utm):
    x, y = np.array([2.0, 2.0]), np.array([49.0, 100.0])
    with pytest.raises(warpsmith.FailedPoints, match="1 of 2"):
        utm.transform(x, y, inplace=True, errcheck=True)
    assert y.tolist() == [49, 100]


class OnlyDlpack:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **keywords):
        return self.values.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


@pytest.mark.parametrize("wrap", [lambda a: a, memoryview, OnlyDlpack])
def test_buffers_are_written_where_they_are(utm, oracle, wrap):
    x, y = LON.copy(), np.empty_like(LAT)
    out_x, out_y = wrap(x), wrap(y)
    result = utm.transform_buffers(out_x, wrap(LAT), out_x=out_x, out_y=out_y)
    assert result[0] is out_x and result[1] is out_y
    assert_near((x, y), oracle.transform(LON, LAT))


def test_buffers_need_no_alignment(utm, oracle):
    x, y = misaligned(LON), misaligned(LAT)
    utm.transform_buffers(x, y, out_x=x, out_y=y)
    assert_near((x, y), oracle.transform(LON.ravel(), LAT.ravel()))


def test_missing_outputs_are_made(utm, oracle):
    assert_near(utm.transform_buffers(read_only(LON), LAT, LON), oracle.transform(LON, LAT, LON))


class OnDevice:
    """Describes device memory that these calls never get as far as touching."""

    def __init__(self, **changes):
        self.changes = changes

    @property
    def __cuda_array_interface__(self):
        return {"version": 3, "shape": (2, 3), "typestr": "<f8", "data": (4096, False)} | self.changes


ON_DEVICE = dict.fromkeys(("x", "y", "out_x", "out_y"), OnDevice())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": LAT.astype(np.float16)}, "y must be float64, float32 or int32, but is float16"),
        ({"y": LAT.astype(">f8")}, "byte order"),
        ({"y": LAT.tolist()}, "y is a list"),
        ({"y": np.ma.array(LAT)}, "masked"),
        ({"y": np.asfortranarray(LAT)}, "points of y are not evenly spaced"),
        ({"y": OnlyDlpack(np.asfortranarray(LAT))}, "points of y are not evenly spaced"),
        ({"out_y": np.empty(6)}, "out_y has shape"),
        ({"out_y": read_only(LAT)}, "out_y is read-only"),
        ({"out_y": OnlyDlpack(read_only(LAT))}, "out_y is read-only"),
        ({"stream": 7}, "on the host"),
        ({"y": OnDevice()}, "y is on a GPU, but x is on the host"),
        (ON_DEVICE | {"y": OnDevice(typestr="<i8")}, "int64"),
        (ON_DEVICE | {"y": OnDevice(strides=(8, 16))}, "evenly spaced"),
        ({"y": OnDevice(stream=0)}, "positive"),
        ({"y": OnDevice(mask=LON)}, "mask"),
        ({"y": OnDevice(data=None)}, "lacks"),
        ({"y": OnDevice(shape=(2**62, 4))}, "invalid shape"),
    ],
)
def test_buffers_are_strict(utm, changes, cause):
    with pytest.raises(warpsmith.InvalidInput, match=cause):
        utm.transform_buffers(**{"x": LON, "y": LAT, "out_x": LON.copy(), "out_y": LAT.copy()} | changes)


def test_overlapping_outputs_are_refused(utm):
    memory = np.full(5, 2.0)
    with pytest.raises(warpsmith.InvalidInput, match="overlap"):
        utm.transform_buffers(memory[:4], np.full(4, 49.0), out_x=memory[1:])
    with pytest.raises(warpsmith.InvalidInput, match="share memory"):
        utm.transform(memory[::2], memory[::2], inplace=True)


class OldDlpack(OnlyDlpack):
    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()


def test_old_dlpack_is_written_where_a_buffer_allows_it(utm, oracle):
    class Both(array.array):
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, stream=None):
            return np.frombuffer(self).__dlpack__()

    x, y = Both("d", [2]), Both("d", [49])
    utm.transform_buffers(x, y, out_x=x, out_y=y)
    assert_near((x, y), oracle.transform([2], [49]))


@pytest.mark.parametrize("wrap", [OnlyDlpack, OldDlpack])
def test_dlpack_alone_is_enough(utm, oracle, wrap):
    x, y = wrap(np.array([2.0, 3.0])), wrap(np.array([49.0, 50.0]))
    wanted = oracle.transform(x.values, y.values)
    np.testing.assert_allclose(utm.transform(x, y), wanted, rtol=0, atol=1e-6)
    np.testing.assert_allclose(utm.transform_buffers(x, y), wanted, rtol=0, atol=1e-6)
    assert warpsmith.fingerprint(x, y) == warpsmith.fingerprint(x.values, y.values)


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDlpack, OldDlpack])
@pytest.mark.filterwarnings("ignore:Exporting an unversioned")
def test_an_arrow_buffer_is_never_written(utm, wrap):
    column = pa.array([2.0, 3.0])
    with pytest.raises(warpsmith.InvalidInput, match="read-only"):
        utm.transform_buffers(np.ones(2), np.ones(2), out_x=wrap(column), out_y=np.ones(2))
    with pytest.raises(warpsmith.InvalidInput, match="inplace"):
        utm.transform(wrap(column), np.ones(2), inplace=True)
    assert column.to_pylist() == [2, 3]


@pytest.mark.parametrize(
    "array",
    [
        pa.array(["a", "b"]),
        OnlyDlpack(pa.array([2.0, None])),
        np.zeros(2, "M8[s]"),
        object(),
        {},
        np.array([np.ones(2), None], object),
    ],
    ids=["text", "nulls", "dates", "object", "dict", "nested"],
)
@pytest.mark.filterwarnings("ignore:Exporting an unversioned")
def test_an_unusable_array_is_named(utm, array):
    for call in (utm.transform, utm.transform_buffers, warpsmith.fingerprint):
        with pytest.raises(warpsmith.InvalidInput, match=r"^y "):
            call(np.ones(2), array)
