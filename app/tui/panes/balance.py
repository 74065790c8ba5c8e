"""What simulated play has measured, as charts."""

from dataclasses import replace
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual_plotext import PlotextPlot

from playtroupe.model.errors import UsageError
from playtroupe.model.observation import Observation
from playtroupe.model.results.balance import Balance, Curve, PlayMap
from playtroupe.model.results.events import Event, Sampled
from playtroupe.project import history
from playtroupe.project.options import Options, Sampling
from playtroupe.reports import balance as words
from playtroupe.reports.balance import Table
from playtroupe.reports.trails import trail_picture
from playtroupe.tui.panes.list_pane import TO_DETAILS
from playtroupe.tui.panes.pane import Pane, Start
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.theme import rich_style
from playtroupe.tui.widgets.dialogs import Field, Form
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.mirror import Mirror
from playtroupe.tui.widgets.page import GAP, Page, Para, say
from playtroupe.tui.widgets.rows import Moved, Rows
from playtroupe.tui.words import Line, fit, plain

Chart = Table | Curve | PlayMap
_NOT_YET = "Press m to simulate: bots play a thousand whole games, and this pane shows how those went."
_WIDEST_BAR, _NARROWEST_BAR, _TICKS = 30, 8, 5


def _title(chart: Chart) -> str:
    if isinstance(chart, Table):
        return chart.title
    return f"{chart.name} over time" if isinstance(chart, Curve) else f"Map of {chart.scene or 'the game'}"


def _row(chart: Chart, width: int) -> Line:
    stands_out = isinstance(chart, Table) and any(row.tone for row in chart.rows)
    return [(" ! " if stands_out else "   ", "bold warn"), (fit(_title(chart), width - 3), "")]


def _table_paras(table: Table, width: int) -> list[Para]:
    paras = [say(f"{table.about}.", "muted")] if table.about else []
    label, _, numbers, _ = next(words.text_rows(table, width // 3, 0))
    remarks = min(width // 5, max(len(row.remark) for row in table.rows))
    bar_columns = max(_NARROWEST_BAR, min(_WIDEST_BAR, width - len(label + numbers) - remarks - 8))
    for label, bar, numbers, row in words.text_rows(table, width // 3, bar_columns):
        line = [(f"{label}  ", "bold"), (f"{bar}  " if bar else "", "info"), (f"{numbers}  ", "")]
        if sum(len(text) for text, _ in line) + len(row.remark) <= width:
            paras.append(Para([*line, (row.remark, row.tone or "muted")], wraps=False))
            continue
        paras.append(Para(line, wraps=False))
        if row.remark:
            paras.append(Para([(row.remark, row.tone or "muted")], ("  ", "")))
    return paras


def _options(context: GameContext, answers: list[str]) -> Options:
    player, by, against, plays, seconds = (each.strip() for each in answers)
    try:
        sampling = Sampling(int(plays.replace(",", "")), player, by, against)
        return Options(seconds=float(seconds), workers=context.options.workers, hub=False, sampling=sampling)
    except ValueError:
        raise UsageError("Plays and seconds have to be numbers.", "Write them like 1000 and 60.") from None


class BalancePane(Pane):
    HEADING = "Balance"
    ABOUT = (
        "The latest simulation: whole plays by bots, each on a seed of its own. A dot is a mean, and its bar is the "
        "95% interval. A curve is the median, between lines that hold 9 plays in 10. ! marks what stands out."
    )
    BINDINGS = [
        Binding("m", "simulate", "Simulate", tooltip="Play many whole games, and measure them"),
        TO_DETAILS,
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self.charts: Rows[Chart] = Rows(self.HEADING, _row, _NOT_YET)
        self.page, self.plot, self.picture = Page(), PlotextPlot(classes="box"), Mirror()
        self.plot.display = self.picture.display = self.picture.can_focus = False
        self._balance: Balance | None = None
        self._last = Options(sampling=Sampling())

    def compose(self) -> ComposeResult:
        yield Group(self.charts, self.page, self.plot, self.picture, classes="split")
        yield self.notice

    def visit(self, at: object) -> None:
        self.take_focus(self.charts)
        self._reload()

    def hear(self, event: Event | None) -> None:
        if isinstance(event, Sampled) and event.balance:
            self._show(event.balance)
        elif event is None and self.display:
            self._reload()

    def _reload(self) -> None:
        context, state = self.context, self.context.job_state
        result = context.reopened or state.result
        if state.running and state.options.sampling:
            self.notice.clear()
            self._show(None)
        elif result and result.balance:
            self._show(result.balance)
        else:
            self.in_background(lambda: history.latest_balance(context.game), self._show)
        if result and result.obstacle and state.options.sampling:
            self.notice.say(f"Could not test: {result.obstacle.cause}. {result.obstacle.next_step}", "warn")

    def _show(self, balance: Balance | None) -> None:
        self._balance = balance
        self.charts.empty = "Playing…" if self.context.job_state.running else _NOT_YET
        self.charts.put([*words.tables(balance), *balance.curves, *balance.maps] if balance else [], _title)
        self.charts.border_title = plain(words.headline(balance) if balance else self.HEADING)
        self._draw(keep_place=True)

    @on(Moved)
    def _moved(self) -> None:
        self._draw(keep_place=False)

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw, keep_place=True)

    def _draw(self, keep_place: bool) -> None:
        chart, balance = self.charts.current, self._balance
        self.plot.display, self.picture.display = isinstance(chart, Curve), isinstance(chart, PlayMap)
        self.page.display = not isinstance(chart, Curve | PlayMap)
        if isinstance(chart, Curve):
            self._plot(chart)
        elif isinstance(chart, PlayMap):
            self.picture.caption(words.MAP_LEGEND)
            png = trail_picture(chart.visits, chart.deaths)
            self.picture.show(Observation("", cursor_visible=False, screenshot=png))
        elif chart and balance:
            is_below = self.charts.outer_size.width >= self.size.width
            width = self.size.width - (0 if is_below else self.charts.outer_size.width) - 3
            notes = (f"{words.who_played(balance)}. People play differently.", *balance.remarks)
            self.page.border_title = plain(chart.title)
            self.page.show(
                [*_table_paras(chart, width), GAP, *(say(each, "muted") for each in notes)], keep_place
            )
        else:
            self.page.show([])

    def _plot(self, curve: Curve) -> None:
        """The library is given no text of the game's, since it would pass escape codes on."""
        plot: Any = self.plot.plt
        plot.clear_data()
        actions = [point.action for point in curve.points]
        for part, tone in (("low", "muted"), ("high", "muted"), ("median", "key")):
            colour = rich_style(self.app.theme, tone).color
            values = [getattr(point, part) for point in curve.points]
            plot.plot(actions, values, marker="braille", color=colour and tuple(colour.get_truecolor()))
        plot.xticks(sorted({round(actions[-1] * n / (_TICKS - 1)) for n in range(_TICKS)}))
        plot.xlabel("actions")
        self.plot.border_title = plain(words.outlier(curve))
        self.plot.refresh()

    def can(self, action: str) -> bool:
        return action != "simulate" or not self.context.job_state.running

    def action_simulate(self) -> None:
        def chosen(options: Options | None) -> None:
            if options:
                self._last = options
                self.post_message(Start(replace(options, seed=self.context.options.seed)))

        last = self._last.sampling or Sampling()
        fields = (
            Field("Player: casual, skilled, or one of the test plan's", last.player),
            Field("Group by a value, or by words of a question", last.by, "no groups"),
            Field("Compare with a git revision", last.against, "none"),
            Field("Plays", str(last.plays)),
            Field("Seconds at most", f"{self._last.seconds:g}"),
        )
        form = Form(
            self.context.background, "Simulate", "", fields, lambda each: _options(self.context, each), "Play"
        )
        self.app.push_screen(form, chosen)
