"""A new game in the same process that starts with the last one's score or things."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.plan.built_in import BuiltInRules
from playtroupe.oracles.reading import Reading, suspicion
from playtroupe.perception.language import (
    MEASURES_PROGRESS,
    MONEY,
    PLAYING_AGAIN,
    RECORDS,
    RESTARTING,
    RESTORING,
    SUPPLIES,
)
from playtroupe.perception.lines import read_line
from playtroupe.perception.values import shown
from playtroupe.perception.view import View
from playtroupe.plan import Step

_OF_ONE_GAME = re.compile(
    r"\b(?:lives|hp|health|moves|turns|guesses|attempts|tries|mistakes|lines|kills|xp|exp|inventory|bag)\b"
)
_TALLIED = re.compile(r"\b(?:score|points)\b")
_FIRST_SCREENS, _STEPS_TO_A_NEW_GAME, _STEPS_AFTER_AN_ENDING = 6, 6, 3


@lru_cache(maxsize=1024)
def _starts_anew(name: str, wholly: bool) -> bool:
    """Money and scores often run on from one round to the next, unless the game is `wholly` over."""
    carried = _TALLIED.search(name) or MONEY.search(name) or SUPPLIES.search(name)
    return not RECORDS.search(name) and bool(_OF_ONE_GAME.search(name) or (wholly and carried))


def _looks(view: View) -> set[str]:
    """Of a transcript, each line; of a full screen, its wording and its picture."""
    if view.transcript:
        return {line.template for line in view.prose}
    return {"\n".join(line.template for line in view.prose), "\n".join(line.picture for line in view.lines)}


@dataclass
class _Restart:
    asked_at: int
    wholly: bool
    left_behind: set[str]
    has_begun: bool = False
    judged: set[str] = field(default_factory=set)


def _shown_in(steps: Iterable[Step], name: str) -> float | None:
    return next((each.after[name] for each in steps if name in each.after), None)


def _has_just_died(step: Step) -> bool:
    texts = (f"{each.said}\n{each.asking}" for each in islice(reversed(step.history), _STEPS_AFTER_AN_ENDING))
    return any(read_line(row).ending == "death" for text in texts for row in text.split("\n"))


def note_a_restart(step: Step, now: Reading) -> None:
    notes, label = step.history, step.action.label
    if (outright := bool(RESTARTING.search(label))) or PLAYING_AGAIN.search(label):
        notes["restart"] = _Restart(step.number, outright or _has_just_died(step), _looks(now.before))
    elif restart := notes.get("restart"):
        declined = now.typed.lower() in ("n", "no") or step.action in ("n", "Escape")
        other_game = step.action.kind in ("reload", "relaunch") or RESTORING.search(label)
        # Only the step that asked for it can show that the game has begun again, or one that reads on.
        missed = not restart.has_begun and not now.only_looks
        if declined or other_game or missed or step.number >= restart.asked_at + _STEPS_TO_A_NEW_GAME:
            notes["restart"] = None
    # “Restart? (y/n)” is no first screen, however early it comes.
    if step.number < _FIRST_SCREENS and "restart" not in notes:
        notes.setdefault("first screens", set()).update(_looks(now.view))


def a_new_game_starts_afresh(step: Step, now: Reading) -> Symptom | None:
    if not (restart := step.history.get("restart")):
        return None
    last_game, fresh, carried = step.history[: restart.asked_at], {}, {}
    for name in set(step.after) - restart.judged:
        first, last = _shown_in(last_game, name), _shown_in(reversed(last_game), name)
        if first is not None and first != last:
            fresh[name], carried[name] = first, last
    kept = {name for name in carried if step.after[name] == carried[name]}
    # No rule sees a step that fails, and that may have been the start.
    restart.has_begun |= bool(
        _looks(now.view) & step.history.get("first screens", set()) - restart.left_behind
    )
    restart.has_begun |= any(step.after[name] == fresh[name] and _starts_anew(name, True) for name in fresh)
    if not restart.has_begun:
        return None
    if any(map(MEASURES_PROGRESS.search, kept)):
        step.history["restart"] = None  # Only the level has begun again.
        return None
    restart.judged.update(fresh)
    names = sorted(name for name in fresh if _starts_anew(name, restart.wholly))
    now.tested |= {f"{Kind.STALE_AFTER_RESTART} {name}" for name in names}
    if not (stale := [name for name in names if name in kept]):
        return None
    expected, observed = (
        ", ".join(f"{name} {shown(each[name])}" for name in stale) for each in (fresh, now.values)
    )
    title = f"A new game starts with the last one's {' and '.join(stale[:3])}."
    test = f"{Kind.STALE_AFTER_RESTART} {stale[0]}"
    return suspicion(Kind.STALE_AFTER_RESTART, "restart", "a new game", title, expected, observed, test)


class Restarts(BuiltInRules):
    rules = note_a_restart, a_new_game_starts_afresh
