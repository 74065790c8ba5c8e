from contextlib import ExitStack, closing

import pytest

from tests.godot.support import Rig, copy_of_probe, need_godot


@pytest.fixture
def rig_for():
    """Opens a driver on a folder, and checks at the end that it left no process."""
    need_godot()
    with ExitStack() as stack:
        yield lambda folder, **fields: stack.enter_context(closing(Rig(folder, **fields)))


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    need_godot()
    with closing(Rig(copy_of_probe(tmp_path_factory.mktemp("probe")), invariants=["gold >= 0"])) as rig:
        yield rig
