"""The record of one persona's run, which is also all that it remembers in a new conversation."""

from dataclasses import replace

from playtroupe.evidence.session import Session
from playtroupe.model.actions import Action
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Replay
from playtroupe.model.results.opinions import Criterion, Feeling, Impression, Moment, PersonaRun
from playtroupe.perception.news import news
from playtroupe.personas.senses import untrusted

_MOST_MEMORY_CHARACTERS, _RECENT_STEPS, _LONGEST_COMMENT = 2400, 20, 120
_LONGEST_SCREEN = 30_000


class Diary:
    def __init__(self, persona: str, model: str) -> None:
        self.run = PersonaRun(persona, model)
        self.reported: list[str] = []
        self.crashed_at: set[int] = set()

    @property
    def step(self) -> int:
        return len(self.run.moments) - 1

    def record(
        self, session: Session, action: Action | None, commentary: str, before: Observation | None = None
    ) -> None:
        """With no action, a new life has begun."""
        run = self.run
        lives = (*(run.lives[:-1] if action else run.lives), Replay(session.setup, tuple(session.actions)))
        moment = Moment(
            len(lives) - 1,
            len(session.actions),
            str(action or ""),
            commentary,
            session.latest.full_text[-_LONGEST_SCREEN:],
            news(action, before, session.latest),
        )
        self.run = replace(run, lives=lives, moments=(*run.moments, moment))
        if session.symptom and not session.symptom.is_suspicion:
            self.crashed_at.add(self.step)

    def remember(self, text: str) -> None:
        self.run = replace(self.run, memory=(*self.run.memory, text))

    def feel(self, kind: Feeling, text: str, step: int = -1) -> Impression:
        """`step` is the one that it is about. By default, the latest."""
        run, step = self.run, step if 0 <= step <= self.step else self.step
        if kind is Feeling.LOST and any(earlier.kind is kind for earlier in run.impressions):
            kind = Feeling.CONFUSION
        impression = Impression(run.persona, kind, text, step, run.moments[step].screen)
        self.run = replace(run, impressions=(*run.impressions, impression))
        return impression

    def settle(self, criterion: Criterion) -> None:
        others = (other for other in self.run.criteria if other.text != criterion.text)
        self.run = replace(self.run, criteria=(*others, criterion))

    def recap(self) -> str:
        run = self.run
        steps, last_comment = [], ""
        for moment in run.moments[-_RECENT_STEPS:]:
            comment = f" ({moment.commentary[:_LONGEST_COMMENT]})" * (moment.commentary != last_comment)
            steps.append((moment.action or "the game starts") + comment)
            last_comment = moment.commentary
        parts = {
            "Notes": "\n".join(run.memory)[-_MOST_MEMORY_CHARACTERS:],
            "Told the designer": "; ".join(each.text[:_LONGEST_COMMENT] for each in run.impressions[-5:]),
            "Reported": "; ".join(title[:_LONGEST_COMMENT] for title in self.reported[-5:]),
            "Criteria noted": "; ".join(f"{each.text[:60]}: {each.verdict}" for each in run.criteria),
            "Latest actions": ", ".join(steps),
        }
        text = "\n".join(f"{label}: {value}" for label, value in parts.items() if value)
        return untrusted("notes", text)
