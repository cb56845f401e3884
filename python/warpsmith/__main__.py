"""The installed `warpsmith` command. Work that needs a Python library is done here, and all else by the C++
program that a wheel carries."""

import importlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from warpsmith import _command, _proj_data, _transform_files


def _module_for(words: Sequence[str]) -> str | None:
    """The module whose `main` takes the words after the subcommand, or None for the C++ program."""
    if words[:1] == ["transform"] and _transform_files.names_such_input(words[1:]):
        return _transform_files.__name__
    return "warpsmith._warp_command" if words[:1] == ["warp"] else None


def _start_program(words: Sequence[str]) -> None:
    program = Path(__file__).with_name("warpsmith")
    if not program.exists():
        sys.exit(
            "warpsmith: this package was not installed from a wheel; the program is in the build's bin folder"
        )
    # Python ignores this signal, which the program would inherit.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program, ["warpsmith", *words], os.environ | {"PROJ_DATA": _proj_data.search_path()})


def main() -> None:
    words = sys.argv[1:]
    if name := _module_for(words):
        sys.exit(_command.run(lambda: importlib.import_module(name).main(words[1:])))
    _start_program(words)


if __name__ == "__main__":
    main()
