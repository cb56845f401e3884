"""Starts the `warpsmith` program that a wheel carries."""

import os
import signal
import sys
from pathlib import Path

from warpsmith import _proj_data


def main() -> None:
    program = Path(__file__).with_name("warpsmith")
    if not program.exists():
        sys.exit(
            "warpsmith: this package was not installed from a wheel; the program is in the build's bin folder"
        )
    # Python ignores this signal, which the program would inherit.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program, ["warpsmith", *sys.argv[1:]], os.environ | {"PROJ_DATA": _proj_data.search_path()})


if __name__ == "__main__":
    main()
