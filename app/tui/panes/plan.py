"""The test plan: its parts with their counts, and the planner that writes it."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from playtroupe.model.errors import PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.model.plan import Part, Plan
from playtroupe.model.results.events import Event, PlannerActed, RulesCounted
from playtroupe.model.results.rule_checks import RuleResult
from playtroupe.model.secrets import redacted_source, secrets_of
from playtroupe.model.text import counted
from playtroupe.project import history
from playtroupe.project.plans import plan_path, with_current_plan, with_plan
from playtroupe.tui.panes import proposals
from playtroupe.tui.panes.editor import run_editor
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.panes.plan_text import NO_PLAN, counts, error_paras, part_paras, part_row
from playtroupe.tui.panes.planner_consent import offer_the_planner
from playtroupe.tui.panes.planner_log import PlannerLog, outcome_line
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.state.planning import Planning
from playtroupe.tui.widgets.dialogs import Question
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.page import Page, say
from playtroupe.tui.widgets.rows import Moved, Picked, Rows
from playtroupe.tui.words import Line, plain

WATCH_SECONDS = 1.0
_Read = Plan | PlaytroupeError | None


def _read(game: Game) -> tuple[Game, _Read]:
    game = with_current_plan(game)
    try:
        return game, game.config.test_plan
    except PlaytroupeError as error:
        return game, error


class PlanPane(Pane):
    HEADING = "Plan"
    ABOUT = (
        "The test plan says what must hold in this game. Bots check each rule at every step, try to meet each "
        "goal, raise each progress and play each script. A model's part is proposed: what it finds is a "
        "suspicion until you accept it. The planner uses the model, server and budget that are set in Price."
    )
    BINDINGS = [
        Binding(
            "a,A", "accept", "Accept", tooltip="Accept this proposed part: its suspicions become findings"
        ),
        Binding("x", "reject", "Reject", tooltip="Reject this proposed part: take it out of the plan"),
        Binding("w", "write", "Planner", tooltip="Have the planner write or extend the plan. It asks first"),
        Binding("enter", "read", "Read", tooltip="Read this part's source"),
        Binding("escape", "back", "Back", tooltip="Back to the list, or put away the planner's stream"),
        Binding("e", "editor", "$EDITOR", tooltip="Open the plan in $EDITOR"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self.rows: Rows[Part] = Rows(self.HEADING, self._row, id="parts")
        self.details, self.stream = Page(self.HEADING, id="part"), PlannerLog()
        self._plan: _Read = None
        self._game: Game | None = None
        """As it was when the plan was last read."""
        self._past: tuple[RuleResult, ...] = ()
        self._results: dict[tuple[str, str], RuleResult] = {}
        self._longest = (0, 0)
        self._put_away: Planning | None = None
        self._summed_up: Planning | None = None

    def compose(self) -> ComposeResult:
        yield self.rows
        yield Group(self.details, self.stream, classes="split")
        yield self.notice

    def on_mount(self) -> None:
        self.set_interval(WATCH_SECONDS, lambda: self.reload() if self.display else None)

    def visit(self, at: object) -> None:
        self._to_the_list()
        self.hear(None)

    def hear(self, event: Event | None) -> None:
        if event is None:
            self.reload()
            self._recall_counts()
            self._sum_up()
        elif isinstance(event, PlannerActed):
            self.reload()
        if event is None or (self.display and isinstance(event, RulesCounted)):
            self._draw()
            self.tick()

    def tick(self) -> None:
        job_state = self.context.job_state
        self.set_class(job_state.planning not in (None, self._put_away), "-planner")
        self.stream.follow(job_state)

    def reload(self) -> None:
        def loaded(read: tuple[Game, _Read]) -> None:
            game, plan = read
            if game.plan_file != self.context.game.plan_file:
                self.context.game = with_plan(self.context.game, game.plan_file)
            if self._game is None or game.plan_file != self._game.plan_file:
                self._game, self._plan = game, plan
                self._draw()

        self.in_background(partial(_read, self.context.game), loaded)

    def _recall_counts(self) -> None:
        def recall() -> tuple[RuleResult, ...]:
            result = context.reopened or context.job_state.result or history.latest_result(context.game)
            return result.plan if result else ()

        def recalled(results: tuple[RuleResult, ...]) -> None:
            self._past = results
            self._draw()

        context = self.context
        if not context.job_state.running:
            self.in_background(recall, recalled)

    def _sum_up(self) -> None:
        planning = self.context.job_state.planning
        if self.context.job_state.running:
            self.notice.clear()
        elif planning and planning is not self._summed_up and (planned := planning.outcome):
            self._summed_up, news = planning, outcome_line(planned)
            if planned.result and planned.result.findings:
                news += " 4 opens the findings."
            if planned.cut_short or planned.cancelled:
                self.notice.say(news, "warn")
            else:
                self.notice.done(news)

    def _counts(self) -> tuple[tuple[RuleResult, ...], str]:
        """With where they are from."""
        job_state = self.context.job_state
        if job_state.running:
            return job_state.rules, "live counts"
        if reopened := self.context.reopened:
            return reopened.plan, f"counts of job {reopened.job}"
        if job_state.rules:
            return job_state.rules, "counts of the latest run"
        return self._past, "counts of the latest job" if self._past else "press s to count"

    def _result(self, part: Part) -> RuleResult | None:
        return self._results.get((part.kind, part.name))

    def _row(self, part: Part, width: int) -> Line:
        return part_row(part, self._result(part), width, self._longest)

    def _draw(self) -> None:
        plan, (results, origin) = self._plan, self._counts()
        parts = list(plan.parts.values()) if isinstance(plan, Plan) else []
        self._results = {(each.kind, each.name): each for each in results}
        self._longest = (
            max((len(part.name) for part in parts), default=0),
            max((len(counts(self._result(part))[0]) for part in parts), default=0),
        )
        before = self.rows.current
        self.rows.put(parts, lambda part: part.name)
        if isinstance(plan, Plan):
            proposed = sum(bool(part.proposed) for part in parts)
            size = counted(len(parts), "part") + (f", {proposed} proposed" if proposed else "")
            self.rows.border_title = plain(f"{plan.name} · {size} · {origin}")
        if self.has_class("-listed") != bool(parts):
            self.set_class(bool(parts), "-listed")
            if self.display:
                self._to_the_list()
        self._show_part(keep_place=before == self.rows.current)

    def _show_part(self, keep_place: bool) -> None:
        plan, part, title = self._plan, self.rows.current, self.HEADING
        if isinstance(plan, Plan) and part:
            secrets = secrets_of(self.context.game.config.env)
            shown = part._replace(source=redacted_source(part.source, *secrets))
            paras, title = part_paras(shown, self._result(part)), f"{part.name} · {plan.name}:{part.line}"
        elif isinstance(plan, PlaytroupeError):
            paras = error_paras(plan)
        elif self.context.job_state.is_planning:
            paras = [say("The plan's parts appear here as the planner writes them.", "muted")]
        elif plan:
            paras = [say(f"{plan.name} has no rule, goal, progress or script yet.", "bold"), *NO_PLAN[1:]]
        else:
            paras = NO_PLAN if self._game else []
        self.details.border_title = plain(title)
        self.details.show(paras, keep_place)
        self.refresh_bindings()

    @on(Moved)
    def _moved(self) -> None:
        self._show_part(keep_place=False)

    def _to_the_list(self) -> None:
        self.remove_class("-reading")
        self.take_focus(self.rows if self.rows.items else self.details)

    def can(self, action: str) -> bool:
        part, running = self.rows.current, self.context.job_state.running
        if action in ("accept", "reject"):
            return bool(part and part.proposed)
        if action == "read":
            return self.rows.has_focus
        if action == "back":
            return bool(part and not self.rows.has_focus) or (self.has_class("-planner") and not running)
        if action == "editor":
            return self._plan is not None and not running
        return action != "write" or not running

    @on(Picked)
    def action_read(self) -> None:
        self.add_class("-reading")
        self.take_focus(self.details)

    def action_back(self) -> None:
        if self.rows.has_focus or not self.rows.items:
            self._put_away = self.context.job_state.planning
            self.tick()
        self._to_the_list()
        self.refresh_bindings()

    def action_accept(self) -> None:
        if part := self.rows.current:
            proposals.accept(self, part.name, self.reload)

    def action_reject(self) -> None:
        if not (part := self.rows.current):
            return
        reject = partial(proposals.reject, self, part.name, self.reload)
        if part.is_the_models:
            reject()
        else:
            text = "It has been edited since a model proposed it. Those edits would be lost too."
            question = Question(f"Take {part.name} out of the plan?", text, {"reject": "Take it out"})
            self.app.push_screen(question, lambda answer: reject() if answer else None)

    def action_write(self) -> None:
        offer_the_planner(self)

    def action_editor(self) -> None:
        try:
            path = plan_path(self.context.game)
        except PlaytroupeError as error:
            self.fail(error)
            return
        if self.context.game.demo and not path.exists():
            self.notice.say(f"This is the demo's own plan. One in {path.name} would take its place.")
        else:
            run_editor(self, path)
            self.reload()
