"""Fingerprints from Python. Expected digests come from hashlib."""

import hashlib
import struct

import numpy as np
import pandas as pd
import pytest

import warpsmith


def word(value):
    return struct.pack("<d", value) if isinstance(value, float) else struct.pack("<Q", int(value) % 2**64)


def by_hashlib(rows, ordered=False, start=0):
    total = 0
    for position, row in enumerate(rows, start):
        prefix = b"WSFP" + bytes([1, 0, ordered, 0]) + (struct.pack("<Q", position) if ordered else b"")
        digest = hashlib.blake2b(prefix + b"".join(map(word, row)), digest_size=32).digest()
        total += int.from_bytes(digest, "little")
    return f"{total % 2**256:064x}"


@pytest.mark.parametrize("ordered", [False, True])
def test_fingerprints(ordered):
    rows = np.random.default_rng(3).normal(size=(50, 3))
    whole = warpsmith.fingerprint(rows, ordered=ordered)
    assert (whole.digest, whole.count, whole.backend) == (by_hashlib(rows, ordered), 50, "cpu")
    tail = warpsmith.fingerprint(
        *rows[20:].T.tolist(), ordered=ordered, start=20 * ordered, backend="reference"
    )
    assert warpsmith.fingerprint(rows[:20], ordered=ordered).merge(tail) == whole
    with pytest.raises(warpsmith.InvalidInput):
        whole.merge(warpsmith.fingerprint(rows, ordered=not ordered))


def test_a_long_fingerprint_is_the_merge_of_its_parts():
    x = np.arange(2**21 + 5, dtype=float)
    head = warpsmith.fingerprint(x[:9], x[:9], ordered=True)
    tail = warpsmith.fingerprint(x[9:], x[9:], ordered=True, start=9)
    assert head.merge(tail) == warpsmith.fingerprint(x, x, ordered=True)


def test_the_logical_profile():
    assert warpsmith.fingerprint(-0.0, 1) != warpsmith.fingerprint(0.0, 1)
    assert warpsmith.fingerprint(-0.0, 1, logical=True) == warpsmith.fingerprint(0.0, 1, logical=True)


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i8"])
def test_integers_are_hashed_as_integers(dtype):
    limits = np.iinfo(dtype)
    column = np.array([limits.min, 1, limits.max - 1, limits.max], dtype)
    assert warpsmith.fingerprint_columns([column]).digest == by_hashlib(zip(column))
    assert warpsmith.fingerprint(column, column[::-1]).digest == by_hashlib(
        zip(column, column[::-1], strict=True)
    )


def test_a_frame_keeps_the_type_of_each_column():
    frame = pd.DataFrame({"id": [2**53, 2**53 + 1], "x": [0.5, 1.5]})
    assert warpsmith.fingerprint(frame).digest == by_hashlib([(2**53, 0.5), (2**53 + 1, 1.5)])
    assert warpsmith.fingerprint_columns([frame.id, frame.x] * 16).digest == by_hashlib(
        [(2**53, 0.5) * 16, (2**53 + 1, 1.5) * 16]
    )


def test_no_integer_is_rounded():
    assert warpsmith.fingerprint([2**53], [1]).digest == by_hashlib([(2.0**53, 1.0)])
    large = np.array([2**53 + 1])
    for arguments in ([[2**53 + 1, 0.5], 1], [2**53 + 1, 1], [[(2**53 + 1, 0.5)]], [np.ma.array(large), 1]):
        with pytest.raises(warpsmith.InvalidInput, match="would round"):
            warpsmith.fingerprint(*arguments)
    with pytest.raises(warpsmith.InvalidInput, match="would round"):
        warpsmith.fingerprint(large, large, logical=True)


@pytest.mark.parametrize("backend", ["reference", "cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_record_batches(backend):
    batch = warpsmith.RecordBatch([1, 2**64 - 1, 3], [0, 1, 3], [2, 2, 0])
    records = [(1, 2**64 - 1), (2**64 - 1, 3), ()]
    found = warpsmith.fingerprint_batches(iter([batch, batch]), ordered=True, start=2**63, backend=backend)
    assert (found.digest, found.backend) == (by_hashlib(records * 2, True, 2**63), backend)
    assert found.transfers[:2] == ((144, 64) if backend == "cuda" else (0, 0))
    each = warpsmith.record_contributions(batch, backend=backend).limbs
    assert [limbs[::-1].byteswap().tobytes().hex() for limbs in each] == [
        by_hashlib([row]) for row in records
    ]


def test_bad_batches():
    def failing():
        yield warpsmith.RecordBatch([1], [0], [1])
        raise KeyError("the source")

    with pytest.raises(KeyError, match="the source"):
        warpsmith.fingerprint_batches(failing())
    with pytest.raises(warpsmith.InvalidInput, match="has only 1"):
        warpsmith.fingerprint_batches(warpsmith.RecordBatch([1], [0], [2]))
    with pytest.raises(warpsmith.InvalidInput, match="max_words"):
        warpsmith.record_contributions(warpsmith.RecordBatch([1, 2], [0], [2]), max_words=1)
    for words in ([-1], [0.5], np.array([-1])):
        with pytest.raises(warpsmith.InvalidInput, match="words"):
            warpsmith.RecordBatch(words, [0], [1])
