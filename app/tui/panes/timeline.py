"""Time travel: the tree of runs, and new branches from any step of one."""

from dataclasses import replace
from functools import partial
from operator import itemgetter
from threading import Thread

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from playtroupe.jobs.personas.lineup import pack_for
from playtroupe.model.errors import InputError, PlaytroupeError
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import Event
from playtroupe.model.results.runs import HUMAN, Run
from playtroupe.model.text import counted
from playtroupe.personas.packs import Pack
from playtroupe.project import timeline
from playtroupe.project.annotations import Annotations, annotations
from playtroupe.project.timeline import Node, Place
from playtroupe.tui.background import post
from playtroupe.tui.panes.hand import HandScreen, Played
from playtroupe.tui.panes.own_play import OwnPlay, Scene
from playtroupe.tui.panes.pane import Pane, Start
from playtroupe.tui.panes.step_text import step_details
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.dialogs import Field, Form, Picker, Reader
from playtroupe.tui.widgets.group import Group
from playtroupe.tui.widgets.page import Page, Para
from playtroupe.tui.widgets.rows import Picked, Rows
from playtroupe.tui.widgets.scrubber import Scrubber
from playtroupe.tui.words import Line, fit, length, when
from playtroupe.workflows.film import Film

_EMPTY = (
    "No run is recorded yet.\nAfter a job, each player's best run is here. In Findings, t adds one.\n"
    "Press h to play by hand from the start."
)
_TONES = {HUMAN: "good", timeline.FINDING: "bad", timeline.ROUTE: "warn", timeline.CLAIM: "warn"}
_AUTOPLAY_SECONDS = 0.2
_ROOM_FOR_STEPS, _ROOM_FOR_DATES = 56, 76


def _node_row(node: Node, width: int) -> Line:
    run, levels = node.run, node.last[-8:]
    twig = "".join("   " if last else "│  " for last in levels[:-1]) + "".join(
        "└─ " if last else "├─ " for last in levels[-1:]
    )
    sort, _, name = run.player.partition(":")
    left = [(twig, "muted"), (f"at {run.fork:,}: " if run.parent else "", "muted")]
    left.append(
        (
            f"{name or ('you' if sort == HUMAN else sort)} ",
            f"bold {_TONES.get(sort, 'key' if sort == 'persona' else 'info')}",
        )
    )
    right = [
        (f"{counted(run.steps, 'step'):>13} " * (width >= _ROOM_FOR_STEPS), "muted"),
        (f" {when(run.at)} " * (width >= _ROOM_FOR_DATES), "muted"),
    ]
    return [*left, (fit(run.label, width - length(left) - length(right)), ""), *right]


class TimelinePane(Pane):
    HEADING = "Timeline"
    ABOUT = (
        "Open a run to step through it. From any step you can take over, or send players on. Each makes a new "
        "branch, and the run that it leaves stays as it was."
    )
    BINDINGS = [
        Binding("enter", "open", "Open", tooltip="Step through this run"),
        Binding("right", "step(1)", "Step", key_display="←→", tooltip="One step on, or back"),
        Binding("left", "step(-1)", show=False),
        Binding("shift+right", "step(10)", "Ten on", show=False, tooltip="Ten steps on"),
        Binding("shift+left", "step(-10)", "Ten back", show=False, tooltip="Ten steps back"),
        Binding("h", "take_over", "Take over", tooltip="Take over: play by hand from here"),
        Binding("b", "bots", "Bots", tooltip="Send the bots on from here"),
        Binding("p", "persona", "Persona", tooltip="Send a persona on from here"),
        Binding("escape", "back", "Runs", tooltip="Back to the tree of runs"),
        Binding("space", "autoplay", "Play", tooltip="Play the steps by themselves, or pause"),
        Binding("m", "mark(1)", "Next mark", tooltip="To the next claim, finding or impression"),
        Binding("M", "mark(-1)", "Previous mark", show=False, tooltip="To the previous one"),
        Binding("slash", "search", "Search", tooltip="Search the steps' text"),
        Binding("n", "match(1)", "Next match", show=False, tooltip="To the next match"),
        Binding("N", "match(-1)", "Previous match", show=False, tooltip="To the previous match"),
        Binding(
            "i", "details", "Details", show=False, tooltip="This step's words, variables and code, in full"
        ),
        Binding("colon", "go_to", "Go to step", tooltip="Go to a step by its number"),
        Binding("r", "route", "Save route", tooltip="Save the way here as a route"),
        Binding("f", "finding", "Save finding", tooltip="Save the way here as a finding"),
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context)
        self.runs = Rows("Timeline", _node_row, _EMPTY, id="runs")
        self.scrubber, self.details = Scrubber(self._describe), Page("This step", id="step")
        self._sought = ""
        self._own = OwnPlay(self, self.reload)
        self._autoplaying = False

    def compose(self) -> ComposeResult:
        yield Group(self.runs, self.scrubber, self.details, classes="split")
        yield self.notice

    def on_mount(self) -> None:
        self._player = self.set_interval(_AUTOPLAY_SECONDS, self._autoplay, pause=True)

    def visit(self, at: object) -> None:
        """`at` is a place, or a run to open at its end."""
        self.take_focus(self.scrubber.steps if self.has_class("-reading") else self.runs)
        if isinstance(at, Place):
            self.reload(*at)
        else:
            self.reload(at if isinstance(at, Run) else None)

    def hear(self, event: Event | None) -> None:
        if event is None and self.display:
            self.reload()

    def settle(self) -> None:
        self._set_autoplay(False)

    def reload(self, opening: Run | None = None, step: int | None = None) -> None:
        def loaded(nodes: list[Node]) -> None:
            self.runs.put(nodes, lambda node: node.run.id)
            self._mark_forks()
            self.refresh_bindings()
            if opening and self.runs.find(lambda node: node.run.id == opening.id):
                self._open(opening, step)

        self.in_background(lambda: timeline.tree(self.context.game), loaded)

    def _mark_forks(self) -> None:
        if run := self.scrubber.run:
            self.scrubber.forks = frozenset(
                node.run.fork for node in self.runs.items if node.run.parent == run.id
            )
            self.scrubber.steps.refresh()

    @on(Picked, "#runs")
    def action_open(self) -> None:
        if node := self.runs.current:
            self._open(node.run, node.run.fork)

    def _open(self, run: Run, step: int | None) -> None:
        def read() -> tuple[Replay, Annotations]:
            replay = timeline.replay_of(self.context.game, run.id)
            return replay, annotations(self.context.game, run, replay)

        def loaded(found: tuple[Replay, Annotations]) -> None:
            self._release()
            self.scrubber.load(run, Film(found[0]), run.steps if step is None else step, found[1])
            self._mark_forks()
            self.add_class("-reading")
            if self.display:
                self.take_focus(self.scrubber.steps)
            self._shoot()

        self.in_background(read, loaded)

    def _release(self) -> None:
        """An open run holds its game's snapshots."""
        if film := self.scrubber.film:
            Thread(target=film.close).start()

    def on_unmount(self) -> None:
        self._release()

    def _shoot(self) -> None:
        context, scrubber = self.context, self.scrubber
        assert scrubber.film is not None
        film = scrubber.film = Film(scrubber.film.replay)

        def shot(_: None = None) -> None:
            if scrubber.film is film:
                scrubber.draw()
                scrubber.steps.refresh()
                self.refresh_bindings()
                if film.finished and film.notes:
                    self.notice.say(" ".join(film.notes), "warn")

        def failed(error: PlaytroupeError) -> None:
            if scrubber.film is film:
                scrubber.mirror.say([("The run could not be played again.", "muted")])
                self.fail(error, self._shoot)

        self.notice.clear()
        work = partial(
            film.shoot,
            context.game,
            partial(post, self, shot),
            lambda: context.should_stop() or scrubber.film is not film,
        )
        context.background.run(self, work, shot, failed, slow=True)

    @property
    def _scrubbing(self) -> bool:
        return self.scrubber.film is not None and not self.runs.has_focus

    def can(self, action: str) -> bool:
        if action == "open":
            return self.runs.has_focus and bool(self.runs.items)
        return action == "take_over" or self._scrubbing

    def action_back(self) -> None:
        self._set_autoplay(False)
        self.remove_class("-reading")
        self.take_focus(self.runs)

    def action_step(self, by: int) -> None:
        self.scrubber.go_to(self.scrubber.step + by)

    def _paras(self) -> list[Para]:
        scrubber = self.scrubber
        return step_details(scrubber.step, scrubber.at(scrubber.step), scrubber.annotations)

    def _describe(self) -> None:
        self.details.show(self._paras())

    def action_details(self) -> None:
        self.app.push_screen(Reader(f"Step {self.scrubber.step:,}", self._paras()))

    def action_mark(self, by: int) -> None:
        steps, now = self.scrubber.marked_steps[::by], self.scrubber.step
        if steps:
            self.scrubber.go_to(next((step for step in steps if (step - now) * by > 0), steps[0]))
        else:
            self.notice.say("This run has no claim, finding or impression.")

    def action_search(self) -> None:
        def typed(text: str | None) -> None:
            if text and text.strip():
                self._sought = text
                self.action_match(1)

        field = Field("In actions, new text and commentary. n goes to the next match", self._sought)
        self.app.push_screen(
            Form(self.context.background, "Search this run", "", [field], itemgetter(0), "Find"), typed
        )

    def action_match(self, by: int) -> None:
        scrubber, text = self.scrubber, self._sought

        def found(step: int | None) -> None:
            if step is None:
                self.notice.say(f"No step {'' if film and film.finished else 'so far '}shows “{text}”.")
            elif scrubber.film is film:
                self.notice.clear()
                scrubber.go_to(step)

        if not text:
            self.action_search()
        elif film := scrubber.film:
            work = partial(
                film.find, text, scrubber.step, by, scrubber.annotations.words(), self.context.should_stop
            )
            self.in_background(work, found, slow=True)

    def _set_autoplay(self, playing: bool) -> None:
        self._autoplaying = playing
        (self._player.resume if playing else self._player.pause)()

    def action_autoplay(self) -> None:
        if not self._autoplaying and self.scrubber.step == len(self.scrubber.steps.items) - 1:
            self.scrubber.go_to(0)
        self._set_autoplay(not self._autoplaying)

    def _autoplay(self) -> None:
        film = self.scrubber.film
        if self.scrubber.at(self.scrubber.step + 1):
            self.action_step(1)
        elif film is None or film.finished:
            self._set_autoplay(False)

    def action_go_to(self) -> None:
        last = len(self.scrubber.steps.items) - 1

        def number(answers: list[str]) -> int:
            digits = answers[0].strip().replace(",", "")
            if not (digits.isdecimal() and len(digits) < 12 and int(digits) <= last):
                raise InputError(
                    f"{answers[0]!r} is not a step of this run.", f"Type a number from 0 to {last:,}."
                )
            return int(digits)

        form = Form(self.context.background, "Go to a step", "", [Field(f"From 0 to {last:,}")], number, "Go")
        self.app.push_screen(form, lambda step: None if step is None else self.scrubber.go_to(step))

    def _fork(self) -> tuple[Replay, tuple[str, int]] | None:
        """The way to this step, if play can go on from it."""
        scrubber = self.scrubber
        self._set_autoplay(False)
        if not (scrubber.film and scrubber.run):
            return None
        if (now := scrubber.at(scrubber.step)) and now.seen.over:
            self.notice.say("The game is over at this step. Go back a step with ←, then try again.", "warn")
            return None
        return scrubber.film.replay.until(scrubber.step), (scrubber.run.id, scrubber.step)

    def action_take_over(self) -> None:
        if not self._scrubbing:
            self._play(None, None)
        elif fork := self._fork():
            self._play(fork[0], fork[1][0])

    def _play(self, start: Replay | None, parent: str | None) -> None:
        def ended(played: Played | PlaytroupeError | None) -> None:
            if isinstance(played, PlaytroupeError):
                self.fail(played, partial(self._play, start, parent))
            elif played:
                self.reload(played.run)
                self._own.offer(played)
            else:
                self.notice.say("Nothing was played, so there is no new branch.")

        self.notice.clear()
        self.app.push_screen(
            HandScreen(self.context, start, parent, self.scrubber.film if start else None), ended
        )

    def action_bots(self) -> None:
        if fork := self._fork():
            options = self.context.options
            bots = replace(
                options, start=fork[0], personas=(), supervisor=False, seconds=options.seconds or 60
            )
            self.post_message(Start(bots, fork[1]))

    def action_persona(self) -> None:
        def send(fork: tuple[Replay, tuple[str, int]], name: str | None) -> None:
            if name:
                alone = replace(
                    self.context.options, start=fork[0], personas=(name,), supervisor=False, seconds=0
                )
                self.post_message(Start(alone, fork[1]))

        def choose(fork: tuple[Replay, tuple[str, int]], pack: Pack) -> None:
            personas = {name: persona.description for name, persona in pack.personas.items()}
            self.app.push_screen(
                Picker(f"Who plays on from step {fork[1][1]:,}?", personas), partial(send, fork)
            )

        if fork := self._fork():
            self.in_background(lambda: pack_for(self.context.game), partial(choose, fork))

    def _scene(self) -> Scene | None:
        film, step = self.scrubber.film, self.scrubber.step
        self._set_autoplay(False)
        if not (film and (now := self.scrubber.at(step))):
            self.notice.say("This step's screen is not in yet.", "warn")
            return None
        way = film.replay.until(step)
        sighting = replace(way, expects=now.symptom) if now.symptom else None
        return Scene(way, now.seen.text, film[max(0, step - 1)].seen.text, sighting)

    def action_route(self) -> None:
        if scene := self._scene():
            self._own.save_route(scene)

    def action_finding(self) -> None:
        if scene := self._scene():
            self._own.save_finding(scene)
