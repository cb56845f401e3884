"""Writes PTX kernels, each instruction of which passes the registry. builder.pyi lists what is here."""

import sys

from warpsmith import _native

# Binding takes some milliseconds, which a program that only transforms coordinates is spared.
_native.bind_builder(sys.modules[__name__])
