import subprocess

import pytest

from tests.drivers.conftest import cleanup, driver_for, folder, scratch  # noqa: F401
from tests.inside.gates import GATES, SETTINGS
from tests.support import need


@pytest.fixture
def gate(project):
    """Sets the project up with the gate game in a language, by its suffix."""

    def set_up(suffix, flags=("-g",), **fields):
        source = project.add(GATES / f"gate.{suffix}").name
        if compiler := {"c": "gcc", "cpp": "g++", "rs": "rustc"}.get(suffix):
            subprocess.run([need(compiler), *flags, source, "-o", "gate"], cwd=project.folder, check=True)
        command = {"py": ["{python}", source], "js": ["node", source]}.get(suffix, ["./gate"])
        project.configure(**{"command": command} | SETTINGS | fields)
        return project

    return set_up
