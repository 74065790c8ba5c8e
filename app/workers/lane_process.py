"""The far end of a lane: runs the calls that it is sent, one at a time."""

import gc
import pickle
import socket
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from playtroupe.model.errors import Interrupted, PlaytroupeError, ToolFault

_link: "Connection[object, object] | None" = None


def should_stop() -> bool:
    """Anything that arrives during a call is a request to drop it, or the end of our parent."""
    return _link is not None and _link.poll()


def run_pickled(call: bytes) -> bytes:
    """For a caller that only passes calls on, and need not import what is in them."""
    function, arguments, keywords = pickle.loads(call)
    return pickle.dumps(function(*arguments, **keywords), pickle.HIGHEST_PROTOCOL)


def serve(link: socket.socket) -> None:
    global _link
    # Modules and the world model are large and stay alive, so frequent collections would only rescan them.
    gc.set_threshold(50_000, 50, 1000)
    link.set_inheritable(False)
    _link = Connection(link.detach())
    with suppress(EOFError, OSError):
        while True:
            call = _link.recv()
            if not isinstance(call, tuple):
                continue
            function, arguments, keywords = call
            reply: tuple[object, Exception | None]
            try:
                reply = (function(*arguments, **keywords), None)
            except (PlaytroupeError, Interrupted) as error:
                reply = (None, error)
            except Exception:
                cause = f"Playtroupe itself failed; the game is not at fault.\n{traceback.format_exc()}"
                reply = (None, ToolFault(cause, "Please report this."))
            _link.send(reply)
    # The job waits for us to end, and the collections at exit would be most of that wait.
    gc.freeze()
