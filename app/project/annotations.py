"""What is known of a run's steps besides their screens: commentary, claims, findings and confusion."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from types import MappingProxyType
from typing import NamedTuple

from playtroupe.model.game import Game
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import player_name
from playtroupe.model.results.opinions import ClaimStatus
from playtroupe.model.results.runs import Run
from playtroupe.model.symptoms import Symptom
from playtroupe.store.opinions import Opinions
from playtroupe.store.store import Store

CLAIM, FINDING = "claim", "finding"


class Mark(NamedTuple):
    kind: str
    """`claim`, `finding`, or a feeling."""
    text: str


class Annotations(NamedTuple):
    commentary: Mapping[int, str] = MappingProxyType({})
    marks: Mapping[int, list[Mark]] = MappingProxyType({})

    def words(self) -> dict[int, str]:
        steps = self.commentary.keys() | self.marks.keys()
        return {
            step: " ".join([self.commentary.get(step, ""), *(each.text for each in self.marks.get(step, ()))])
            for step in steps
        }


def _is_on(way: Replay, run: Replay) -> bool:
    return way.setup == run.setup and way.actions == run.actions[: len(way.actions)]


def annotations(game: Game, run: Run, replay: Replay) -> Annotations:
    commentary, marks = dict[int, str](), defaultdict[int, list[Mark]](list)
    with closing(Store(game.project)) as store:
        opinions = Opinions(store)
        claims, personas = opinions.claims(game=game), opinions.runs(run.job) if run.job else []
    for persona in (each for each in personas if player_name(each.persona, persona=True) == run.player):
        lives = [
            index
            for index, life in enumerate(persona.lives)
            if life.actions == replay.actions and life.setup == replay.setup
        ]
        depths = {step: each.depth for step, each in enumerate(persona.moments) if each.life in lives}
        commentary |= {depth: persona.moments[step].commentary for step, depth in depths.items()}
        for felt in (each for each in persona.impressions if each.step in depths):
            marks[depths[felt.step]].append(Mark(felt.kind, felt.text))
    for claim in claims:
        if claim.replay and claim.status is not ClaimStatus.DROPPED and _is_on(claim.replay, replay):
            marks[len(claim.replay.actions)].append(Mark(FINDING if claim.finding else CLAIM, claim.title))
    if isinstance(replay.expects, Symptom):
        marks[len(replay.actions)].append(Mark(FINDING, replay.expects.title))
    return Annotations(commentary, dict(marks))
