"""The whole of a bridge: read a request, call the game, write the reply."""

import json
import sys
import traceback
from typing import Any

from .rules import Kalah

game = Kalah(0)


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    global game
    match method:
        case "start":
            game = Kalah(params["seed"])
            return {"result": None}
        case "observe":
            return {"result": {"text": game.picture(), "state": {"seeds": sum(game.pits)}, "over": game.over}}
        case "legal_actions":
            return {"result": game.legal_moves()}
        case "act":
            game.play(params["action"])
            return {"result": None}
    return {"error": {"code": -32601, "message": f"no method {method}"}}


for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = answer(request["method"], request["params"])
    except Exception as error:
        reply = {"error": {"code": 1, "message": repr(error), "data": traceback.format_exc()}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
