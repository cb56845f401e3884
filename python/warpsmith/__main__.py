"""Starts the `warpsmith` program that a wheel carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    program = package / "warpsmith"
    if not program.exists():
        sys.exit(
            "warpsmith: this package was not installed from a wheel; the program is in the build's bin folder"
        )
    # The wheel's database comes first, and grids are still found where PROJ keeps them.
    others = os.environ.get("PROJ_DATA") or os.environ.get("PROJ_LIB") or "/usr/share/proj"
    # Python ignores this signal, which the program would inherit.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(
        program, ["warpsmith", *sys.argv[1:]], os.environ | {"PROJ_DATA": f"{package / 'proj'}:{others}"}
    )


if __name__ == "__main__":
    main()
