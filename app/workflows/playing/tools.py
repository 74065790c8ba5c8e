"""What an agent can ask for. The MCP server and `playtroupe play` both run these."""

from typing import Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from playtroupe.model.results.events import Listener
from playtroupe.workflows.playing import replies
from playtroupe.workflows.playing.session import LONGEST_SEARCH, MOST_ACTIONS, Session


class Answer(NamedTuple):
    text: str
    picture: bytes | None = None
    passed: bool = True


class Tool(BaseModel):
    """Its fields are the arguments, and its docstring is what the agent reads.

    A limit in `json_schema_extra` is only shown. The session enforces it, with a next step.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
    name: ClassVar[str]
    runs_aside: ClassVar[bool] = False
    """It may take long, and leaves the play as it is, so other tools need not wait for it."""

    def run(self, session: Session, on_event: Listener) -> Answer:
        raise NotImplementedError


class Start(Tool):
    """Start the project's game, with any edits to it. It stands still between actions. Give a place to begin there."""

    name = "start"
    finding: str = Field("", description="An id. Stops one action short of it")
    route: str = Field("", description="A name from search")
    line: str = Field("", description="FILE:LINE. Goes as near as the bots can")
    text: str = Field("", description="Words on a screen, which the bots look for")
    seed: int = Field(1, ge=0, le=2**31 - 1)

    def run(self, session: Session, on_event: Listener) -> Answer:
        return Answer(replies.of_turn(session.start(**self.model_dump())))


class Act(Tool):
    """Play actions and see what is new. {"line":"go north"} types a line, {"key":"Up"} presses a key, {"text":"ab"}
    types, {"wait":500} passes ms, {"use":"Play"} presses a control, {"click":[x,y]}, {"relaunch":true} restarts it with
    its saved files. In a window also {"down":["Right","Space"],"hold":300}, {"drag":[x,y,x,y]}, {"point":[x,y]}.
    Cheats, after which a bug is only a suspicion: {"set":"player.hp","to":1}, {"draw":0.99}."""

    name = "act"
    actions: list[dict[str, Any]] = Field(
        [], description="Leave out, to only look", json_schema_extra={"maxItems": MOST_ACTIONS}
    )
    screen: bool = Field(False, description="Show the whole screen")
    picture: bool = Field(False, description="Of a game in a window")
    variables: str = Field("", description="Part of the names to show, or *")
    evaluate: list[str] = Field(
        [], max_length=20, description="Expressions in the game's language, as in STATE"
    )

    def run(self, session: Session, on_event: Listener) -> Answer:
        before = session.act().seen
        whole = self.screen or not (self.actions or self.variables or self.evaluate)
        parts = [replies.of_turn(session.act(*self.actions), before, whole)]
        if self.variables:
            parts.append(replies.of_variables(session.variables(), self.variables))
        if self.evaluate:
            parts.append(replies.of_values(self.evaluate, session.evaluate(*self.evaluate)))
        picture = session.picture() if self.picture else None
        if self.picture and not picture:
            parts.append("There is no picture: only a game in a window that can be drawn here has one.")
        return Answer("\n".join(parts), picture)


class Rewind(Tool):
    """Go back to an earlier step of this play, random numbers and files included. 0 is the first screen."""

    name = "rewind"
    step: int = Field(json_schema_extra={"minimum": 0})

    def run(self, session: Session, on_event: Listener) -> Answer:
        return Answer(replies.of_turn(session.rewind(self.step)))


class Search(Tool):
    """Let free bots play thousands of moves on from this step. Returns proven findings, routes, and the code that
    never ran with what guards it. Your own play stays where it is."""

    name = "search"
    runs_aside = True
    seconds: float = Field(20, json_schema_extra={"minimum": 1, "maximum": LONGEST_SEARCH})
    from_start: bool = False
    goal: str = Field("", description="A regular expression. It stops when a screen matches")
    line: str = Field("", description="FILE:LINE to aim at")
    changed: bool = Field(False, description="Aim at the uncommitted changes")

    def run(self, session: Session, on_event: Listener) -> Answer:
        result = session.search(**self.model_dump(), on_event=on_event)
        return Answer(replies.of_search(result, self.goal, self.line), passed=not result.exit_code)


class Simulate(Tool):
    """Play many whole games: wins, deaths, endings and STATE's values, with 95% intervals."""

    name = "simulate"
    runs_aside = True
    seconds: float = Field(30, ge=1, le=LONGEST_SEARCH)
    player: str = Field("casual", description="Or skilled, or a plan's @player")
    by: str = Field("", description="A value, or words of a question, to group by")
    against: str = Field("", description="A git revision to compare with")

    def run(self, session: Session, on_event: Listener) -> Answer:
        result = session.simulate(**self.model_dump(), on_event=on_event)
        return Answer(replies.of_simulation(result), passed=not result.exit_code)


class ReportBug(Tool):
    """Turn something wrong in this play into a proven, shrunk finding. It stands while the quote shows. Say what
    makes that wrong, and its steps can be shrunk to just that."""

    name = "report_bug"
    title: str
    quote: str = Field(
        "", description="The game's exact words, which a fix will remove. Leave out for a symptom"
    )
    expected: str = ""
    after: list[str] = Field([], description="Texts that must have been shown by then")
    without: list[str] = Field([], description="Texts that must not have been")
    rule: str = Field("", description="A rule's name in the test plan, or an expression: player.gold >= 0")

    def run(self, session: Session, on_event: Listener) -> Answer:
        return Answer(replies.of_report(session.report_bug(**self.model_dump())))


class TryPlan(Tool):
    """Try playtroupe_plan.py on recorded play: which rules apply, break or have errors. The prompt write_plan says how
    to write one."""

    name = "try_plan"
    runs_aside = True

    def run(self, session: Session, on_event: Listener) -> Answer:
        tried = session.try_plan()
        return Answer(replies.of_tried(tried), passed=tried.passed)


class Findings(Tool):
    """List the findings, or show one's steps, source line and locals."""

    name = "findings"
    id: str = ""
    keep: bool = Field(False, description="Write that one as a regression test, to commit")

    def run(self, session: Session, on_event: Listener) -> Answer:
        kept = f"\nKept in {session.keep(self.id)}" if self.keep else ""
        found = session.findings(self.id)
        if kept and not found[0].minimal:
            kept += ". It has not finished shrinking."
        return Answer(replies.of_findings(found, in_full=bool(self.id)) + kept)


class Check(Tool):
    """Say whether a fix holds on the edited game: for one finding, or else for all that are kept."""

    name = "check"
    runs_aside = True
    id: str = ""

    def run(self, session: Session, on_event: Listener) -> Answer:
        checks = session.check(self.id)
        return Answer(replies.of_checks(checks), passed=all(each.passed for each in checks))


TOOLS: dict[str, type[Tool]] = {
    each.name: each for each in (Start, Act, Rewind, Search, Simulate, TryPlan, ReportBug, Findings, Check)
}
