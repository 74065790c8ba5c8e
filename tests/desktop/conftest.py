from contextlib import ExitStack, closing

import pytest

from tests.desktop.support import Rig


@pytest.fixture
def rig_for(project):
    """Opens a driver on the project, and checks at the end that it left no process."""
    with ExitStack() as stack:
        yield lambda *command, **fields: stack.enter_context(closing(Rig(project, command, **fields)))
