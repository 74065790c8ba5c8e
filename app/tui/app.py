"""The application: which screen is up, the themes, and leaving in good order."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual.app import App
from textual.binding import Binding
from textual.filter import LineFilter, NoColor
from textual.screen import ModalScreen

from playtroupe import styles
from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.model.results.findings import Result
from playtroupe.project import choices, preferences
from playtroupe.project.choices import Choice
from playtroupe.project.options import Options
from playtroupe.tui.background import Background
from playtroupe.tui.panes.pane import Visit
from playtroupe.tui.screens.game import STOPPING_THE_PLANNER, GameScreen
from playtroupe.tui.screens.help import Commands, help_text
from playtroupe.tui.screens.start import Chosen, StartScreen
from playtroupe.tui.state.context import GameContext, TypedKey
from playtroupe.tui.theme import DARK, LIGHT, THEMES, VARIABLES
from playtroupe.tui.widgets.dialogs import Question, Reader

_QUITTING = "Quit while a job is running?"
_NO_COLOUR = NoColor()


class PlaytroupeApp(App[None]):
    TITLE = "Playtroupe"
    HEADING = "Everywhere"
    CSS_PATH = Path(styles.__file__).parent / "playtroupe.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-low"), (35, "-tall")]
    COMMANDS = {Commands}
    BINDINGS = [
        Binding("question_mark,f1", "app.help", "Help", tooltip="Help: every key"),
        Binding(
            "ctrl+p", "command_palette", "Commands", show=False, priority=True, tooltip="The command palette"
        ),
        Binding(
            "ctrl+t",
            "app.switch_theme",
            "Theme",
            show=False,
            tooltip="Switch between the dark and light themes",
        ),
        Binding("f2", "app.doctor", "Doctor", show=False, tooltip="Doctor: what this machine can do"),
        Binding("q", "app.quit", "Quit"),
        Binding("ctrl+c,ctrl+q", "app.quit", show=False, priority=True),
    ]

    def __init__(
        self,
        game: Game | None = None,
        trusted: bool = False,
        choice: Choice | None = None,
        options: Options | None = None,
    ) -> None:
        super().__init__()
        self._game, self._trusted, self._choice = game, trusted, choice
        self._options = options or Options()
        self.background, self.typed_key = Background(), TypedKey()
        self.last_result: Result | None = None
        self._last_played: Game | None = None
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = LIGHT if preferences.read("theme") == "light" else DARK

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return VARIABLES

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Under NO_COLOR, Textual would still paint in greys."""
        return [_NO_COLOUR] if self.no_color else super().get_line_filters()

    def on_mount(self) -> None:
        if self._game:
            self._open(self._game, self._choice)
        else:
            self.push_screen(StartScreen(self.background, self.typed_key, self._trusted))

    def _open(self, game: Game, choice: Choice | None, chosen: Chosen | None = None) -> None:
        context = GameContext(
            game,
            self.background,
            self.typed_key,
            self._options,
            chosen.first_screen if chosen else None,
            choice,
        )
        first = Visit("jobs", chosen.asked) if chosen and chosen.asked else None
        self.push_screen(GameScreen(context, first, partial(self._remember, game)))
        if choice:
            self.background.run(self, partial(choices.remember, choice), lambda _: None, lambda _: None)

    def _remember(self, game: Game, result: Result) -> None:
        self._last_played, self.last_result = game, result

    async def on_chosen(self, chosen: Chosen) -> None:
        if not self._game_screen():
            await self._clear()
            self._open(chosen.game, chosen.choice, chosen)

    async def on_left(self) -> None:
        await self._clear()
        self.push_screen(StartScreen(self.background, self.typed_key, self._trusted))

    async def _clear(self) -> None:
        while len(self.screen_stack) > 1:
            await self.pop_screen()

    def _game_screen(self) -> GameScreen | None:
        return next((screen for screen in self.screen_stack if isinstance(screen, GameScreen)), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a person plays, these keys are the game's."""
        return action not in ("quit", "command_palette") or not getattr(self.screen, "TAKES_EVERY_KEY", False)

    def action_help(self) -> None:
        if not isinstance(self.screen, ModalScreen):
            self.push_screen(Reader("Help", help_text(self.screen)))

    def action_doctor(self) -> None:
        from playtroupe.tui.screens.doctor import Doctor

        if not isinstance(self.screen, ModalScreen):
            self.push_screen(Doctor(self.background))

    def action_switch_theme(self) -> None:
        self.theme = LIGHT if self.theme == DARK else DARK
        choice = "light" if self.theme == LIGHT else "dark"
        self.background.run(self, partial(preferences.write, "theme", choice), lambda _: None, lambda _: None)

    async def action_quit(self) -> None:
        screen, asking = self._game_screen(), getattr(self.screen, "heading", "") == _QUITTING
        if screen and screen.context.job_state.running and not asking and not self.background.closing:
            text = "The job will be stopped. What it has found is kept, and it can be resumed from Jobs."
            if screen.context.job_state.planning:
                text = STOPPING_THE_PLANNER
            question = Question(_QUITTING, text, {"quit": "Stop and quit"})
            self.push_screen(question, lambda answer: self._quit() if answer else None)
        else:
            self._quit()

    def _quit(self) -> None:
        async def when_idle() -> None:
            await asyncio.to_thread(self.background.finish)
            self.exit()

        if screen := self._game_screen():
            screen.wind_down()
        self.background.closing = True
        self.run_worker(when_idle())

    async def on_unmount(self) -> None:
        """However the app ends, no game outlives it."""
        await asyncio.to_thread(self.background.finish)
        if self._last_played and self.last_result:
            from playtroupe.project.history import as_it_stands

            with suppress(PlaytroupeError):
                self.last_result = as_it_stands(self._last_played, self.last_result)
