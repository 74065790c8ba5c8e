"""What the personas made of the game, and, apart from that, what people said after playing."""

from itertools import groupby
from typing import NamedTuple

from textual.binding import Binding

from playtroupe.model.results.events import Event
from playtroupe.model.results.money import dollars
from playtroupe.model.results.opinions import DISCLAIMER, Criterion, Feeling, PersonaRun, Summary, Verdict
from playtroupe.model.results.runs import Feedback
from playtroupe.model.text import counted
from playtroupe.project import history, timeline
from playtroupe.tui.panes.finding_text import screen_paras
from playtroupe.tui.panes.list_pane import TO_DETAILS, ListPane
from playtroupe.tui.panes.pane import Visit
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.page import GAP, Para, bullet, say, section
from playtroupe.tui.words import Line, fit, when

_EMPTY = (
    "Nothing yet. Personas say where they got lost, and why they gave up: 2 adds them.\n"
    "Your own feedback comes here too, after you play by hand: 5, then h."
)
_VERDICTS = {Verdict.MET: ("✔", "good"), Verdict.NOT_MET: ("✘", "bad"), Verdict.NOT_TESTED: ("?", "muted")}
_FEELINGS = {Feeling.DELIGHT: "good", Feeling.QUIT: "bad", Feeling.LOST: "bad"}
_TICKS_BETWEEN_READINGS = 16


class Voice(NamedTuple):
    who: str
    kind: str
    tone: str
    text: str
    paras: list[Para]
    moment: tuple[PersonaRun, int] | None = None


def _criterion(criterion: Criterion) -> Para:
    sign, tone = _VERDICTS[criterion.verdict]
    shown = f" ({criterion.persona}, step {criterion.step}: “{criterion.quote}”)" * (
        criterion.step is not None
    )
    return bullet(
        f"{criterion.text} {criterion.remark}".strip() + shown, f"{sign} {criterion.verdict:<10}", tone
    )


def _answers(pairs: list[tuple[str, str]]) -> list[Para]:
    return [para for question, answer in pairs for para in (GAP, say(question, "bold"), say(answer))]


def _summary(summary: Summary) -> Voice:
    paras = [
        say(summary.question or "The brief asks no question.", "bold"),
        say(summary.answer),
        *section(
            "It rests on",
            (bullet(f"{each.shows} ({each.persona}, step {each.step})") for each in summary.evidence),
        ),
        *section("Success criteria", map(_criterion, summary.criteria)),
        *section(
            "Shared", (bullet(f"{theme.text} ({', '.join(theme.personas)})") for theme in summary.themes)
        ),
        *section("Needs human players", map(bullet, summary.needs_humans)),
        GAP,
        say(DISCLAIMER, "muted"),
    ]
    return Voice("all personas", "summary", "key", summary.answer, paras)


def _evidence(summary: Summary, runs: list[PersonaRun]) -> list[Voice]:
    """A row for each step that the summary cites, from which to go there."""
    cited = [(each.persona, each.step, "evidence", each.shows) for each in summary.evidence]
    cited += [
        (each.persona, each.step, each.verdict, each.text)
        for each in summary.criteria
        if each.step is not None
    ]
    return [
        Voice(
            name,
            kind,
            "key",
            text,
            [
                say(text, "bold"),
                say(f"Step {step}.", "muted"),
                *section("Screen", screen_paras(run.moments[step].screen)),
            ],
            (run, step),
        )
        for name, step, kind, text in cited
        for run in runs
        if run.persona == name and step < len(run.moments)
    ]


def _persona(run: PersonaRun) -> list[Voice]:
    facts = f"{counted(run.actions, 'action')} with {run.model}, {dollars(run.cost_usd)}. A model's opinion."
    head = [say(f"{run.persona}: {run.ending}", "bold"), say(run.reason), say(facts, "muted")]
    paras = [*head, *_answers(list(run.answers)), *section("Success criteria", map(_criterion, run.criteria))]
    voices = [Voice(run.persona, run.ending, "info", run.reason, paras, (run, len(run.moments) - 1))]
    for each in run.impressions:
        said = [say(each.text, "bold"), say(f"{each.kind} at step {each.step}. A model's opinion.", "muted")]
        said += section("Screen", screen_paras(each.screen))
        voices.append(
            Voice(run.persona, each.kind, _FEELINGS.get(each.kind, "warn"), each.text, said, (run, each.step))
        )
    return voices


def _people(feedback: list[Feedback]) -> list[Voice]:
    plays = [list(answers) for _, answers in groupby(feedback, lambda each: each.run)]
    return [
        Voice(
            "a person",
            "human feedback",
            "good",
            play[0].answer,
            [
                say(f"A person's own words, {when(play[0].at)}", "good"),
                *_answers([(a.question, a.answer) for a in play]),
            ],
        )
        for play in reversed(plays)
    ]


def _row(voice: Voice, width: int) -> Line:
    return [
        (fit(voice.who, 15) + " ", "bold"),
        (fit(voice.kind, 15), voice.tone),
        (fit(voice.text, width - 32), ""),
    ]


class ImpressionsPane(ListPane[Voice]):
    HEADING = "Impressions"
    ABOUT = f"The latest job with personas, or the one that you reopened. {DISCLAIMER}"
    BINDINGS = [
        Binding("t", "travel", "Go to the step", tooltip="Time travel: go to the step at which it was said"),
        TO_DETAILS,
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context, _row, _EMPTY)
        self._job, self._ticks = "", 0

    def hear(self, event: Event | None) -> None:
        if self.display and event is None:
            self.reload()

    def tick(self) -> None:
        self._ticks += 1
        if self.context.job_state.options.personas and not self._ticks % _TICKS_BETWEEN_READINGS:
            self.reload()

    def reload(self) -> None:
        game, wanted = self.context.game, self.context.reopened.job if self.context.reopened else None

        def read() -> tuple[str, list[Voice]]:
            job, runs, summary = history.opinions(game, wanted)
            voices = [_summary(summary), *_evidence(summary, runs)] if summary else []
            return job, [
                *voices,
                *(voice for run in runs for voice in _persona(run)),
                *_people(timeline.feedback(game)),
            ]

        def loaded(found: tuple[str, list[Voice]]) -> None:
            self._job, voices = found
            self.rows.put(voices, lambda voice: voice[:4])
            self.rows.border_title = f"Impressions · job {self._job}" if self._job else "Impressions"
            self.show_details(keep_place=True)

        self.in_background(read, loaded)

    def describe(self, item: Voice) -> list[Para]:
        return item.paras

    def can(self, action: str) -> bool:
        moment = self.rows.current.moment if self.rows.current else None
        return moment is not None and 0 <= moment[1] < len(moment[0].moments)

    def action_travel(self) -> None:
        if (voice := self.rows.current) and voice.moment:
            (run, step), job = voice.moment, self._job
            self.in_background(
                lambda: timeline.locate(self.context.game, job, run, step),
                lambda place: self.post_message(Visit("timeline", place)),
            )
