"""Starts our own helper processes."""

import os
import socket
import subprocess
import sys
from pathlib import Path

from playtroupe import drivers, model
from playtroupe.model.secrets import without_secrets


def start_helper(module: str, *, lean: bool = False) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Runs the module's `serve(socket)` in a new interpreter, and returns our end of the socket.

    The helper has its own session, so Ctrl+C reaches us alone, and it learns of our death when the socket
    closes. It imports nothing from the current folder, which may be a game's.
    """
    ours, theirs = socket.socketpair()
    # An editable install is found by an import hook, which a lean interpreter does not have.
    homes = [str(Path(each.__file__ or "").parents[1]) for each in (model, drivers)]
    script = (
        f"import sys; sys.path[:] = {[entry for entry in sys.path if entry]!r}\n"
        f"package = sys.modules['playtroupe'] = type(sys)('playtroupe'); package.__path__ = {homes!r}\n"
        f"import socket, {module} as helper; helper.serve(socket.socket(fileno={theirs.fileno()}))"
    )
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-I", *(["-S"] if lean else []), "-c", script],
            env=without_secrets(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return process, ours
