import re
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def ptxas_path(build):
    return Path(re.search(r"^WARPSMITH_PTXAS:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.M)[1])
