"""Fingerprints from Python. Expected digests come from hashlib."""

import hashlib
import struct

import numpy as np
import pytest

import warpsmith


def by_hashlib(rows, ordered=False, start=0):
    total = 0
    for position, row in enumerate(rows, start):
        prefix = b"WSFP" + bytes([1, 0, ordered, 0]) + (struct.pack("<Q", position) if ordered else b"")
        digest = hashlib.blake2b(prefix + struct.pack(f"<{len(row)}d", *row), digest_size=32).digest()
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
