"""What `playtroupe doctor` asks of the bridge driver."""

from pathlib import Path
from typing import Any

from playtroupe.drivers.contract import Diagnosis
from playtroupe.drivers.process.program import OUR_PYTHON

_GAME = """\
import json, sys
turns = 0
for request in map(json.loads, sys.stdin):
    turns += request["method"] == "act"
    if turns == 2 and {broken}:
        raise ValueError("planted")
    results = dict(observe=dict(text=f"Turn {{turns}}"), legal_actions=["step"])
    print(json.dumps(dict(id=request["id"], result=results.get(request["method"]))), flush=True)
"""


def diagnose() -> list[Diagnosis]:
    """It needs nothing but the sandbox."""
    return []


def write_game(folder: Path, broken: bool) -> dict[str, Any]:
    (folder / "game.py").write_text(_GAME.format(broken=broken))
    return {"command": [OUR_PYTHON, "-S", "game.py"]}
