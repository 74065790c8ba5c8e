"""One driver's instruments: finds out which of them fit the game, and lends them to its episodes."""

import json
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from playtroupe.drivers.instruments.cache import Cache
from playtroupe.drivers.instruments.native import library_path
from playtroupe.drivers.instruments.native import planning as native
from playtroupe.drivers.instruments.node import planning as node
from playtroupe.drivers.instruments.page import Mode, Page, Survey
from playtroupe.drivers.instruments.plan import Plan, most_variables
from playtroupe.drivers.instruments.python import planning as python
from playtroupe.drivers.instruments.reader import PageReader
from playtroupe.drivers.instruments.state import STATE_FILE
from playtroupe.drivers.sandbox.isolation import LENT_FOLDER, SIGNALS_FILE
from playtroupe.model.code.source import Code
from playtroupe.model.errors import Interrupted
from playtroupe.model.game import Game

_LONGEST_SURVEY_SECONDS = 300
_PYTHON, _NODE = re.compile(r"(?:python|pypy)[\d.]*"), re.compile(r"node(?:js)?")
_OTHER_RUNTIME = re.compile(
    r"(ruby|perl|lua(?:jit)?|php|java|dotnet|mono|deno|bun|tclsh|guile|sbcl|racket)[\d.]*"
)
_SYSTEM_PROGRAM = re.compile(
    r"(?:/usr)?/s?bin/(?:(?:ba|da|z|k|a)?sh|busybox|env|cat|sleep|make|stty)$|.*/bwrap$|/run/playtroupe/"
)
_NO_COMPILER = "our library for it was not built; install a C compiler, then install Playtroupe again"


def _why_not_python(command: tuple[str, ...]) -> str:
    flags = [word for word in command[1:3] if re.fullmatch(r"-[A-Za-z]*[IESc][A-Za-z]*", word)]
    if flags and _PYTHON.fullmatch(Path(command[0]).name.strip("{}")):
        return f"Python does not load our instruments with {flags[0]}"
    return "Python did not load our instruments. They need CPython 3.9 or later, started without -I, -E or -S"


class Kit:
    def __init__(
        self, game: Game, scratch: Path, inside: tuple[str, str], should_stop: Callable[[], bool]
    ) -> None:
        """`inside` is where the game finds the lent folder and the page."""
        self._game, self._inside, self._should_stop = game, inside, should_stop
        self._folder, self._page_path = scratch / LENT_FOLDER, scratch / SIGNALS_FILE
        self._cache, self._library = Cache(game), library_path()
        self._plan = Plan("")
        self._readers: dict[Mode, PageReader] = {}
        self._folder.mkdir(parents=True, exist_ok=True)
        python.lend_agent(self._folder, self._cache)
        if expressions := game.config.state_expressions:
            (self._folder / STATE_FILE).write_text(json.dumps(expressions))
        if self._library:
            shutil.copyfile(self._library, self._folder / "libplaytroupe-signals.so")
            node.lend_agent(self._folder)
        self._open_to_all()
        self._survey = Page(self._page_path, Mode.SURVEY)

    def _open_to_all(self) -> None:
        """A container's user may not be ours."""
        for path in (self._folder, *self._folder.rglob("*")):
            path.chmod(0o755)

    def variables(self, env: dict[str, str]) -> dict[str, str]:
        """What to add to the game's environment. Before the survey, that is for every agent that can make one."""
        agents = {"Python": [python], "Node": [node], "native": [native], "Lua": []}
        added = {"PLAYTROUPE_SIGNALS": self._inside[1]}
        for agent in agents.get(self._plan.language, [python, node] if self._library else [python]):
            added |= agent.variables(env, self._inside[0])
        return added

    @property
    def is_preparing(self) -> bool:
        """The survey has met npm or a compiler, and not yet the game."""
        return self._survey.read_header() == Survey.PREPARING

    def survey(self, programs: Callable[[], list[Path]]) -> Code:
        """Call it once the game has been started with `variables`. `programs` gives its processes' links in /proc."""
        deadline = time.monotonic() + _LONGEST_SURVEY_SECONDS
        while self._survey.read_header() == Survey.BEGUN and programs() and time.monotonic() < deadline:
            if self._should_stop():
                raise Interrupted
            time.sleep(0.02)
        try:
            answered = self._survey.read_header() in (Survey.BEGUN, Survey.ENDED)
            plan = self._plan_from_survey() if answered else self._plan_from(programs())
        except Interrupted:
            raise
        except (
            Exception
        ) as error:  # Its input is the game's, and no fault in that may keep the game from being played.
            plan = Plan(
                "", missing=f"its code could not be read ({str(error)[:100] or type(error).__name__})"
            )
        return self.adopt(plan)

    def adopt(self, plan: Plan) -> Code:
        """In place of `survey`, for a plan that the driver has made."""
        if not plan.missing and not plan.probes:
            plan = Plan("", missing=plan.why_it_is_empty())
        self._plan = plan
        self._open_to_all()
        return plan.code(self._game.config.secrets)

    def _plan_from_survey(self) -> Plan:
        head, _, blobs = self._survey.survey().partition(b"\n")
        report = json.loads(head)
        if report["language"] == "Python":
            return python.plan(report, blobs, self._folder, self._cache)
        return node.plan(report, self._folder, self._cache, self._game.config.state_expressions)

    def _plan_from(self, programs: list[Path]) -> Plan:
        """No agent has answered. The game is then the last of its processes that is no shell or tool."""
        own = (
            each
            for each in reversed(programs)
            if each.exists() and not _SYSTEM_PROGRAM.match(str(each.readlink()))
        )
        running = next(own, None)
        name = running.readlink().name if running else ""
        if _PYTHON.fullmatch(name) or (not running and _PYTHON.search(self._game.config.command[0])):
            return Plan("", missing=_why_not_python(self._game.config.command))
        if not running or _OTHER_RUNTIME.fullmatch(name):
            return Plan("", missing="only Python, Node and compiled programs can be seen from inside")
        if not self._library:
            return Plan("", missing=_NO_COMPILER)
        if _NODE.fullmatch(name):
            return Plan(
                "", missing="Node did not load our instruments. They need a script file, and NODE_OPTIONS"
            )
        return native.plan(running, self._game, self._folder, self._cache)

    def reader(self, mode: Mode) -> PageReader:
        """For the next episode."""
        if mode not in self._readers:
            plan = self._plan
            page = Page(
                self._page_path,
                mode,
                len(plan.probes),
                len(plan.sites),
                most_variables(self._game.config, mode is Mode.EXPLAIN),
            )
            self._readers[mode] = PageReader(page, plan, self._game.config.secrets)
        self._readers[mode].begin_episode()
        return self._readers[mode]

    def close(self) -> None:
        self._survey.close()
        for reader in self._readers.values():
            reader.close()
