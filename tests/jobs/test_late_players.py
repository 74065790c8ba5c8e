import pytest

from playtroupe.jobs.controls import Controls
from playtroupe.model.events import PlayerState


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        (["stop"], PlayerState.STOPPED),
        (["pause"], PlayerState.PAUSED),
        (["pause", "resume"], PlayerState.PLAYING),
        (["stop", "resume"], PlayerState.STOPPED),
    ],
)
def test_an_order_to_everyone_holds_for_players_enrolled_later(orders, expected):
    controls = Controls()
    controls.enrol(["bot:mapper"])
    for order in orders:
        getattr(controls, order)()
    controls.enrol(["persona:fresh-eyes"])
    assert controls.state("bot:mapper") is controls.state("persona:fresh-eyes") is expected


def test_an_order_to_one_player_is_not_passed_on():
    controls = Controls()
    controls.enrol(["bot:mapper"])
    controls.stop("bot:mapper")
    controls.enrol(["bot:attacker"])
    assert controls.state("bot:attacker") is PlayerState.PLAYING
