"""A new game in the same process that starts with the last one's score or things."""

import re
from functools import lru_cache

from playtroupe.model.actions import Relaunch, Reload
from playtroupe.model.config import Launch
from playtroupe.model.symptoms import Kind, Symptom
from playtroupe.oracles.oracle import Oracle, Step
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
from playtroupe.perception.values import Values, shown
from playtroupe.perception.view import View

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


class Restarts(Oracle):
    def __init__(self, launch: Launch) -> None:
        self._first: Values = {}
        self._latest: Values = {}
        self._first_looks: set[str] = set()
        self._carried: Values = {}
        self._left_behind: set[str] = set()
        self._steps_left = self._ended_at = 0
        self._wholly = self._began_anew = False

    def examine(self, step: Step) -> list[Symptom]:
        now = step.reading
        self._follow(now, step.number)
        # “Restart? (y/n)” is no first screen, however early it comes.
        if step.number < _FIRST_SCREENS and not self._left_behind:
            self._first_looks |= _looks(now.view)
        found = self._compare(now) if self._steps_left else []
        self._first, self._latest = now.values | self._first, self._latest | now.values
        if any(line.ending == "death" for line in (*now.fresh, now.view.question)):
            self._ended_at = step.number + _STEPS_AFTER_AN_ENDING
        return found

    def _follow(self, now: Reading, number: int) -> None:
        outright = bool(RESTARTING.search(now.meaning))
        if outright or PLAYING_AGAIN.search(now.meaning):
            self._carried, self._left_behind = dict(self._latest), _looks(now.before)
            self._wholly = outright or number <= self._ended_at
            self._steps_left, self._began_anew = _STEPS_TO_A_NEW_GAME, False
        elif self._steps_left:
            declined = now.typed.lower() in ("n", "no") or str(now.action) in ("n", "Escape")
            other_game = isinstance(now.action, Reload | Relaunch) or RESTORING.search(now.meaning)
            # Only the step that asked for it can show that the game has begun again, or one that reads on.
            missed = not self._began_anew and not now.only_looks
            self._steps_left = 0 if declined or other_game or missed else self._steps_left - 1

    def _compare(self, now: Reading) -> list[Symptom]:
        first, carried = self._first, self._carried
        # A counter may first be shown after the restart.
        changed = {
            name: value
            for name, value in now.values.items()
            if name in carried and first[name] != carried[name]
        }
        self._began_anew |= bool(_looks(now.view) & self._first_looks - self._left_behind)
        self._began_anew |= any(
            first[name] == value and _starts_anew(name, True) for name, value in changed.items()
        )
        if not self._began_anew:
            return []
        if any(MEASURES_PROGRESS.search(name) and value == carried[name] for name, value in changed.items()):
            self._steps_left = 0  # Only the level has begun again.
            return []
        names = sorted(name for name in changed if _starts_anew(name, self._wholly))
        now.tested |= {f"{Kind.STALE_AFTER_RESTART} {name}" for name in names}
        stale = [name for name in names if changed[name] == carried[name]]
        self._carried = carried | {name: first[name] for name in changed}  # Each is judged once.
        if not stale:
            return []
        fresh, kept = (
            ", ".join(f"{name} {shown(each[name])}" for name in stale) for each in (first, changed)
        )
        title = f"A new game starts with the last one's {' and '.join(stale[:3])}."
        test = f"{Kind.STALE_AFTER_RESTART} {stale[0]}"
        return [suspicion(Kind.STALE_AFTER_RESTART, "restart", "a new game", title, fresh, kept, test)]
