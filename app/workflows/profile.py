"""`playtroupe profile`: plays briefly for free, says what can and cannot be tested, and drafts a brief."""

import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from playtroupe.model.actions import Action, Text, typed_by
from playtroupe.model.formats.brief import Brief
from playtroupe.model.game import Clock, Game, Pace
from playtroupe.model.observation import Observation
from playtroupe.perception.hints import Offer
from playtroupe.perception.view import View
from playtroupe.reports.documents import as_json
from playtroupe.store.store import Store
from playtroupe.workers.sampling import Sample, sample

PROFILE_FORMAT = 1
_MOST_LISTED, _OPENING_QUESTIONS = 16, 4
_MOSTLY = 0.85


@dataclass(frozen=True, slots=True)
class Profile:
    game: str
    input_style: str
    controls: dict[str, str]
    """The keys and options that screens offered, with their labels."""
    commands: tuple[str, ...]
    """Typed words that drew a reply of their own."""
    counters: tuple[str, ...]
    determinism: str
    actions_per_second: int
    conditions: dict[str, str]
    cannot_see: tuple[str, ...]
    draft: Brief


class _Onlooker:
    def __init__(self) -> None:
        self.steps = self.lines = self.maps = self.clickable = self.keyed = 0
        self._offers: Counter[Offer] = Counter()
        self._values: dict[str, Counter[int]] = {}
        self.opening: list[str] = []
        self._replies: dict[tuple[str, ...], set[str]] = {}
        self._typed: set[str] = set()
        self._printed: set[str] = set()
        """The words that the game has shown before any bot typed them."""
        self._episodes = 0
        self._began = self._ended = 0.0

    def see(self, action: Action | None, seen: Observation) -> None:
        view, self._ended = View(seen, action), time.monotonic()
        self._began = self._began or self._ended
        self._episodes += action is None
        self.steps += 1
        self._typed.update(re.findall(r"\w+", typed_by(action).lower()) if action else ())
        self._printed |= set(re.findall(r"\w+", seen.said.lower())) - self._typed
        self.lines += seen.reads_lines or (view.transcript and isinstance(action, Text))
        self.maps += view.has_map
        self.clickable += seen.takes_clicks
        self.keyed += seen.takes_keys
        for name, value in view.counters.items():
            self._values.setdefault(name, Counter())[value] += 1
        offers = (
            offer for line in view.prose if not line.counters for offer in (*line.options, *line.key_hints)
        )
        self._offers.update(Offer(f"[{control.name}]", control.kind) for control in seen.controls)
        self._offers.update({offer for offer in offers if offer.label})
        if (
            self._episodes == 1
            and self.steps == len(self.opening) + 1 <= _OPENING_QUESTIONS
            and view.question.prose
        ):
            self.opening.append(view.question.text.strip())
        if (
            isinstance(action, Text)
            and (verb := action.text.partition(" ")[0].lower()).isalpha()
            and len(verb) < 16
        ):
            # A refusal may quote the word, or happen to hold it.
            for left_out in (verb, ""):
                reply = tuple(line.template.lower().replace(left_out, "") for line in view.prose[:1])
                self._replies.setdefault(reply, set()).add(verb)

    @property
    def controls(self) -> dict[str, str]:
        """Those that stay on screen. A passing menu explains itself when it comes up."""
        controls: dict[str, str] = {}
        for offer, steps in self._offers.most_common():
            if len(controls) < _MOST_LISTED and steps * 8 >= self.steps:
                controls.setdefault(offer.key, offer.label)
        return controls

    @property
    def counters(self) -> tuple[str, ...]:
        """A number that never changes is part of a description."""
        shown = Counter({name: values.total() for name, values in self._values.items() if len(values) > 1})
        return tuple(name for name, count in shown.most_common(_MOST_LISTED) if count * 20 >= self.steps)

    @property
    def commands(self) -> tuple[str, ...]:
        """A reply that many words draw is a refusal. A word that the game never showed is made up, or a secret."""
        refused = {verb for verbs in self._replies.values() if len(verbs) > 2 for verb in verbs}
        known = self._printed - refused
        own = Counter(
            verb for verbs in self._replies.values() for verb in verbs if verb[1:] and verb in known
        )
        return tuple(verb for verb, _ in own.most_common(_MOST_LISTED))

    @property
    def rate(self) -> int:
        return round(self.steps / max(self._ended - self._began, 0.001))

    @property
    def input_style(self) -> str:
        share = self.lines / self.steps
        style = (
            "typed lines"
            if share > _MOSTLY
            else "single keys"
            if share < 1 - _MOSTLY
            else "keys and typed lines"
        )
        if not self.keyed:
            return "the mouse" if self.clickable else "listed moves"
        return style + ", and the mouse" * bool(self.clickable)


def _determinism(played: Sample) -> str:
    trial = played.trial
    if trial.setup.clock is Clock.REAL:
        return f"Not seeded, so bugs may not replay{f': {trial.fallback}' if trial.fallback else ''}."
    if not trial.repeats_exactly:
        return "Seeded, but two plays with one seed showed different screens."
    return "Two plays with one seed were identical" + (
        "."
        if trial.setup.clock is Clock.VIRTUAL
        else ", but time runs by itself, so timing bugs may not replay."
    )


def _blind_spots(game: Game, played: Sample, onlooker: _Onlooker) -> tuple[str, ...]:
    spots = ["Sound, and whatever the game does not draw, such as its hidden state and its save files."]
    if onlooker.maps:
        spots.append(
            "What the map's symbols mean. Bots learn them by trying; tell personas in the brief's controls."
        )
    if played.trial.setup.pace is Pace.REALTIME:
        spots.append("Reflexes and animation: the game stands still between actions.")
    if not onlooker.counters:
        spots.append("Any score or counter: none was on screen, so invariants need [counters] or an adapter.")
    if not game.config.goals:
        spots.append("What counts as winning: the config names no [goals].")
    return (*spots, *played.machine.caveats)


def _draft(game: Game, played: Sample, onlooker: _Onlooker, controls: dict[str, str]) -> Brief:
    """Only what was seen. What the designer wants to learn is theirs to write."""
    told = [f"The game takes {onlooker.input_style}."]
    told += [f"Keys: {', '.join(f'{key} {label}' for key, label in controls.items())}."] * bool(controls)
    told += [f"Words that it knows: {', '.join(onlooker.commands)}."] * bool(onlooker.commands)
    asked = "; ".join(dict.fromkeys(onlooker.opening))
    routes = (name for name in played.report.routes if name not in game.config.goals)
    return Brief(
        goals=tuple(f"Reach {name}." for name in (*game.config.goals, *routes))
        or ("Learn how to play, and get as far as you can.",),
        success_criteria=tuple(f"The screen shows: {pattern}" for pattern in game.config.goals.values())
        or ("The screen shows progress from the start: a new place, level or score.",),
        how_to_start=f"Answer its first questions: {asked}" if asked else "Follow the first screen.",
        controls="\n".join(told),
    )


def profile(game: Game, seconds: float = 5, should_stop: Callable[[], bool] = lambda: False) -> Profile:
    onlooker = _Onlooker()
    played = sample(game, seconds, 2**62, onlooker.see, should_stop)
    setup, controls = played.trial.setup, onlooker.controls
    return Profile(
        game.name,
        onlooker.input_style + (", in real time" if setup.pace is Pace.REALTIME else ", in turns"),
        controls,
        onlooker.commands,
        onlooker.counters,
        _determinism(played),
        onlooker.rate,
        played.machine.conditions | {"clock": str(setup.clock), "pace": str(setup.pace)},
        _blind_spots(game, played, onlooker),
        _draft(game, played, onlooker, controls),
    )


def document(report: Profile) -> dict[str, Any]:
    return {"format": PROFILE_FORMAT} | asdict(report) | {"draft": report.draft.content()}


def keep(report: Profile, game: Game) -> Path:
    with closing(Store(game.project)) as store:
        store.write_file(path := store.path("profiles", f"{game.key}.json"), as_json(document(report)), game)
    return path
