"""Where an installed package finds PROJ's database and grids."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

# The database that matches the libproj of the build. The package in a build folder has none.
OWN = Path(__file__).parent / "proj"


def search_path() -> str:
    """Our folder, then those of the system's PROJ and of pyproj. libproj adds the one in the user's home."""
    named = os.environ.get("PROJ_DATA") or os.environ.get("PROJ_LIB")
    usual = [f"{prefix}/share/proj" for prefix in (sys.prefix, "/usr/local", "/usr")]
    folders = [str(OWN), *(named.split(":") if named else usual)]
    if (pyproj := find_spec("pyproj")) and pyproj.origin:
        folders.append(str(Path(pyproj.origin).parent / "proj_dir/share/proj"))
    return ":".join(dict.fromkeys(folders))
