"""Who plays, for how long, and what that can cost."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from playtroupe.jobs.personas.lineup import pack_for
from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.results.events import Event
from playtroupe.model.results.money import Estimate, EstimateLine, dollars
from playtroupe.personas import keys
from playtroupe.project.options import Options
from playtroupe.project.packs import load_prices
from playtroupe.tui.panes.hub_requests import HubRequests
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.panes.settings import KEY, Dial, Setting, Switch, settings
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.dialogs import Field, Form
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.key_form import ask_for_key
from playtroupe.tui.widgets.page import GAP, Page, Para, bullet, say, section
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.words import Line, fit

_ROOM_FOR_MORE = 70


def _line_para(line: EstimateLine, roomy: bool) -> Para:
    name = fit(line.name, 22 if roomy else 17)
    if not line.model:
        return Para([(name, ""), (f"{'free':>9}{'free':>9}", "good")])
    money = f"{dollars(line.expected_usd):>9}{dollars(line.max_usd):>9}"
    return Para([(f"  {line.model}, {line.basis}" * roomy, "muted")], (name + money, ""))


def breakdown(estimate: Estimate, roomy: bool) -> list[Para]:
    if not estimate.uses_a_model:
        return [
            say("Free", "bold good"),
            say("Bots need no key and no network. Tick a persona to add an AI player.", "muted"),
        ]
    capped = estimate.budget_usd is not None and estimate.budget_usd < sum(
        line.max_usd for line in estimate.lines
    )
    return [
        Para(
            [
                (f"At most {dollars(estimate.max_usd)}", "bold key"),
                (f", likely {dollars(estimate.expected_usd)}", ""),
            ]
        ),
        *([say("Your budget is the cap. Play stops there.", "muted")] if capped else []),
        GAP,
        say(f"{'':<{22 if roomy else 17}}{'likely':>9}{'at most':>9}", "muted"),
        *(_line_para(line, roomy) for line in estimate.lines),
        GAP,
        bullet(f"Requests go to {estimate.server or keys.ANTHROPIC_URL}."),
        *map(bullet, estimate.notes),
    ]


class PricePane(Pane):
    HEADING = "Price"
    ABOUT = (
        "Choose the next job's players and length. Nothing is spent until you start it and agree to its cap."
    )
    BINDINGS = [
        Binding("space", "flip", "Tick", tooltip="Add this player, or leave it out"),
        Binding("right,l", "turn(1)", "Change", key_display="←→", tooltip="Change this value"),
        Binding("left,h", "turn(-1)", show=False),
        Binding("enter", "enter", "Type a value", tooltip="Type a value"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self._hub = HubRequests(self)
        self.rows: Rows[Setting] = Rows("Players and limits", self._row, "Loading…", id="settings")
        self.page = Page("Price", id="breakdown")
        self.estimate: Estimate | None = None
        self._priced: Options | None = None
        self._pricing = self._price_failed = False
        self._key = ""

    def compose(self) -> ComposeResult:
        yield Group(self.rows, self.page, id="counter")
        yield self.notice

    def visit(self, at: object) -> None:
        self.take_focus(self.rows)
        self._load()
        self._look_for_key()
        self._hub.ask_allowance(self._load)

    def hear(self, event: Event | None) -> None:
        if event is None and self.display:
            self._hub.ask_allowance(self._load)

    @property
    def _hub_pays(self) -> bool:
        return self.context.options.paid_by_hub(self.context.game)

    def _load(self) -> None:
        def read() -> list[Setting]:
            return settings(pack_for(self.context.game), list(load_prices().models))

        def loaded(rows: list[Setting]) -> None:
            self.rows.put(rows)
            self._priced = None
            self._reprice()
            self.refresh_bindings()

        self.in_background(read, loaded)

    def _look_for_key(self) -> None:
        def where() -> str:
            if self.context.typed_key.key:
                return "entered here"
            return (
                "from the shell"
                if keys.key_from_environment()
                else "in the keyring"
                if keys.stored_key()
                else "none"
            )

        def found(place: str) -> None:
            self._key = place
            self.rows.refresh()

        self.in_background(where, found, slow=True)

    def _row(self, setting: Setting, width: int) -> Line:
        options, roomy = self.context.options, width >= _ROOM_FOR_MORE
        about = (f"  {setting.about}" * roomy, "muted")
        if isinstance(setting, Switch):
            ticked = setting.is_on(options)
            lines = self.estimate.lines if self.estimate and ticked else ()
            price = next(
                (dollars(line.expected_usd) for line in lines if line.name == setting.priced_as), "AI"
            )
            cost = (
                (f"{price:>10}", "key")
                if setting.priced_as
                else (f"{'bot, free' * setting.plays:>10}", "good")
            )
            name = (fit(setting.label, 21), "bold" if ticked else "")
            return [("[✓] " if ticked else "[ ] ", "key" if ticked else "muted"), name, cost, about]
        key = "the hub's" if self._hub_pays else self._key
        value = setting.shown(getattr(options, setting.field)) if isinstance(setting, Dial) else key
        if self._hub_pays and isinstance(setting, Dial) and setting.field == "base_url":
            value = "the hub"
        return [(fit(setting.label, 16), ""), (fit(f"{value:>19}", 19), "bold info"), about]

    def _change(self, options: Options) -> None:
        self.context.options = options
        self.rows.refresh()
        self.screen.query_one("#status").refresh()
        self._reprice()

    def _reprice(self) -> None:
        """One estimate at a time. When it is in, another follows if the options have moved on."""
        options = self.context.options

        def priced(outcome: Estimate | PlaytroupeError) -> None:
            self._pricing, self._priced = False, options
            failed_before, self._price_failed = self._price_failed, isinstance(outcome, PlaytroupeError)
            self.estimate = outcome if isinstance(outcome, Estimate) else None
            if isinstance(outcome, PlaytroupeError):
                self.fail(outcome, lambda: self.visit(None))
            elif failed_before and self.notice.retry:
                self.notice.clear()
            self.rows.refresh()
            self._reprice()

        if not self._pricing and options != self._priced:
            self._pricing = True
            self.context.background.run(
                self, lambda: self.context.pricer().estimate(options), priced, priced, True
            )
        self._draw()

    @on(Moved)
    def _draw(self) -> None:
        roomy, setting = self.page.size.width >= _ROOM_FOR_MORE, self.rows.current
        unmeasured = self.context.options.uses_a_model and not (self.estimate and self.estimate.uses_a_model)
        if self._pricing and unmeasured:
            paras = [say("Playing for a moment, to measure the screens…", "muted")]
        else:
            paras = breakdown(self.estimate, roomy) if self.estimate else []
        if self.context.team.allowance and not (
            self.estimate and self.estimate.hub_pays
        ):  # Its notes have it.
            paras = [say(self.context.team.allowance, "info"), *paras]
        self.page.show([*paras, *(section(setting.label, [say(setting.about)]) if setting else [])])
        self.refresh_bindings()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def can(self, action: str) -> bool:
        setting = self.rows.current
        if action == "enter":
            return setting is not None and not isinstance(setting, Switch)
        return isinstance(setting, Switch if action == "flip" else Dial)

    def key_enter(self) -> None:
        if isinstance(self.rows.current, Switch):
            self.action_flip()

    def action_flip(self) -> None:
        if isinstance(setting := self.rows.current, Switch):
            self._change(setting.flipped(self.context.options))

    def action_turn(self, by: int) -> None:
        if isinstance(setting := self.rows.current, Dial):
            self._change(setting.turned(self.context.options, by))

    @on(Picked)
    def action_enter(self) -> None:
        def keyed(news: str) -> None:
            self.notice.done(news)
            self._look_for_key()

        context, setting = self.context, self.rows.current
        if setting is KEY and self._hub_pays:
            self.notice.say("The hub holds the team's key, so you need none.")
        elif setting is KEY:
            ask_for_key(self.app, context.background, context.typed_key, keyed)
        elif isinstance(setting, Dial):
            dial, field = (
                setting,
                Field(setting.label, hint=setting.shown(getattr(context.options, setting.field))),
            )
            form = Form(
                context.background,
                dial.label,
                dial.about,
                [field],
                lambda typed: dial.set(context.options, dial.parsed(typed[0])),
                "Set",
            )
            self.app.push_screen(form, lambda options: self._change(options) if options else None)
        else:
            self.action_flip()
