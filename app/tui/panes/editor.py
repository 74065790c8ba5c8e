"""Hands the terminal to the user's editor."""

import os
import shlex
import subprocess
from pathlib import Path

from textual.app import SuspendNotSupported

from playtroupe.model.errors import InputError
from playtroupe.tui.panes.pane import Pane


def run_editor(pane: Pane, path: Path) -> None:
    editor, problem = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi", ""
    try:
        with pane.app.suspend():
            try:
                subprocess.run([*shlex.split(editor), str(path)], check=False)
            except (OSError, ValueError) as error:
                problem = getattr(error, "strerror", None) or str(error)
    except SuspendNotSupported:
        problem = "this terminal cannot be handed over"
    if problem:
        pane.fail(InputError(f"{editor} could not be run: {problem}.", f"Set $EDITOR, or open {path}."))
    pane.app.refresh(layout=True)
