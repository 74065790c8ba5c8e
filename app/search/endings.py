"""Wins and secrets that the game announces. Their routes are kept though no goal names them."""

import re
from collections.abc import Sequence

from playtroupe.model.actions import Action, Text
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Goal
from playtroupe.perception.language import SECRET_FOUND, VICTORY
from playtroupe.perception.lines import read_line

_HINTS = ("won", "win", "WIN", "WON", "ictory", "ongratul", "omplete", "ecret", "ECRET", "aster egg")
# Rules say "you win if", and menus say "to win".
_CONDITIONAL = re.compile(r"\b(?:if|when|once|until|to|by|unless|or)\b", re.IGNORECASE)


def _was_typed(words: str, actions: Sequence[Action]) -> bool:
    """The bots type words from the game's code, and a refusal or a name repeats them."""
    return any(isinstance(each, Text) and words.lower() in each.text.lower() for each in actions)


def endings_and_secrets(seen: Observation, actions: Sequence[Action]) -> list[Goal]:
    if not actions or not any(hint in seen.printed for hint in _HINTS):
        return []
    goals = []
    for row in seen.full_text.split("\n"):
        for name, words in (("ending", VICTORY), ("secret", SECRET_FOUND)):
            if (
                (match := words.search(row))
                and not _CONDITIONAL.search(row)
                and match[0] in read_line(row).prose
                and not _was_typed(match[0], actions)
            ):
                sentence = re.split(r"[.!]|\s{2}", row[match.start() :])[0][:60]
                pattern = r"\d+".join(re.escape(part) for part in re.split(r"\d+", sentence))
                goals.append(Goal(f"{name}: {re.sub(r'[0-9]+', 'N', sentence)}", pattern))
    return goals
