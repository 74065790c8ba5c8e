"""What must hold in Thistledown Manor. `playtroupe run` checks it at every step."""

from playtroupe.plan import Game, Step, goal, progress, rule, script

STATE = {
    "place": "game.place",
    "carried": "game.carried",
    "lying": "[thing for room in game.rooms.values() for thing in room.things]",
    "score": "10 * len(game.feats)",
}


@rule
def points_that_are_announced_are_paid(step: Step) -> None:
    """game.py:143 announces them."""
    if points := step.says(r"\(\+(\d+) points\)"):
        assert step.after.score - step.before.score == int(points[1])


@rule
def what_is_taken_is_carried(step: Step) -> None:
    """game.py:76 says that it was taken."""
    if taken := step.says(r"You take the (\w+)"):
        assert taken[1] in step.after.carried
        assert taken[1] not in step.after.lying


@rule
def a_refused_move_goes_nowhere(step: Step) -> None:
    """game.py:47 refuses it."""
    if step.says(r"can't go that way|door is locked|too dark"):
        assert step.after.place == step.before.place


@rule
def nothing_is_lost(step: Step) -> None:
    """The will may need any of it."""
    assert {*step.before.carried, *step.before.lying} <= {*step.after.carried, *step.after.lying}


@goal
def a_full_score(step: Step) -> bool:
    return bool(step.after.score == 60)


@progress
def score(step: Step) -> int:
    return int(step.after.score)


@script
def fetch_the_crank(game: Game) -> None:
    game.act("north", "west", "read diary", "take matches", "east", "east", "take candle", "light candle")
    game.act("north", "down", "take crank")
