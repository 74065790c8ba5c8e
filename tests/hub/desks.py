"""One person's machine: settings and a clone of their own."""

import sys

from playtroupe.cli import run_command
from playtroupe.project.games import load_game
from playtroupe.remote import tokens
from tests.support import Project, Ran
from tests.tui.driving import DOORS

SETTINGS = {"vary_size": False, "pace": "turns", "clock": "virtual", "keys": []}
BOTS = ("run", "--json", "--seconds", 150, "--seed", 1, "--workers", 1, "--no-baseline")


class GameContext(Project):
    def __init__(self, home, monkeypatch, capsys):
        super().__init__(home / "clone")
        self._patch, self._capsys = monkeypatch, capsys
        self.env = {"XDG_CONFIG_HOME": str(home / "config"), "PLAYTROUPE_CACHE": str(home / "cache")}
        self.write("doors.sh", DOORS)
        self.set_up()

    def set_up(self, **fields):
        inputs = [{"line": "left"}, {"line": "right"}]
        self.configure(**{"command": ["sh", "doors.sh"], "inputs": inputs} | SETTINGS | fields)

    def sit(self):
        self._patch.chdir(self.folder)
        for name, value in self.env.items():
            self._patch.setenv(name, value)
        return load_game()

    def join(self, team, user, url):
        self.set_up(hub={"url": url, "game": team.game})
        self.sit()
        tokens.keep(url, team.token(user))
        return self

    def __call__(self, *arguments):
        """The real command, in this process, which saves a second each time."""
        self.sit()
        self._patch.setattr(sys, "argv", ["playtroupe", *map(str, arguments)])
        self._capsys.readouterr()
        return Ran(run_command(), *self._capsys.readouterr())
