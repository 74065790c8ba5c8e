"""Writes the workflow of each demo into a folder, for actionlint."""

import sys
from pathlib import Path

from playtroupe.project.games import demo_folder, demo_names, load_game
from playtroupe.workflows.github.workflow import workflow_text

for name in demo_names():
    Path(sys.argv[1], f"{name}.yml").write_text(workflow_text(load_game(demo_folder(name)))[0])
