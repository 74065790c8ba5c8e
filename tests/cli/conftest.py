import shutil

import pytest

from tests.support import Project


def set_up_trouble(project, program, commands, start=(), **fields):
    project.add(program)
    inputs = [{"line": command} for command in commands]
    fixed = {"keys": [], "inputs": inputs, "vary_size": False, "pace": "turns"}
    project.configure(**{"command": ["./trouble", *start]} | fixed | fields)
    return project


@pytest.fixture
def trouble(project, compiled):
    """Sets up tests/games/trouble.c so that the bots type these commands and nothing else."""

    def set_up(*commands, flags=(), **fields):
        return set_up_trouble(project, compiled("trouble", *flags), commands, **fields)

    return set_up


@pytest.fixture(scope="session")
def played(tmp_path_factory, compiled):
    project = Project(tmp_path_factory.mktemp("played"))
    set_up_trouble(project, compiled("trouble"), ["look", "take", "open", "enter"])
    (finding,) = project.run(actions=200).json["findings"]
    return project, finding


@pytest.fixture
def found(played, tmp_path):
    """A moved copy of a project, and its one finding: take, open, enter."""
    project, finding = played
    return Project(shutil.copytree(project.folder, tmp_path / "moved here")), finding
