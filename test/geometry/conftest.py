"""The file commands, run inside the test's process."""

import pytest

from warpsmith import _transform_files


@pytest.fixture
def transform(tmp_path, capsys):
    """Returns the output's path, and what was printed to standard error."""

    def run(source, *options, name=None):
        output = tmp_path / (name or f"out{source.suffix}")
        _transform_files.main([str(source), "-o", str(output), *map(str, options)])
        return output, capsys.readouterr().err

    return run
