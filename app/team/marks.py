"""Shares a decision about a finding as soon as it is made."""

from collections.abc import Callable

from playtroupe.model.errors import PlaytroupeError, StaleRevision
from playtroupe.model.game import Game
from playtroupe.model.results.triage import Triage
from playtroupe.project.games import load_game
from playtroupe.project.triage import current
from playtroupe.remote.transport import HASTY
from playtroupe.team.findings import sync_marks
from playtroupe.team.linking import client_for


def tell_the_team(game: Game, subject: str, decided: Triage, warn: Callable[[str], None]) -> Triage:
    """Returns the marks as they then stand. Raises StaleRevision if a teammate has decided otherwise."""
    try:
        if not (linked := load_game(game.project)).config.hub:
            return decided
        with client_for(linked, HASTY) as hub:
            problems = sync_marks(linked, hub, [subject]).problems
    except PlaytroupeError as error:
        warn(f"{error.cause} The marks are kept here, and `playtroupe hub findings` shares them later.")
        return decided
    if problems:
        raise StaleRevision(
            " ".join(problems), "If you still mean it, look at it again and repeat the change."
        )
    return current(game, subject)
