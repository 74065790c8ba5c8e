"""Which commands are taken for games in a window."""

import subprocess
import sys

import pytest

from playtroupe.project.games import command_game, load_game
from tests.support import need


@pytest.mark.parametrize(
    ("source", "driver"),
    [
        ("import pygame\npygame.display.set_mode((99, 99))", "desktop"),
        ("import pygame\npygame.init()\ninput('A terminal game with sound: ')", "terminal"),
        ("import tkinter\ntry: tkinter.Tk()\nexcept Exception: input('No window, so type: ')", "terminal"),
        ("print('The word pygame is only in its text')", "terminal"),
    ],
)
def test_it_is_what_the_game_does_that_counts(project, source, driver):
    project.write("game.py", source)
    assert command_game([sys.executable, "game.py"], project=project.folder).config.driver == driver


def test_a_program_that_gives_up_in_its_own_words_for_want_of_a_display_gets_one(project):
    project.write(
        "old.c",
        '#include <stdlib.h>\nchar name[] = "libSDL";\nint main() { return !!getenv("SDL_VIDEODRIVER"); }',
    )
    subprocess.run([need("cc"), "old.c"], cwd=project.folder, check=True)
    assert command_game(["./a.out"], project=project.folder).config.driver == "desktop"


def test_a_config_decides_only_if_it_names_a_driver(project):
    project.write("game.py", "import pygame\npygame.display.set_mode((99, 99))")
    project.write("start.sh", f"{sys.executable} game.py")
    config = load_game(project.configure(command="sh start.sh", show=[sys.prefix, sys.base_prefix])).config
    assert (config.driver, config.pace) == ("desktop", "realtime")
    assert load_game(project.configure(command="sh start.sh", driver="terminal")).config.driver == "terminal"


def test_a_love_folder_is_a_target(project):
    project.write("main.lua", "")
    assert load_game(project.folder).config.command == ("love", str(project.folder))
