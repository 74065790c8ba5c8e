"""The application: which screen is up, and leaving in good order."""

from pathlib import Path

from textual.app import App
from textual.binding import Binding

from playtroupe import styles
from playtroupe.model.findings import Result
from playtroupe.model.game import Game
from playtroupe.tui.playing import PlayScreen
from playtroupe.tui.start import StartScreen


class PlaytroupeApp(App[None]):
    TITLE = "Playtroupe"
    CSS_PATH = Path(styles.__file__).parent / "playtroupe.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-low"), (35, "-tall")]  # noqa: RUF012
    BINDINGS = [Binding("ctrl+c", "quit", "Quit", show=False, priority=True)]  # noqa: RUF012

    def __init__(self, game: Game | None = None, trusted: bool = False) -> None:
        super().__init__()
        self._game, self._trusted = game, trusted
        self.last_result: Result | None = None

    def on_mount(self) -> None:
        self.push_screen(StartScreen(self._trusted))
        if self._game:
            self.push_screen(PlayScreen(self._game, start=False))

    def on_start_screen_chosen(self, chosen: StartScreen.Chosen) -> None:
        self.push_screen(PlayScreen(chosen.game, start=True))

    def on_play_screen_finished(self, finished: PlayScreen.Finished) -> None:
        self.last_result = finished.result

    async def action_quit(self) -> None:
        """A running job is stopped first, so that its results are kept and its processes end."""
        running = [screen for screen in self.screen_stack if isinstance(screen, PlayScreen) and screen.job]
        if running:
            running[0].stop(then=self.exit)
        else:
            self.exit()
