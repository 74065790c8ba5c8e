"""What can be made of a stretch of play: a route, a finding, or a person's feedback."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from playtroupe.model.replay import Replay
from playtroupe.model.reports import PERSON, Conditions
from playtroupe.model.results.findings import Finding, Route
from playtroupe.model.symptoms import Symptom
from playtroupe.model.text import counted
from playtroupe.project import timeline
from playtroupe.project.briefs import Briefs
from playtroupe.proving import reported
from playtroupe.tui.background import post
from playtroupe.tui.panes.hand import Played
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.widgets.dialogs import Field, Form, Question
from playtroupe.workflows import hand_play

T = TypeVar("T")
Progress = Callable[[Replay], None]
Stopper = Callable[[], bool]
_WORD = re.compile(r"[^\W\d]{3,}")
_ANY_FEEDBACK = "What did you notice?"


class Scene(NamedTuple):
    way: Replay
    screen: str
    screen_before: str
    sighting: Replay | None
    """Set when an oracle saw something go wrong."""

    @property
    def news(self) -> str:
        """The wordiest line that is new on the screen: a fair guess at what marks the moment."""
        old = {line.strip() for line in self.screen_before.split("\n")}
        fresh = [line.strip() for line in self.screen.split("\n") if line.strip() not in old]
        return max(["", *fresh], key=lambda line: len(_WORD.findall(line)))


class OwnPlay:
    def __init__(self, pane: Pane, on_saved: Callable[[], object]) -> None:
        self._on_saved = on_saved
        self._pane, self._context = pane, pane.context

    def offer(self, played: Played, done: frozenset[str] = frozenset()) -> None:
        """Comes back after each choice, until the person is done."""
        scene = Scene(played.replay, played.last_screen, played.first_screen, played.sighting)
        labels = {"finding": "Save as finding", "route": "Save as route", "feedback": "Give feedback"}
        symptom = played.sighting.expects if played.sighting else None
        text = (
            f"You played {counted(played.run.steps - played.run.fork, 'step')}, which the timeline now holds."
        )
        text += f"\n\nThe game failed as you played: {symptom.title}" if isinstance(symptom, Symptom) else ""

        def chosen(choice: str | None) -> None:
            def again(saved: bool) -> None:
                self.offer(played, done | {choice or ""} if saved else done)

            if choice == "feedback":
                self._ask_feedback(played, again)
            elif choice:
                (self.save_route if choice == "route" else self.save_finding)(scene, again)

        if left := {name: label for name, label in labels.items() if name not in done}:
            self._pane.app.push_screen(Question("Your play", text, left, way_out="Done"), chosen)

    def _ask(
        self,
        title: str,
        text: str,
        fields: list[Field],
        work: Callable[[list[str], Progress, Stopper], T],
        news: Callable[[T], str],
        then: Callable[[bool], None],
        screen: str = "",
    ) -> None:
        def progress(best: Replay) -> None:
            post(form, partial(form.notice.say, f"Shrinking: {counted(len(best.actions), 'step')}…"))

        def closed(saved: T | None) -> None:
            if saved is not None:
                self._pane.notice.done(news(saved))
                self._on_saved()
            then(saved is not None)

        def run(answers: list[str]) -> T:
            return work(answers, progress, lambda: form.abandoned or self._context.should_stop())

        form: Form[T] = Form(self._context.background, title, text, fields, run, screen=screen)
        self._pane.app.push_screen(form, closed)

    def save_route(self, scene: Scene, then: Callable[[bool], None] = lambda _: None) -> None:
        def work(answers: list[str], progress: Progress, stop: Stopper) -> Route:
            return hand_play.save_route(self._context.game, scene.way, answers[0], answers[1], progress, stop)

        fields = [
            Field("Name", hint="the vault"),
            Field("Text that shows arrival", scene.news),
        ]
        text = "It is replayed three times and shrunk. Later jobs check that it still holds."
        self._ask("Save as a route", text, fields, work, _route_news, then, scene.screen)

    def save_finding(self, scene: Scene, then: Callable[[bool], None] = lambda _: None) -> None:
        def work(answers: list[str], progress: Progress, stop: Stopper) -> Finding:
            sighting = scene.sighting or reported.sighting(
                scene.way, answers[0], answers[1], Conditions((answers[2],), (answers[3],))
            )
            return reported.save_finding(self._context.game, sighting, PERSON, progress, stop)

        if scene.sighting and isinstance(symptom := scene.sighting.expects, Symptom):
            text, fields = f"{symptom.title}\n\nIt is replayed three times and shrunk.", []
        else:
            text = "It is replayed and shrunk, and stands while its steps show the text."
            fields = [
                Field("What is wrong", hint="Gold goes below zero"),
                Field("Text that shows it", scene.news),
                Field("Only after the text", hint="optional: You drop the key"),
                Field("Only without the text", hint="optional: You take the key"),
            ]
        self._ask("Save as a finding", text, fields, work, _finding_news, then, scene.screen * bool(fields))

    def _ask_feedback(self, played: Played, then: Callable[[bool], None]) -> None:
        def ask(questions: list[str]) -> None:
            self._ask(
                "Your feedback",
                "It is stored as a person's, apart from the models' opinions. Skip any question.",
                [Field(question) for question in questions],
                lambda answers, *_: timeline.save_feedback(
                    game, played.run.id, dict(zip(questions, answers, strict=True))
                ),
                lambda count: f"Saved {counted(count, 'answer')}. 7 shows them.",
                then,
            )

        game = self._context.game
        self._pane.in_background(
            lambda: list(dict.fromkeys(Briefs(game).peek().brief.feedback_questions)) or [_ANY_FEEDBACK], ask
        )


def _route_news(route: Route) -> str:
    return f"Saved the route to {route.name}, {counted(len(route.replay.actions), 'step')}:\n{route.path}"


def _finding_news(finding: Finding) -> str:
    return f"Saved {finding.standing} finding {finding.id}, {counted(len(finding.replay.actions), 'step')}. 4 shows it."
