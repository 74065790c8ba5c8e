"""What real games print must look the same in both emulators and in tmux."""

import random
import re
import shlex
import subprocess
import tempfile

import pytest

from playtroupe.drivers.terminal.screens import emulator
from playtroupe.model.actions import Key
from playtroupe.model.game import Pace, Setup
from playtroupe.model.size import STANDARD_SIZE
from playtroupe.model.styled import styled_rows
from tests.drivers.harness import play
from tests.support import eventually, need

KEYS = [Key(name) for name in ("Up", "Down", "Left", "Right", "Space", "Enter", "y", "j", "l", "1")]
LINE_DRAWING = str.maketrans("`afgjklmnqtuvwx~", "◆▒°±┘┐┌└┼─├┤┴┬│·")


def visible_cells(styled):
    rows = ([(letter, style) for text, style in runs for letter in text] for runs in styled_rows(styled))
    return {
        (x, y): (letter, style)
        for y, row in enumerate(rows)
        for x, (letter, style) in enumerate(row)
        if letter != " " or style.marks_blanks
    }


def tmux_screens(outputs):
    """What tmux shows after each output."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.

        def tmux(*words):
            command = [need("tmux"), "-u", "-S", f"{folder}/socket", "-f", "/dev/null", *words]
            return subprocess.check_output(command, encoding="utf-8", env={"LANG": "C.UTF-8"})

        def shown(name):
            assert eventually(lambda: tmux("display", "-p", "-t", name, "#T") == "drawn\n")
            text = re.sub(r"\x1b\[[0-9;:]*m", "", tmux("capture-pane", "-p", "-e", "-t", name))
            text = re.sub("\x0e([^\x0f]*)\x0f?", lambda match: match[1].translate(LINE_DRAWING), text)
            return "\n".join(row.rstrip() for row in text.split("\n")).rstrip()

        try:
            for index, output in enumerate(outputs):
                with open(f"{folder}/{index}", "wb") as file:  # noqa: PTH123
                    file.write(output + b"\x1b]2;drawn\x1b\\")
                script = f"stty raw -echo; /bin/cat {shlex.quote(file.name)}; exec /bin/sleep 100"
                tmux("new-session", "-d", "-s", f"s{index}", "-x", "80", "-y", "24", "/bin/sh", "-c", script)
            return [shown(f"s{index}") for index in range(len(outputs))]
        finally:
            tmux("kill-server")


@pytest.mark.parametrize(
    ("game", "package"),
    [
        ("2048", "2048"),
        ("nudoku", "nudoku"),
        ("nethack-console", "nethack-console"),
        ("moon-buggy", "moon-buggy"),
        ("ninvaders", "ninvaders"),
        ("tetris-bsd", "bsdgames"),
        ("advent", "open-adventure"),
    ],
)
def test_real_games(driver_for, game, package):
    need("bwrap", "bubblewrap")
    keys = random.Random(1).choices(KEYS, k=30)
    seen = play(driver_for(need(game, package)), Setup(pace=Pace.REALTIME), keys)
    steps = sorted({len(seen) // 4, len(seen) // 2, len(seen) - 1})
    outputs = ["".join(each.printed for each in seen[: step + 1]).encode() for step in steps]
    expected = tmux_screens(outputs)
    assert any(expected)
    assert [seen[step].text for step in steps] == expected
    for step, output, text in zip(steps, outputs, expected, strict=True):
        screen = emulator("pyte")[1](STANDARD_SIZE)
        screen.feed(output)
        assert screen.text() == text
        assert visible_cells(screen.styled()) == visible_cells(seen[step].styled)
