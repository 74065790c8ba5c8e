import subprocess
from functools import cache

import pytest

from tests.support import GAMES, Project, need


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds a C fixture in tests/games once for each set of flags, and returns the program."""

    @cache
    def build(name, *flags):
        program = tmp_path_factory.mktemp("built") / name
        subprocess.run([need("cc"), "-O0", *flags, GAMES / f"{name}.c", "-o", program], check=True)
        return program

    return build
