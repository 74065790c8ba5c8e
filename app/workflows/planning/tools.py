"""All that the planner's model can ask for."""

from typing import Annotated, Any, Literal

from pydantic import Field

from playtroupe.personas.tools import Arguments, Listed, Required, Words

Texts = Annotated[list[str], Listed, Field(max_length=60)]


class Request(Arguments):
    commentary: Words = Field(default="", description="One short line for the user: what you are doing")


class Read(Request):
    """Read several files, or parts of them."""

    tool = "read"
    places: Texts = Field(description="Like src/shop.py, src/fight.py:120-300 or cards/*.js")


class Search(Request):
    """List the lines that hold any of these texts, in either case. They are not patterns."""

    tool = "search"
    texts: Texts
    files: str = Field(default="", description="Like src/*.gd. By default, all")


class Play(Request):
    """Play some actions, going on from your last, and see the screen. Each is like {"line":"go north"}, {"key":"Up"},
    {"use":"Play"}, {"click":[x,y]} or {"wait":500}."""

    tool = "play"
    actions: Annotated[list[dict[str, Any]], Listed] = Field(default=[])
    restart: bool = Field(default=False, description="Begin with a new game")
    evaluate: Texts = Field(default=[], description="Expressions as for STATE, to show after the actions")


class Write(Request):
    """Add to the plan, and try it for a few seconds. A function, constant or name in STATE replaces the one of that
    name, and all others stay, so send only what is new or changed. re and the decorators are already imported."""

    tool = "write"
    code: str = ""
    remove: Texts = Field(default=[], description="Names of functions")


class RunBots(Request):
    """Let the bots play with the plan. Returns each new failure, proven and shrunk, and the code that never ran."""

    tool = "run_bots"


class Verdict(Arguments):
    finding: Words = Field(description="Its id")
    wrong: Literal["game", "rule"]
    line: Words = Field(default="", description="If the game is wrong: the likely file:line")
    reason: Required = Field(description="One or two plain sentences for the designer")


class Judge(Request):
    """Say of each failure whether the game or the rule is wrong."""

    tool = "judge"
    verdicts: Annotated[list[Verdict], Listed]


class Finish(Request):
    """End the work."""

    tool = "finish"
    summary: Required = Field(description="Two to four sentences: what the plan covers, and what it does not")


TOOLS: tuple[type[Request], ...] = (Read, Search, Play, Write, RunBots, Judge, Finish)
