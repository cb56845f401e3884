"""Strided, float32, scaled and broadcast arrays, which go to the kernel as they lie."""

import tracemalloc

import numpy as np
import pytest

import warpsmith
from warpsmith import Scaled

COUNT = 20_000
TABLE = np.random.default_rng(5).uniform((0, 40, 0, 2000), (6, 60, 900, 2030), (COUNT, 4))


@pytest.fixture(autouse=True)
def compile_every_layout(monkeypatch):
    monkeypatch.setenv("WARPSMITH_INTERPRET", "never")


def layouts(table):
    """The arguments of `transform`, by name."""
    single = table.astype(np.float32) if hasattr(table, "astype") else table.float()
    return {
        "pairs": (table[:, :2].reshape(-1).reshape(-1, 2),),
        "three of four": (table[:, :3],),
        "quadruples": (table,),
        "float32 quadruples": (single,),
        "views": (table[:, 0], table[:, 1]),
        "every other": (table[::2, 0], single[1::2, 1]),
        "grid of rows": (table.reshape(100, -1, 4),),
        "one height": (table[:, 0], table[:, 1], 35.0),
    }


def to_host(array):
    return (
        array.get() if hasattr(array, "get") else np.asarray(array.cpu() if hasattr(array, "cpu") else array)
    )


def assert_plain_bits(transformer, arguments):
    result = transformer.transform(*arguments)
    if len(arguments) == 1:
        arguments, result = (np.moveaxis(to_host(array), -1, 0) for array in (arguments[0], result))
    plain = [np.array(column, float, order="C") for column in np.broadcast_arrays(*map(to_host, arguments))]
    for found, wanted in zip(map(to_host, result), transformer.transform(*plain, backend="cpu"), strict=True):
        assert found.dtype == np.float64
        np.testing.assert_array_equal(found, wanted, strict=True)


@pytest.mark.parametrize("name", layouts(TABLE))
def test_a_layout_gives_the_bits_of_plain_columns_with_no_copy(utm, name):
    arguments = layouts(TABLE)[name]
    assert_plain_bits(utm, arguments)
    tracemalloc.start()
    result = utm.transform(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < np.asarray(result).nbytes + COUNT


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_device_layouts_give_the_bits_of_plain_columns(utm, library):
    xp = __import__(library)
    table = xp.asarray(TABLE) if library == "cupy" else xp.tensor(TABLE, device="cuda")
    for arguments in [
        *layouts(table).values(),
        (table[:300, 0], table[:200, 1, None]),
        (table[:, :2].T[0], 49),
    ]:
        assert_plain_bits(utm, arguments)
    wanted = utm.transform(TABLE[:, :3], backend="cpu")
    utm.transform(table[:, :3], inplace=True)
    np.testing.assert_array_equal(to_host(table), np.column_stack([wanted, TABLE[:, 3]]))


@pytest.mark.parametrize(
    "arguments",
    [
        (TABLE[:300, 0], TABLE[:200, 1, None]),
        (TABLE[:300, 0], TABLE[:1, 1]),
        (TABLE[:, 0].reshape(100, -1).T, TABLE[:, 1].reshape(-1, 100)),
        (TABLE[::-1, 0].astype(">f8"), TABLE[:, 1].astype(np.int16)),
        (np.asfortranarray(TABLE),),
        (TABLE.reshape(100, -1, 4)[::3, :7, :2],),
    ],
)
def test_any_shapes_that_broadcast_and_any_order(utm, arguments):
    assert_plain_bits(utm, arguments)


def test_a_broadcast_result_is_of_the_kind_that_had_the_whole_shape(utm, oracle):
    import pandas

    x, y = utm.transform([2.0], pandas.Series([49.0, 50.0], index=["a", "b"]))
    assert list(x.index) == list(y.index) == ["a", "b"]
    np.testing.assert_allclose([x, y], oracle.transform([2, 2], [49, 50]), rtol=0, atol=1e-6)
    x, _ = utm.transform(pandas.Series([2.0, 3.0]), [[49], [50], [51]])
    assert (type(x), x.shape) == (np.ndarray, (3, 2))
    with pytest.raises(warpsmith.InvalidInput, match=r"x has shape \(2,\), y has shape \(3,\)"):
        utm.transform([2, 3], [49, 50, 51])


def test_scaled_integers_are_transformed_in_their_records(utm, oracle):
    records = np.zeros(COUNT, [("flag", "u1"), ("x", "<i4"), ("y", "<i4"), ("intensity", "<u2")])
    records["x"], records["y"], records["intensity"] = *np.rint(TABLE[:, :2].T * 1e7), 7
    records["y"][5] = 100 * 10**7
    wanted = np.array(oracle.transform(records["x"] * 1e-7, records["y"] * 1e-7))
    given = Scaled(records["x"], 1e-7), Scaled(records["y"], 1e-7)
    np.testing.assert_allclose(utm.transform(*given), wanted, rtol=0, atol=1e-6)

    utm.transform_buffers(*given, out_x=Scaled(records["x"], 0.01), out_y=Scaled(records["y"], 0.01, 5e6))
    assert records[5].tolist() == (0, -(2**31), -(2**31), 7)
    found = np.array([records["x"] * 0.01, records["y"] * 0.01 + 5e6])
    np.testing.assert_allclose(np.delete(found, 5, 1), np.delete(wanted, 5, 1), rtol=0, atol=0.005001)
    assert set(records["intensity"]) == {7}


def test_the_caller_chooses_the_outputs_type_and_order(utm):
    x, y = (np.asfortranarray(TABLE[:, axis].reshape(100, -1)) for axis in (0, 1))
    out_x, out_y = np.empty_like(x, np.float32), np.empty_like(y)
    utm.transform_buffers(x, y, out_x=out_x, out_y=out_y)
    wanted = utm.transform(x, y)
    np.testing.assert_array_equal(out_x, wanted[0].astype(np.float32))
    np.testing.assert_array_equal(out_y, wanted[1])
    with pytest.raises(warpsmith.InvalidInput, match="not evenly spaced"):
        utm.transform_buffers(x, y, out_x=out_x, out_y=np.empty(y.shape))
    with pytest.raises(warpsmith.InvalidInput, match=r"Scaled\(out_x, scale, offset\)"):
        utm.transform_buffers(x, y, out_x=np.empty_like(x, np.int32), out_y=out_y)


def test_a_job_says_whether_it_needs_heights(utm):
    plain, geocentric = utm.describe(), warpsmith.Transformer.from_crs(4979, 4978).describe()
    assert (plain.input.kind, plain.output.kind, plain.reads_z, plain.changes_z) == (
        "geographic",
        "projected",
        False,
        False,
    )
    assert (geocentric.output.kind, geocentric.reads_z, geocentric.changes_z) == ("geocentric", True, True)
    assert utm.describe("INVERSE").output == plain.input
