"""Python runs this before the game. It starts our agent, and then the `sitecustomize` that it stands in front of."""

import os
import sys


def _start() -> None:
    here = os.path.dirname(__file__)
    try:
        if sys.version_info[:2] >= (3, 9) and sys.implementation.name == "cpython":
            __import__("_playtroupe.attach", fromlist=["attach"]).attach(here)
    finally:
        sys.path[:] = [entry for entry in sys.path if entry != here]
        ours = sys.modules.pop(__name__)
        try:
            __import__(__name__)
        except ImportError as error:
            sys.modules[__name__] = ours
            if error.name != __name__:
                raise


_start()
