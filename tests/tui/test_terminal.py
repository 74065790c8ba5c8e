"""The installed program, in a real terminal."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support import eventually, need, processes_named
from tests.tui.driving import BRIEF


def test_without_colour_it_plays_hands_over_to_the_editor_and_leaves_no_process(project, tmp_path):
    marker = f"marker-{tmp_path.name}"
    tmux = [need("tmux"), "-u", "-S", tmp_path / "tmux", "-f", "/dev/null"]

    def screen(*options):
        done = subprocess.run(
            [*tmux, "capture-pane", "-p", *options], capture_output=True, text=True, check=True
        )
        return done.stdout

    def does(keys, text):
        subprocess.run([*tmux, "send-keys", *keys.split()], check=True)
        eventually(lambda: text in screen())

    project.write("written.toml", BRIEF)
    project.write("editor.sh", 'echo In the editor; read line; cp written.toml "$1"')
    program = shlex.quote(str(Path(sys.executable).with_name("playtroupe")))
    script = f"NO_COLOR=1 VISUAL='sh editor.sh' {program} -- sh doors.sh $0$1; echo ended $?; read line"
    session = ["new-session", "-d", "-x", "100", "-y", "30", "sh", "-c", script, marker[:3], marker[3:]]
    subprocess.run([*tmux, *session], check=True)
    try:
        eventually(lambda: "Press s to start" in screen())
        does("1", "d Draft")
        does("e", "In the editor")
        does("Enter", "Is the way out clear?")
        does("s", "● verified")
        assert "\x1b[" in screen("-e")
        assert not re.search(r"\x1b\[(?:[\d;]*;)?(?:[34][0-8]|9\d|10\d)[;m]", screen("-e"))
        does("C-c", "Quit while a job is running?")
        does("C-c", "ended 0")
        assert "No process was left" in screen("-J")
        assert processes_named(marker) == []
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
