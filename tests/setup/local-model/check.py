"""Passes if the model's own tool calls moved the game. It says nothing of how well the model plays."""

import sys
import time
import urllib.request
from contextlib import suppress

import playtroupe
from playtroupe.reports.plain import result_lines

url, deadline = sys.argv[1], time.monotonic() + 120
while time.monotonic() < deadline:
    with suppress(OSError), urllib.request.urlopen(f"{url}/health"):
        break
    time.sleep(0.5)

result = playtroupe.playtest(
    "demo:manor",
    actions=0,
    personas=["speedrunner"],
    persona_actions=6,
    model="smol",
    base_url=url,
    price=(0, 0),
    confirm=lambda price: price.max_usd == 0,
)
(run,) = result.personas
for moment in run.moments[1:]:
    print(f"{moment.action}  ({moment.commentary})")
print(*result_lines(result), f"{run.calls} requests, {run.usage}", sep="\n")
if not (run.actions and run.usage.output and run.moments[-1].screen != run.moments[0].screen):
    sys.exit("The model played no action.")
