"""The first screen: choose a game or a demo."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, Input, OptionList, Static
from textual.widgets.option_list import Option

from playtroupe.jobs.games import DEMO_PREFIX, command_game, demo_names, load_game
from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import InputError, PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.tui.words import plain


def _is_folder(text: str) -> bool:
    try:
        return Path(text).expanduser().is_dir()
    except (OSError, RuntimeError, ValueError):
        return False


def _typed_game(text: str, trusted: bool) -> Game:
    if text.startswith(DEMO_PREFIX) or text.endswith((".toml", ".json")) or _is_folder(text):
        return load_game(text, trusted)
    try:
        return command_game(shlex.split(text), trusted)
    except ValueError as error:
        raise InputError(f"That command cannot be read: {error}.", "Check its quotes.") from None


def _option(target: str, name: str, about: str) -> Option:
    return Option(
        Text.assemble((f"{name:<14}", "bold"), plain(about), no_wrap=True, overflow="ellipsis"), id=target
    )


class StartScreen(Screen[None]):
    BINDINGS = [  # noqa: RUF012
        Binding("tab", "app.focus_next", "List or command"),
        Binding("q", "app.quit", "Quit"),
    ]

    @dataclass
    class Chosen(Message):
        game: Game

    def __init__(self, trusted: bool) -> None:
        super().__init__()
        self._trusted = trusted

    def compose(self) -> ComposeResult:
        options = (
            [_option(".", "This folder", f"The game in {CONFIG_NAME}")] if Path(CONFIG_NAME).is_file() else []
        )
        for target in (DEMO_PREFIX + name for name in demo_names()):
            options.append(_option(target, target, load_game(target).config.description))
        with VerticalScroll(id="welcome", can_focus=False):
            yield Static("Playtroupe", id="name")
            yield Static(
                "Bots play your game and return bugs proven by replay. They are free and need no key.",
                id="pitch",
            )
            games = OptionList(*options)
            games.border_title, games.border_subtitle = "Choose a game", "Enter starts"
            yield games
            command = Input(placeholder="python3 game.py, nethack, or a folder with a playtroupe.toml")
            command.border_title = "Or type a command"
            yield command
            yield Static(id="problem")
        yield Footer()

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self._choose(selected.option.id or ".")

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        if text := submitted.value.strip():
            self._choose(text)

    def _choose(self, text: str) -> None:
        problem = self.query_one("#problem", Static)
        try:
            self.post_message(self.Chosen(_typed_game(text, self._trusted)))
            problem.update("")
        except PlaytroupeError as error:
            problem.update(plain(f"Error: {error}"))
