"""The first screen: choose a game, or go back to one of its jobs."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input, Static

from playtroupe.model.config import CONFIG_NAME
from playtroupe.model.errors import PlaytroupeError, TrustRequired
from playtroupe.model.game import Game
from playtroupe.model.observation import Observation
from playtroupe.model.results.runs import PastJob
from playtroupe.project import choices
from playtroupe.project.choices import Choice
from playtroupe.project.files import read_toml
from playtroupe.project.games import DEMO_PREFIX, demo_folder, demo_names
from playtroupe.tui.background import Background
from playtroupe.tui.state.context import TypedKey
from playtroupe.tui.widgets.bars import Hints
from playtroupe.tui.widgets.dialogs import trust_question
from playtroupe.tui.widgets.job_list import JobAsked, JobList
from playtroupe.tui.widgets.key_form import ask_for_key
from playtroupe.tui.widgets.notice import Notice
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.words import Line, content, fit

_PITCH = (
    "A troupe of players tries your game while you watch. You get back bugs that are proven by replay and "
    "shrunk to a few inputs. The bots are free."
)


class Offer(NamedTuple):
    choice: Choice
    sort: str
    name: str
    about: str


def _offers() -> list[Offer]:
    here = [Choice.of_target(".")] if Path(CONFIG_NAME).is_file() else []
    offers = [
        Offer(choice, "here", Path.cwd().name, f"The game in this folder's {CONFIG_NAME}") for choice in here
    ]
    for choice in (choice for choice in choices.recent() if choice not in here):
        name = choice.text if choice.folder else Path(choice.text).name
        place = (choice.folder or choice.text).replace(str(Path.home()), "~", 1)
        offers.append(Offer(choice, "recent", name, place))
    for name in demo_names():
        # Loading each would import its driver before the first paint.
        about = read_toml(demo_folder(name) / CONFIG_NAME).get("description", "")
        offers.append(Offer(Choice(DEMO_PREFIX + name), "demo", DEMO_PREFIX + name, about))
    return offers


def _row(offer: Offer, width: int) -> Line:
    return [
        (fit(offer.name, 25) + " ", "bold"),
        (fit(offer.about, width - 34), ""),
        (f" {offer.sort:>6}", "muted"),
    ]


@dataclass
class Chosen(Message):
    game: Game
    choice: Choice
    first_screen: Observation | None = None
    asked: JobAsked | None = None


class StartScreen(Screen[None]):
    HEADING = "Start"
    ABOUT = "Choose a demo or a recent game, or type what starts yours. It is launched once, in a sandbox, as a trial."
    AUTO_FOCUS = "#games"
    BINDINGS = [
        Binding("enter", "open", "Open", tooltip="Open this game"),
        Binding("slash", "type", "Type a command", tooltip="Type a command, a folder or a URL"),
        Binding("tab", "app.focus_next", "Next box", show=False, tooltip="Go to the next box"),
        Binding("a", "key", "API key", tooltip="Enter an API key, for personas"),
        Binding("delete", "forget", "Forget", tooltip="Take this game off the list of recent ones"),
        Binding("escape", "back", "Back", tooltip="Back to the list, or stop the trial launch"),
        Binding("ctrl+r", "retry", "Retry", tooltip="Try again after an error"),
    ]

    def __init__(self, background: Background, typed_key: TypedKey, trusted: bool) -> None:
        super().__init__()
        self._background, self._typed_key, self._trusted = background, typed_key, trusted
        self.games = Rows("Choose a game", _row, id="games")
        self.jobs = JobList("None for this game yet.")
        self.command = Input(
            placeholder="python3 game.py, nethack, or a folder with a playtroupe.toml", classes="box"
        )
        self.command.border_title = "Or type a command, a folder or a URL"
        self.notice = Notice()
        self._trial: object = None

    def compose(self) -> ComposeResult:
        with Vertical(id="welcome"):
            yield Static(content(("Playtroupe\n", "bold key"), (_PITCH, "muted")), id="pitch")
            yield self.games
            yield self.command
            yield self.notice
            yield self.jobs
        yield Hints()

    def on_screen_resume(self) -> None:
        self.games.put(_offers(), lambda offer: offer.choice)
        self.call_after_refresh(self._list_jobs)

    @on(Moved, "#games")
    def _list_jobs(self) -> None:
        def read(offer: Offer) -> list[PastJob]:
            from playtroupe.project.history import past_jobs

            return past_jobs(offer.choice.game())

        def show(offer: Offer, jobs: list[PastJob], empty: str = "None for this game yet.") -> None:
            if self.games.current == offer:
                self.jobs.empty, self.jobs.can_focus = empty, bool(jobs)
                self.jobs.border_title = content((f"Past jobs of {offer.name[:40]}", ""))
                self.jobs.put(jobs)

        if offer := self.games.current:
            self.refresh_bindings()
            self._background.run(
                self, partial(read, offer), partial(show, offer), lambda e: show(offer, [], e.cause)
            )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        offer, listing = self.games.current, self.focused is self.games
        return {
            "open": listing,
            "forget": listing and offer is not None and offer.sort == "recent",
            "back": not listing or self._trial is not None,
            "retry": self.notice.retry is not None,
        }.get(action, True)

    @on(Picked, "#games")
    def action_open(self) -> None:
        if offer := self.games.current:
            self._try(offer.choice, self._trusted)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        try:
            if text := submitted.value.strip():
                self._try(Choice.typed(text), self._trusted)
        except PlaytroupeError as error:
            self.notice.fail(error)

    def _try(self, choice: Choice, trusted: bool) -> None:
        trial = self._trial = object()

        def launch() -> Chosen:
            game = choice.game(trusted)
            if game.demo:
                return Chosen(game, choice)
            from playtroupe.workflows.trial import first_screen

            return Chosen(
                game, choice, first_screen(game, lambda: self._trial is not trial or self._background.closing)
            )

        def ended(outcome: Chosen | PlaytroupeError) -> None:
            if self._trial is not trial:
                return
            self._trial = None
            self.notice.clear()
            if isinstance(outcome, Chosen):
                self.post_message(outcome)
            elif isinstance(outcome, TrustRequired):
                self.app.push_screen(
                    trust_question(outcome), lambda yes: self._try(choice, True) if yes else None
                )
            else:
                self.notice.fail(outcome, partial(self._try, choice, trusted))

        self.notice.say("Trying it… Esc stops.", "muted")
        self._background.run(self, launch, ended, ended, slow=True)

    def on_job_asked(self, asked: JobAsked) -> None:
        if offer := self.games.current:
            chosen = partial(Chosen, choice=offer.choice, asked=asked)
            self._background.run(
                self, lambda: chosen(offer.choice.game(self._trusted)), self.post_message, self.notice.fail
            )

    def action_key(self) -> None:
        ask_for_key(self.app, self._background, self._typed_key, self.notice.done)

    def action_type(self) -> None:
        self.set_focus(self.command)

    def action_back(self) -> None:
        if self._trial is None:
            self.set_focus(self.games)
        self._trial = None
        self.notice.clear()

    def action_retry(self) -> None:
        self.notice.try_again()

    def action_forget(self) -> None:
        if offer := self.games.current:
            self._background.run(
                self,
                partial(choices.forget, offer.choice),
                lambda _: self.on_screen_resume(),
                self.notice.fail,
            )
