"""The conformance game, in a terminal or with --bridge. docs/reference/drivers.md says what it has to do."""

import json
import random
import sys
import traceback
from pathlib import Path

count, saved = 0, Path("save")


def screen():
    return f"Count: {count}  Roll: {roll}  Saved: {'yes' if saved.exists() else 'no'}"


def play(move):
    global count, roll
    if move == "add":
        count, roll = count + 1, random.randrange(10**9)
    elif move == "save":
        saved.touch()
    elif move == "fail" and count >= 2:
        raise ValueError("planted")
    while move == "hang":
        pass


if "--bridge" not in sys.argv:
    roll = random.randrange(10**9)
    while True:
        play(input(f"\x1b[2J\x1b[H{screen()}\n> "))
for line in sys.stdin:
    request = json.loads(line)
    method, reply = request["method"], {"result": None}
    if method == "start":
        random.seed(request["params"]["seed"])
        roll = random.randrange(10**9)
    elif method == "observe":
        reply = {"result": {"text": screen(), "state": {"counter": {"value": count}}}}
    elif method == "legal_actions":
        reply = {"result": ["add", "save", "fail", "hang"]}
    elif method == "act":
        try:
            play(request["params"]["action"])
        except ValueError as error:
            reply = {"error": {"code": 1, "message": str(error), "data": traceback.format_exc()}}
    print(json.dumps({"id": request["id"]} | reply), flush=True)
