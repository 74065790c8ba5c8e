"""Passes if the model makes 20 valid moves in each play. It says nothing of how well the model plays."""

import sys
import time
import urllib.request
from contextlib import suppress

import playtroupe

WANTED = 20
url, plays, deadline = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1, time.monotonic() + 120
while time.monotonic() < deadline:
    with suppress(OSError), urllib.request.urlopen(f"{url}/health"):
        break
    time.sleep(0.5)

passed = 0
for seed in range(1, plays + 1):
    began = time.monotonic()
    result = playtroupe.playtest(
        "demo:manor",
        actions=0,
        seed=seed,
        personas=["completionist"],
        persona_actions=WANTED,
        model="smol",
        base_url=url,
        price=(0, 0),
        confirm=lambda price: price.max_usd == 0,
    )
    (run,) = result.personas
    print(", ".join(moment.action for moment in run.moments[1:]), *result.notes, sep="\n")
    print(
        f"{run.actions} actions in {run.calls} requests and {time.monotonic() - began:.0f} s: {run.ending}.",
        flush=True,
    )
    passed += (
        run.actions >= WANTED and not result.model_exit and run.moments[-1].screen != run.moments[0].screen
    )
print(f"{passed} of {plays} passed.")
sys.exit(passed < plays)
