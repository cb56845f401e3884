"""Fingerprint format 1 by hashlib.

As a program: `fingerprint_oracle.py ORDERED LOGICAL START < records` reads a record a line, in
hexadecimal words, and prints each contribution and then the digest.
"""

import hashlib
import math
import struct
import sys


def canonical(word):
    (value,) = struct.unpack("<d", struct.pack("<Q", word))
    if math.isnan(value):
        return 0x7FF8000000000000
    return 0 if value == 0 else word


def contributions(records, ordered=False, logical=False, start=0):
    for position, record in enumerate(records, start):
        words = [position] * ordered + [canonical(word) if logical else word for word in record]
        message = b"WSFP" + bytes([1, logical, ordered, 0]) + struct.pack(f"<{len(words)}Q", *words)
        yield int.from_bytes(hashlib.blake2b(message, digest_size=32).digest(), "little")


def digest(values):
    return f"{sum(values) % 2**256:064x}"


if __name__ == "__main__":
    rows = [[int(word, 16) for word in line.split()] for line in sys.stdin]
    each = list(contributions(rows, *map(int, sys.argv[1:])))
    print(*(digest([value]) for value in each), digest(each), sep="\n")
